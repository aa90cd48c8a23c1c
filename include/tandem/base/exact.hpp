// Arithmetic with the same bits everywhere.
//
//   x = tandem::exact::fma(velocity, dt, x);
//
// Each operation is rounded once, to nearest, on the host and in CUDA and SYCL kernels. No compiler flag
// fuses or reorders them, with each other or with the code around them.
//
// An operation is in the type of its floating-point operands, or in double if all are integers. A float
// followed by a double does not compile. To choose the type yourself, name it: `exact::mul<float>(x, 0.1)`.
#pragma once

#include "tandem/base/arch/target.hpp"
#include "tandem/base/bits.hpp"

namespace tandem {
namespace detail {

// A float or double whose operators are exactly rounded. It trusts what it is made from to be a nonzero
// constant, a stored value or another such result; a value from a user's expression passes through `fence`
// first.
template <class T>
struct Rounded {
  using Lane = T;
  T raw;

  Rounded() = default;
  TANDEM_FN constexpr Rounded(T x) : raw(x) {}

  friend TANDEM_FN Rounded operator+(Rounded a, Rounded b) { return rounded::add(a.raw, b.raw); }
  friend TANDEM_FN Rounded operator-(Rounded a, Rounded b) { return rounded::sub(a.raw, b.raw); }
  friend TANDEM_FN Rounded operator*(Rounded a, Rounded b) { return rounded::mul(a.raw, b.raw); }
  friend TANDEM_FN Rounded operator/(Rounded a, Rounded b) { return rounded::div(a.raw, b.raw); }
  friend TANDEM_FN Rounded operator-(Rounded a) { return -a.raw; }
  friend TANDEM_FN bool operator<(Rounded a, Rounded b) { return a.raw < b.raw; }
  friend TANDEM_FN Rounded fma(Rounded a, Rounded b, Rounded c) { return rounded::fma(a.raw, b.raw, c.raw); }
  friend TANDEM_FN Rounded sqrt(const Rounded& a) { return rounded::square_root(a.raw); }
};

// The type that an exact operation is computed in. `Chosen` is the caller's own choice, or void.
template <class Chosen, class First, class... Rest>
struct ExactType {
  static constexpr bool chosen = !std::is_same_v<Chosen, void>;
  static constexpr bool has_double = std::is_same_v<First, double> || (std::is_same_v<Rest, double> || ...);
  static constexpr bool all_integers = std::is_integral_v<First> && (std::is_integral_v<Rest> && ...);
  using Type =
      std::conditional_t<chosen, Chosen, std::conditional_t<has_double || all_integers, double, float>>;

  static_assert(chosen || !(std::is_same_v<First, float> && has_double),
                "tandem::exact: this mixes float and double, and would lose precision or change type unseen; "
                "convert the operands to one type, or name it, as in exact::mul<float>(x, 0.1)");
  static_assert(chosen || !(std::is_same_v<First, long double> || (std::is_same_v<Rest, long double> || ...)),
                "tandem::exact takes float or double, and would narrow a long double");
  static_assert(std::is_same_v<Type, float> || std::is_same_v<Type, double>,
                "tandem::exact computes in float or double");
};

template <class Chosen, class... Operands>
using Exact = typename ExactType<Chosen, Operands...>::Type;

// A fence keeps a loop from being vectorised, so where g++ has a fused multiply-add, that takes its place.
// One that is written out is never joined with its neighbours, and `a * 1 + b` and `a * b + -0` round as `a +
// b` and `a * b` do. Fast math might simplify them, so it keeps the fences.
#if defined(__GNUC__) && !defined(__clang__) && !defined(__CUDACC__) && !defined(TANDEM_PORTABLE) && \
    defined(__FP_FAST_FMA) && defined(__FP_FAST_FMAF) && !defined(__ASSOCIATIVE_MATH__) &&           \
    !defined(__NO_SIGNED_ZEROS__) && !__FINITE_MATH_ONLY__

template <class T>
struct UserArithmetic {
  // The compiler must assume that these change, but no store of the user's can alias their type.
  enum class Bits : BitsOf<T> {};
  [[gnu::used]] static inline auto one = Bits{BitsOf<T>{Format<T>::bias} << Format<T>::fraction};
  [[gnu::used]] static inline auto minus_zero = Bits{Format<T>::sign};

  static TANDEM_FN T add(T a, T b) { return fma(a, bit_cast<T>(one), b); }
  static TANDEM_FN T sub(T a, T b) { return fma(-b, bit_cast<T>(one), a); }
  static TANDEM_FN T mul(T a, T b) { return fma(a, b, bit_cast<T>(minus_zero)); }
  static TANDEM_FN T fma(T a, T b, T c) { return std::fma(a, b, c); }
};

#else

// The operands are a user's expressions, so each is fenced.
template <class T>
struct UserArithmetic {
  static TANDEM_FN T add(T a, T b) { return rounded::add(rounded::fence(a), rounded::fence(b)); }
  static TANDEM_FN T sub(T a, T b) { return rounded::sub(rounded::fence(a), rounded::fence(b)); }
  static TANDEM_FN T mul(T a, T b) { return rounded::mul(rounded::fence(a), rounded::fence(b)); }
  static TANDEM_FN T fma(T a, T b, T c) {
    return rounded::fma(rounded::fence(a), rounded::fence(b), rounded::fence(c));
  }
};

#endif

template <class T, class Operand>
TANDEM_FN T operand(Operand x) {
  return rounded::fence(static_cast<T>(x));
}

}  // namespace detail

namespace exact {

template <class Chosen = void, class A, class B>
TANDEM_FN auto add(A a, B b) {
  using T = detail::Exact<Chosen, A, B>;
  return detail::UserArithmetic<T>::add(static_cast<T>(a), static_cast<T>(b));
}

template <class Chosen = void, class A, class B>
TANDEM_FN auto sub(A a, B b) {
  using T = detail::Exact<Chosen, A, B>;
  return detail::UserArithmetic<T>::sub(static_cast<T>(a), static_cast<T>(b));
}

template <class Chosen = void, class A, class B>
TANDEM_FN auto mul(A a, B b) {
  using T = detail::Exact<Chosen, A, B>;
  return detail::UserArithmetic<T>::mul(static_cast<T>(a), static_cast<T>(b));
}

template <class Chosen = void, class A, class B>
TANDEM_FN auto div(A a, B b) {
  using T = detail::Exact<Chosen, A, B>;
  return detail::rounded::div(detail::operand<T>(a), detail::operand<T>(b));
}

template <class Chosen = void, class A, class B, class C>
TANDEM_FN auto fma(A a, B b, C c) {
  using T = detail::Exact<Chosen, A, B, C>;
  return detail::UserArithmetic<T>::fma(static_cast<T>(a), static_cast<T>(b), static_cast<T>(c));
}

// By reference: in a kernel, DPC++ puts an estimate in place of any function named `sqrt` that takes a float.
template <class Chosen = void, class A>
TANDEM_FN auto sqrt(const A& x) {
  return detail::rounded::square_root(detail::operand<detail::Exact<Chosen, A>>(x));
}

}  // namespace exact
}  // namespace tandem
