// From double to float, in lanes, for the distributions that compute in double.
#pragma once

#include "tandem/base/lanes.hpp"

namespace tandem::detail {

// `x`, which is not negative, rounded to the nearest `T`. It rounds in integers, so flushing cannot change
// it.
template <class T, class R>
TANDEM_FN Rebind<T, R> round_to(R x) {
  if constexpr (sizeof(T) == 8) {
    return x;
  } else {
    using U = Rebind<uint64_t, R>;
    constexpr int dropped = Format<double>::fraction - Format<float>::fraction;
    constexpr uint64_t rebias = uint64_t{Format<double>::bias - Format<float>::bias}
                                << Format<double>::fraction;
    U bits = to_bits(x);
    U normal = shr<dropped>(bits - U(rebias) + U((1U << (dropped - 1)) - 1) + (shr<dropped>(bits) & U(1)));
    // Doubles beside 2^-97 are as far apart as subnormal floats.
    U subnormal = to_bits(x + 0x1p-97) - to_bits(R(0x1p-97));
    U large = select(bits < to_bits(R(0x1p128)), normal, U(Format<float>::infinity));
    return from_bits<float>(resize<uint32_t>(select(bits < to_bits(R(0x1p-126)), subnormal, large)));
  }
}

}  // namespace tandem::detail
