// The lane operations of base/lanes.hpp on Google Highway, for the instruction set that this file is compiled
// for. Everything here has internal linkage, and so has every template that is instantiated with it.
#pragma once

#include <hwy/cache_control.h>
#include <hwy/highway.h>

#include <bit>

#include "tandem/cpu/vector_kernels.hpp"

#define TANDEM_HAS_AVX512 (HWY_ARCH_X86 && HWY_TARGET <= HWY_AVX3)

namespace {  // NOLINT(misc-anonymous-namespace-in-header, cert-dcl59-cpp)

namespace hn = hwy::HWY_NAMESPACE;
using tandem::Pair;
using tandem::detail::BitsOf;
using tandem::detail::TableRow;
using tandem::detail::Wide;

// Masks of one lane width share a type, whatever was compared.
template <size_t Bytes, size_t N>
struct Mask {
  using D = hn::FixedTag<tandem::detail::UnsignedOfSize<Bytes>, N>;
  hn::Mask<D> raw;

  friend TANDEM_INLINE Mask operator!(Mask a) { return {hn::Not(a.raw)}; }
  friend TANDEM_INLINE Mask operator&&(Mask a, Mask b) { return {hn::And(a.raw, b.raw)}; }
  friend TANDEM_INLINE Mask operator||(Mask a, Mask b) { return {hn::Or(a.raw, b.raw)}; }
  friend TANDEM_INLINE bool any(Mask a) { return !hn::AllFalse(D(), a.raw); }
};

template <class T, size_t N>
struct Vec {
  using Lane = T;
  using D = hn::FixedTag<T, N>;
  using M = Mask<sizeof(T), N>;
  template <class Other>
  using Rebind = Vec<Other, N>;

  hn::Vec<D> raw;

  Vec() = default;
  TANDEM_INLINE Vec(hn::Vec<D> lanes) : raw(lanes) {}
  TANDEM_INLINE Vec(T each) : raw(hn::Set(D(), each)) {}

  friend TANDEM_INLINE Vec operator+(Vec a, Vec b) { return hn::Add(a.raw, b.raw); }
  friend TANDEM_INLINE Vec operator-(Vec a, Vec b) { return hn::Sub(a.raw, b.raw); }
  friend TANDEM_INLINE Vec operator*(Vec a, Vec b) { return hn::Mul(a.raw, b.raw); }
  friend TANDEM_INLINE Vec operator/(Vec a, Vec b) { return hn::Div(a.raw, b.raw); }
  friend TANDEM_INLINE Vec operator-(Vec a) { return hn::Neg(a.raw); }
  friend TANDEM_INLINE Vec operator^(Vec a, Vec b) { return hn::Xor(a.raw, b.raw); }
  friend TANDEM_INLINE Vec operator&(Vec a, Vec b) { return hn::And(a.raw, b.raw); }
  friend TANDEM_INLINE Vec operator|(Vec a, Vec b) { return hn::Or(a.raw, b.raw); }
  friend TANDEM_INLINE Vec operator<<(Vec a, Vec counts) { return hn::Shl(a.raw, counts.raw); }
  friend TANDEM_INLINE Vec operator>>(Vec a, Vec counts) { return hn::Shr(a.raw, counts.raw); }
  friend TANDEM_INLINE M operator<(Vec a, Vec b) {
    return {hn::RebindMask(typename M::D(), hn::Lt(a.raw, b.raw))};
  }
  friend TANDEM_INLINE M operator==(Vec a, Vec b) {
    return {hn::RebindMask(typename M::D(), hn::Eq(a.raw, b.raw))};
  }

  // `MulAdd` is fused on every target that this file is compiled for.
  friend TANDEM_INLINE Vec fma(Vec a, Vec b, Vec c) { return hn::MulAdd(a.raw, b.raw, c.raw); }
  friend TANDEM_INLINE Vec sqrt(Vec a) { return hn::Sqrt(a.raw); }

