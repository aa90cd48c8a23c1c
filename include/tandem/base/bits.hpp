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
TANDEM_FN auto rank(T x) {
  const auto magnitude = static_cast<std::make_signed_t<BitsOf<T>>>(magnitude_bits(x));
  return (bit_cast<BitsOf<T>>(x) & Format<T>::sign) != 0 ? -magnitude : magnitude;
}

template <class T>
TANDEM_FN T next_below(T x) {
  const auto below = rank(x) - 1;
  return bit_cast<T>(below < 0 ? static_cast<BitsOf<T>>(-below) | Format<T>::sign
                               : static_cast<BitsOf<T>>(below));
}

template <class T>
TANDEM_FN bool is_positive(T x) {
  return is_finite(x) && rank(x) > 0;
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

TANDEM_FN bool is_probability(double p) { return rank(p) >= 0 && rank(p) <= rank(1.0); }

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

// The place of the lowest bit that is set. There must be one.
TANDEM_FN unsigned lowest_bit(uint64_t x) {
#if defined(__CUDA_ARCH__) || defined(TANDEM_PORTABLE)
  return static_cast<unsigned>(bit_length(x & (0 - x))) - 1;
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

template <class... Types>
struct TypeList {};

// Keeps a parameter out of template argument deduction.
template <class T>
using Given = std::enable_if_t<true, T>;

}  // namespace detail
}  // namespace tandem
