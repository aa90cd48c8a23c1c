// A distribution whose parameters come from arrays.
//
//   using Normals = tandem::PerElement<tandem::Normal<float>>;
//   Normals(n, means, 0.1F)                                          // a mean for each of n elements
//   Normals({rows, columns}, tandem::Column(means, {0, 1}), 0.1F)    // a mean for each column
//
// Element `i` has the value that it has under the shared distribution with its own parameters. The arrays
// must be readable where the fill runs, and must not overlap its output. A fill on the CPU refuses a bad
// entry. A device cannot, so there it gives NaN, or the largest value of an integer type; for that reason
// `PerElement<Bernoulli>` writes `uint8_t`.
#pragma once

#include "tandem/base/cxx20.hpp"
#include "tandem/stream/parameter_arrays.hpp"
#include "tandem/stream/unit.hpp"

namespace tandem {

// One parameter: a value for all elements, or an array.
template <class P>
class Column {
 public:
  // An entry for each element, in C order.
  TANDEM_FN Column(const P* array) : array_(array) {
    detail::require(array != nullptr, "tandem::PerElement: a parameter's array is null");
  }

  // With a stride, in entries, for each axis of the shape. A stride of 0 broadcasts.
  template <size_t Rank>
  TANDEM_FN Column(const P* array, const int64_t (&strides)[Rank]) : Column(array) {
    static_assert(Rank <= detail::ParameterArrays::MOST_AXES, "a shape has at most 8 axes");
    rank_ = Rank;
    for (size_t i = 0; i < Rank; ++i) strides_[i] = strides[i];
  }

  template <class Number>
    requires std::is_arithmetic_v<Number>
  TANDEM_FN Column(Number shared) {
    if constexpr (detail::is_integer<P>) {
      shared_ = detail::Checked<P>(shared).get(
          "tandem::PerElement: an integer parameter is out of range for its type");
    } else {
      shared_ = static_cast<P>(shared);
    }
  }

  TANDEM_FN detail::ParameterArrays::Array array() const {
    return {array_, detail::bit_cast<detail::BitsOf<P>>(shared_), {}};
  }

  // Along `axis` of `rank`, where the faster axes have `packed` elements.
  TANDEM_FN int64_t stride(size_t axis, size_t rank, uint64_t packed) const {
    detail::require(rank_ == 0 || rank_ == rank,
                    "tandem::PerElement: strides need one entry for each axis of the shape");
    return array_ == nullptr ? 0 : (rank_ == 0 ? static_cast<int64_t>(packed) : strides_[axis]);
  }

