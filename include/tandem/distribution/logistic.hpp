// Logistic draws, by inversion.
//
//   tandem::fill(where, ptr, n, rng, tandem::Logistic<float>(location, scale));
#pragma once

#include "tandem/distribution/by_inversion.hpp"

namespace tandem {
namespace detail {

// With `u / 2` as the probability of a tail, the distance from the middle is `ln((2 - u) / u)`.
template <class P, class T = LaneOf<P>>
class LogisticSampler : public ByInversion<LogisticSampler<P>, T> {
 public:
  TANDEM_FN LogisticSampler(P location, P scale) : location_(location), scale_(scale) {}

  template <class R, class U>
  TANDEM_FN R at(Fractions<R> f, U word) const {
    R distance = minus_log<1>(f.u * reciprocal(f.v + T(1)));
    return fma(with_sign_from(word, distance), to_lanes<R>(scale_), to_lanes<R>(location_));
  }

 private:
  P location_, scale_;
};

struct LogisticDescription : Description {
  using Types = RealTypes;

  static TANDEM_FN constexpr Metadata metadata() {
    return {.name = "logistic",
            .cpp_name = "Logistic",
            .python_name = "logistic",
            .summary = "Logistic draws.",
            .usual_type = "f64",
            .examples = "f32 1 2; f64 1 2",
            .parameters = {{"location", "loc", ParameterType::real, Constraint::finite, 0},
                           {"scale", "scale", ParameterType::real, Constraint::not_negative, 1}},
            .density = "exp(-z) / (scale (1 + exp(-z))^2), where z = (x - loc) / scale",
            .method = "Inversion of one half, with a random sign."};
  }

  template <class T, unsigned Form, class P>
  static TANDEM_FN LogisticSampler<P> prepare(P location, P scale) {
    return {location, scale};
  }
};

}  // namespace detail

template <detail::FloatOrDouble T>
struct Logistic : detail::Prepared<detail::LogisticDescription, T> {
  TANDEM_FN explicit Logistic(T location = 0, T scale = 1) : Logistic::Prepared(location, scale) {}
};

}  // namespace tandem