  friend TANDEM_INLINE Vec select(M mask, Vec yes, Vec no) {
    return hn::IfThenElse(hn::RebindMask(D(), mask.raw), yes.raw, no.raw);
  }
};

static_assert(HWY_NATIVE_FMA, "the vector kernels need a fused multiply-add");

template <class To, class T, size_t N>
TANDEM_INLINE Vec<To, N * sizeof(T) / sizeof(To)> from_bits(Vec<T, N> x) {
  return hn::BitCast(hn::Repartition<To, typename Vec<T, N>::D>(), x.raw);
}

template <int Count, class T, size_t N>
TANDEM_INLINE Vec<T, N> shl(Vec<T, N> x) {
  return hn::ShiftLeft<Count>(x.raw);
}

template <int Count, class T, size_t N>
TANDEM_INLINE Vec<T, N> shr(Vec<T, N> x) {
  return hn::ShiftRight<Count>(x.raw);
}

template <int Count, size_t N>
TANDEM_INLINE Vec<uint32_t, N> rotl(Vec<uint32_t, N> x) {
  if constexpr (Count == 16 && !TANDEM_HAS_AVX512) {
    alignas(16) static constexpr uint8_t order[16] = {2, 3, 0, 1, 6, 7, 4, 5, 10, 11, 8, 9, 14, 15, 12, 13};
    using Bytes = Vec<uint8_t, 4 * N>;
    return from_bits<uint32_t>(
        Bytes(hn::TableLookupBytes(from_bits<uint8_t>(x).raw, hn::LoadDup128(typename Bytes::D(), order))));
  } else {
    return hn::RotateRight<32 - Count>(x.raw);
  }
}

template <class To, class T, size_t N>
TANDEM_INLINE Vec<To, N> resize(Vec<T, N> x) {
  if constexpr (sizeof(To) == sizeof(T)) {
    return x;
  } else if constexpr (sizeof(To) > sizeof(T)) {
    return hn::PromoteTo(typename Vec<To, N>::D(), x.raw);
  } else {
    return hn::TruncateTo(typename Vec<To, N>::D(), x.raw);
  }
}

template <class To, class T, size_t N>
TANDEM_INLINE Vec<To, N> to_real(Vec<T, N> x) {
  return hn::ConvertTo(typename Vec<To, N>::D(), from_bits<std::make_signed_t<T>>(x).raw);
}

template <class T, size_t N>
TANDEM_INLINE Vec<BitsOf<T>, N> to_bits(Vec<T, N> x) {
  return from_bits<BitsOf<T>>(x);
}

// Plain loads beat the gather instructions on AMD processors, and on Intel's with the mitigation for
// Downfall.
template <class Entry, class T, size_t N>
TANDEM_INLINE Vec<T, N> lookup(const Entry* table, Vec<T, N> index) {
  alignas(64) T lanes[N];
  hn::Store(index.raw, typename Vec<T, N>::D(), lanes);
  TANDEM_UNROLL
  for (T& lane : lanes) lane = table[lane];
  return hn::Load(typename Vec<T, N>::D(), lanes);
}

template <class T, size_t N>
TANDEM_INLINE Vec<T, N> remainder_of(Vec<T, N> dividend, Vec<T, N> divisor) {
  const typename Vec<T, N>::D d;
  alignas(64) T lanes[2][N];
  hn::Store(dividend.raw, d, lanes[0]);
  hn::Store(divisor.raw, d, lanes[1]);
  for (size_t i = 0; i < N; ++i) lanes[0][i] %= lanes[1][i];
  return hn::Load(d, lanes[0]);
}

// The 16 bytes at each of these addresses, side by side.
template <size_t N>
TANDEM_INLINE Vec<uint8_t, 16 * N> side_by_side(const void* const* blocks) {
  const typename Vec<uint8_t, 16 * N>::D d;
  if constexpr (N == 1) {
    return hn::LoadU(d, static_cast<const uint8_t*>(blocks[0]));
  } else {
    return hn::Combine(d, side_by_side<N / 2>(blocks + (N / 2)).raw, side_by_side<N / 2>(blocks).raw);
  }
}

template <size_t N>
TANDEM_INLINE Pair<Vec<uint64_t, N>> lookup_row(const TableRow* table, Vec<uint64_t, N> index) {
  const typename Vec<uint64_t, N>::D d;
  // No address mode scales by 16, so the addresses are computed in the vector.
  alignas(64) uint64_t addresses[N];
  const Vec<uint64_t, N> lanes = shl<4>(index) + Vec<uint64_t, N>(reinterpret_cast<uintptr_t>(table));
  hn::Store(lanes.raw, d, addresses);
  asm("" : "+m"(addresses));  // loads are cheaper than the extractions that a compiler would make of them
  const void* rows[2][N / 2];
  TANDEM_UNROLL
  for (size_t i = 0; i < N; ++i) rows[i % 2][i / 2] = std::bit_cast<const void*>(addresses[i]);
  auto even = from_bits<uint64_t>(side_by_side<N / 2>(rows[0])).raw;
  auto odd = from_bits<uint64_t>(side_by_side<N / 2>(rows[1])).raw;
  return {hn::InterleaveLower(d, even, odd), hn::InterleaveUpper(d, even, odd)};
}

template <size_t N>
TANDEM_INLINE Vec<uint64_t, N> mul_halves(Vec<uint64_t, N> a, Vec<uint64_t, N> b) {
  return hn::MulEven(from_bits<uint32_t>(a).raw, from_bits<uint32_t>(b).raw);
}

template <class T, size_t N>
TANDEM_INLINE Pair<Vec<T, N>> swap_pairs(Vec<T, N> a, Vec<T, N> b) {
  if constexpr (sizeof(T) == 8) {
    const typename Vec<T, N>::D d;
    return {hn::InterleaveLower(d, a.raw, b.raw), hn::InterleaveUpper(d, a.raw, b.raw)};
  }
#if TANDEM_HAS_AVX512
  // Highway 1.0 has no masked shuffle, which halves the cost of this, a third of an engine's step.
  else if constexpr (std::is_same_v<T, uint32_t> && N == 16) {
    using Raw = decltype(a.raw);
    return {Raw{_mm512_mask_shuffle_epi32(a.raw.raw, 0xaaaa, b.raw.raw, _MM_PERM_CCAA)},
            Raw{_mm512_mask_shuffle_epi32(b.raw.raw, 0x5555, a.raw.raw, _MM_PERM_DDBB)}};
  } else if constexpr (std::is_same_v<T, float>) {
    const auto bits = swap_pairs(to_bits(a), to_bits(b));
    return {from_bits<T>(bits.z0), from_bits<T>(bits.z1)};
  }
#endif
  else {
    return {hn::OddEven(hn::DupEven(b.raw), a.raw), hn::OddEven(b.raw, hn::DupOdd(a.raw))};
  }
}

template <size_t N>
TANDEM_INLINE Wide<Vec<uint32_t, N>> mul_wide(Vec<uint32_t, N> a, Vec<uint32_t, N> b) {
  const auto a64 = from_bits<uint64_t>(a);
  const auto b64 = from_bits<uint64_t>(b);
  const auto words = swap_pairs(from_bits<uint32_t>(mul_halves(a64, b64)),
                                from_bits<uint32_t>(mul_halves(shr<32>(a64), shr<32>(b64))));
  return {words.z0, words.z1};
}

template <size_t N>
TANDEM_INLINE Wide<Vec<uint64_t, N>> mul_wide(Vec<uint64_t, N> a, Vec<uint64_t, N> b) {
  return tandem::detail::mul_wide_by_halves(a, b);
}

#if HWY_TARGET == HWY_AVX2
// Highway 1.0 has no `shufps`, which saves a quarter of the instructions where one factor is the same in
// every lane.
TANDEM_INLINE Wide<Vec<uint32_t, 8>> mul_wide_by(Vec<uint32_t, 8> a, uint32_t b) {
  using Raw = decltype(a.raw);
  const __m256i factor = _mm256_set1_epi32(static_cast<int>(b));
  const __m256 front = _mm256_castsi256_ps(_mm256_mul_epu32(_mm256_shuffle_epi32(a.raw.raw, 0x50), factor));
  const __m256 back = _mm256_castsi256_ps(_mm256_mul_epu32(_mm256_shuffle_epi32(a.raw.raw, 0xfa), factor));
  return {Raw{_mm256_castps_si256(_mm256_shuffle_ps(front, back, 0x88))},
          Raw{_mm256_castps_si256(_mm256_shuffle_ps(front, back, 0xdd))}};
}

// AVX2 cannot convert 64-bit integers. Under the exponent of 2^52, the top one of the 53 bits is taken for
// set.
TANDEM_INLINE Vec<double, 4> top_bits(Vec<uint64_t, 4> x) {
  using R = Vec<double, 4>;
  const R surplus = hn::IfNegativeThenElse(from_bits<double>(x).raw, R(0.0).raw, R(0x1p52).raw);
  return from_bits<double>(shr<11>(x) | to_bits(R(0x1p52))) - surplus;
}
#endif

// See `OneLane` for what each member does.
template <size_t Bytes, size_t SweepChunks>
struct Highway {
  static constexpr size_t vector_bytes = Bytes;
  static constexpr size_t sweep_chunks = SweepChunks;
  static constexpr size_t map_vectors = 4;

