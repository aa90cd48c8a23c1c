// Weibull draws: powers of exponentials.
//
//   tandem::fill(where, ptr, n, rng, tandem::Weibull<float>(shape));
#pragma once

#include "tandem/distribution/by_inversion.hpp"
#include "tandem/math/whole_range.hpp"

namespace tandem {
namespace detail {

template <class P, class T = LaneOf<P>>
class WeibullSampler : public ByDeepInversion<WeibullSampler<P>, T> {
 public:
  // A shape of 0 gives 0, as in NumPy. Its logarithm is then the least that `Exp` takes.
  TANDEM_FN explicit WeibullSampler(P shape)
      : power_(scaled_power(shape)),
        greatest_log_(select_bits(is_zero(shape), P(-Exp<P>::REACH), P(Exp<P>::REACH))) {}

  template <class R, class U>
  TANDEM_FN R at(Fractions<R> f, U /*word*/) const {
    R log = over_shape(-minus_log<1>(exponential_at(f)), power_);
    return Exp<R>(at_most(at_least(log, -Exp<R>::REACH), to_lanes<R>(greatest_log_))).value();
  }

 private:
  P power_, greatest_log_;
};

struct WeibullDescription : Description {
  using Types = RealTypes;

  static TANDEM_FN constexpr Metadata metadata() {
    return {.name = "weibull",
            .cpp_name = "Weibull",
            .python_name = "weibull",
            .summary = "Weibull draws with scale 1. A shape of 0 gives 0.",
            .usual_type = "f64",
            .examples = "f32 1.5; f64 1.5",
            .parameters = {{"shape", "a", ParameterType::real, Constraint::without_sign, 1, REQUIRED}},
            .density = "a x^(a - 1) exp(-x^a), for x >= 0",
            .method = "Inversion."};
  }

  template <class T, unsigned Form, class P>
  static TANDEM_FN WeibullSampler<P> prepare(P shape) {
    return WeibullSampler<P>(shape);
  }
};

}  // namespace detail

template <detail::FloatOrDouble T>
struct Weibull : detail::Prepared<detail::WeibullDescription, T> {
  TANDEM_FN explicit Weibull(T shape) : Weibull::Prepared(shape) {}
};

}  // namespace tandem
