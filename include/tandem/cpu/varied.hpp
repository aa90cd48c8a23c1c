// Parameters per element, in vectors. Each vector of elements loads its parameters, prepares its terms and
// maps.
#pragma once

#include "tandem/distribution/per_element.hpp"

namespace tandem::detail::cpu {

// Which elements of a fill some units are. They follow one another from `first` on, unless `listed` has their
// distances from it, each of which then stands for `repeats` units.
struct Indices {
  uint64_t first;
  const uint16_t* listed = nullptr;
  size_t repeats = 1;

  TANDEM_FN uint64_t of(size_t unit, unsigned values) const {
    return first + (listed != nullptr ? listed[unit / repeats] : unit * values);
  }
};

// Stands for up to `CAPACITY` units of an `ElementSampler`, whose parameters have been gathered side by side.
template <class D, class T, unsigned Form, class = std::make_index_sequence<parameter_count<D>>>
struct Varied;

template <class D, class T, unsigned Form, size_t... I>
struct Varied<D, T, Form, std::index_sequence<I...>>
    : Sampler<Varied<D, T, Form>, T, ElementSampler<D, T, Form>::width, ElementSampler<D, T, Form>::values> {
  using Elements = ElementSampler<D, T, Form>;
  using Word = typename Elements::Word;
  template <size_t K>
  using Lane = ParameterLane<ParameterOf<D, T, K>>;

  static constexpr bool can_miss = Elements::can_miss;
  static constexpr size_t CAPACITY = 256;
  static constexpr size_t parameter_bytes = ((sizeof(Lane<I>) == 8) || ...) ? 8 : 4;

  alignas(64) unsigned char entries[sizeof...(I)][CAPACITY * Elements::values * parameter_bytes];

  static TANDEM_FN auto table(InPlace place) { return Elements::table(place); }

  // Maps the units from `first` on. `Loader::parameters<Lane>(pointer, value)` reads one value's entry of
  // each.
  template <class Loader, class Table, class U>
  TANDEM_FN auto map_from(size_t first, const Table& table, const U* words) const {
    auto result = map_value<Loader>(0, first, table, words);
    if constexpr (Elements::values == 2) result.z1 = map_value<Loader>(1, first, table, words).z1;
    return result;
  }

 private:
  template <class Loader, class Table, class U>
  TANDEM_FN auto map_value(unsigned value, size_t first, const Table& table, const U* words) const {
    return map_unit(D::template prepare<T, Form>(Loader::template parameters<Lane<I>>(
                        entries[I] + (first * Elements::values * sizeof(Lane<I>)), value)...),
                    table, words);
  }
};

template <class S>
inline constexpr bool is_varied = requires { S::parameter_bytes; };

// Integers of one width share their kernels.
template <class D, class T, unsigned Form>
using VariedFor = Varied<D, std::conditional_t<std::is_integral_v<T> && !D::reads_sign, BitsOf<T>, T>, Form>;

// Copies parameter `k` of `count` units, from unit `first` on. A vector's spare lanes repeat the last
// element.
template <class P>
TANDEM_NOINLINE void gather_entries(const ParameterArrays& arrays, unsigned k, const Indices& indices,
                                    size_t first, size_t count, unsigned values, void* out) {
  auto* lanes = static_cast<ParameterLane<P>*>(out);
  size_t done = count * values;
  if (indices.listed == nullptr) {
    const uint64_t index = indices.of(first, values);
    done = least<uint64_t>(count * values, arrays.count - index);
    arrays.gather<P>(k, index, done, lanes);
  } else {
    for (size_t i = 0; i < count; ++i) {
      for (unsigned member = 0; member < values; ++member) {
        const uint64_t index = least(indices.of(first + i, values) + member, arrays.count - 1);
        lanes[(i * values) + member] =
            static_cast<ParameterLane<P>>(arrays.entry<P>(k, arrays.locate(index)));
      }
    }
  }
  for (size_t i = done; i < align(count, 16) * values; ++i) lanes[i] = lanes[done - 1];
}

}  // namespace tandem::detail::cpu
