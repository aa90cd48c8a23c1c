// From a word of random bits to a float or double as wide. Both results are exact.
#pragma once

#include "tandem/base/lanes.hpp"

namespace tandem::detail {

template <class U>
using RealFor = std::conditional_t<sizeof(LaneOf<U>) == 4, float, double>;

// 2^-24 or 2^-53.
template <class T>
inline constexpr T UNIFORM_SPACING = T(1) / static_cast<T>(uint64_t{2} << Format<T>::fraction);

template <class U, class T = RealFor<U>>
TANDEM_FN Rebind<T, U> top_bits(U x) {
  return to_real<T>(shr<Format<T>::total - Format<T>::fraction - 1>(x));
}

// The uniform `u` on [0, 1), as a plain number. The product is exact however it is fused, so it needs no
// fence, which would keep a user's loop from being vectorised.
template <class U, class T = RealFor<U>>
TANDEM_FN T plain_uniform01(U x) {
  return top_bits(x).raw * UNIFORM_SPACING<T>;
}

// The same for a map.
template <class U, class T = RealFor<U>>
TANDEM_FN Rebind<T, U> to_uniform01(U x) {
#ifdef TANDEM_ON_PTX
  return plain_uniform01(x);
#else
  return top_bits(x) * T{UNIFORM_SPACING<T>};
#endif
}

// `1 - u`, on (0, 1].
template <class U, class T = RealFor<U>>
TANDEM_FN Rebind<T, U> one_minus_uniform01(U x) {
#ifdef TANDEM_ON_PTX
  // With the top 24 bits `t` of `x`, `1 - u = -(t - 2^24) 2^-24`. Shifting ones in above `t` gives the
  // integer `t - 2^24`. Adding a constant to the bits of its float then flips the sign and takes 24 off the
  // exponent. That addition is free, since a logarithm's first step also adds a constant to those bits.
  if constexpr (sizeof(T) == 4)
    return from_bits<T>(to_bits(to_real<T>(halves(join(x, ~0U) >> 8).low)) + 0x74000000U);
#endif
  return fma(top_bits(x), -UNIFORM_SPACING<T>, T(1));
}

}  // namespace tandem::detail
