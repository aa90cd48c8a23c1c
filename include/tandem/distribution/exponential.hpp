// Exponential draws, by inversion. They end at 16.64 in float and 36.74 in double, times the mean.
//
//   tandem::fill(where, ptr, n, rng, tandem::Exponential<float>(rate));
#pragma once

#include "tandem/math/log.hpp"
#include "tandem/math/uniform01.hpp"
#include "tandem/stream/description.hpp"

namespace tandem {

// What `fill_exponential` gives.
template <class T>
struct StandardExponential : Sampler<StandardExponential<T>, T, 8 * sizeof(T)> {
  static_assert(std::is_floating_point_v<T>, "exponentials are float or double");
  static constexpr bool aligns_when_empty = false;

  template <class U>
  static TANDEM_FN auto map(U x) {
    if constexpr (sizeof(T) == 4) {
      return detail::precise_minus_log(detail::one_minus_uniform01(x));
    } else {
      return second_half(first_half(x));
    }
  }

  // In double; see cpu/map_kernel.hpp.
  static constexpr bool has_halves = sizeof(T) == 8;

  template <class U>
  static TANDEM_FN auto first_half(U x) {
    return detail::reduce_for_log(detail::one_minus_uniform01(x));
  }

  template <class R>
  static TANDEM_FN R second_half(Pair<R> reduced) {
    return detail::minus_log_of_reduced<1>(reduced.z0, reduced.z1);
  }
};

namespace detail {

template <class P, class T = LaneOf<P>>
class ExponentialSampler : public Sampler<ExponentialSampler<P>, T, 8 * sizeof(T)> {
 public:
  static constexpr bool aligns_when_empty = false;

  TANDEM_FN explicit ExponentialSampler(P mean) : mean_(mean) {}

  template <class U>
  TANDEM_FN auto map(U x) const {
    return StandardExponential<T>::map(x) * to_lanes<Rebind<T, U>>(mean_);
  }

  static constexpr bool has_halves = StandardExponential<T>::has_halves;

  template <class U>
  static TANDEM_FN auto first_half(U x) {
    return StandardExponential<T>::first_half(x);
  }

  template <class R>
  TANDEM_FN R second_half(Pair<R> reduced) const {
    return StandardExponential<T>::second_half(reduced) * to_lanes<R>(mean_);
  }

 private:
  P mean_;
};

struct StandardExponentialDescription : Description {
  using Types = RealTypes;

  static TANDEM_FN constexpr Metadata metadata() {
    return {/*name=*/"standard_exponential",
            /*cpp_name=*/"StandardExponential",
            /*python_name=*/nullptr,
            /*summary=*/"Exponentials with mean 1.",
            /*usual_type=*/"f64",
            /*examples=*/"f32; f64",
            /*parameters=*/{},
            /*density=*/"exp(-x), for x >= 0",
            /*method=*/"Inversion. It ends at 16.64 in float and 36.74 in double."};
  }

  template <class T, unsigned Form>
  static TANDEM_FN StandardExponential<T> prepare() {
    return {};
  }
};

struct ExponentialDescription : Description {
  using Types = RealTypes;

  static TANDEM_FN constexpr Metadata metadata() {
    return {/*name=*/"exponential",
            /*cpp_name=*/"Exponential",
            /*python_name=*/nullptr,
            /*summary=*/"Exponentials with mean `1 / rate`.",
            /*usual_type=*/"f64",
            /*examples=*/"f32 3; f64 3",
            /*parameters=*/{{"rate", "rate", ParameterType::real, Constraint::positive, 1}},
            /*density=*/"rate exp(-rate x), for x >= 0",
            /*method=*/"A standard exponential, scaled.",
            /*limits=*/"`1 / rate` is finite."};
  }

  template <class T>
  static TANDEM_FN const char* cross_check(T rate) {
    const bool fits = is_ordinary(rate) || is_finite(exact::div(1, rate));
    return fits ? nullptr : "1 / rate must be finite";
  }

  template <class T, unsigned Form, class P>
  static TANDEM_FN ExponentialSampler<P> prepare(P rate) {
    return ExponentialSampler<P>(P(T(1)) / rate);
  }
};

struct ExponentialMeanDescription : Description {
  using Types = RealTypes;

  static TANDEM_FN constexpr Metadata metadata() {
    return {/*name=*/"exponential_mean",
            /*cpp_name=*/"Exponential::with_mean",
            /*python_name=*/"exponential",
            /*summary=*/"Exponentials with mean `scale`.",
            /*usual_type=*/"f64",
            /*examples=*/"f32 2.5; f64 2.5",
            /*parameters=*/{{"mean", "scale", ParameterType::real, Constraint::not_negative, 1}},
            /*density=*/"exp(-x / scale) / scale, for x >= 0",
            /*method=*/"A standard exponential, scaled."};
  }

  template <class T, unsigned Form, class P>
  static TANDEM_FN ExponentialSampler<P> prepare(P mean) {
    return ExponentialSampler<P>(magnitude(mean));
  }
};

}  // namespace detail

// A standard exponential times `1 / rate`, each rounded.
template <class T>
class Exponential : public detail::Prepared<detail::ExponentialDescription, T> {
  static_assert(std::is_floating_point_v<T>, "exponentials are float or double");

 public:
  TANDEM_FN explicit Exponential(T rate = 1) : Exponential::Prepared(rate) {}

  // A standard exponential times `mean`, which may be 0.
  static TANDEM_FN Exponential with_mean(T mean) {
    Exponential result;
    static_cast<detail::ExponentialSampler<detail::Rounded<T>>&>(result) = ByMean(mean);
    return result;
  }

  // The same as a type of its own, for `PerElement`.
  struct ByMean : detail::Prepared<detail::ExponentialMeanDescription, T> {
    TANDEM_FN explicit ByMean(T mean) : ByMean::Prepared(mean) {}
  };
};

}  // namespace tandem
