// The part of the standard library that our kernels use, for NVRTC, which has no headers.
//
// CUDA's own `cuda::std` would do, but it comes with the toolkit, and not with the NVRTC that PyTorch
// installs.
#pragma once

namespace tandem::std {

using int8_t = signed char;
using int16_t = short;
using int32_t = int;
using int64_t = long long;
using uint8_t = unsigned char;
using uint16_t = unsigned short;
using uint32_t = unsigned;
using uint64_t = unsigned long long;
using size_t = decltype(sizeof(0));
using uintptr_t = uint64_t;

class invalid_argument;
class length_error;

template <class T, T Value>
struct integral_constant {
  static constexpr T value = Value;
  __host__ __device__ constexpr operator T() const { return Value; }
};
using true_type = integral_constant<bool, true>;

template <bool Condition, class T>
struct enable_if {};
template <class T>
struct enable_if<true, T> {
  using type = T;
};
template <bool Condition, class T = void>
using enable_if_t = typename enable_if<Condition, T>::type;

template <bool Condition, class Yes, class No>
struct conditional : enable_if<true, Yes> {};
template <class Yes, class No>
struct conditional<false, Yes, No> : enable_if<true, No> {};
template <bool Condition, class Yes, class No>
using conditional_t = typename conditional<Condition, Yes, No>::type;

template <class...>
using void_t = void;

template <class T>
__host__ __device__ T&& declval();

// Passing by value decays a type.
template <class T>
__host__ __device__ T decayed(T value);
template <class T>
using decay_t = decltype(decayed(declval<T>()));

template <class A, class B>
inline constexpr bool is_same_v = false;
template <class T>
inline constexpr bool is_same_v<T, T> = true;

template <class T, class... Types>
inline constexpr bool is_among = (is_same_v<const T, const Types> || ...);

template <class T>
inline constexpr bool is_floating_point_v = is_among<T, float, double, long double>;
template <class T>
inline constexpr bool is_unsigned_v = is_among<T, bool, uint8_t, uint16_t, uint32_t, unsigned long, uint64_t>;
template <class T>
inline constexpr bool is_signed_v =
    is_among<T, char, int8_t, int16_t, int32_t, long, int64_t> || is_floating_point_v<T>;
template <class T>
inline constexpr bool is_arithmetic_v = is_unsigned_v<T> || is_signed_v<T>;
template <class T>
inline constexpr bool is_integral_v = is_arithmetic_v<T> && !is_floating_point_v<T>;

template <class T>
inline constexpr bool is_class_v = __is_class(T);
template <class T>
inline constexpr bool is_trivially_copyable_v = __is_trivially_copyable(T);
template <class Base, class Derived>
inline constexpr bool is_base_of_v = __is_base_of(Base, Derived);
template <class From, class To>
inline constexpr bool is_convertible_v = __is_convertible_to(From, To);

template <class T>
using make_signed_t =
    conditional_t<sizeof(T) == 1, int8_t,
                  conditional_t<sizeof(T) == 2, int16_t, conditional_t<sizeof(T) == 4, int32_t, int64_t>>>;

template <size_t... I>
struct index_sequence {};

template <size_t Count, size_t... I>
struct counting : counting<Count - 1, Count - 1, I...> {};
template <size_t... I>
struct counting<0, I...> : enable_if<true, index_sequence<I...>> {};
template <size_t Count>
using make_index_sequence = typename counting<Count>::type;

}  // namespace tandem::std
