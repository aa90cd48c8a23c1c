// Exactly rounded operations on the host, under any compiler flags. See base/exact.hpp.
#pragma once

#include <cmath>

#include "tandem/base/bits.hpp"

#if !defined(TANDEM_PORTABLE) && defined(__x86_64__)
#define TANDEM_HOST_X86
#elif !defined(TANDEM_PORTABLE) && defined(__aarch64__)
#define TANDEM_HOST_ARM
#endif

namespace tandem::detail::rounded {

// The optimiser cannot see through this, so it cannot fuse or reorder across it.
template <class T>
TANDEM_FN T fence(T x) {
#if defined(TANDEM_STRICT_FLAGS)
  // The flags of these files of the library's forbid that already, and their loops must be vectorised.
  return x;
#elif defined(TANDEM_HOST_X86)
  asm("" : "+x"(x));
  return x;
#elif defined(TANDEM_HOST_ARM)
  asm("" : "+w"(x));
  return x;
#else
  volatile T stored = x;
  return stored;
#endif
}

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

// Fast math turns a visible `fma` into two operations where it has no instruction, and `sqrt` into an
// estimate. Calls through these pointers stay calls.
template <class T>
inline T (*const volatile library_fma)(T, T, T) = std::fma;
template <class T>
inline T (*const volatile library_sqrt)(T) = std::sqrt;

template <class T>
TANDEM_FN T fma(T a, T b, T c) {
#if defined(TANDEM_HOST_ARM) || (defined(TANDEM_HOST_X86) && defined(__FMA__))
  if constexpr (sizeof(T) == 4) {
    return fence(__builtin_fmaf(a, b, c));
  } else {
    return fence(__builtin_fma(a, b, c));
  }
#else
#ifdef TANDEM_HOST_X86
  // Users pass no -march flag, and a call for each `fma` would triple the cost of a scalar draw.
  if (!TANDEM_RARELY(!__builtin_cpu_supports("fma"))) {
    if constexpr (sizeof(T) == 4) {
      asm volatile("vfmadd213ss {%2, %1, %0|%0, %1, %2}" : "+x"(a) : "x"(b), "x"(c));
    } else {
      asm volatile("vfmadd213sd {%2, %1, %0|%0, %1, %2}" : "+x"(a) : "x"(b), "x"(c));
    }
    return a;
  }
#endif
  return library_fma<T>(a, b, c);
#endif
}

// Mixing the two encodings of x86 stalls some processors, so follow the surrounding code.
#ifdef __AVX__
#define TANDEM_X86_BINARY(op) "v" op " {%1, %0, %0|%0, %0, %1}"
#else
#define TANDEM_X86_BINARY(op) op " {%1, %0|%0, %1}"
#endif

template <class T>
TANDEM_FN T div(T a, T b) {
#if defined(TANDEM_STRICT_FLAGS)
  return a / b;
#elif defined(TANDEM_HOST_X86)
  if constexpr (sizeof(T) == 4) {
    asm(TANDEM_X86_BINARY("divss") : "+x"(a) : "x"(b));
  } else {
    asm(TANDEM_X86_BINARY("divsd") : "+x"(a) : "x"(b));
  }
  return a;
#else
  // A divisor that is read afresh cannot be replaced by a shared reciprocal.
  const volatile T divisor = b;
  return fence(a / divisor);
#endif
}

template <class T>
TANDEM_FN T square_root(T x) {
#if defined(TANDEM_HOST_X86)
  if constexpr (sizeof(T) == 4) {
    asm(TANDEM_X86_BINARY("sqrtss") : "+x"(x) : "x"(x));
  } else {
    asm(TANDEM_X86_BINARY("sqrtsd") : "+x"(x) : "x"(x));
  }
  return x;
#else
  return library_sqrt<T>(x);
#endif
}

}  // namespace tandem::detail::rounded

#undef TANDEM_X86_BINARY
#undef TANDEM_HOST_X86
#undef TANDEM_HOST_ARM
