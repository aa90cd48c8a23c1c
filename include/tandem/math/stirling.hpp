// Poisson masses without cancellation at any mean, in Loader's saddle-point form:
//
//   ln P(k; mean) = -deviance(k, mean) - ln(two_pi_times(k)) / 2
#pragma once

#include "tandem/math/log.hpp"

namespace tandem::detail {

inline constexpr double TWO_PI = 6.283185307179586;

// `ln k! - ln(sqrt(2 pi k) (k / e)^k)`, within 2e-16, for a whole number `k`. At 0 it is 0.
template <class R>
TANDEM_FN R stirling_error(R k) {
  using U = Rebind<uint64_t, R>;
  static constexpr uint64_t first[16] = {0x0,
                                         0x3fb4c071bcda0a5b,
                                         0x3fa52a9b923ea649,
                                         0x3f9c579a268d80b3,
                                         0x3f954a2662fd78a9,
                                         0x3f910b4e513fcbed,
                                         0x3f8c6b167bebdf36,
                                         0x3f885d4d612e4a86,
                                         0x3f8552805e7b3076,
                                         0x3f82f4871b12ab64,
                                         0x3f810f9d4c0743a7,
                                         0x3f7f0593088014f8,
                                         0x3f7c7018733aa9c6,
                                         0x3f7a40514700f36c,
                                         0x3f786076c002d4a7,
                                         0x3f76c08f6f194a10};
  const R inverse = reciprocal(at_least(k, 16.0));
  const R series = inverse * polynomial(inverse * inverse, 0.0008417508417508417, -0.0005952380952380953,
                                        0.0007936507936507937, -0.002777777777777778, 0.08333333333333333);
  if (!any(k < R(16.0))) return series;
  return select(k < R(16.0), from_bits<double>(lookup(first, to_bits(k + double{ROUNDER<double>}) & U(15))),
                series);
}

// `2 pi k`, but about 1 at 0.
template <class R>
TANDEM_FN R two_pi_times(R k) {
  return at_least(k * double{TWO_PI}, 1.0);
}

// `k ln(k / mean) + mean - k + stirling_error(k)`. The caller knows `excess`, which is `k - mean`, better
// than a subtraction would.
template <class R>
TANDEM_FN R deviance(R k, R excess, R inverse_mean) {
  const R y = excess * inverse_mean;
  return fma(k, LogOnePlus<R>(at_least(k, 0.5) * inverse_mean, y).excess(),
             fma(excess, y, stirling_error(k)));
}

}  // namespace tandem::detail
