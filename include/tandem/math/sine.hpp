// Sine and cosine of any angle, as in "The exact functions" of docs/streams.md.
//
// With k the integer nearest x / (pi / 2) and r = x - k pi / 2, each is the sine or the cosine of r, with a
// sign. Near a multiple of pi / 2 the subtraction cancels up to 30 bits in float and 62 in double, so it
// carries more.
#pragma once

#include "tandem/math/coefficients.hpp"

namespace tandem::detail {

// A number with twice the precision: `tail` is below the last bit of `head`.
template <class R>
struct Extended {
  R head, tail;
};

// The sum without error, where `large` is 0 or has the greater exponent.
template <class R>
TANDEM_FN Extended<R> ordered_sum(R large, R small) {
  R sum = large + small;
  return {sum, small - (sum - large)};
}

// The same for any two.
template <class R>
TANDEM_FN Extended<R> error_free_sum(R a, R b) {
  R sum = a + b;
  R of_b = sum - a;
  return {sum, (a - (sum - of_b)) + (b - of_b)};
}

template <class R>
struct Reduced {
  Extended<R> r;
  Rebind<BitsOf<LaneOf<R>>, R> k;  // only its lowest two bits count
};

// From here on, three parts of pi / 2 are too few.
template <class T>
inline constexpr T HUGE_ANGLE = sizeof(T) == 4 ? 0x1p15 : 0x1p40;

// Cody and Waite's way. The first `fma` is exact, since its result is small and a multiple of a small unit.
template <class R, class T = LaneOf<R>>
TANDEM_FN Reduced<R> reduce_moderate(R x) {
  const ThreeParts<T> quarter_turn = half_pi<T>();
  R rounded = fma(x, T(0.6366197723675814), T{ROUNDER<T>});
  R minus_k = T{ROUNDER<T>} - rounded;
  R second = minus_k * quarter_turn.middle;
  Extended<R> sum = error_free_sum(fma(minus_k, quarter_turn.high, x), second);
  R rest = fma(minus_k, quarter_turn.low, fma(minus_k, quarter_turn.middle, -second));
  return {ordered_sum(sum.head, sum.tail + rest), to_bits(rounded)};
}

// Payne and Hanek's way. With x = m 2^(8 i), the leading bits of 2 / pi add only whole turns, so three words
// of it from the right place give `x * 2 / pi` modulo 4, in fixed point. `x` is finite, and `HUGE_ANGLE` at
// least.
template <class R, class T = LaneOf<R>>
TANDEM_FN Reduced<R> reduce_huge(R x) {
  using F = Format<T>;
  using U = Rebind<BitsOf<T>, R>;
  constexpr int word = F::total;
  constexpr BitsOf<T> one = 1;
  U exponent = shr<F::fraction>(to_bits(x)) - U(F::bias + F::fraction - 16);
  U m = (to_bits(x) & U(F::fraction_mask)) | U(F::fraction_mask + 1);
  m = select((exponent & U(1)) == U(0), m, shl<1>(m));
  m = select((exponent & U(2)) == U(0), m, shl<2>(m));
  m = select((exponent & U(4)) == U(0), m, shl<4>(m));
  U entry = shr<3>(exponent);
  Wide<U> middle = mul_wide(m, lookup(two_over_pi<T>() + (word / 8), entry));
  U low = middle.low + mul_wide(m, lookup(two_over_pi<T>() + (word / 4), entry)).high;
  U high =
      mul_wide(m, lookup(two_over_pi<T>(), entry)).low + middle.high + select(low < middle.low, U(1), U(0));

  // What is left over, in quarter turns, has a sign. Each of three pieces of it converts exactly.
  U k = shr<word - 2>(high + U(one << (word - 3)));
  high = high - shl<word - 2>(k);
  U cut = high & U((one << (word / 4)) - 1);
  constexpr T unit = T(1) / static_cast<T>(one << (word - 2));
  constexpr T half_word = T(1) / static_cast<T>(one << (word / 2));
  Extended<R> turns = ordered_sum(to_real<T>(high - cut) * unit,
                                  to_real<T>(shl<word / 2>(cut) | shr<word / 2>(low)) * (unit * half_word));
  turns = ordered_sum(turns.head, fma(to_real<T>(low & U((one << (word / 2)) - 1)),
                                      unit * half_word * half_word, turns.tail));

  const ThreeParts<T> quarter_turn = half_pi<T>();
  R head = turns.head * quarter_turn.high;
  R tail = fma(turns.tail, quarter_turn.high,
               fma(turns.head, quarter_turn.middle, fma(turns.head, quarter_turn.high, -head)));
  return {{head, tail}, k};
}

// The sine of `|x| + Quarters * pi / 2`.
template <unsigned Quarters, class R, class T = LaneOf<R>>
TANDEM_FN R shifted_sine(R x) {
  using U = Rebind<BitsOf<T>, R>;
  U size = to_bits(magnitude(x));
  auto is_finite = size < U(Format<T>::infinity);
  auto is_huge = is_finite && !(size < to_bits(R(HUGE_ANGLE<T>)));
  Reduced<R> angle = reduce_moderate(select_bits(is_finite && !is_huge, magnitude(x), R(T(1))));
  if (TANDEM_RARELY(any(is_huge))) {
    Reduced<R> huge = reduce_huge(select_bits(is_huge, magnitude(x), R(HUGE_ANGLE<T>)));
    angle = {
        {select_bits(is_huge, huge.r.head, angle.r.head), select_bits(is_huge, huge.r.tail, angle.r.tail)},
        select(is_huge, huge.k, angle.k)};
  }
  R r = angle.r.head;
  R square = r * r;
  R sine = r + fma(r * square, sine_series(square), angle.r.tail);
  R cosine = fma(square, cosine_series(square), -(r * angle.r.tail)) + T(1);
  U k = angle.k + U(Quarters);
  R result = flip_sign(select_bits((k & U(1)) == U(0), sine, cosine), shl<Format<T>::total - 2>(k));
  return select_bits(is_finite, result, not_a_number<R>());
}

template <class R, class T = LaneOf<R>>
TANDEM_FN R sine_of(R x) {
  // A tiny angle is its own sine. Choosing it by its bits keeps it where subnormals are flushed.
  auto is_tiny = to_bits(magnitude(x)) < to_bits(R(T(sizeof(T) == 4 ? 0x1p-13 : 0x1p-27)));
  auto is_finite = to_bits(magnitude(x)) < decltype(to_bits(x))(Format<T>::infinity);
  R sine = shifted_sine<0>(x);
  return select_bits(is_tiny, x, select_bits(is_finite, flip_sign(sine, to_bits(x)), sine));
}

template <class R>
TANDEM_FN R cosine_of(R x) {
  return shifted_sine<1>(x);
}

}  // namespace tandem::detail
