// The exponential function, as in "Elementary functions" of docs/streams.md.
//
// With k the integer nearest x / ln 2 and r = x - k ln 2:  e^x = 2^k e^r.  Taylor's series covers |r| <=
// 0.35, to degree 7 in float and 13 in double. The result is within 1 ulp.
#pragma once

#include "tandem/math/polynomial.hpp"

namespace tandem::detail {

// ln 2 as a sum. The first part is short, so that its products with exponents are exact.
template <class T>
inline constexpr T LN2_HIGH = static_cast<T>(sizeof(T) == 4 ? 0.693145751953125 : 0.6931471803691238);
template <class T>
inline constexpr T LN2_LOW = static_cast<T>(sizeof(T) == 4 ? 1.428606765330187e-06 : 1.9082149292705877e-10);

template <class R>
class Exp {
  using T = LaneOf<R>;
  using F = Format<T>;
  using U = Rebind<BitsOf<T>, R>;

 public:
  // Arguments past this give 0 or infinity with any factor.
  static constexpr T REACH = sizeof(T) == 4 ? 256 : 2048;

  // `|x| <= REACH`.
  TANDEM_FN explicit Exp(R x) : rounded_(fma(x, T(1.4426950408889634), ROUNDER<T>)) {
    const R k = rounded_ - T{ROUNDER<T>};
    r_ = fma(k, -LN2_LOW<T>, fma(k, -LN2_HIGH<T>, x));
    if constexpr (sizeof(T) == 4) {
      slope_ = polynomial(r_, inverse_factorial<7>, inverse_factorial<6>, inverse_factorial<5>,
                          inverse_factorial<4>, inverse_factorial<3>, 0.5F, 1.0F);
    } else {
      slope_ = polynomial(r_, inverse_factorial<13>, inverse_factorial<12>, inverse_factorial<11>,
                          inverse_factorial<10>, inverse_factorial<9>, inverse_factorial<8>,
                          inverse_factorial<7>, inverse_factorial<6>, inverse_factorial<5>,
                          inverse_factorial<4>, inverse_factorial<3>, 0.5, 1.0);
    }
    fraction_ = fma(r_, slope_, T(1));
  }

  // `e^x`, where that neither overflows nor is subnormal.
  TANDEM_FN R ordinary() const {
    return from_bits<T>(to_bits(fraction_) + shl<F::fraction>(to_bits(rounded_)));
  }

  // `factor * 2^octaves * e^x`, for a positive factor of moderate size and a whole number of octaves.
  TANDEM_FN R times(R factor, R octaves = T(0)) const {
    return scale(fraction_ * factor, rounded_ + octaves);
  }

  TANDEM_FN R value() const { return scale(fraction_, rounded_); }

  // `e^x - 1`, which keeps its precision near 0.
  TANDEM_FN R minus_one() const {
    return select_bits(to_bits(rounded_) == to_bits(R(ROUNDER<T>)), r_ * slope_, value() - T(1));
  }

 private:
  template <int N>
  static TANDEM_FN constexpr double factorial() {
    double product = 1;
    for (int i = 2; i <= N; ++i) product *= i;
    return product;
  }

  template <int N>
  static constexpr T inverse_factorial = static_cast<T>(1 / factorial<N>());

  // Subnormal results are put together in integers, so flushing cannot change them.
  static TANDEM_FN R scale(R x, R rounded) {
    constexpr BitsOf<T> lift = 8192;  // keeps exponents positive
    constexpr BitsOf<T> highest = 2 * F::bias;
    const U bits = to_bits(x) + shl<F::fraction>(to_bits(rounded));
    const U exponent = shr<F::fraction>(to_bits(x)) + (to_bits(rounded) - to_bits(R(ROUNDER<T>)));
    const auto is_ordinary = exponent - U(1) < U(highest);
    if (!TANDEM_RARELY(any(!is_ordinary))) return from_bits<T>(bits);

    const U lifted = exponent + U(lift);
    const auto in_sight = !is_ordinary && U(lift - F::fraction - 2) < lifted && lifted < U(lift + 1);
    const R spacings =
        from_bits<T>(select(in_sight, bits + U(BitsOf<T>{F::bias + F::fraction - 1} << F::fraction), U(0)));
    const R one_apart = static_cast<T>(BitsOf<T>{1} << F::fraction);
    const U subnormal = to_bits(spacings + one_apart) - to_bits(one_apart);
    return from_bits<T>(
        select(is_ordinary, bits, select(U(lift) < lifted, opaque_bits<R>(F::infinity), subnormal)));
  }

  R rounded_;               // k + ROUNDER
  R r_, slope_, fraction_;  // e^r = 1 + r slope
};

template <class R>
TANDEM_FN R exponential_of(R x) {
  return Exp<R>(at_most(at_least(x, -Exp<R>::REACH), Exp<R>::REACH)).value();
}

}  // namespace tandem::detail
