// The logarithms L32, L64 and E32 of docs/streams.md, for any positive `x` that is not subnormal.
//
// With x = m 2^-n, m near 1 and s = (m - 1) / (m + 1):  ln x = 2 atanh(s) - n ln 2.  Factors that are powers
// of two are folded into the constants, which changes no bit.
#pragma once

#include "tandem/base/in_range.hpp"
#include "tandem/math/polynomial.hpp"

namespace tandem::detail {

// In float it is cheapest to convert the exponent field where it lies.
template <class T>
inline constexpr T OCTAVE = sizeof(T) == 4 ? 0x1p23 : 1;

template <class R>
struct LogParts {
  R m;
  R n;  // times `OCTAVE`
};

template <class R>
TANDEM_FN LogParts<R> split_exponent(R x) {
  using T = LaneOf<R>;
  using U = Rebind<BitsOf<T>, R>;
  constexpr auto lowest_m = static_cast<BitsOf<T>>(sizeof(T) == 4 ? 0x3f3504f3 : 0x3fe6a09e00000000);
  constexpr BitsOf<T> highest_m = lowest_m + Format<T>::fraction_mask;
  if constexpr (sizeof(T) == 4) {
    const U n = (U(highest_m) - to_bits(x)) & U(~Format<T>::fraction_mask);
    return {from_bits<T>(to_bits(x) + n), to_real<T>(n)};
  } else {
    // Converting 64 bits is slow nearly everywhere. This has `n + 2048` in its exponent field.
    const U lifted = U(highest_m + Format<T>::sign) - to_bits(x);
    return {from_bits<T>(U(highest_m) - (lifted & U(Format<T>::fraction_mask))),
            from_bits<T>(shr<52>(lifted) | to_bits(R(0x1p52))) - (0x1p52 + 2048)};
  }
}

// `Scale * (atanh(s) / s - 1) / s^2`, from `s^2`.
template <int Scale, class R>
TANDEM_FN R atanh_series(R square) {
  constexpr LaneOf<R> c = Scale;
  if constexpr (sizeof(c) == 4) {
    return polynomial(square, c * 0.14275366F, c * 0.20000061F, c * 0.33333334F);
  } else {
    return polynomial(square, c * 0.08312363319426472, c * 0.09070001083303751, c * 0.11111433317907482,
                      c * 0.14285712049336274, c * 0.2000000000566491, c * 0.33333333333331017);
  }
}

// `sum + Factor * n * ln 2`, for the `n` of `LogParts`.
template <int Factor, class R>
TANDEM_FN R add_octaves(R n, R sum) {
  if constexpr (sizeof(LaneOf<R>) == 4) {
    constexpr float per_n = Factor * 0x1p-24F;
    return fma(n, per_n * 2.857213530660374e-06F, fma(n, per_n * 1.38629150390625F, sum));
  } else {
    constexpr double per_n = Factor * 0.5;
    return fma(n, per_n * 3.816429394731813e-10, fma(n, per_n * 1.3862943607382476, sum));
  }
}

// The two halves of `minus_log`. The first gives `s` and `n`.
template <class R>
TANDEM_FN Pair<R> reduce_for_log(R x) {
  using T = LaneOf<R>;
  const LogParts<R> parts = split_exponent(x);
  return {divide_in_range(parts.m - T(1), parts.m + T(1)), parts.n};
}

template <int Factor, class R>
TANDEM_FN R minus_log_of_reduced(R s, R n) {
  const R square = s * s;
  return add_octaves<Factor>(n, s * fma(square, atanh_series<-2 * Factor>(square), LaneOf<R>(-2 * Factor)));
}

// `-Factor * ln x`, for a factor of 1 or 2. With 2 it is L32 or L64: within 3 ulp in float and 10 in double.
template <int Factor, class R>
TANDEM_FN R minus_log(R x) {
  Pair<R> reduced = reduce_for_log(x);
  return minus_log_of_reduced<Factor>(reduced.z0, reduced.z1);
}

// The logarithm of `x = 1 + y`, given both, so that it keeps its precision near 0 and near 1.
template <class R>
class LogOnePlus {
  using T = LaneOf<R>;

 public:
  TANDEM_FN LogOnePlus(R x, R y) : y_(y) {
    const LogParts<R> parts = split_exponent(x);
    n_ = parts.n;
    f_ = select(to_bits(parts.m) == to_bits(x), y, parts.m - T(1));
    const R s = f_ * reciprocal(f_ + T(2));
    const R square = s * s;
    tail_ = s * fma(square, atanh_series<2>(square), -f_);  // ln(1 + f) - f
  }

  // `ln x`, within 4 ulp in float and 10 in double.
  TANDEM_FN R whole() const { return add_octaves<-1>(n_, f_ + tail_); }

  // `ln x - y`, within 16 ulp in float and 64 in double.
  TANDEM_FN R excess() const { return add_octaves<-1>(n_, f_ - y_) + tail_; }

 private:
  R y_, n_, f_, tail_;
};

// E32: `-ln x` in float within 0.58 ulp. It carries the rounding errors of the quotient and of the leading
// sum.
template <class R>
TANDEM_FN R precise_minus_log(R x) {
  const LogParts<R> parts = split_exponent(x);
  // Everything but `head` is half the definition's, and `rest` comes by a shorter way to the same bits.
  const R top = 1.0F - parts.m;
  const R inverse = reciprocal_in_range(parts.m + 1.0F);
  const R t = top * inverse;
  const R rest = fma(t, top, fma(t, -2.0F, top));
  const R v = t * t;
  const R series = polynomial(v, 64 * 0.0023109776F, 16 * 0.012496489F, 4 * 0.08333336F);
  const R a = parts.n * (0x1p-23F * 0.693145751953125F);
  const R head = fma(t, 2.0F, a);
  const R error = fma(a - head, 0.5F, t);
  return fma(fma(t * v, series, fma(rest, inverse, fma(parts.n, 0x1p-24F * 1.428606765330187e-06F, error))),
             2.0F, head);
}

}  // namespace tandem::detail
