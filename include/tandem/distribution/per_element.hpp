// A distribution whose parameters come from arrays: for Uniform, Normal, Exponential::ByMean, Bernoulli,
// Gamma, Poisson and Binomial.
//
//   tandem::fill(where, out, n, rng, tandem::PerElement<tandem::Normal<float>>(n, means, 0.1F));
//
// Element `i` has the value that it has under the shared distribution with its own parameters. The arrays
// must be readable where the fill runs, and apart from its output. A fill on the CPU refuses a bad entry. A
// device cannot, so there it gives NaN, or the largest value of an integer type; for that reason
// `PerElement<Bernoulli>` writes `uint8_t`.
#pragma once

#include "tandem/stream/unit.hpp"

namespace tandem {

// An array with an entry for each element, or one value for all.
template <class P>
class Column {
 public:
  TANDEM_FN Column(const P* array) : array_(array) {
    detail::require(array != nullptr, "tandem::PerElement: a parameter's array is null");
  }

  template <class Number, class = std::enable_if_t<std::is_arithmetic_v<Number>>>
  TANDEM_FN Column(Number shared) : shared_(static_cast<P>(shared)) {}

  TANDEM_FN P operator[](uint64_t i) const { return array_ != nullptr ? array_[i] : shared_; }
  TANDEM_FN detail::Memory array(uint64_t count) const {
    return {array_, array_ != nullptr ? count * sizeof(P) : 0};
  }

 private:
  const P* array_ = nullptr;
  P shared_ = 0;
};

namespace detail {

template <class D>
using SamplerOf = std::decay_t<decltype(sampler_of(std::declval<const D&>()))>;

template <class D>
using EntryOf =
    std::conditional_t<std::is_same_v<typename D::value_type, bool>, uint8_t, typename D::value_type>;

template <class First, class Second = void>
struct Columns {
  Column<First> first;
  Column<Second> second;

  TANDEM_FN Memory array(unsigned which, uint64_t count) const {
    return which == 0 ? first.array(count) : second.array(count);
  }

  template <class D>
  TANDEM_FN const char* fault(uint64_t i) const {
    return D::fault(first[i], second[i]);
  }

  template <class D>
  TANDEM_FN D make(uint64_t i) const {
    return D(Unchecked{}, first[i], second[i]);
  }
};

template <class First>
struct Columns<First, void> {
  Column<First> first;

  TANDEM_FN Memory array(unsigned which, uint64_t count) const {
    return which == 0 ? first.array(count) : Memory{nullptr, 0};
  }

  template <class D>
  TANDEM_FN const char* fault(uint64_t i) const {
    return D::fault(first[i]);
  }

  template <class D>
  TANDEM_FN D make(uint64_t i) const {
    return D(Unchecked{}, first[i]);
  }
};

}  // namespace detail

template <class D, class Parameters = typename D::Parameters>
class PerElement;

template <class D, class... P>
class PerElement<D, detail::TypeList<P...>>
    : public Sampler<PerElement<D>, detail::EntryOf<D>, detail::SamplerOf<D>::width,
                     detail::SamplerOf<D>::values> {
  using Each = detail::SamplerOf<D>;
  using T = detail::EntryOf<D>;

  template <class S, bool = S::can_miss>
  struct PurposeOf : std::integral_constant<uint64_t, 0> {};
  template <class S>
  struct PurposeOf<S, true> : std::integral_constant<uint64_t, S::purpose> {};

 public:
  using Word = typename Each::Word;
  static constexpr bool per_element = true;
  static constexpr bool can_miss = Each::can_miss;
  static constexpr bool aligns_when_empty = Each::aligns_when_empty;
  static constexpr uint64_t purpose = PurposeOf<Each>::value;
  static constexpr unsigned table_bytes = Each::table_bytes;

  // The arrays have `count` entries.
  TANDEM_FN explicit PerElement(uint64_t count, Column<P>... parameters)
      : count_(count), columns_{parameters...} {
    if (((parameters.array(count).first == nullptr) && ...)) detail::refuse(fault_at(0));
  }

  TANDEM_FN void check(uint64_t n) const {
    detail::require(n <= count_, "tandem::PerElement: the fill is longer than the parameters' arrays");
  }

  TANDEM_FN detail::Memory array(unsigned which) const { return columns_.array(which, count_); }

  // What is wrong with the parameters of element `i`, or null.
  TANDEM_FN const char* fault_at(uint64_t i) const { return columns_.template fault<D>(i); }

  template <class Place>
  static TANDEM_FN auto table(Place&& place) {
    return Each::table(place);
  }

  static TANDEM_FN auto starts_afresh(const Word* words) { return Each::starts_afresh(words); }

  TANDEM_FN uint64_t count() const { return count_; }

  TANDEM_FN Each at(uint64_t i) const { return detail::sampler_of(columns_.template make<D>(i)); }

  // Kernels also map a few units outside the fill, and drop them.
  template <class Table>
  TANDEM_FN detail::Unit<PerElement> attempt_at(uint64_t index, const Table& table, const Word* words) const {
    detail::Unit<PerElement> unit{};
    TANDEM_UNROLL
    for (unsigned k = 0; k < Each::values; ++k) {
      const uint64_t i = index + k;
      if (i >= count_ || fault_at(i) != nullptr) {
        unit.value[k] = bad_value();
      } else {
        const detail::Unit<Each> own = detail::first_attempt(at(i), table, words, i);
        unit.value[k] = static_cast<T>(own.value[k]);
        unit.missed = own.missed;
      }
    }
    return unit;
  }

 private:
  static TANDEM_FN T bad_value() {
    if constexpr (std::is_integral_v<T>) {
      return static_cast<T>(detail::largest_of<T>);
    } else {
      return detail::bit_cast<T>(static_cast<detail::BitsOf<T>>(~uint64_t{0} >> (65 - (8 * sizeof(T)))));
    }
  }

  uint64_t count_;
  detail::Columns<P...> columns_;
};

}  // namespace tandem