 private:
  const P* array_ = nullptr;
  P shared_ = 0;
  size_t rank_ = 0;
  int64_t strides_[detail::ParameterArrays::MOST_AXES] = {};
};

namespace detail {

template <class T>
using EntryOf = std::conditional_t<std::is_same_v<T, bool>, uint8_t, T>;

template <class S>
inline constexpr uint64_t purpose_of = 0;
template <class S>
  requires(S::can_miss)
inline constexpr uint64_t purpose_of<S> = S::purpose;

// Form `Form` of the description `D`, with each element's sampler prepared from its own parameters.
template <class D, class T, unsigned Form, class = std::make_index_sequence<parameter_count<D>>>
class ElementSampler;

template <class D, class T, unsigned Form, size_t... I>
class ElementSampler<D, T, Form, std::index_sequence<I...>>
    : public Sampler<ElementSampler<D, T, Form>, EntryOf<T>, Described<D, T>::template SamplerOf<Form>::width,
                     Described<D, T>::template SamplerOf<Form>::values> {
  using Rules = Described<D, T>;

 public:
  using Each = typename Rules::template SamplerOf<Form>;
  using Word = typename Each::Word;
  static constexpr bool per_element = true;
  static constexpr bool can_miss = Each::can_miss;
  static constexpr bool aligns_when_empty = Each::aligns_when_empty;
  static constexpr uint64_t purpose = purpose_of<Each>;
  static constexpr unsigned array_count = sizeof...(I);
  static constexpr bool has_table = requires { Each::table(InPlace{}) + 0; };
  static constexpr unsigned table_bytes = has_table ? Each::table_bytes : 0;

  TANDEM_FN explicit ElementSampler(const ParameterArrays& parameters) : parameters_(parameters) {}

  TANDEM_FN const ParameterArrays& parameters() const { return parameters_; }

  // A single draw has no index into the arrays. Use `rng.at(i, distribution)`.
  template <class Generator>
  void operator()(Generator& rng) const = delete;

  TANDEM_FN void check(uint64_t n) const {
    require(n <= parameters_.count, "tandem::PerElement: the fill is longer than the parameters' arrays");
  }

  TANDEM_FN ByteRange array(unsigned which) const {
    const size_t sizes[] = {sizeof(ParameterOf<D, T, I>)...};
    return parameters_.memory(which, sizes[which]);
  }

  // Only a table that no parameter changes, such as the ziggurat's, serves all elements.
  template <class Place>
  static TANDEM_FN auto table([[maybe_unused]] Place&& place) {
    if constexpr (has_table) {
      return Each::table(place);
    } else {
      return NoTable{};
    }
  }

  static TANDEM_FN auto starts_afresh(const Word* words) { return Each::starts_afresh(words); }

  TANDEM_FN void validate_on_host([[maybe_unused]] uint64_t index) const {
#ifndef TANDEM_ON_DEVICE
    const auto at = parameters_.locate(index);
    Rules::validate(entry<I>(at)...);
#endif
  }

  // Kernels also map a few units outside the fill, and drop them.
  template <class Table>
  TANDEM_FN Unit<ElementSampler> attempt_at(uint64_t index, const Table& table, const Word* words) const {
    Unit<ElementSampler> unit{};
    TANDEM_UNROLL
    for (unsigned k = 0; k < Each::values; ++k) {
      const auto at = parameters_.locate(least(index + k, parameters_.count - 1));
      const bool valid = Rules::is_valid(entry<I>(at)...);
      unit.value[k] = bad_value();
      // A map that cannot miss is safe with any parameters. Without a branch, a pair shares its work, and the
      // loads of several units overlap.
      if (can_miss && !valid) continue;
      const Unit<Each> own = first_attempt(Rules::template prepare<Form>(entry<I>(at)...), table, words, 0);
      if (valid) unit.value[k] = static_cast<EntryOf<T>>(own.value[k]);
      unit.missed = own.missed;
    }
    return unit;
  }

  template <class Fallback>
  TANDEM_FN EntryOf<T> retry_at(uint64_t index, Fallback& fallback, const Word* words) const {
    return static_cast<EntryOf<T>>(sampler_at(index).retry(fallback, words));
  }

  // The element's parameters must be valid.
  TANDEM_FN Each sampler_at(uint64_t index) const {
    const auto at = parameters_.locate(index);
    return Rules::template prepare<Form>(entry<I>(at)...);
  }

 private:
  template <size_t K>
  TANDEM_FN ParameterOf<D, T, K> entry(const ParameterArrays::Offsets& at) const {
    return parameters_.entry<ParameterOf<D, T, K>>(K, at);
  }

  static TANDEM_FN EntryOf<T> bad_value() {
    if constexpr (std::is_integral_v<T>) {
      return static_cast<EntryOf<T>>(largest_of<EntryOf<T>>);
    } else {
      return bit_cast<T>(static_cast<BitsOf<T>>(~uint64_t{0} >> (65 - (8 * sizeof(T)))));
    }
  }

  ParameterArrays parameters_;
};

// Arrays of parameters that decide how many bits each element takes. fill/forms.hpp finds out which sampler
// they need.
template <class D, class T>
struct TwoForms : DistributionTag {
  using value_type = T;

  ParameterArrays parameters;

  TANDEM_FN explicit TwoForms(const ParameterArrays& arrays) : parameters(arrays) {}
};

template <class D, class T, class Use>
TANDEM_FN T with_sampler(const TwoForms<D, T>& /*distribution*/, const Use& /*use*/) {
  static_assert(
      sizeof(T) == 0,
      "with these arrays an element's place depends on all the entries before it, so `at` and `skip` cannot "
      "take them; use a fill or a slice");
}

template <class D, class T>
using PerElementBase =
    std::conditional_t<Described<D, T>::forms == 1, ElementSampler<D, T, 0>, TwoForms<D, T>>;

}  // namespace detail

// `D` is any distribution of the library that has parameters, but for those that own a table.
template <class D,
          class = typename detail::Described<typename D::DescribedBy, typename D::value_type>::Parameters>
class PerElement;

template <class D, class... P>
class PerElement<D, detail::TypeList<P...>>
    : public detail::PerElementBase<typename D::DescribedBy, typename D::value_type> {
  using Base = detail::PerElementBase<typename D::DescribedBy, typename D::value_type>;

 public:
  // For a fill of up to `count` elements.
  TANDEM_FN explicit PerElement(uint64_t count, Column<P>... parameters)
      : Base(lay_out(&count, 1, parameters...)) {}

  // For a fill of an array of this shape, in C order.
  template <size_t Rank>
  TANDEM_FN PerElement(const uint64_t (&shape)[Rank], Column<P>... parameters)
      : Base(lay_out(shape, Rank, parameters...)) {
    static_assert(Rank <= detail::ParameterArrays::MOST_AXES, "a shape has at most 8 axes");
  }

 private:
  static TANDEM_FN detail::ParameterArrays lay_out(const uint64_t* shape, size_t rank,
                                                   Column<P>... parameters) {
    using namespace detail;
    ParameterArrays arrays{.arrays = {parameters.array()...}};
    for (size_t axis = rank; axis-- > 0;)
      arrays.add_axis(shape[axis], {parameters.stride(axis, rank, arrays.count)...});
    if (((parameters.array().data == nullptr) && ...)) {
      Described<typename D::DescribedBy, typename D::value_type>::validate(
          bit_cast<P>(static_cast<BitsOf<P>>(parameters.array().shared))...);
    }
    return arrays;
  }
};

}  // namespace tandem
