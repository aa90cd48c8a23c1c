// Arithmetic with the same bits everywhere.
//
//   x = tandem::exact::fma(velocity, dt, x);
//
// Each operation is rounded once, to nearest, on the host and in CUDA and SYCL kernels. No compiler flag
// fuses or reorders them, with each other or with the code around them.
#pragma once

#include "tandem/base/bits.hpp"

#if defined(TANDEM_ON_PTX)
#include "tandem/base/rounded_ptx.hpp"
#elif defined(TANDEM_ON_DEVICE)
#include "tandem/base/rounded_spirv.hpp"
#else
#include "tandem/base/rounded_host.hpp"
#endif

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

}  // namespace detail

namespace exact {

template <class T>
TANDEM_FN T add(T a, detail::Given<T> b) {
  return detail::rounded::add(detail::rounded::fence(a), detail::rounded::fence(b));
}

template <class T>
TANDEM_FN T sub(T a, detail::Given<T> b) {
  return detail::rounded::sub(detail::rounded::fence(a), detail::rounded::fence(b));
}

template <class T>
TANDEM_FN T mul(T a, detail::Given<T> b) {
  return detail::rounded::mul(detail::rounded::fence(a), detail::rounded::fence(b));
}

template <class T>
TANDEM_FN T div(T a, detail::Given<T> b) {
  return detail::rounded::div(detail::rounded::fence(a), detail::rounded::fence(b));
}

template <class T>
TANDEM_FN T fma(T a, detail::Given<T> b, detail::Given<T> c) {
  return detail::rounded::fma(detail::rounded::fence(a), detail::rounded::fence(b),
                              detail::rounded::fence(c));
}

// By reference: in a kernel, DPC++ puts an estimate in place of any function named `sqrt` that takes a float.
template <class T>
TANDEM_FN T sqrt(const T& x) {
  return detail::rounded::square_root(detail::rounded::fence(x));
}

}  // namespace exact
}  // namespace tandem
