// Chi-square draws: gammas with half the degrees of freedom as their shape, and scale 2.
//
//   tandem::fill(where, ptr, n, rng, tandem::ChiSquare<float>(df));
#pragma once

#include "tandem/distribution/gamma.hpp"

namespace tandem {
namespace detail {

struct ChiSquareDescription : Description {
  using Types = RealTypes;

  static TANDEM_FN constexpr Metadata metadata() {
    return {.name = "chi_square",
            .cpp_name = "ChiSquare",
            .python_name = "chisquare",
            .summary = "Chi-square draws with `df` degrees of freedom.",
            .usual_type = "f64",
            .examples = "f32 5; f64 5",
            .parameters = {{"df", "df", ParameterType::real, Constraint::positive, 1, REQUIRED}},
            .density = "x^(df / 2 - 1) exp(-x / 2) / (2^(df / 2) Gamma(df / 2)), for x >= 0",
            .method = "The gamma with shape `df / 2` and scale 2."};
  }

  template <class T, unsigned Form, class P>
  static TANDEM_FN GammaSampler<P> prepare(P df) {
    return {df * T(0.5), P(T(2))};
  }
};

}  // namespace detail

template <detail::FloatOrDouble T>
struct ChiSquare : detail::Prepared<detail::ChiSquareDescription, T> {
  TANDEM_FN explicit ChiSquare(T df) : ChiSquare::Prepared(df) {}
};

}  // namespace tandem
