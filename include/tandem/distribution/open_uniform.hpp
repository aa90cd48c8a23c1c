// Uniform draws that are never 0 or 1, for taking logarithms and for comparing with tiny probabilities.
//
//   tandem::fill(where, ptr, n, rng, tandem::OpenUniform<float>());
#pragma once

#include "tandem/base/cxx20.hpp"
#include "tandem/math/open_uniform01.hpp"
#include "tandem/stream/description.hpp"

namespace tandem {

// 64 bits an element, in float too. `P(value < p)` is `p` to within 2^-61 and the rounding of the type.
template <detail::FloatOrDouble T>
struct OpenUniform : Sampler<OpenUniform<T>, T, 64> {
  using Word = detail::BitsOf<T>;

  template <class... U>
  static TANDEM_FN auto map(U... words) {
    return detail::to_open_uniform01(words...);
  }
};

namespace detail {

struct OpenUniformDescription : Description {
  using Types = RealTypes;

  static TANDEM_FN constexpr Metadata metadata() {
    return {.name = "open_uniform",
            .cpp_name = "OpenUniform",
            .python_name = "open_uniform",
            .summary = "Floats on (0, 1) that keep their precision down to 2^-62.",
            .usual_type = "f64",
            .examples = "f32; f64",
            .parameters = {},
            .density = "1 on (0, 1)",
            .method = "62 or 63 bits as a fraction, rounded to the type."};
  }

  template <class T, unsigned Form>
  static TANDEM_FN OpenUniform<T> prepare() {
    return {};
  }
};

}  // namespace detail
}  // namespace tandem
