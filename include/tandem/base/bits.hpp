// Floats as integers. Fast math deletes `isnan` and may flush subnormals, so parameters are judged by their
// bits.
#pragma once

#include "tandem/base/compiler.hpp"

namespace tandem {

using std::int32_t;
using std::int64_t;
using std::size_t;
using std::uint16_t;
using std::uint32_t;
using std::uint64_t;
using std::uint8_t;
using std::uintptr_t;

namespace detail {

template <size_t Bytes>
using UnsignedOfSize = std::conditional_t<
    Bytes == 1, uint8_t,
    std::conditional_t<Bytes == 2, uint16_t, std::conditional_t<Bytes == 4, uint32_t, uint64_t>>>;

template <class T>
using BitsOf = UnsignedOfSize<sizeof(T)>;

TANDEM_FN void copy_bytes(void* to, const void* from, size_t count) {
#if defined(__CUDACC_RTC__)
  memcpy(to, from, count);
#elif defined(__GNUC__)
  __builtin_memcpy(to, from, count);
#else
  for (size_t i = 0; i < count; ++i) static_cast<char*>(to)[i] = static_cast<const char*>(from)[i];
#endif
}

template <class To, class From>
TANDEM_FN To bit_cast(const From& from) {
  static_assert(sizeof(To) == sizeof(From));
  To to;
  copy_bytes(&to, &from, sizeof(To));
  return to;
}

// The layout of float or double.
template <class T>
struct Format {
  using Bits = BitsOf<T>;
  static constexpr int total = 8 * sizeof(T);
  static constexpr int fraction = sizeof(T) == 4 ? 23 : 52;
  static constexpr int bias = sizeof(T) == 4 ? 127 : 1023;
  static constexpr Bits sign = Bits{1} << (total - 1);
  static constexpr Bits fraction_mask = (Bits{1} << fraction) - 1;
  static constexpr Bits infinity = ~sign & ~fraction_mask;
};

template <class T>
TANDEM_FN BitsOf<T> magnitude_bits(T x) {
  return bit_cast<BitsOf<T>>(x) & ~Format<T>::sign;
}

template <class T>
TANDEM_FN T negated(T x) {
  return bit_cast<T>(bit_cast<BitsOf<T>>(x) ^ Format<T>::sign);
}

template <class T>
TANDEM_FN bool is_finite(T x) {
  return magnitude_bits(x) < Format<T>::infinity;
}

template <class T>
TANDEM_FN bool is_nan(T x) {
  return magnitude_bits(x) > Format<T>::infinity;
}

// An integer that orders as `x` does. Both zeros give 0, and neighbouring floats give neighbouring integers.
template <class T>
TANDEM_FN auto ordered_bits(T x) {
  const auto magnitude = static_cast<std::make_signed_t<BitsOf<T>>>(magnitude_bits(x));
  return (bit_cast<BitsOf<T>>(x) & Format<T>::sign) != 0 ? -magnitude : magnitude;
}

template <class T>
TANDEM_FN bool is_positive(T x) {
  return is_finite(x) && ordered_bits(x) > 0;
}

// Positive, finite and not subnormal.
template <class T>
TANDEM_FN bool is_ordinary(T x) {
  return is_positive(x) && magnitude_bits(x) > Format<T>::fraction_mask;
}

template <class T>
TANDEM_FN T largest() {
  return bit_cast<T>(Format<T>::infinity - 1);
}

TANDEM_FN bool is_probability(double p) {
  return ordered_bits(p) >= 0 && ordered_bits(p) <= ordered_bits(1.0);
}

// The length of `x` in binary.
TANDEM_FN int bit_length(uint64_t x) {
#ifdef __CUDA_ARCH__
  return 64 - __clzll(static_cast<long long>(x));
#elif defined(TANDEM_PORTABLE)
  int length = 0;
  for (; x != 0; x >>= 1) ++length;
  return length;
#else
  return x == 0 ? 0 : 64 - __builtin_clzll(x);
#endif
}

TANDEM_FN uint32_t count_ones(uint32_t x) {
#ifdef __CUDA_ARCH__
  return static_cast<uint32_t>(__popc(x));
#elif defined(TANDEM_PORTABLE)
  uint32_t count = 0;
  for (; x != 0; x &= x - 1) ++count;
  return count;
#else
  return static_cast<uint32_t>(__builtin_popcount(x));
#endif
}

TANDEM_FN uint32_t count_ones(uint64_t x) {
  return count_ones(static_cast<uint32_t>(x)) + count_ones(static_cast<uint32_t>(x >> 32));
}

// The place of the lowest bit that is set. There must be one.
template <class U>
TANDEM_FN unsigned lowest_bit(U x) {
#if defined(TANDEM_ON_DEVICE) || defined(TANDEM_PORTABLE)
  return count_ones(~x & (x - 1));
#else
  return static_cast<unsigned>(__builtin_ctzll(x));
#endif
}

template <class T>
TANDEM_FN constexpr T least(T a, T b) {
  return b < a ? b : a;
}

template <class T>
TANDEM_FN constexpr T greatest(T a, T b) {
  return a < b ? b : a;
}

template <class T>
TANDEM_FN constexpr T divide_up(T a, T b) {
  return (a / b) + (a % b != 0 ? 1 : 0);
}

template <class Integer>
inline constexpr uint64_t largest_of =
    ~uint64_t{0} >> (64 - (8 * sizeof(Integer)) + (std::is_signed_v<Integer> ? 1 : 0));

template <class T>
inline constexpr bool is_integer = std::is_integral_v<T> && !std::is_same_v<T, bool> && sizeof(T) <= 8;

template <class... Types>
struct TypeList {};

// As C++20's, which core.hpp cannot use: it keeps a parameter out of template argument deduction.
template <class T>
using type_identity_t = std::enable_if_t<true, T>;

}  // namespace detail
}  // namespace tandem
