// Draws from the power law on [0, 1], by inversion.
//
//   tandem::fill(where, ptr, n, rng, tandem::Power<float>(shape));
#pragma once

#include "tandem/distribution/by_inversion.hpp"
#include "tandem/math/exp.hpp"

namespace tandem {
namespace detail {

template <class P, class T = LaneOf<P>>
class PowerSampler : public ByDeepInversion<PowerSampler<P>, T> {
 public:
  TANDEM_FN explicit PowerSampler(P shape) : power_(scaled_power(shape)) {}

  template <class R, class U>
  TANDEM_FN R at(Fractions<R> f, U /*word*/) const {
    return Exp<R>(-at_most(over_shape(exponential_at(f), power_), Exp<R>::REACH)).value();
  }

 private:
  P power_;
};

struct PowerDescription : Description {
  using Types = RealTypes;

  static TANDEM_FN constexpr Metadata metadata() {
    return {.name = "power",
            .cpp_name = "Power",
            .python_name = "power",
            .summary = "Draws from the power law on [0, 1].",
            .usual_type = "f64",
            .examples = "f32 3; f64 3",
            .parameters = {{"shape", "a", ParameterType::real, Constraint::positive, 1, REQUIRED}},
            .density = "a x^(a - 1), for x from 0 to 1",
            .method = "Inversion."};
  }

  template <class T, unsigned Form, class P>
  static TANDEM_FN PowerSampler<P> prepare(P shape) {
    return PowerSampler<P>(shape);
  }
};

}  // namespace detail

template <detail::FloatOrDouble T>
struct Power : detail::Prepared<detail::PowerDescription, T> {
  TANDEM_FN explicit Power(T shape) : Power::Prepared(shape) {}
};

}  // namespace tandem
