// Exponential draws, by inversion. They end at 16.64 in float and 36.74 in double, times the mean.
//
//   tandem::fill(where, ptr, n, rng, tandem::Exponential<float>(rate));
#pragma once

#include "tandem/math/log.hpp"
#include "tandem/math/unit.hpp"
#include "tandem/stream/sampler.hpp"

namespace tandem {

// What `fill_exponential` gives.
template <class T>
struct StandardExponential : Sampler<StandardExponential<T>, T, 8 * sizeof(T)> {
  static_assert(std::is_floating_point_v<T>, "exponentials are float or double");
  static constexpr bool aligns_when_empty = false;

  template <class U>
  static TANDEM_FN auto map(U x) {
    if constexpr (sizeof(T) == 4) {
      return detail::precise_minus_log(detail::unit_complement(x));
    } else {
      return detail::minus_log<1>(detail::unit_complement(x));
    }
  }
};

namespace detail {

// The map of `Exponential`, with its term in lanes of type `P`.
template <class P>
class ExponentialMap {
 public:
  template <class U>
  TANDEM_FN auto map(U x) const {
    return StandardExponential<LaneOf<P>>::map(x) * to_lanes<Like<LaneOf<P>, U>>(mean_);
  }

 protected:
  P mean_;
};

}  // namespace detail

// A standard exponential times `1 / rate`, each rounded.
template <class T>
class Exponential : public Sampler<Exponential<T>, T, 8 * sizeof(T)>,
                    public detail::ExponentialMap<detail::Rounded<T>> {
 public:
  static constexpr bool aligns_when_empty = false;
  template <class P>
  using InLanes = detail::ExponentialMap<P>;

  TANDEM_FN explicit Exponential(T rate = 1) {
    this->mean_ = exact::div(T(1), rate);
    detail::require(detail::is_positive(rate) && detail::is_finite(this->mean_.raw),
                    "tandem::Exponential: rate must be positive and finite, and so must 1 / rate");
  }

  // A standard exponential times `mean`, which may be 0.
  static TANDEM_FN Exponential with_mean(T mean) {
    detail::refuse(ByMean::fault(mean));
    return {detail::Unchecked{}, mean};
  }

  // The same for `PerElement`.
  struct ByMean;

 private:
  TANDEM_FN Exponential(detail::Unchecked /*tag*/, T mean) {
    this->mean_ = detail::rounded::fence(detail::bit_cast<T>(detail::magnitude_bits(mean)));
  }
};

template <class T>
struct Exponential<T>::ByMean : Exponential<T> {
  using Parameters = detail::TypeList<T>;

  TANDEM_FN ByMean(detail::Unchecked tag, T mean) : Exponential(tag, mean) {}

  static TANDEM_FN const char* fault(T mean) {
    return detail::is_finite(mean) && detail::rank(mean) >= 0
               ? nullptr
               : "tandem::Exponential: mean (scale) must be finite and not negative";
  }
};

}  // namespace tandem
