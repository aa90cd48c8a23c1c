// The lane operations of base/lanes.hpp on clang's own vectors, for SYCL's CPU device, where Highway cannot
// go. Only the device pass for such targets includes this.
#pragma once

#include <utility>

#include "tandem/cpu/one_lane.hpp"

namespace tandem::detail::cpu {

template <class T, size_t N>
using RawPack __attribute__((ext_vector_type(N))) = T;

template <size_t Bytes, size_t N>
struct PackMask {
  RawPack<std::make_signed_t<UnsignedOfSize<Bytes>>, N> raw;

  friend TANDEM_FN PackMask operator!(PackMask a) { return {~a.raw}; }
  friend TANDEM_FN PackMask operator&&(PackMask a, PackMask b) { return {a.raw & b.raw}; }
  friend TANDEM_FN PackMask operator||(PackMask a, PackMask b) { return {a.raw | b.raw}; }
  friend TANDEM_FN bool any(PackMask a) {
    auto all = a.raw[0];
    TANDEM_UNROLL
    for (size_t i = 1; i < N; ++i) all |= a.raw[i];
    return all != 0;
  }
};

template <class T, size_t N>
struct Pack {
  using Lane = T;
  using Raw = RawPack<T, N>;
  using Mask = PackMask<sizeof(T), N>;
  template <class Other>
  using Rebind = Pack<Other, N>;

  Raw raw;

  Pack() = default;
  TANDEM_FN Pack(T each) : raw(each) {}

  static TANDEM_FN Pack of(Raw lanes) {
    Pack pack;
    pack.raw = lanes;
    return pack;
  }

  friend TANDEM_FN Pack operator+(Pack a, Pack b) { return of(rounded::add(a.raw, b.raw)); }
  friend TANDEM_FN Pack operator-(Pack a, Pack b) { return of(rounded::sub(a.raw, b.raw)); }
  friend TANDEM_FN Pack operator*(Pack a, Pack b) { return of(rounded::mul(a.raw, b.raw)); }
  friend TANDEM_FN Pack operator/(Pack a, Pack b) {
    static_assert(std::is_same_v<T, double>, "only double division is exact here");
    return of(rounded::div(a.raw, b.raw));
  }
  friend TANDEM_FN Pack operator-(Pack a) { return of(-a.raw); }
  friend TANDEM_FN Pack operator^(Pack a, Pack b) { return of(a.raw ^ b.raw); }
  friend TANDEM_FN Pack operator&(Pack a, Pack b) { return of(a.raw & b.raw); }
  friend TANDEM_FN Pack operator|(Pack a, Pack b) { return of(a.raw | b.raw); }
  friend TANDEM_FN Pack sqrt(Pack a) {
    TANDEM_UNROLL
    for (size_t i = 0; i < N; ++i) a.raw[i] = rounded::square_root<T>(a.raw[i]);
    return a;
  }
  friend TANDEM_FN Mask operator<(Pack a, Pack b) { return {a.raw < b.raw}; }
  friend TANDEM_FN Mask operator==(Pack a, Pack b) { return {a.raw == b.raw}; }
  friend TANDEM_FN Pack fma(Pack a, Pack b, Pack c) { return of(rounded::fma(a.raw, b.raw, c.raw)); }
  friend TANDEM_FN Pack select(Mask mask, Pack yes, Pack no) { return of(mask.raw ? yes.raw : no.raw); }
};

template <class To, class T, size_t N>
TANDEM_FN Pack<To, N * sizeof(T) / sizeof(To)> from_bits(Pack<T, N> x) {
  using Result = Pack<To, N * sizeof(T) / sizeof(To)>;
  return Result::of(__builtin_bit_cast(typename Result::Raw, x.raw));
}

template <class T, size_t N>
TANDEM_FN Pack<BitsOf<T>, N> to_bits(Pack<T, N> x) {
  return from_bits<BitsOf<T>>(x);
}

template <int Count, class T, size_t N>
TANDEM_FN Pack<T, N> shl(Pack<T, N> x) {
  return Pack<T, N>::of(x.raw << Count);
}

template <int Count, class T, size_t N>
TANDEM_FN Pack<T, N> shr(Pack<T, N> x) {
  return Pack<T, N>::of(x.raw >> Count);
}

template <int Count, size_t N>
TANDEM_FN Pack<uint32_t, N> rotl(Pack<uint32_t, N> x) {
  return shl<Count>(x) | shr<32 - Count>(x);
}

template <class To, class T, size_t N>
TANDEM_FN Pack<To, N> resize(Pack<T, N> x) {
  return Pack<To, N>::of(__builtin_convertvector(x.raw, RawPack<To, N>));
}

template <class To, class T, size_t N>
TANDEM_FN Pack<To, N> to_real(Pack<T, N> x) {
  return resize<To>(from_bits<std::make_signed_t<T>>(x));
}

template <class Entry, class T, size_t N>
TANDEM_FN Pack<T, N> lookup(const Entry* table, Pack<T, N> index) {
  TANDEM_UNROLL
  for (size_t i = 0; i < N; ++i) index.raw[i] = table[index.raw[i]];
  return index;
}

template <size_t N>
TANDEM_FN Pair<Pack<uint64_t, N>> lookup_row(const TableRow* table, Pack<uint64_t, N> index) {
  return {lookup(&table->first, shl<1>(index)), lookup(&table->second, shl<1>(index))};
}

template <size_t N>
TANDEM_FN Pack<uint64_t, N> mul_halves(Pack<uint64_t, N> a, Pack<uint64_t, N> b) {
  return Pack<uint64_t, N>::of((a.raw & 0xffffffffULL) * (b.raw & 0xffffffffULL));
}

// Lane `i` of the result is lane `Pick::at(i, N)` of `a` followed by `b`.
template <class Pick, class T, size_t N, size_t... I>
TANDEM_FN Pack<T, N> shuffle(Pack<T, N> a, Pack<T, N> b, std::index_sequence<I...> /*lanes*/) {
  return Pack<T, N>::of(__builtin_shufflevector(a.raw, b.raw, Pick::at(I, N)...));
}

template <template <size_t> class Pick, class T, size_t N>
TANDEM_FN Pair<Pack<T, N>> shuffle_both(Pack<T, N> a, Pack<T, N> b) {
  return {shuffle<Pick<0>>(a, b, std::make_index_sequence<N>()),
          shuffle<Pick<1>>(a, b, std::make_index_sequence<N>())};
}

template <size_t Half>
struct SwapPairs {
  static constexpr int at(size_t i, size_t n) { return static_cast<int>((i % 2 * n) + (i / 2 * 2) + Half); }
};

template <size_t Half>
struct Unzip {
  static constexpr int at(size_t i, size_t /*n*/) { return static_cast<int>((2 * i) + Half); }
};

template <size_t Half>
struct InterleaveInFours {
  static constexpr int at(size_t i, size_t n) {
    return static_cast<int>((i % 2 * n) + (i / 4 * 4) + (2 * Half) + (i % 4 / 2));
  }
};

template <size_t N>
TANDEM_FN Wide<Pack<uint32_t, N>> mul_wide(Pack<uint32_t, N> a, Pack<uint32_t, N> b) {
  const auto a64 = from_bits<uint64_t>(a);
  const auto b64 = from_bits<uint64_t>(b);
  const auto words = shuffle_both<SwapPairs>(from_bits<uint32_t>(mul_halves(a64, b64)),
                                             from_bits<uint32_t>(mul_halves(shr<32>(a64), shr<32>(b64))));
  return {words.z0, words.z1};
}

template <size_t N>
TANDEM_FN Wide<Pack<uint64_t, N>> mul_wide(Pack<uint64_t, N> a, Pack<uint64_t, N> b) {
  return mul_wide_by_halves(a, b);
}

// See `OneLane` for what each member does. The device's compiler splits the vectors where its processor's are
// narrower.
struct Packs : OneLane {
  static constexpr size_t vector_bytes = 64;
  static constexpr size_t sweep_chunks = 16;