  template <class T, size_t Count>
  using Vec = ::Vec<T, Count>;

  template <class V, class Stored = typename V::Lane>
  static TANDEM_INLINE V load(const void* from) {
    using Narrow = typename V::template Rebind<Stored>;
    using Raw = hn::Repartition<uint8_t, typename Narrow::D>;
    return resize<typename V::Lane>(
        Narrow(hn::BitCast(typename Narrow::D(), hn::LoadU(Raw(), static_cast<const uint8_t*>(from)))));
  }

  template <class V>
  static TANDEM_INLINE V load_blocks(const unsigned char* from, size_t stride) {
    const void* blocks[sizeof(V) / 16];
    TANDEM_UNROLL
    for (size_t i = 0; i < sizeof(V) / 16; ++i) blocks[i] = from + (i * stride);
    return from_bits<typename V::Lane>(side_by_side<sizeof(V) / 16>(blocks));
  }

  template <class V>
  static TANDEM_INLINE V unpack_bits(uint32_t bits) {
    return V(hn::Shr(V(bits).raw, hn::Iota(typename V::D(), 0))) & V(1);
  }

  template <class T, class Lane, size_t N>
  static TANDEM_INLINE void store(void* to, Vec<Lane, N> lanes) {
    const auto bytes = from_bits<uint8_t>(resize<BitsOf<T>>(to_bits(lanes)));
    hn::StoreU(bytes.raw, typename decltype(bytes)::D(), static_cast<uint8_t*>(to));
  }

