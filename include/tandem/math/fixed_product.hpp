#pragma once

#include "tandem/base/lanes.hpp"
#include "tandem/base/soft_float.hpp"

namespace tandem::detail {

// `n * x` with 64 bits each side of the point, rounded down. `x` is not negative, and the product is below
// 2^64.
TANDEM_FN Wide<uint64_t> fixed_product(uint64_t n, double x) {
  if (magnitude_bits(x) == 0) return {0, 0};
  const Unpacked parts = unpack(x);
  const Wide<uint64_t> product = mul_wide(n, parts.significand);
  const int up = parts.exponent + 64;
  if (up >= 128 || up <= -128) return {0, 0};
  if (up >= 64) return {0, product.low << (up - 64)};
  if (up > 0) return {product.low << up, (product.high << up) | (product.low >> (64 - up))};
  if (up == 0) return product;
  if (up > -64) return {(product.low >> -up) | (product.high << (64 + up)), product.high >> -up};
  return {product.high >> (-up - 64), 0};
}

}  // namespace tandem::detail
