// An exact sum that stays in registers, for terms of ordinary size.
//
// Adding 1.5 * 2^52 u to a smaller number rounds it to a multiple of u, which the low bits of the sum then
// count, and subtracting that again shows what is left over. With u at 1, 2^-51 and 2^-102, three such steps
// use up any term from 2^-50 to 2^50. The counts are added as integers.
#pragma once

#include "tandem/base/lanes.hpp"
#include "tandem/sum/digits.hpp"

namespace tandem::detail::sum {

class Window {
  using R = Rounded<double>;

 public:
  static constexpr unsigned BINS = 3;
  static constexpr uint32_t MOST_TERMS = 4096;

  // Whether `add` takes it.
  template <class T>
  static TANDEM_FN bool fits(T x) {
    using F = Format<T>;
    constexpr BitsOf<T> lowest = BitsOf<T>{F::bias - 50} << F::fraction;
    return magnitude_bits(x) - lowest < BitsOf<T>{100} << F::fraction || magnitude_bits(x) == 0;
  }

  TANDEM_FN bool is_full() const { return terms_ == MOST_TERMS; }

  TANDEM_FN void add(R x) {
    const R whole = x + rounder(0);
    const R rest = x - (whole - rounder(0));
    const R middle = rest + rounder(1);
    const R last = (rest - (middle - rounder(1))) + rounder(2);
    bits_[0] += to_bits(whole);
    bits_[1] += to_bits(middle);
    bits_[2] += to_bits(last);
    ++terms_;
  }

  // The multiples of that bin's unit. It is at most 2^62 either way.
  TANDEM_FN int64_t count(unsigned bin) const {
    return static_cast<int64_t>(bits_[bin] - (terms_ * to_bits(rounder(bin))));
  }

  // Calls `add` as `add_shifted` does, twice, for a bin's count in two parts.
  template <class Add>
  static TANDEM_FN void add_count(unsigned bin, int64_t low, int64_t high, const Add& add) {
    add_shifted(low, BITS_BELOW_ONE - (51 * bin), add);
    add_shifted(high, BITS_BELOW_ONE - (51 * bin) + 32, add);
  }

 private:
  static TANDEM_FN R rounder(unsigned bin) { return bin == 0 ? 0x1.8p52 : (bin == 1 ? 0x1.8p1 : 0x1.8p-50); }

  uint64_t bits_[BINS] = {};
  uint32_t terms_ = 0;
};

}  // namespace tandem::detail::sum
