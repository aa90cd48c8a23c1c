// From a word of random bits to a float or double as wide. Both results are exact.
#pragma once

#include "tandem/base/lanes.hpp"

namespace tandem::detail {

template <class U>
using RealFor = std::conditional_t<sizeof(LaneOf<U>) == 4, float, double>;

// 2^-24 or 2^-53.
template <class T>
inline constexpr T UNIT_SPACING = T(1) / static_cast<T>(uint64_t{2} << Format<T>::fraction);

template <class U, class T = RealFor<U>>
TANDEM_FN Like<T, U> top_bits(U x) {
  return to_real<T>(shr<Format<T>::total - Format<T>::fraction - 1>(x));
}

// The uniform `u` on [0, 1).
template <class U, class T = RealFor<U>>
TANDEM_FN Like<T, U> unit(U x) {
#ifdef TANDEM_ON_PTX
  return top_bits(x).raw * UNIT_SPACING<T>;  // exact, so it may fuse with what follows
#else
  return top_bits(x) * T{UNIT_SPACING<T>};
#endif
}

// `1 - u`, on (0, 1].
template <class U, class T = RealFor<U>>
TANDEM_FN Like<T, U> unit_complement(U x) {
#ifdef TANDEM_ON_PTX
  // A funnel shift gives `2^24 (u - 1)`. The sum mends its sign and exponent, and merges with a logarithm's
  // first.
  if constexpr (sizeof(T) == 4)
    return from_bits<T>(to_bits(to_real<T>(halves(join(x, ~0U) >> 8).low)) + 0x74000000U);
#endif
  return fma(top_bits(x), -UNIT_SPACING<T>, T(1));
}

}  // namespace tandem::detail
