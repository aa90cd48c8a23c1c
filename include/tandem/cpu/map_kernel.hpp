// The loop that runs a sampler's map, for any kind of vector.
#pragma once

#include "tandem/cpu/one_lane.hpp"
#include "tandem/cpu/unrolled_lanes.hpp"
#include "tandem/cpu/varied.hpp"
#include "tandem/cpu/wedges.hpp"

namespace tandem::detail::cpu {

// The buffer of bits must be readable this far past its last unit.
inline constexpr size_t OVERREAD_BYTES = 256;

// Consecutive units to map.
struct Units {
  const unsigned char* bits;
  size_t offset;  // of the first in `bits`
  size_t count;
  unsigned char* out;
  uint64_t* misses;  // zeros, which get a bit for each unit that missed
};

// A long map without a rejection test has few values alive at once, so there are registers for more vectors.
// With parameters per element, the terms need those registers.
template <class Simd, class S>
TANDEM_FN constexpr size_t vectors_for() {
  if (Simd::map_vectors == 1 || is_varied<S>) return 1;
  // Where only far tails miss, the flags of all the vectors must still fit one word.
  const bool has_test = S::can_miss && !(requires { S::refines_tails; } && Simd::vector_bytes <= 32);
  return (has_test || S::is_light ? 1 : 2) * Simd::map_vectors;
}

template <class Simd, class S>
inline constexpr size_t map_vectors = vectors_for<Simd, S>();

template <class Simd>
inline constexpr size_t map_vectors<Simd, WedgeTest> = 1;  // a batch has only a few misses

// The widest lane that a map has.
template <class S>
inline constexpr size_t lane_bytes = greatest(sizeof(typename S::Word), sizeof(typename S::value_type));
template <class S>
  requires is_varied<S>
inline constexpr size_t lane_bytes<S> = greatest(sizeof(typename S::Word), S::parameter_bytes);

template <class Simd, class S, class = std::make_index_sequence<map_vectors<Simd, S>>>
class VectorMap;

// Maps `UNITS` units, in vectors numbered `I`.
template <class Simd, class S, size_t... I>
class VectorMap<Simd, S, std::index_sequence<I...>> {
  using T = typename S::value_type;
  using Word = typename S::Word;
  static constexpr size_t LANES = lane_count<Simd, lane_bytes<S>>;
  static constexpr size_t VECTOR_BITS = LANES * S::width * S::values;
  using V = typename Simd::template Vec<Word, LANES>;

 public:
  static constexpr size_t UNITS = LANES * sizeof...(I);
  static constexpr size_t UNIT_BYTES = S::values * sizeof(T);

  // The lanes that a map gets.
  using All = std::conditional_t<sizeof...(I) == 1, V, Unrolled<V, I...>>;

  // A parameter for each unit, or for member `value` of each pair, in the order of lanes that their words
  // have.
  template <class Lane>
  static TANDEM_FN auto parameters(const unsigned char* from, [[maybe_unused]] unsigned value) {
    using P = typename Simd::template Vec<Lane, LANES>;
    if constexpr (S::values == 1) {
      return Simd::template load<P>(from);
    } else {
      const Pair<P> parted = Simd::swap_pairs(Simd::template load<P>(from),
                                              Simd::template load<P>(from + (LANES * sizeof(Lane))));
      return value == 0 ? parted.z0 : parted.z1;
    }
  }

  // Maps the units from `first` on, whose bits start at bit `offset` of `bits`. Returns a bit for each that
  // missed.
  template <class Table>
  static TANDEM_FN uint64_t run(const S& sampler, const Table& table, [[maybe_unused]] size_t first,
                                const unsigned char* bits, size_t offset, unsigned char* out) {
    V words[sizeof...(I)][unit_words<S>];
    (load(bits + (I * VECTOR_BITS / 8), offset + (I * VECTOR_BITS % 8), words[I]), ...);
    All all[unit_words<S>];
    TANDEM_UNROLL
    for (size_t i = 0; i < unit_words<S>; ++i) all[i] = All{words[I][i]...};
    if constexpr (is_varied<S>) {
      return store_all(out, sampler.template map_from<VectorMap>(first, table, all));
    } else {
      return store_all(out, map_unit(sampler, table, all));
    }
  }

