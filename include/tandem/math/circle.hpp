// A point on a circle, in float, as in "Float normals" of docs/streams.md.
#pragma once

#include "tandem/math/polynomial.hpp"

namespace tandem::detail {

// `radius * (cos, sin)` of `turn * 2^-32` whole turns. Only the top 24 bits of `turn` count.
// The polynomials cover an eighth of a turn each way from the nearest axis, within 1e-7.
template <class R, class U>
TANDEM_FN Pair<R> on_circle(R radius, U turn) {
  const R from_axis = to_real<float>(shl<2>(turn) & U(0xfffffc00));  // in turns, times 2^34
  const R t = fma(from_axis, 0x1p-34F * -1.7484555e-7F, from_axis * (0x1p-34F * 6.2831855F));
  const R square = t * t;
  const R sine = t * polynomial(square, 2.72499e-06F, -0.00019840087F, 0.008333332F, -0.16666667F, 1.0F);
  const R cosine = polynomial(square, 2.4463761e-05F, -0.0013887589F, 0.04166665F, -0.5F, 1.0F);
  const U axis = turn + U(1U << 29);  // its top two bits count quarter turns
  const auto level = (axis & U(1U << 30)) == U(0);
  const R signed_radius = flip_sign(radius, axis);
  return {signed_radius * select(level, cosine, -sine), signed_radius * select(level, sine, cosine)};
}

}  // namespace tandem::detail
