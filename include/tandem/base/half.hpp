// Two-byte floats, for storage. Every back end accepts them, beside its own types.
#pragma once

#include "tandem/base/lanes.hpp"

namespace tandem {
namespace detail {

// The encoding of the nearest half, ties to even.
template <class R>
TANDEM_FN Rebind<uint32_t, R> round_to_half(R x) {
#ifdef TANDEM_ON_PTX
  return ptx::round_to_half(x.raw);
#else
  using U = Rebind<uint32_t, R>;
  const U magnitude = to_bits(x) & U(0x7fffffff);
  // Adding 0.5 rounds to a multiple of 2^-24, the spacing of subnormal halves.
  const U subnormal = to_bits(from_bits<float>(magnitude) + 0.5F) - U(0x3f000000);
  const U normal = shr<13>(magnitude - U(0x38000000 - 0xfff) + (shr<13>(magnitude) & U(1)));
  const U huge = select(U(0x7f800000) < magnitude, U(0x7fff), U(0x7c00));
  const U bits =
      select(magnitude < U(0x38800000), subnormal, select(magnitude < U(0x47800000), normal, huge));
  return bits | (shr<16>(to_bits(x)) & U(0x8000));
#endif
}

// The encoding of the nearest bfloat16, ties to even, for anything but NaN.
template <class R>
TANDEM_FN Rebind<uint32_t, R> round_to_bfloat16(R x) {
#ifdef TANDEM_PTX_HAS_BFLOAT16
  return ptx::round_to_bfloat16(x.raw);
#else
  using U = Rebind<uint32_t, R>;
  return shr<16>(to_bits(x) + U(0x7fff) + (shr<16>(to_bits(x)) & U(1)));
#endif
}

// The float that has the value of a half's encoding.
template <class U>
TANDEM_FN Rebind<float, U> widen_half(U bits) {
  const U magnitude = bits & U(0x7fff);
  const U normal = shl<13>(magnitude) + select(magnitude < U(0x7c00), U(0x38000000), U(0x70000000));
  const U subnormal = to_bits(to_real<float>(magnitude) * 0x1p-24F);
  return from_bits<float>(select(magnitude < U(0x400), subnormal, normal) | shl<16>(bits & U(0x8000)));
}

}  // namespace detail

// IEEE 754 binary16.
struct half {
  uint16_t bits;

  half() = default;
  TANDEM_FN explicit half(float x)
      : bits(static_cast<uint16_t>(detail::round_to_half(detail::Rounded<float>(x)))) {}

  TANDEM_FN operator float() const { return detail::widen_half(uint32_t{bits}).raw; }
};

// The top 16 bits of a float.
struct bfloat16 {
  uint16_t bits;

  bfloat16() = default;
  TANDEM_FN explicit bfloat16(float x)
      : bits(static_cast<uint16_t>(
            detail::is_nan(x) ? 0x7fff : detail::round_to_bfloat16(detail::Rounded<float>(x)))) {}

  TANDEM_FN operator float() const { return detail::bit_cast<float>(uint32_t{bits} << 16); }
};

namespace detail {

template <class T>
inline constexpr bool is_short_float = std::is_same_v<T, half> || std::is_same_v<T, bfloat16>;

// The type that values of type `T` are computed in.
template <class T>
using RealOf = std::conditional_t<is_short_float<T>, float, T>;

// A computed value, as a map returns it for the type `T`.
template <class T, class R>
TANDEM_FN auto narrow(R x) {
  if constexpr (std::is_same_v<T, half>) {
    return round_to_half(x);
  } else if constexpr (std::is_same_v<T, bfloat16>) {
    return round_to_bfloat16(x);
  } else {
    return x;
  }
}

// The value of an encoding that `narrow<T>` gave.
template <class T, class U>
TANDEM_FN Rebind<float, U> widen(U bits) {
  if constexpr (std::is_same_v<T, half>) {
    return widen_half(bits);
  } else {
    return from_bits<float>(shl<16>(bits));
  }
}

// The greatest value of type `T` that does not exceed `x`.
template <class T, class R>
TANDEM_FN R round_down(R x) {
  if constexpr (is_short_float<T>) {
    using U = Rebind<uint32_t, R>;
    const U near = narrow<T>(x);
    const U below = select(near < U(0x8000), near - U(1), near + U(1));
    return widen<T>(select(sort_key(x) < sort_key(widen<T>(near)), below, near));
  } else {
    return x;
  }
}

template <class T, class R>
TANDEM_FN R round_up(R x) {
  return negate(round_down<T>(negate(x)));
}

// Whether `x` rounds to a finite value of type `T`.
template <class T>
TANDEM_FN bool rounds_to_finite(RealOf<T> x) {
  return is_finite(static_cast<RealOf<T>>(T(x)));
}

}  // namespace detail
}  // namespace tandem