 private:
  template <class Result>
  static TANDEM_FN uint64_t store_all(unsigned char* out, Result result) {
    if constexpr (sizeof...(I) == 1) {
      return store(out, result);
    } else {
      return ((store(out + (I * LANES * UNIT_BYTES), part<I>(result)) << (I * LANES % 64)) | ...);
    }
  }

  template <size_t Which, class R>
  static TANDEM_FN R part(const Unrolled<R, I...>& values) {
    return values.part[Which];
  }

  template <size_t Which, class R>
  static TANDEM_FN Pair<R> part(const Pair<Unrolled<R, I...>>& pairs) {
    return {pairs.z0.part[Which], pairs.z1.part[Which]};
  }

  template <size_t Which, class R, class M>
  static TANDEM_FN Attempt<R, M> part(const Attempt<Unrolled<R, I...>, UnrolledMasks<M, I...>>& attempts) {
    return {attempts.value.part[Which], attempts.missed.part[Which]};
  }

  static TANDEM_FN void load(const unsigned char* bits, size_t offset, V* words) {
    const unsigned char* from = bits + (offset / 8);
    if constexpr (S::width == 1) {
      words[0] = Simd::template unpack_bits<V>(OneLane::load<uint32_t>(from) >> (offset % 8));
    } else if constexpr (unit_words<S> == 1) {
      words[0] = Simd::template load<V, UnsignedOfSize<S::width / 8>>(from);
    } else if constexpr (LANES == 1) {
      TANDEM_UNROLL
      for (size_t i = 0; i < unit_words<S>; ++i) words[i] = Simd::template load<V>(from + (i * sizeof(Word)));
    } else if constexpr (unit_words<S> == 4 && sizeof(Word) == 4) {
      Words<V> units;
      TANDEM_UNROLL
      for (size_t i = 0; i < 4; ++i) units.w[i] = Simd::template load_blocks<V>(from + (16 * i), 64);
      units = transpose<Simd>(units);
      TANDEM_UNROLL
      for (size_t i = 0; i < 4; ++i) words[i] = units.w[i];
    } else if constexpr (sizeof(Word) == 8 && S::values == 1) {
      constexpr size_t unit_bytes = S::width / 8;
      TANDEM_UNROLL
      for (size_t i = 0; i < unit_words<S>; i += 2) {
        Pair<V> parted =
            Simd::swap_pairs(Simd::template load_blocks<V>(from + (8 * i), 2 * unit_bytes),
                             Simd::template load_blocks<V>(from + (8 * i) + unit_bytes, 2 * unit_bytes));
        words[i] = parted.z0;
        words[i + 1] = parted.z1;
      }
    } else {
      V a = Simd::template load<V>(from);
      V b = Simd::template load<V>(from + (LANES * sizeof(Word)));
      Pair<V> parted = S::values == 2 ? Simd::swap_pairs(a, b) : Simd::unzip(a, b);
      words[0] = parted.z0;
      words[1] = parted.z1;
    }
  }

