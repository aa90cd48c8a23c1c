// Between doubles and counts, in lanes. Few processors convert 64-bit integers in vectors.
#pragma once

#include "tandem/base/lanes.hpp"

namespace tandem::detail {

// For a count below 2^52.
template <class U>
TANDEM_FN Rebind<double, U> real_of_small(U count) {
  return from_bits<double>(count | to_bits(Rebind<double, U>(0x1p52))) - 0x1p52;
}

// For `x` from 0 to below 2^51.
template <class R>
TANDEM_FN Rebind<uint64_t, R> floor_of_small(R x) {
  using U = Rebind<uint64_t, R>;
  R rounded = x + double{ROUNDER<double>};
  return to_bits(rounded) - to_bits(R(ROUNDER<double>)) -
         select(x < rounded - double{ROUNDER<double>}, U(1), U(0));
}

// The count for a draw `x` from a smooth law, which is not negative. It is `floor(x)`, but at most 2^64 - 1.
//
// A large double is a multiple of a power of two, and such counts would all be even. So from 2^42 on, where
// the law is flat across 4096 counts, the low 12 bits are those of `word`, which `to_fractions` does not use.
template <class R, class U>
TANDEM_FN U count_at(R x, U word) {
  auto is_small = x < R(0x1p42);
  if (!any(!is_small)) return floor_of_small(x);
  auto fits = x < R(0x1p64);
  x = select_bits(fits, x, R(1.0));
  U high = floor_of_small(x * 0x1p-32);
  U count = shl<32>(high) | floor_of_small(fma(real_of_small(high), -0x1p32, x));
  return select(fits, select(is_small, count, count ^ ((count ^ word) & U(0xfff))), U(~uint64_t{0}));
}

}  // namespace tandem::detail
