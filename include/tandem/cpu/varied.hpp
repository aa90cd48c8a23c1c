// Parameters per element, in vectors. Each element's sampler is made alone, and their terms are then laid
// side by side.
//
// A sampler takes part by a member `InLanes<P>`: its map, with the same leading terms in lanes of type `P`.
#pragma once

#include "tandem/stream/unit.hpp"

namespace tandem::detail {

// Stands for up to `CAPACITY` units, each with its own `S`.
template <class S>
struct Varied : Sampler<Varied<S>, typename S::value_type, S::width, S::values> {
  using Word = typename S::Word;
  using Real = std::conditional_t<sizeof(Word) == 4, float, double>;
  static constexpr bool can_miss = S::can_miss;
  static constexpr size_t CAPACITY = 64;
  static constexpr size_t TERMS = sizeof(typename S::template InLanes<Rounded<Real>>) / sizeof(Word);
  using Terms = Word[TERMS][CAPACITY * S::values];

  const Terms* terms;

  static TANDEM_FN auto table(InPlace place) { return S::table(place); }

  static TANDEM_FN void lay(Terms& terms, size_t element, const S& own) {
    Word words[TERMS];
    copy_bytes(words, &own, sizeof(words));
    TANDEM_UNROLL
    for (size_t i = 0; i < TERMS; ++i) terms[i][element] = words[i];
  }

  // Maps the units from `first` on. `Loader::terms(pointer, value)` reads the lanes of one value of each.
  template <class Loader, class Table, class U>
  TANDEM_FN auto map_from(size_t first, const Table& table, const U* words) const {
    auto result = map_value<Loader>(0, first, table, words);
    if constexpr (S::values == 2) result.z1 = map_value<Loader>(1, first, table, words).z1;
    return result;
  }

 private:
  template <class Loader, class Table, class U>
  TANDEM_FN auto map_value(unsigned value, size_t first, const Table& table, const U* words) const {
    U lanes[TERMS];
    TANDEM_UNROLL
    for (size_t i = 0; i < TERMS; ++i) lanes[i] = Loader::terms((*terms)[i] + (first * S::values), value);
    return map_words<S>(bit_cast<typename S::template InLanes<Like<Real, U>>>(lanes), table, words,
                        std::make_index_sequence<unit_words<S>>());
  }
};

template <class S>
inline constexpr bool is_varied = false;
template <class S>
inline constexpr bool is_varied<Varied<S>> = true;

}  // namespace tandem::detail
