// Correctly rounded float division and square root in integers, for devices that promise neither.
#pragma once

#include "tandem/base/bits.hpp"

namespace tandem::detail {

// The number `significand * 2^exponent`.
struct Unpacked {
  uint64_t significand;
  int exponent;
};

// The magnitude of a finite `x`, with the leading bit of the significand where a normal number has it.
template <class T>
TANDEM_FN Unpacked unpack(T x) {
  using F = Format<T>;
  const uint64_t bits = magnitude_bits(x);
  const auto biased = static_cast<int>(bits >> F::fraction);
  if (biased != 0) return {(bits & F::fraction_mask) + F::fraction_mask + 1, biased - F::bias - F::fraction};
  const int shift = F::fraction + 1 - bit_length(bits);
  return {bits << shift, 1 - F::bias - F::fraction - shift};
}

// The bits of the float nearest to `x`, whose significand has 26 to 62 bits, the lowest set if any were lost.
TANDEM_FN uint32_t round_to_float(Unpacked x) {
  const int drop = least(greatest(bit_length(x.significand) - 24, -149 - x.exponent), 63);
  const uint64_t odd = (x.significand >> drop) & 1;
  const uint64_t kept = (x.significand + (uint64_t{1} << (drop - 1)) - 1 + odd) >> drop;
  const auto scale = static_cast<uint64_t>(greatest(x.exponent + drop + 149, 0));
  return static_cast<uint32_t>(least<uint64_t>((scale << 23) + kept, Format<float>::infinity));
}

inline constexpr uint32_t QUIET_NAN_BITS = 0x7fc00000;

TANDEM_FN float soft_divide(float a, float b) {
  constexpr uint32_t infinity = Format<float>::infinity;
  const uint32_t sign = (bit_cast<uint32_t>(a) ^ bit_cast<uint32_t>(b)) & Format<float>::sign;
  const bool grows = magnitude_bits(a) == infinity || magnitude_bits(b) == 0;
  const bool vanishes = magnitude_bits(a) == 0 || magnitude_bits(b) == infinity;
  if (is_nan(a) || is_nan(b) || (grows && vanishes)) return bit_cast<float>(uint32_t{QUIET_NAN_BITS});
  if (grows || vanishes) return bit_cast<float>(sign | (grows ? infinity : 0));
  const Unpacked top = unpack(a);
  const Unpacked bottom = unpack(b);
  const uint64_t scaled = top.significand << 32;
  const uint64_t quotient = (scaled / bottom.significand) | (scaled % bottom.significand != 0 ? 1 : 0);
  return bit_cast<float>(sign | round_to_float({quotient, top.exponent - bottom.exponent - 32}));
}

TANDEM_FN float soft_sqrt(float x) {
  if (is_nan(x) || ordered_bits(x) < 0) return bit_cast<float>(uint32_t{QUIET_NAN_BITS});
  if (!is_positive(x)) return x;
  const Unpacked parts = unpack(x);
  const int shift = 30 + (parts.exponent & 1);
  const uint64_t scaled = parts.significand << shift;
  uint64_t root = 0;
  for (uint64_t bit = uint64_t{1} << 27; bit != 0; bit >>= 1) {
    if ((root | bit) * (root | bit) <= scaled) root |= bit;
  }
  return bit_cast<float>(
      round_to_float({root | (root * root != scaled ? 1 : 0), (parts.exponent - shift) / 2}));
}

}  // namespace tandem::detail
