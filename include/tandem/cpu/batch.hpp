// A buffer of bits, and the first attempts at its units.
#pragma once

#include "tandem/cpu/vector_kernels.hpp"

namespace tandem::detail::cpu {

inline constexpr size_t ROW_BYTES = ROW_BITS / 8;
inline constexpr size_t BATCH_ROWS = 64;

inline constexpr size_t BATCH_BITS = (BATCH_ROWS + 1) * ROW_BITS;

// Units with at most `BATCH_BITS` bits.
struct Batch : Units {
  uint64_t position;  // of the first in the stream
  uint64_t index;     // and of its first element in the fill
};

template <class S>
UnitWords<S> words_of(const unsigned char* bits, size_t unit) {
  constexpr size_t bytes = S::width * S::values / 8;
  UnitWords<S> words{};
  copy_bytes(&words, bits + (unit * bytes), bytes);
  return words;
}

// As the kernels' `map_units`, for any sampler.
template <class Kernels, class S>
void map_any(const Kernels& kernels, const S& sampler, const Units& units, const Indices& /*indices*/) {
  kernels.map_units(sampler, units);
}

template <class Kernels, class D, class T, unsigned Form, size_t... I>
void map_any(const Kernels& kernels,
             const ElementSampler<D, T, Form, std::index_sequence<I...>>&
                 sampler,  // NOLINT(readability-named-parameter)
             const Units& units, const Indices& indices) {
  using S = ElementSampler<D, T, Form>;
  constexpr size_t unit_bytes = sizeof(T) * S::values;
  if constexpr (Kernels::parameters_checked) {
    VariedFor<D, T, Form> varied;
    for (size_t first = 0; first < units.count; first += varied.CAPACITY) {
      const size_t count = least(units.count - first, size_t{varied.CAPACITY});
      (gather_entries<ParameterOf<D, T, I>>(sampler.parameters(), I, indices, first, count, S::values,
                                            varied.entries[I]),
       ...);
      kernels.map_units(
          varied, Units{units.bits, units.offset + (first * S::width * S::values), count,
                        units.out + (first * unit_bytes), units.misses + (S::can_miss ? first / 64 : 0)});
    }
  } else {
    for (size_t i = 0; i < units.count; ++i) {
      const Unit<S> unit =
          first_attempt(sampler, sampler.table(InPlace{}),
                        words_of<S>(units.bits + (units.offset / 8), i).word, indices.of(i, S::values));
      copy_bytes(units.out + (i * unit_bytes), unit.value, unit_bytes);
      if constexpr (S::can_miss) units.misses[i / 64] |= uint64_t{unit.missed} << (i % 64);
    }
  }
}

}  // namespace tandem::detail::cpu
