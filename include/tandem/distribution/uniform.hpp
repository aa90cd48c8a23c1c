// Uniform draws.
//
//   tandem::fill(where, ptr, n, rng, tandem::Uniform<float>(-1, 1));
#pragma once

#include "tandem/math/unit.hpp"
#include "tandem/stream/sampler.hpp"

namespace tandem {

// What `fill` gives without a distribution: any value of bool or an integer type, or a float on [0, 1) that is a
// multiple of 2^-8 (bfloat16), 2^-11 (half), 2^-24 (float) or 2^-53 (double).
template <class T>
struct Standard : Sampler<Standard<T>, T, std::is_same_v<T, bool> ? 1 : 8 * sizeof(T)> {
  static_assert(std::is_arithmetic_v<T> || detail::is_short_float<T>, "tandem cannot fill this type");
  static_assert(sizeof(T) <= 8, "tandem cannot fill this type");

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
template <class T>
class Uniform : public Sampler<Uniform<T>, T, 8 * sizeof(T)> {
  static_assert(std::is_floating_point_v<T>, "Uniform is for float and double");

 public:
  struct Unchecked {};

  TANDEM_FN explicit Uniform(T a = 0, T b = 1) : Uniform(Unchecked{}, a, b) {
    using namespace detail;
    require(is_finite(a), "tandem::Uniform: a must be finite");
    require(is_finite(b), "tandem::Uniform: b must be finite");
    require(rank(a) <= rank(b), "tandem::Uniform: a must not exceed b");
    require(is_finite(span_), "tandem::Uniform: b - a must be finite");
  }

  TANDEM_FN Uniform(Unchecked /*tag*/, T a, T b)
      : low_(detail::rounded::fence(a)),
        span_(exact::sub(b, a)),
        top_(detail::rank(a) < detail::rank(b) ? detail::next_below(b) : b) {}

  template <class U>
  TANDEM_FN auto map(U x) const {
    using namespace detail;
    using R = Like<T, U>;
    const R value = fma(unit(x), span_, low_);
    // Selecting bits keeps fast math from making this a minimum, which may return either zero.
    return from_bits<T>(select(R(top_) < value, to_bits(R(top_)), to_bits(value)));
  }

 private:
  T low_, span_, top_;
};

}  // namespace tandem
