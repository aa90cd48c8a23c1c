// Angles as results, from -pi to pi.
#pragma once

#include "tandem/base/in_range.hpp"
#include "tandem/math/sine.hpp"

namespace tandem::detail {

// `atan(rise / run)`, where both are positive and the greater is of moderate size.
template <class R, class T = LaneOf<R>>
TANDEM_FN R angle_of(R rise, R run) {
  auto is_steep = run < rise;
  R lesser = select_bits(is_steep, run, rise);
  R greater = select_bits(is_steep, rise, run);
  // Past the tangent of pi / 8, the series measures from the diagonal.
  auto is_diagonal = greater * T(0.41421356237309503) < lesser;
  R z = select_bits(is_diagonal, lesser - greater, lesser) *
        reciprocal(select_bits(is_diagonal, lesser + greater, greater));
  R angle = z * arctangent_series(z * z);
  angle = select_bits(is_diagonal, angle + (half_pi<T>().high / 2), angle);
  return select_bits(is_steep, R(half_pi<T>().high) - angle, angle);
}

// The greatest number of the type that is not above pi.
template <class T>
inline constexpr T BELOW_PI = static_cast<T>(sizeof(T) == 4 ? 3.141592502593994 : 3.141592653589793);

// For an angle within a turn of 0.
template <class R, class T = LaneOf<R>>
TANDEM_FN R wrap_once(R x) {
  R back = (magnitude(x) - (4 * half_pi<T>().high)) - (4 * half_pi<T>().middle);
  return select_bits(R(BELOW_PI<T>) < magnitude(x), flip_sign(at_least(back, -BELOW_PI<T>), to_bits(x)), x);
}

// For any finite angle.
template <class R, class T = LaneOf<R>>
TANDEM_FN R principal_angle(R x) {
  auto is_outside = R(BELOW_PI<T>) < magnitude(x);
  if (!any(is_outside)) return x;
  const Reduced<R> reduced = reduce_angle(magnitude(x));
  R angle = fma(to_real<T>(reduced.k & decltype(reduced.k)(3)), half_pi<T>().high, reduced.r.head);
  return select_bits(is_outside, flip_sign(wrap_once(angle), to_bits(x)), x);
}

}  // namespace tandem::detail
