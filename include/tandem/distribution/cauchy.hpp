// Standard Cauchy draws, by inversion.
//
//   tandem::fill(where, ptr, n, rng, tandem::StandardCauchy<float>());
#pragma once

#include "tandem/distribution/by_inversion.hpp"

namespace tandem {
namespace detail {

template <class T>
struct CauchySampler : ByDeepInversion<CauchySampler<T>, T> {
  static constexpr bool is_light = sizeof(T) == 4;

  template <class R, class U>
  static TANDEM_FN R at(Fractions<R> f, U word) {
    Quotient<R> size = cotangent_at(f);
    return with_sign_from(word, size.top * reciprocal(size.bottom));
  }
};

struct StandardCauchyDescription : Description {
  using Types = RealTypes;

  static TANDEM_FN constexpr Metadata metadata() {
    return {.name = "standard_cauchy",
            .cpp_name = "StandardCauchy",
            .python_name = "standard_cauchy",
            .summary = "Cauchy draws, with the median 0 and the quartiles -1 and 1.",
            .usual_type = "f64",
            .examples = "f32; f64",
            .parameters = {},
            .density = "1 / (pi (1 + x^2))",
            .method = "Inversion of one half, with a random sign."};
  }

  template <class T, unsigned Form>
  static TANDEM_FN CauchySampler<T> prepare() {
    return {};
  }
};

}  // namespace detail

template <detail::FloatOrDouble T>
struct StandardCauchy : detail::Prepared<detail::StandardCauchyDescription, T> {
  TANDEM_FN StandardCauchy() : StandardCauchy::Prepared() {}
};

}  // namespace tandem
