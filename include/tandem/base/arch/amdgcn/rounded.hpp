// Exactly rounded operations in HIP's kernels for AMD's cards. See base/exact.hpp.
//
// Under fast math the code generator fuses whatever it can see, whatever a pragma says, so each result is
// fenced.
#pragma once

#include "tandem/base/arch/amdgcn/divide.hpp"
#include "tandem/base/soft_float.hpp"

namespace tandem::detail::rounded {

using amdgcn::fence;
using amdgcn::fma;

template <class T>
TANDEM_FN T add(T a, T b) {
  return fence(a + b);
}

template <class T>
TANDEM_FN T sub(T a, T b) {
  return fence(a - b);
}

template <class T>
TANDEM_FN T mul(T a, T b) {
  return fence(a * b);
}

TANDEM_FN float div(float a, float b) { return soft_divide(a, b); }
TANDEM_FN double div(double a, double b) { return amdgcn::divide(a, b); }
TANDEM_FN float square_root(float x) { return soft_sqrt(x); }

// The instruction is only an estimate. These are Goldschmidt's steps, and then two of Newton's on the exact
// residue, as Markstein gives them. A tiny argument is scaled up first, so that no residue underflows.
TANDEM_FN double square_root(double x) {
  const bool is_tiny = magnitude_bits(x) < bit_cast<uint64_t>(0x1p-767);
  const double scaled = mul(x, is_tiny ? 0x1p256 : 1);
  const double estimate = fence(__builtin_amdgcn_rsq(scaled));
  double root = mul(scaled, estimate);
  double half_inverse = mul(estimate, 0.5);
  const double error = fma(-half_inverse, root, 0.5);
  root = fma(root, error, root);
  half_inverse = fma(half_inverse, error, half_inverse);
  root = fma(fma(-root, root, scaled), half_inverse, root);
  root = fma(fma(-root, root, scaled), half_inverse, root);
  const auto bits = bit_cast<uint64_t>(x);
  const bool is_its_own = magnitude_bits(x) == 0 || bits == Format<double>::infinity;
  return bit_cast<double>(is_its_own ? bits : bit_cast<uint64_t>(mul(root, is_tiny ? 0x1p-128 : 1)));
}

}  // namespace tandem::detail::rounded
