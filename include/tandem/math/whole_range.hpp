// The exponential, the logarithm and the normal quantile of any argument, as in "The exact functions" of
// docs/streams.md. Special arguments are told by their bits, since fast math deletes other tests.
#pragma once

#include "tandem/math/coefficients.hpp"
#include "tandem/math/exp.hpp"
#include "tandem/math/log.hpp"

namespace tandem::detail {

// Against a visible 0, clang would compare floats, which takes a subnormal for 0 where those are flushed.
template <class R>
TANDEM_FN auto is_zero(R x) {
  return to_bits(magnitude(x)) == to_bits(opaque_zero<R>());
}

template <class R, class T = LaneOf<R>>
TANDEM_FN R exp_of_any(R x) {
  using U = Rebind<BitsOf<T>, R>;
  U size = to_bits(magnitude(x));
  U reach = to_bits(R(Exp<R>::REACH));
  R held = flip_sign(from_bits<T>(select(size < reach, size, reach)), to_bits(x));
  return select_bits(U(Format<T>::infinity) < size, not_a_number<R>(), Exp<R>(held).value());
}

// `ln x` for a positive, finite `x`, subnormals included.
//
// With x = (1 + f) 2^-n and s = f / (2 + f):  ln(1 + f) = f - f^2 / 2 + s (f^2 / 2 + s^2 series(s^2)).  The
// leading term has no rounding error, and the quotient's error reaches only the last.
template <class R, class T = LaneOf<R>>
TANDEM_FN R log_of_positive(R x) {
  using F = Format<T>;
  // A subnormal is its bits as an integer, times a power of two.
  auto is_subnormal = to_bits(x) < Rebind<BitsOf<T>, R>(F::fraction_mask + 1);
  const LogParts<R> parts = split_exponent(select_bits(is_subnormal, to_real<T>(to_bits(x)), x));
  R n = select_bits(is_subnormal, parts.n + (OCTAVE<T> * (F::bias + F::fraction - 1)), parts.n);
  R f = parts.m - T(1);
  R s = f * reciprocal(f + T(2));
  R square = s * s;
  R half = f * T(0.5);
  R small = fma(s, fma(half, f, square * log_series(square)), n * (-LN2_LOW<T> / OCTAVE<T>));
  return fma(n, -LN2_HIGH<T> / OCTAVE<T>, f + fma(-half, f, small));
}

template <class R, class T = LaneOf<R>>
TANDEM_FN R log_of_any(R x) {
  using F = Format<T>;
  using U = Rebind<BitsOf<T>, R>;
  U bits = to_bits(x);
  U special = select(bits == U(F::infinity), opaque_bits<R>(F::infinity), to_bits(not_a_number<R>()));
  special = select(is_zero(x), opaque_bits<R>(F::infinity | F::sign), special);
  auto is_usual = bits - U(1) < U(F::infinity - 1);
  return select_bits(is_usual, log_of_positive(select_bits(is_usual, x, R(T(2)))), from_bits<T>(special));
}

// The `x` below which a standard normal falls with probability `p`.
//
// In the middle, `x / (2 p - 1)` is a smooth function of `-ln(4 p (1 - p))`, as Giles observed. In the tails,
// `x / t` is one of `t^(-1/2)`, where `t^2` is minus the logarithm of the tail's probability.
template <class R, class T = LaneOf<R>>
TANDEM_FN R normal_quantile_of(R p) {
  using F = Format<T>;
  using U = Rebind<BitsOf<T>, R>;
  U one = to_bits(R(T(1)));
  U special = select(to_bits(p) == one, opaque_bits<R>(F::infinity), to_bits(not_a_number<R>()));
  special = select(is_zero(p), opaque_bits<R>(F::infinity | F::sign), special);
  auto is_usual = to_bits(p) - U(1) < one - U(1);
  p = select_bits(is_usual, p, R(T(0.25)));

  auto is_low = to_bits(p) < to_bits(R(T(0.5)));
  R lesser = select_bits(is_low, p, T(1) - p);
  auto is_tail = to_bits(lesser) < to_bits(R(T(0x1p-11)));
  R four = lesser * T(4);
  R w = -log_of_positive(select_bits(is_tail, lesser, fma(-four, lesser, four)));
  R ratio = central_quantile_series(w - T(3));
  // This is `(1 - 2 lesser) ratio`, with one rounding where the first factor would need another.
  R x = fma(lesser * T(-2), ratio, ratio);
  if (TANDEM_RARELY(any(is_tail))) {
    R t = sqrt(select_bits(is_tail, w, R(T(16))));
    x = select_bits(is_tail, fma(t, tail_quantile_series(reciprocal(sqrt(t)) - T(0.4375)), t), x);
  }
  return select_bits(is_usual, select_bits(is_low, negate(x), x), from_bits<T>(special));
}

}  // namespace tandem::detail
