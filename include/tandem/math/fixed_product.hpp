// An integer times a double, exactly, in integer arithmetic.
#pragma once

#include "tandem/base/lanes.hpp"

namespace tandem::detail {

// `x * 2^count` modulo 2^64, rounded down. `count` is signed, and may have any size.
template <class U>
TANDEM_FN U shift_by(U x, U count) {
  const U back = U(0) - count;
  return select(count < U(64), x << (count & U(63)), select(back < U(64), x >> (back & U(63)), U(0)));
}

// `n * x` with 64 bits each side of the point, rounded down. `x` is not negative, and the product is below
// 2^64.
template <class U, class R>
TANDEM_FN Wide<U> fixed_product(U n, R x) {
  using F = Format<double>;
  const U bits = to_bits(magnitude(x));
  // A subnormal has the exponent of the least normal number, and no leading 1.
  const U field = shr<F::fraction>(bits);
  const U exponent = select(field == U(0), U(1), field);
  const Wide<U> product = mul_wide(n, bits - shl<F::fraction>(exponent - U(1)));
  const U up = exponent - U(F::bias + F::fraction - 64);
  return {shift_by(product.low, up) | shift_by(product.high, up + U(64)),
          shift_by(product.high, up) | shift_by(product.low, up - U(64))};
}

}  // namespace tandem::detail