  template <class T, size_t Count>
  using Vec = Pack<T, Count>;

  template <class V, class Stored = typename V::Lane>
  static TANDEM_FN V load(const void* from) {
    typename V::template Rebind<Stored> stored;
    copy_bytes(&stored.raw, from, sizeof(stored.raw));
    return resize<typename V::Lane>(stored);
  }

  template <class V>
  static TANDEM_FN V load_blocks(const unsigned char* from, size_t stride) {
    unsigned char bytes[sizeof(V)];
    TANDEM_UNROLL
    for (size_t i = 0; i < sizeof(V) / 16; ++i) copy_bytes(bytes + (16 * i), from + (i * stride), 16);
    return load<V>(bytes);
  }

  template <class V>
  static TANDEM_FN V unpack_bits(uint32_t bits) {
    return V::of((V(bits).raw >> typename V::Raw{0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15}) & 1U);
  }

  template <class T, class V>
  static TANDEM_FN void store(void* to, V lanes) {
    const auto stored = resize<BitsOf<T>>(to_bits(lanes)).raw;
    copy_bytes(to, &stored, sizeof(stored));
  }

  template <class V>
  static TANDEM_FN Pair<V> swap_pairs(V a, V b) {
    return shuffle_both<SwapPairs>(a, b);
  }

  template <class V>
  static TANDEM_FN Pair<V> unzip(V a, V b) {
    return shuffle_both<Unzip>(a, b);
  }

  template <class V>
  static TANDEM_FN Pair<V> interleave_in_fours(V a, V b) {
    return shuffle_both<InterleaveInFours>(a, b);
  }

  template <size_t Bytes, size_t N>
  static TANDEM_FN uint32_t mask_bits(PackMask<Bytes, N> mask) {
    const auto bytes = __builtin_convertvector(mask.raw, RawPack<signed char, N>);
    uint64_t words[N / 8];
    copy_bytes(words, &bytes, N);
    uint32_t bits = 0;
    TANDEM_UNROLL
    for (size_t i = 0; i < N / 8; ++i) {
      bits |= static_cast<uint32_t>(((words[i] & 0x8040201008040201) * 0x0101010101010101) >> 56) << (8 * i);
    }
    return bits;
  }
};

}  // namespace tandem::detail::cpu
