// A fixed-point number that is wide enough for any sum of doubles, after Kulisch's accumulator.
//
// Digit `i` counts multiples of 2^(32 i - 1074). Each is a signed 64-bit integer, so many terms can be added
// before any carry is passed on. Integer addition is associative, so the order of the terms cannot matter.
#pragma once

#include "tandem/base/bits.hpp"

namespace tandem::detail::sum {

// A double reaches 2098 bits above the least subnormal, and 2^64 terms 64 more.
inline constexpr unsigned DIGITS = 68;
inline constexpr int BITS_BELOW_ONE = 1074;

// Three more entries count the terms that are not finite.
enum Entry : uint8_t { PLUS_INFINITY = DIGITS, MINUS_INFINITY, NOT_A_NUMBER, ENTRIES };

// Calls `add(entry, amount)` for the parts of `value * 2^(place - 1074)`, where `|value| <= 2^53`. No amount
// is larger.
template <class Add>
TANDEM_FN void add_shifted(int64_t value, unsigned place, const Add& add) {
  const uint32_t low = static_cast<uint32_t>(value) << (place % 32);
  add(place / 32, int64_t{low});
  add((place / 32) + 1, value >> (32 - (place % 32)));
}

// The same for a float or a double. It reads only the bits, so no compiler flag and no flushing can change
// it.
template <class T, class Add>
TANDEM_FN void add_term(T x, const Add& add) {
  using F = Format<T>;
  const BitsOf<T> magnitude = magnitude_bits(x);
  const bool negative = bit_cast<BitsOf<T>>(x) >= F::sign;
  if (TANDEM_RARELY(magnitude >= F::infinity))
    return add(magnitude > F::infinity ? NOT_A_NUMBER : (negative ? MINUS_INFINITY : PLUS_INFINITY), 1);
  const BitsOf<T> octave = greatest<BitsOf<T>>(magnitude >> F::fraction, 1) - 1;
  const auto significand = static_cast<int64_t>(magnitude - (octave << F::fraction));
  add_shifted(negative ? -significand : significand,
              static_cast<unsigned>(octave) + (BITS_BELOW_ONE + 1 - F::bias - F::fraction), add);
}

// It has no constructor, so that it may be in a kernel's local memory.
struct Digits {
  int64_t entry[ENTRIES];

  // Leaves each digit below 2^32 and not negative, but for the last, which has the sign. The counts become 0
  // or 1.
  TANDEM_FN void carry() {
    carry(0, DIGITS - 1);
    for (unsigned i = DIGITS; i < ENTRIES; ++i) entry[i] = entry[i] != 0 ? 1 : 0;
  }

  // The nearest `T`, with ties to even. It uses up the digits.
  template <class T>
  TANDEM_FN BitsOf<T> round() {
    using F = Format<T>;
    const bool above = entry[PLUS_INFINITY] != 0;
    const bool below = entry[MINUS_INFINITY] != 0;
    if (entry[NOT_A_NUMBER] != 0 || (above && below)) return F::infinity | (F::infinity >> 1);
    if (above || below) return F::infinity | (below ? F::sign : 0);

    // Most sums have only a few digits that are not 0. Their carries reach one digit further.
    static_assert(DIGITS % 4 == 0);
    unsigned first = 0;
    unsigned top = DIGITS;
    while (first != DIGITS && four_are_zero(first)) first += 4;
    if (first == DIGITS) return 0;
    while (four_are_zero(top - 4)) top -= 4;
    top = least(top, DIGITS - 1);
    carry(first, top);
    const bool negative = entry[top] < 0;
    if (negative) {
      TANDEM_ROLLED
      for (unsigned i = first; i <= top; ++i) entry[i] = -entry[i];
      carry(first, top);
    }
    while (top != 0 && entry[top] == 0) --top;

    // Encodings count upwards, so rounding may carry into the exponent, and on to infinity.
    constexpr int least_place = BITS_BELOW_ONE + 1 - F::bias - F::fraction;
    const int length = static_cast<int>((32 * top) + bit_length(static_cast<uint64_t>(entry[top])));
    const int place = greatest(length - F::fraction - 1, least_place);
    const auto octave = static_cast<uint64_t>(least(place - least_place, 2 * F::bias));
    uint64_t bits = (octave << F::fraction) + bits_from(place);
    if (place != 0 && bits_from(place - 1) % 2 != 0 && (bits % 2 != 0 || has_bits_below(place - 1, first)))
      ++bits;
    return static_cast<BitsOf<T>>(least<uint64_t>(bits, F::infinity)) | (negative ? F::sign : 0);
  }

 private:
  // Digit `last` takes the final carry, and so the sign.
  TANDEM_FN void carry(unsigned first, unsigned last) {
    int64_t carried = 0;
    TANDEM_ROLLED
    for (unsigned i = first; i < last; ++i) {
      carried += entry[i];
      entry[i] = carried & 0xffffffff;
      carried >>= 32;
    }
    entry[last] += carried;
  }

  TANDEM_FN bool four_are_zero(unsigned i) const {
    return (entry[i] | entry[i + 1] | entry[i + 2] | entry[i + 3]) == 0;
  }

  TANDEM_FN uint64_t digit(int i) const { return i < int{DIGITS} ? static_cast<uint64_t>(entry[i]) : 0; }

  TANDEM_FN uint64_t bits_from(int place) const {
    const int i = place / 32;
    return (digit(i) >> (place % 32)) | ((digit(i + 1) | (digit(i + 2) << 32)) << (32 - (place % 32)));
  }

  // The digits before `first` are 0.
  TANDEM_FN bool has_bits_below(int place, unsigned first) const {
    uint64_t all = digit(place / 32) & ((uint64_t{1} << (place % 32)) - 1);
    TANDEM_ROLLED
    for (auto i = static_cast<int>(first); i < place / 32; ++i) all |= digit(i);
    return all != 0;
  }
};

}  // namespace tandem::detail::sum
