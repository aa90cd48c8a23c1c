#pragma once

#include "tandem/base/lanes.hpp"

namespace tandem::detail {

// Horner's rule, highest power first, one `fma` a step.
template <class R, class... Coefficients>
TANDEM_FN R polynomial(R x, LaneOf<R> highest, Coefficients... rest) {
  R sum = highest;
  ((sum = fma(x, sum, R(rest))), ...);
  return sum;
}

}  // namespace tandem::detail
