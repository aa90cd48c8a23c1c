// From 64 random bits to a float or double on (0, 1) that keeps its precision far towards 0.
#pragma once

#include "tandem/math/uniform01.hpp"

namespace tandem::detail {

// The top 31 bits of each word, the last of all set to 1, as a fraction. It is 2^-62 at least.
template <class U>
TANDEM_FN Rebind<float, U> to_open_uniform01(U low, U high) {
  const auto fraction =
      fma(to_real<float>(shr<1>(high)), 0x1p-31F, to_real<float>(shr<1>(low) | U(1)) * 0x1p-62F);
  return at_most(fraction, 0x1.fffffep-1F);
}

// The top 63 bits, the last set to 1. It is 2^-63 at least.
template <class U>
TANDEM_FN Rebind<double, U> to_open_uniform01(U x) {
  return at_most(to_real<double>(shr<1>(x) | U(1)) * 0x1p-63, 0x1.fffffffffffffp-1);
}

}  // namespace tandem::detail
