// From a word of random bits to a point within (0, 1), for inverting a distribution function at either end.
#pragma once

#include "tandem/math/coefficients.hpp"
#include "tandem/math/log.hpp"
#include "tandem/math/uniform01.hpp"

namespace tandem::detail {

// The point's distances from 0 and from 1. Each is rounded by itself, so the lesser keeps its precision, and
// in float the greater may be 1.
template <class R>
struct Fractions {
  R u, v;
};

// The middle of the interval that the top 31 or 52 bits pick.
template <class U, class T = RealFor<U>>
TANDEM_FN Fractions<Rebind<T, U>> to_fractions(U word) {
  using R = Rebind<T, U>;
  if constexpr (sizeof(T) == 4) {
    return {fma(to_real<T>(shr<1>(word)), 0x1p-31F, 0x1p-32F),
            fma(to_real<T>(shr<1>(word ^ U(~0U))), 0x1p-31F, 0x1p-32F)};
  } else {
    R u = from_bits<T>(shr<12>(word) | to_bits(R(1.0))) - (1 - 0x1p-53);
    return {u, R(1.0) - u};
  }
}

// `x`, or `-x` if the word's lowest bit is set. The fractions do not use that bit.
template <class R, class U>
TANDEM_FN R with_sign_from(U word, R x) {
  return flip_sign(x, shl<Format<LaneOf<R>>::total - 1>(word));
}

// `-ln u`: a standard exponential that is precise near 0 too.
template <class R>
TANDEM_FN R exponential_at(Fractions<R> f) {
  if constexpr (sizeof(LaneOf<R>) == 4) {
    return -LogOnePlus<R>(f.u, -f.v).whole();
  } else {
    return minus_log<1>(f.u);
  }
}

template <class R>
struct Quotient {
  R top, bottom;
};

// `cot(pi u / 2)`. Its nearest zeros and poles are factors, which leaves a short series.
template <class R, class T = LaneOf<R>>
TANDEM_FN Quotient<R> cotangent_at(Fractions<R> f) {
  R square = f.u * f.u;
  return {fma(f.v, f.u, f.v) * quarter_cotangent_series(square), f.u * (R(T(4)) - square)};
}

}  // namespace tandem::detail
