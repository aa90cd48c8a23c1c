// Uniform draws that are never 0 or 1, for taking logarithms and for comparing with tiny probabilities.
//
//   tandem::fill(where, ptr, n, rng, tandem::OpenUniform<float>());
#pragma once

#include "tandem/math/open_unit.hpp"
#include "tandem/stream/sampler.hpp"

namespace tandem {

// 64 bits an element, in float too. `P(value < p)` is `p` to within 2^-61 and the rounding of the type.
template <class T>
struct OpenUniform : Sampler<OpenUniform<T>, T, 64> {
  static_assert(std::is_floating_point_v<T>, "OpenUniform is for float and double");
  using Word = detail::BitsOf<T>;

  template <class... U>
  static TANDEM_FN auto map(U... words) {
    return detail::open_unit(words...);
  }
};

}  // namespace tandem
