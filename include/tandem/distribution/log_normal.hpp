// The exponential of a normal.
//
//   tandem::fill(where, ptr, n, rng, tandem::LogNormal<float>(mean, sd));
#pragma once

#include "tandem/base/cxx20.hpp"
#include "tandem/distribution/normal.hpp"
#include "tandem/math/exp.hpp"

namespace tandem {
namespace detail {

template <class P, class T = LaneOf<P>>
class LogNormalSampler : public FromNormal<LogNormalSampler<P>, T> {
 public:
  // No normal passes 14 sd.
  TANDEM_FN LogNormalSampler(P mean, P sd)
      : normal_(mean, sd),
        moderate_(!any(!(to_bits(fma(magnitude(sd), T(14), magnitude(mean))) <
                         to_bits(P(T(sizeof(T) == 4 ? 86 : 700)))))) {}

  template <class R>
  TANDEM_FN R shape(R z) const {
    const R x = normal_.shape(z);
    return moderate_ ? Exp<R>(x).ordinary() : exponential_of(x);
  }

 private:
  NormalSampler<T, P> normal_;
  bool moderate_;  // no value overflows or is subnormal
};

struct LogNormalDescription : Description {
  using Types = RealTypes;

  static TANDEM_FN constexpr Metadata metadata() {
    return {.name = "log_normal",
            .cpp_name = "LogNormal",
            .python_name = "lognormal",
            .summary = "Exponentials of normals that have this `mean` and `sigma`.",
            .usual_type = "f64",
            .examples = "f32 0 1; f64 0 1",
            .parameters = {{"mean", "mean", ParameterType::real, Constraint::finite, 0},
                           {"sd", "sigma", ParameterType::real, Constraint::not_negative, 1}},
            .density = "exp(-z^2 / 2) / (x sigma sqrt(2 pi)), where z = (ln x - mean) / sigma",
            .method = "The exponential of a normal. Floats come in pairs."};
  }

  template <class T, unsigned Form, class P>
  static TANDEM_FN LogNormalSampler<P> prepare(P mean, P sd) {
    return {mean, sd};
  }
};

}  // namespace detail

// `mean` and `sd` are those of the logarithm.
template <detail::FloatOrDouble T>
struct LogNormal : detail::Prepared<detail::LogNormalDescription, T> {
  TANDEM_FN explicit LogNormal(T mean = 0, T sd = 1) : LogNormal::Prepared(mean, sd) {}
};

}  // namespace tandem
