// Exactly rounded operations for OpenMP's target regions under g++. See base/exact.hpp.
//
// g++ compiles one text for the host and the card, so this can have the instructions of neither. For NVIDIA
// it writes sums and products without a rounding mode, and the card's own compiler may fuse those. It never
// fuses an `fma` further, and `a * 1 + b` and `a * b + -0` round as `a + b` and `a * b` do.
#pragma once

#include "tandem/base/bits.hpp"

namespace tandem::detail::rounded {

// The optimiser cannot see through this. Every target has registers of the class "r".
template <class T>
TANDEM_FN T fence(T x) {
  asm("" : "+r"(x));
  return x;
}

template <class T>
TANDEM_FN T fma(T a, T b, T c) {
  if constexpr (sizeof(T) == 4) {
    return fence(__builtin_fmaf(a, b, c));
  } else {
    return fence(__builtin_fma(a, b, c));
  }
}

template <class T>
TANDEM_FN T add(T a, T b) {
  return fma(a, fence(T{1}), b);
}

template <class T>
TANDEM_FN T sub(T a, T b) {
  return fma(b, fence(T{-1}), a);
}

template <class T>
TANDEM_FN T mul(T a, T b) {
  constexpr BitsOf<T> minus_zero = Format<T>::sign;  // fast math would drop the sign of a constant
  return fma(a, b, bit_cast<T>(fence(minus_zero)));
}

template <class T>
TANDEM_FN T div(T a, T b) {
  asm volatile("" : "+r"(b));  // a divisor that is new each time cannot be replaced by a shared reciprocal
  return fence(a / b);
}

template <class T>
TANDEM_FN T square_root(T x) {
  if constexpr (sizeof(T) == 4) {
    return fence(__builtin_sqrtf(x));
  } else {
    return fence(__builtin_sqrt(x));
  }
}

}  // namespace tandem::detail::rounded
