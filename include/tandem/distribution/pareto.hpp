// Draws from Pareto's law of the second kind, or Lomax's, which starts at 0.
//
//   tandem::fill(where, ptr, n, rng, tandem::Pareto<float>(shape));
#pragma once

#include "tandem/distribution/by_inversion.hpp"
#include "tandem/math/exp.hpp"

namespace tandem {
namespace detail {

template <class P, class T = LaneOf<P>>
class ParetoSampler : public ByDeepInversion<ParetoSampler<P>, T> {
 public:
  TANDEM_FN explicit ParetoSampler(P shape) : power_(scaled_power(shape)) {}

  template <class R, class U>
  TANDEM_FN R at(Fractions<R> f, U /*word*/) const {
    return Exp<R>(at_most(over_shape(exponential_at(f), power_), Exp<R>::REACH)).minus_one();
  }

 private:
  P power_;
};

struct ParetoDescription : Description {
  using Types = RealTypes;

  static TANDEM_FN constexpr Metadata metadata() {
    return {.name = "pareto",
            .cpp_name = "Pareto",
            .python_name = "pareto",
            .summary = "Lomax draws. Add 1 for the classical Pareto law.",
            .usual_type = "f64",
            .examples = "f32 3; f64 3",
            .parameters = {{"shape", "a", ParameterType::real, Constraint::positive, 1, REQUIRED}},
            .density = "a / (1 + x)^(a + 1), for x >= 0",
            .method = "Inversion."};
  }

  template <class T, unsigned Form, class P>
  static TANDEM_FN ParetoSampler<P> prepare(P shape) {
    return ParetoSampler<P>(shape);
  }
};

}  // namespace detail

template <detail::FloatOrDouble T>
struct Pareto : detail::Prepared<detail::ParetoDescription, T> {
  TANDEM_FN explicit Pareto(T shape) : Pareto::Prepared(shape) {}
};

}  // namespace tandem
