// Exactly rounded operations in SYCL kernels for devices other than NVIDIA's. See base/exact.hpp.
//
// DPC++ defaults to fast math, and ignores `#pragma float_control` on these targets. The `clang fp` pragmas
// do reach the device's compiler, as flags on each instruction. They leave it free to ignore the sign of a
// zero constant, which is why parameters pass through `fence`.
#pragma once

#include "tandem/base/bits.hpp"
#include "tandem/base/soft_float.hpp"

#ifdef __AMDGCN__
#include "tandem/base/arch/amdgcn/divide.hpp"
#endif

#define TANDEM_STRICT _Pragma("clang fp reassociate(off) reciprocal(off) contract(off)")

namespace tandem::detail::rounded {

template <class T>
TANDEM_FN T fence(T x) {
  volatile T stored = x;
  return stored;
}

template <class T>
TANDEM_FN T add(T a, T b) {
  TANDEM_STRICT
  return a + b;
}

template <class T>
TANDEM_FN T sub(T a, T b) {
  TANDEM_STRICT
  return a - b;
}

template <class T>
TANDEM_FN T mul(T a, T b) {
  TANDEM_STRICT
  return a * b;
}

template <class T>
TANDEM_FN T fma(T a, T b, T c) {
  TANDEM_STRICT
  return __builtin_elementwise_fma(a, b, c);
}

// SYCL promises correct rounding of these two in double only.
template <class T>
TANDEM_FN T div(T a, T b) {
  TANDEM_STRICT
  if constexpr (std::is_same_v<T, float>) {
    return soft_divide(a, b);
  } else {
#ifdef __AMDGCN__
    return amdgcn::divide(a, b);
#else
    return a / b;
#endif
  }
}

template <class T>
TANDEM_FN T square_root(T x) {
  TANDEM_STRICT
  if constexpr (std::is_same_v<T, float>) {
    return soft_sqrt(x);
  } else {
    return __builtin_elementwise_sqrt(x);
  }
}

}  // namespace tandem::detail::rounded

#undef TANDEM_STRICT
