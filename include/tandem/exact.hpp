// Functions with the same bits on the host and in CUDA and SYCL kernels, under any compiler flags.
//
//   price = tandem::exact::mul(price, tandem::exact::exp(log_return));
//
// They take a float or a double, and an integer counts as a double. Every argument has a result, with
// infinities and NaN where C gives them. That NaN is always the positive, quiet one without a payload.
// This includes the arithmetic of base/exact.hpp, and `exact::Sum`.
#pragma once

#include "tandem/base/cxx20.hpp"

#include "tandem/math/sine.hpp"
#include "tandem/math/whole_range.hpp"
#include "tandem/sum/sum.hpp"

namespace tandem {
namespace detail {

// The lanes of the library's maps pass as they are, and a user's number becomes one lane.
template <class Chosen, class A>
TANDEM_FN auto as_lanes(const A& x) {
  if constexpr (requires { typename A::Lane; }) {
    return x;
  } else {
    return Rounded<Exact<Chosen, A>>(operand<Exact<Chosen, A>>(x));
  }
}

template <class A, class R>
TANDEM_FN auto as_given(R result) {
  if constexpr (requires { typename A::Lane; }) {
    return result;
  } else {
    return rounded::fence(result.raw);
  }
}

}  // namespace detail

// Each takes a reference, since DPC++ may put an estimate in place of a function that has a standard name and
// type.
namespace exact {

// The first four are within 2 ulp.
template <class Chosen = void, class A>
TANDEM_FN auto exp(const A& x) {
  return detail::as_given<A>(detail::exp_of_any(detail::as_lanes<Chosen>(x)));
}

template <class Chosen = void, class A>
TANDEM_FN auto log(const A& x) {
  return detail::as_given<A>(detail::log_of_any(detail::as_lanes<Chosen>(x)));
}

template <class Chosen = void, class A>
TANDEM_FN auto sin(const A& x) {
  return detail::as_given<A>(detail::sine_of(detail::as_lanes<Chosen>(x)));
}

template <class Chosen = void, class A>
TANDEM_FN auto cos(const A& x) {
  return detail::as_given<A>(detail::cosine_of(detail::as_lanes<Chosen>(x)));
}

// The inverse of the standard normal's distribution function, within 4 ulp. It is infinite at 0 and 1, and
// NaN beyond them.
template <class Chosen = void, class A>
TANDEM_FN auto normal_quantile(const A& p) {
  return detail::as_given<A>(detail::normal_quantile_of(detail::as_lanes<Chosen>(p)));
}

}  // namespace exact
}  // namespace tandem