  template <class Result>
  static TANDEM_FN uint64_t store(unsigned char* out, const Result& result) {
    if constexpr (S::can_miss) {
      Simd::template store<T>(out, result.value);
      return Simd::mask_bits(result.missed);
    } else if constexpr (S::values == 2) {
      auto joined = Simd::swap_pairs(result.z0, result.z1);
      Simd::template store<T>(out, joined.z0);
      Simd::template store<T>(out + (LANES * sizeof(T)), joined.z1);
    } else {
      Simd::template store<T>(out, result);
    }
    return 0;
  }
};

// Maps units `first` to `end` in steps of `Map`, to `out`.
template <class Map, class S>
TANDEM_FN void map_range(const S& sampler, const Units& units, size_t first, size_t end, unsigned char* out) {
  constexpr size_t unit_bits = S::width * S::values;
  auto table = sampler.table(InPlace{});
  const unsigned char* bits = units.bits + (units.offset / 8);
  const size_t offset = S::width == 1 ? units.offset % 8 : 0;
  for (size_t at = first; at < end; at += Map::UNITS, out += Map::UNITS * Map::UNIT_BYTES) {
    const uint64_t missed =
        Map::run(sampler, table, at, bits + (at * unit_bits / 8),
                 offset + (unit_bits * Map::UNITS % 8 == 0 ? 0 : at * unit_bits % 8), out);
    if constexpr (S::can_miss) units.misses[at / 64] |= missed << (at % 64);
  }
}

// A division and then a long polynomial make a chain that the processor cannot overlap with the next. Such a
// map is a sixth quicker as two loops, with its `first_half` in one and its `second_half` in the other.
// `count` is a multiple of two vectors.
template <class Simd, class S>
TANDEM_FN void map_in_halves(const S& sampler, const unsigned char* bits, size_t count, unsigned char* out) {
  using T = typename S::value_type;
  constexpr size_t lanes = lane_count<Simd, sizeof(T)>;
  using U = typename Simd::template Vec<BitsOf<T>, lanes>;
  using R = typename Simd::template Vec<T, lanes>;
  constexpr size_t piece = 256;
  for (size_t first = 0; first < count; first += piece, bits += piece * sizeof(T), out += piece * sizeof(T)) {
    const size_t size = least(piece, count - first);
    alignas(64) T between[2][piece];
    for (size_t i = 0; i < size; i += lanes) {
      Pair<R> half = sampler.first_half(Simd::template load<U>(bits + (i * sizeof(T))));
      Simd::template store<T>(between[0] + i, half.z0);
      Simd::template store<T>(between[1] + i, half.z1);
    }
    for (size_t i = 0; i < size; i += 2 * lanes) {
      using Two = Unrolled<R, 0, 1>;
      const auto load = [&](const T* from) {
        return Two{Simd::template load<R>(from + i), Simd::template load<R>(from + i + lanes)};
      };
      Two values = sampler.second_half(Pair<Two>{load(between[0]), load(between[1])});
      Simd::template store<T>(out + (i * sizeof(T)), values.part[0]);
      Simd::template store<T>(out + ((i + lanes) * sizeof(T)), values.part[1]);
    }
  }
}

template <class Simd, class S>
TANDEM_FN void map_units(const S& shared_sampler, const Units& shared_units) {
  using Map = VectorMap<Simd, S>;
  // Copies, so that stores cannot seem to change them.
  const std::conditional_t<is_varied<S>, const S&, S> sampler = shared_sampler;
  const Units units = shared_units;
  const size_t whole = units.count / Map::UNITS * Map::UNITS;
  alignas(64) unsigned char last[Map::UNITS * Map::UNIT_BYTES];
  if constexpr (map_vectors<Simd, S> == 1) {
    // A loop, so that the whole vectors and the rest share one copy of the map.
    TANDEM_ROLLED
    for (size_t first = 0; first < units.count; first = first < whole ? whole : units.count)
      map_range<Map>(sampler, units, first, first < whole ? whole : units.count,
                     first < whole ? units.out : last);
  } else {
    if constexpr (requires { requires S::has_halves; }) {
      map_in_halves<Simd>(sampler, units.bits + (units.offset / 8), whole, units.out);
    } else {
      map_range<Map>(sampler, units, 0, whole, units.out);
    }
    map_range<VectorMap<Simd, S, std::index_sequence<0>>>(sampler, units, whole, units.count, last);
  }
  if (whole == units.count) return;
  copy_bytes(units.out + (whole * Map::UNIT_BYTES), last, (units.count - whole) * Map::UNIT_BYTES);
  if constexpr (S::can_miss) units.misses[whole / 64] &= (uint64_t{1} << (units.count % 64)) - 1;
}

}  // namespace tandem::detail::cpu
