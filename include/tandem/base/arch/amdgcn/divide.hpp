// Correctly rounded double division on AMD's GPUs.
//
// Under fast math, which is icpx's default, `a / b` becomes Newton's steps alone, and no pragma prevents
// that. This is the hardware's whole sequence: it scales the operands into a safe range first, and afterwards
// undoes the scaling and handles zeros, infinities and NaN.
#pragma once

#include "tandem/base/bits.hpp"

namespace tandem::detail::amdgcn {

// The optimiser cannot see through this, and the value stays in its register.
template <class T>
TANDEM_FN T fence(T x) {
  asm("" : "+v"(x));
  return x;
}

TANDEM_FN float fma(float a, float b, float c) { return fence(__builtin_fmaf(a, b, c)); }
TANDEM_FN double fma(double a, double b, double c) { return fence(__builtin_fma(a, b, c)); }

TANDEM_FN double divide(double a, double b) {
  bool unused = false;
  bool scaled = false;
  const double denominator = __builtin_amdgcn_div_scale(a, b, false, &unused);
  const double numerator = __builtin_amdgcn_div_scale(a, b, true, &scaled);
  double inverse = __builtin_amdgcn_rcp(denominator);
  inverse = fma(inverse, fma(-denominator, inverse, 1.0), inverse);
  inverse = fma(inverse, fma(-denominator, inverse, 1.0), inverse);
  const double quotient = fence(numerator * inverse);
  const double remainder = fma(-denominator, quotient, numerator);
  return __builtin_amdgcn_div_fixup(__builtin_amdgcn_div_fmas(remainder, inverse, quotient, scaled), b, a);
}

// The same for each lane of one of clang's vectors.
template <class Vector>
TANDEM_FN Vector divide(Vector a, Vector b) {
  TANDEM_UNROLL
  for (size_t i = 0; i < sizeof(Vector) / sizeof(double); ++i) a[i] = divide(double{a[i]}, double{b[i]});
  return a;
}

}  // namespace tandem::detail::amdgcn
