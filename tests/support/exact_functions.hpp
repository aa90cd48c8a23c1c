// The functions of <tandem/exact.hpp>, and arguments that reach each of their paths.
#pragma once

#include "tandem/core.hpp"
#include "tandem/exact.hpp"

namespace tandem::test {

inline constexpr size_t EXACT_FUNCTIONS = 5;

template <class R>
struct ExactResults {
  R of[EXACT_FUNCTIONS];
};

template <class R>
TANDEM_FN ExactResults<R> exact_functions(R x) {
  return {{exact::exp(x), exact::log(x), exact::sin(x), exact::cos(x), exact::normal_quantile(x)}};
}

// They are made from bits, so no flag changes them. The first few are special. The others are in turn
// anything at all, of a moderate size, just below 1, between 0 and 1, and subnormal.
template <class T>
TANDEM_FN T exact_argument(uint64_t i) {
  using F = detail::Format<T>;
  using Bits = typename F::Bits;
  constexpr Bits one = Bits{F::bias} << F::fraction;
  constexpr Bits octave = F::fraction_mask + 1;
  const Bits special[] = {0,   F::sign,      F::infinity, F::infinity | F::sign, F::infinity + 1, ~Bits{0},
                          one, one - octave, 1,           F::infinity - 1};
  const auto word = static_cast<Bits>(Rng(1).walks()(0, i).urand64());
  const Bits usual[] = {word, (word & F::sign) | (one - (16 * octave) + (word % (64 * octave))),
                        one - 1 - (word % (16 * octave) >> (i % 23)), word % one, word % octave};
  return detail::bit_cast<T>(i < 10 ? special[i] : usual[i % 5]);
}

}  // namespace tandem::test
