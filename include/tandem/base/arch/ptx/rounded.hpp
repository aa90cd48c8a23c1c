// Exactly rounded operations on NVIDIA GPUs, for CUDA and SYCL alike. See base/exact.hpp.
//
// PTX never fuses an instruction that names its rounding mode. Written as `asm`, these also keep their
// subnormals under --use_fast_math.
#pragma once

#include "tandem/base/bits.hpp"

namespace tandem::detail::rounded {

template <class T>
TANDEM_FN T fence(T x) {
  return x;
}

TANDEM_FN float add(float a, float b) {
  asm("add.rn.f32 %0, %1, %2;" : "=f"(a) : "f"(a), "f"(b));
  return a;
}

TANDEM_FN double add(double a, double b) {
  asm("add.rn.f64 %0, %1, %2;" : "=d"(a) : "d"(a), "d"(b));
  return a;
}

TANDEM_FN float sub(float a, float b) {
  asm("sub.rn.f32 %0, %1, %2;" : "=f"(a) : "f"(a), "f"(b));
  return a;
}

TANDEM_FN double sub(double a, double b) {
  asm("sub.rn.f64 %0, %1, %2;" : "=d"(a) : "d"(a), "d"(b));
  return a;
}

TANDEM_FN float mul(float a, float b) {
  asm("mul.rn.f32 %0, %1, %2;" : "=f"(a) : "f"(a), "f"(b));
  return a;
}

TANDEM_FN double mul(double a, double b) {
  asm("mul.rn.f64 %0, %1, %2;" : "=d"(a) : "d"(a), "d"(b));
  return a;
}

TANDEM_FN float fma(float a, float b, float c) {
  asm("fma.rn.f32 %0, %1, %2, %3;" : "=f"(a) : "f"(a), "f"(b), "f"(c));
  return a;
}

TANDEM_FN double fma(double a, double b, double c) {
  asm("fma.rn.f64 %0, %1, %2, %3;" : "=d"(a) : "d"(a), "d"(b), "d"(c));
  return a;
}

TANDEM_FN float div(float a, float b) {
  asm("div.rn.f32 %0, %1, %2;" : "=f"(a) : "f"(a), "f"(b));
  return a;
}

TANDEM_FN double div(double a, double b) {
  asm("div.rn.f64 %0, %1, %2;" : "=d"(a) : "d"(a), "d"(b));
  return a;
}

TANDEM_FN float square_root(float x) {
  asm("sqrt.rn.f32 %0, %1;" : "=f"(x) : "f"(x));
  return x;
}

TANDEM_FN double square_root(double x) {
  asm("sqrt.rn.f64 %0, %1;" : "=d"(x) : "d"(x));
  return x;
}

// Hardware estimates, within two ulp. base/in_range.hpp refines them.
TANDEM_FN float estimate_reciprocal(float x) {
  asm("rcp.approx.ftz.f32 %0, %1;" : "=f"(x) : "f"(x));
  return x;
}

// The leading 20 bits, with the lowest bit set, as the card's own division starts.
TANDEM_FN double estimate_reciprocal(double x) {
  asm("{ .reg .b32 low, high; rcp.approx.ftz.f64 %0, %1; mov.b64 {low, high}, %0; mov.b64 %0, {1, high}; }"
      : "=d"(x)
      : "d"(x));
  return x;
}

// Finite at 0, so that a square root of 0 needs no branch.
TANDEM_FN float estimate_reciprocal_sqrt(float x) {
  asm("max.f32 %0, %1, 0f00800000; rsqrt.approx.ftz.f32 %0, %0;" : "=f"(x) : "f"(x));
  return x;
}

}  // namespace tandem::detail::rounded