  template <class V>
  static TANDEM_INLINE Pair<V> swap_pairs(V a, V b) {
    return ::swap_pairs(a, b);
  }

  template <class V>
  static TANDEM_INLINE Pair<V> unzip(V a, V b) {
    return {hn::ConcatEven(typename V::D(), b.raw, a.raw), hn::ConcatOdd(typename V::D(), b.raw, a.raw)};
  }

  template <class V>
  static TANDEM_INLINE Pair<V> interleave_in_fours(V a, V b) {
    return {hn::InterleaveLower(typename V::D(), a.raw, b.raw),
            hn::InterleaveUpper(typename V::D(), a.raw, b.raw)};
  }

  template <class M>
  static TANDEM_INLINE uint32_t mask_bits(M mask) {
    if (HWY_ARCH_ARM && hn::AllFalse(typename M::D(), mask.raw)) return 0;  // where the bits cost more
    uint8_t bytes[8] = {};
    hn::StoreMaskBits(typename M::D(), mask.raw, bytes);
    return bytes[0] | (uint32_t{bytes[1]} << 8);
  }

  static TANDEM_INLINE void stream_line(unsigned char* to, const unsigned char* from) {
    const hn::FixedTag<uint8_t, Bytes> d;
    TANDEM_UNROLL
    for (size_t i = 0; i < 64; i += Bytes) hn::Stream(hn::Load(d, from + i), d, to + i);
  }

  static void end_streaming() { hwy::FlushStream(); }
};

}  // namespace
