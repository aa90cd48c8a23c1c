// Uniform draws.
//
//   tandem::fill(where, ptr, n, rng, tandem::Uniform<float>(-1, 1));
#pragma once

#include "tandem/math/unit.hpp"
#include "tandem/stream/sampler.hpp"

namespace tandem {

// What `fill` gives without a distribution: any value of bool or an integer type, or a float on [0, 1) that
// is a multiple of 2^-8 (bfloat16), 2^-11 (half), 2^-24 (float) or 2^-53 (double).
template <class T>
struct Standard : Sampler<Standard<T>, T, std::is_same_v<T, bool> ? 1 : 8 * sizeof(T)> {
  static_assert(std::is_arithmetic_v<T> || detail::is_short_float<T>, "tandem cannot fill this type");
  static_assert(sizeof(T) <= 8, "tandem cannot fill this type");
  static constexpr bool is_light = true;

  template <class U>
  TANDEM_FN auto map(U x) const {
    using namespace detail;
    if constexpr (std::is_floating_point_v<T>) {
      return unit(x);
    } else if constexpr (std::is_same_v<T, half>) {
      // Scaled by 2^-112, a float has the half's exponent field.
      return shr<13>(to_bits(to_real<float>(shr<5>(x)) * 0x1p-123F));
    } else if constexpr (std::is_same_v<T, bfloat16>) {
      return shr<16>(to_bits(to_real<float>(shr<8>(x)) * 0x1p-8F));
    } else {
      return x;
    }
  }
};

// `fma(u, b - a, a)` on [a, b): where that rounds to `b`, the next value below. With `a == b` it gives `a`.
// A half or bfloat16 is the float, rounded to the nearest value within the bounds.
template <class T>
class Uniform : public Sampler<Uniform<T>, T, 8 * sizeof(detail::RealOf<T>)> {
  using Real = detail::RealOf<T>;
  static_assert(std::is_floating_point_v<Real>, "Uniform is for floats; see UniformInt");

 public:
  static constexpr bool is_light = true;

  using Parameters = detail::TypeList<Real, Real>;

  TANDEM_FN explicit Uniform(Real a = 0, Real b = 1) : Uniform(detail::Unchecked{}, a, b) {
    detail::refuse(fault(a, b));
  }

  static TANDEM_FN const char* fault(Real a, Real b) {
    using namespace detail;
    if (!is_finite(a)) return "tandem::Uniform: a must be finite";
    if (!is_finite(b)) return "tandem::Uniform: b must be finite";
    if (rank(a) > rank(b)) return "tandem::Uniform: a must not exceed b";
    if (!is_finite(exact::sub(b, a))) return "tandem::Uniform: b - a must be finite";
    if (!is_short_float<T>) return nullptr;
    const Uniform uniform(Unchecked{}, a, b);
    return rank(uniform.bottom_) <= rank(uniform.top_)
               ? nullptr
               : "tandem::Uniform: the output type has no value from a to b";
  }

  TANDEM_FN Uniform(detail::Unchecked /*tag*/, Real a, Real b)
      : low_(detail::rounded::fence(a)),
        span_(exact::sub(b, a)),
        bottom_(detail::round_up<T>(a)),
        top_(detail::round_down<T>(detail::rank(a) < detail::rank(b) ? detail::next_below(b) : b)) {}

  template <class U>
  TANDEM_FN auto map(U x) const {
    using namespace detail;
    const auto value = at_most(fma(unit(x), span_, low_), top_);
    return narrow<T>(is_short_float<T> ? at_least(value, bottom_) : value);
  }

 private:
  Real low_, span_, bottom_, top_;
};

}  // namespace tandem
