// Division and square root for the arguments that the maps have, without the general case's cost.
//
// The host has both as instructions. NVIDIA GPUs refine a hardware estimate by the steps of their own
// correctly rounded routines, less the range checks. Other devices promise no rounding of either, so they
// refine an estimate made from the bits. The tests hash all 2^24 inputs of each map, which proves these
// routes equal there, and the reciprocals of every significand.
#pragma once

#include "tandem/base/lanes.hpp"

namespace tandem::detail {

#if defined(TANDEM_ON_DEVICE)

template <class R>
TANDEM_FN R reciprocal_in_range(R d) {
#ifdef TANDEM_ON_PTX
  constexpr int steps = 1;
  R y = rounded::estimate_reciprocal(d.raw);
#else
  constexpr int steps = 3;
  R y = from_bits<float>(Rebind<uint32_t, R>(0x7ef311c7) - to_bits(d));
#endif
  TANDEM_UNROLL
  for (int i = 0; i < steps; ++i) y = fma(y, fma(-d, y, 1.0F), y);
  return y;
}

template <class R>
TANDEM_FN R divide_in_range(R n, R d) {
  if constexpr (sizeof(LaneOf<R>) == 8) {
#ifdef TANDEM_ON_PTX
    R y = rounded::estimate_reciprocal(d.raw);
    const R error = fma(-d, y, 1.0);
    y = fma(y, fma(error, error, error), y);
    y = fma(y, fma(-d, y, 1.0), y);
    const R q = n * y;
    return fma(fma(-d, q, n), y, q);
#else
    return n / d;
#endif
  } else {
    const R y = reciprocal_in_range(d);
    const R q = n * y;
    return fma(fma(-d, q, n), y, q);
  }
}

template <class R>
TANDEM_FN R sqrt_in_range(R x) {
#ifdef TANDEM_ON_PTX
  const R y = rounded::estimate_reciprocal_sqrt(x.raw);
  const R root = x * y;
  const R half_y = y * 0.5F;
#else
  const R y = from_bits<float>(Rebind<uint32_t, R>(0x5f375a86) - shr<1>(to_bits(x)));
  R root = x * y;
  R half_y = y * 0.5F;
  TANDEM_UNROLL
  for (int i = 0; i < 3; ++i) {
    const R error = fma(-root, half_y, 0.5F);
    root = fma(root, error, root);
    half_y = fma(half_y, error, half_y);
  }
#endif
  return fma(fma(-root, root, x), half_y, root);
}

#else

template <class R>
TANDEM_FN R reciprocal_in_range(R d) {
  return R(1.0F) / d;
}

template <class R>
TANDEM_FN R divide_in_range(R n, R d) {
  return n / d;
}

template <class R>
TANDEM_FN R sqrt_in_range(R x) {
  return sqrt(x);
}

#endif

// Correctly rounded where `x` is 0, or from 2^-100 to 2^100.
template <class R>
TANDEM_FN R root(R x) {
#ifdef TANDEM_ON_PTX
  if constexpr (sizeof(LaneOf<R>) == 4) return sqrt_in_range(x);
#endif
  return sqrt(x);
}

// Correctly rounded where `d` and the result are far from overflow and underflow.
template <class R>
TANDEM_FN R reciprocal(R d) {
  if constexpr (sizeof(LaneOf<R>) == 8) {
    return divide_in_range(R(1.0), d);
  } else {
    R y = reciprocal_in_range(d);
#if defined(TANDEM_ON_DEVICE) && !defined(TANDEM_ON_PTX)
    // Some significands need another step, and Newton's steps stop one short where the fraction is all ones.
    using U = Rebind<uint32_t, R>;
    y = fma(y, fma(-d, y, 1.0F), y);
    y = from_bits<float>(to_bits(y) | select((to_bits(d) & U(0x7fffff)) == U(0x7fffff), U(1), U(0)));
#endif
    return y;
  }
}

}  // namespace tandem::detail
