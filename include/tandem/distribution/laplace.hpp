// Laplace draws: exponentials with a random sign.
//
//   tandem::fill(where, ptr, n, rng, tandem::Laplace<float>(location, scale));
#pragma once

#include "tandem/distribution/by_inversion.hpp"

namespace tandem {
namespace detail {

template <class P, class T = LaneOf<P>>
class LaplaceSampler : public ByInversion<LaplaceSampler<P>, T> {
 public:
  TANDEM_FN LaplaceSampler(P location, P scale) : location_(location), scale_(scale) {}

  template <class R, class U>
  TANDEM_FN R at(Fractions<R> f, U word) const {
    return fma(with_sign_from(word, minus_log<1>(f.u)), to_lanes<R>(scale_), to_lanes<R>(location_));
  }

 private:
  P location_, scale_;
};

struct LaplaceDescription : Description {
  using Types = RealTypes;

  static TANDEM_FN constexpr Metadata metadata() {
    return {.name = "laplace",
            .cpp_name = "Laplace",
            .python_name = "laplace",
            .summary = "Laplace, or double exponential, draws.",
            .usual_type = "f64",
            .examples = "f32 1 2; f64 1 2",
            .parameters = {{"location", "loc", ParameterType::real, Constraint::finite, 0},
                           {"scale", "scale", ParameterType::real, Constraint::not_negative, 1}},
            .density = "exp(-|x - loc| / scale) / (2 scale)",
            .method = "An exponential by inversion, with a random sign."};
  }

  template <class T, unsigned Form, class P>
  static TANDEM_FN LaplaceSampler<P> prepare(P location, P scale) {
    return {location, scale};
  }
};

}  // namespace detail

template <detail::FloatOrDouble T>
struct Laplace : detail::Prepared<detail::LaplaceDescription, T> {
  TANDEM_FN explicit Laplace(T location = 0, T scale = 1) : Laplace::Prepared(location, scale) {}
};

}  // namespace tandem
