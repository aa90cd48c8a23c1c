// Two-byte floats, for storage. Every back end accepts them, beside its own types.
#pragma once

#include "tandem/base/lanes.hpp"

namespace tandem {
namespace detail {

// The encoding of the nearest half, ties to even.
template <class R>
TANDEM_FN Like<uint32_t, R> round_to_half(R x) {
#ifdef TANDEM_ON_PTX
  uint16_t bits;
  asm("cvt.rn.f16.f32 %0, %1;" : "=h"(bits) : "f"(x.raw));
  return bits;
#else
  using U = Like<uint32_t, R>;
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
TANDEM_FN Like<uint32_t, R> round_to_bfloat16(R x) {
#if (defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 800) || \
    (defined(__SYCL_CUDA_ARCH__) && __SYCL_CUDA_ARCH__ >= 800)
  uint16_t bits;
  asm("cvt.rn.bf16.f32 %0, %1;" : "=h"(bits) : "f"(x.raw));
  return bits;
#else
  using U = Like<uint32_t, R>;
  return shr<16>(to_bits(x) + U(0x7fff) + (shr<16>(to_bits(x)) & U(1)));
#endif
}

}  // namespace detail

// IEEE 754 binary16.
struct half {
  uint16_t bits;

  half() = default;
  TANDEM_FN explicit half(float x)
      : bits(static_cast<uint16_t>(detail::round_to_half(detail::Rounded<float>(x)))) {}

  TANDEM_FN operator float() const {
    const uint32_t magnitude = bits & 0x7fffU;
    uint32_t wide = (magnitude << 13) + (magnitude < 0x7c00 ? 0x38000000 : 0x70000000);
    if (magnitude < 0x400) wide = detail::to_bits(detail::to_real<float>(magnitude) * 0x1p-24F);
    return detail::bit_cast<float>(wide | ((bits & 0x8000U) << 16));
  }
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

// The greatest value of type `T` that does not exceed `x`.
template <class T>
TANDEM_FN RealOf<T> round_down(RealOf<T> x) {
  if constexpr (is_short_float<T>) {
    T near(x);
    if (rank(static_cast<float>(near)) > rank(x))
      near.bits = static_cast<uint16_t>(near.bits + (near.bits < 0x8000 ? -1 : 1));
    return near;
  } else {
    return x;
  }
}

template <class T>
TANDEM_FN RealOf<T> round_up(RealOf<T> x) {
  return negated(round_down<T>(negated(x)));
}

}  // namespace detail
}  // namespace tandem
