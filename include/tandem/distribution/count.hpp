// The sampler behind Poisson and binomial draws. It computes in double, whatever the output type.
//
// A small mean inverts the distribution function. A large one takes Hoermann's transformed rejection against
// the exact masses. The whole part of the mean stays an integer, so counts past 2^53 are as good as the rest.
#pragma once

#include "tandem/math/exp.hpp"
#include "tandem/math/fixed_product.hpp"
#include "tandem/math/stirling.hpp"
#include "tandem/math/unit.hpp"
#include "tandem/stream/purposes.hpp"
#include "tandem/stream/rejection.hpp"

namespace tandem::detail {

template <class T>
class Count : public Rejection<Count<T>, T, 128, PURPOSE_COUNT> {
  using D = Rounded<double>;

 public:
  static constexpr uint64_t LARGE_MEAN = 24;

  // Poisson.
  TANDEM_FN explicit Count(double mean) {
    const D expected = rounded::fence(mean);
    if (place(fixed_product(1, mean))) {
      shape_hat(expected, expected, 0.0);
    } else {
      prepare_search(-expected, expected, ~uint64_t{0});
    }
  }

  // Binomial. It counts the rarer outcome.
  TANDEM_FN Count(uint64_t trials, double p) : binomial_(true) {
    const bool flipped = rank(p) > rank(0.5);
    const D chance = flipped ? exact::sub(1.0, p) : rounded::fence(p);
    const D against = D(1.0) - chance;
    const D n = real(trials);
    flip_ = flipped ? ~uint64_t{0} : 0;
    unflip_ = flipped ? trials + 1 : 0;
    if (place(fixed_product(trials, chance.raw))) {
      shape_hat(n * chance, n * chance * against, chance);
      base_rest_ = real(trials - base_).raw;
      inverse_rest_ = (D(1.0) / (n * against)).raw;
      squared_height_ = (D(squared_height_) / spread(n)).raw;
      constant_ = (-stirling_error(n)).raw;
    } else {
      prepare_search(n * LogOnePlus<D>(against, -chance).whole(), chance / against, trials);
      base_rest_ = n.raw;
    }
  }

  template <class U>
  TANDEM_FN Attempt<U, MaskOf<U>> map(U first, U second) const {
    const Attempt<U, MaskOf<U>> count = base_ >= LARGE_MEAN ? reject(first, second) : search(first);
    return {(count.value ^ U(flip_)) + U(unflip_), count.missed};
  }

 private:
  static TANDEM_FN D real(uint64_t x) {
    return fma(to_real<double>(x >> 32), 0x1p32, to_real<double>(x & 0xffffffff));
  }

  // Returns whether the mean is large.
  TANDEM_FN bool place(Wide<uint64_t> mean) {
    base_ = mean.high;
    base_real_ = real(base_).raw;
    fraction_ = unit(mean.low).raw;
    return base_ >= LARGE_MEAN;
  }

  TANDEM_FN void prepare_search(D log_first_mass, D ratio, uint64_t trials) {
    first_mass_ = Exp<D>(log_first_mass).ordinary().raw;
    ratio_ = ratio.raw;
    last_ = static_cast<uint32_t>(least<uint64_t>(trials, 100));
    usual_ = least(last_, static_cast<uint32_t>(base_ + (base_ / 2) + 2));
  }

  // The hat is Hoermann's for the binomial, with a height of its own that suits Poisson masses too.
  TANDEM_FN void shape_hat(D mean, D variance, D chance) {
    const D b = fma(sqrt(variance), 2.53, 1.15);
    const D height = D(1.6) / b + 1.13;
    b_ = b.raw;
    a_ = fma(chance, 0.01, fma(b, 0.0248, -0.0873)).raw;
    squared_height_ = (height * height).raw;
    inverse_mean_ = (D(1.0) / mean).raw;
  }

  // Takes one mass after another off a uniform. After step `j` both are kept times `j!`, which spares a
  // division. Only rounding can leave something after the last mass, and that is a miss.
  template <class U>
  TANDEM_FN Attempt<U, MaskOf<U>> search(U word) const {
    using R = Like<double, U>;
    D mass = first_mass_;
    D j = 0.0;
    R rest = unit(word) - mass.raw;
    U done = 0;  // steps that began with nothing left
    uint32_t step = 0;
    const D top = binomial_ ? base_rest_ : 1.0;
    const D slope = binomial_ ? -1.0 : 0.0;
    for (; step < last_ && (step < usual_ || any(!(rest < R(0.0)))); step += 4) {
      TANDEM_UNROLL
      for (int i = 0; i < 4; ++i) {
        done = done + shr<63>(to_bits(rest));
        mass = mass * (fma(j, slope, top) * ratio_);
        j = j + 1.0;
        rest = fma(rest, j.raw, (-mass).raw);
      }
    }
    return {U(step) - done, !(rest < R(0.0))};
  }

  template <class U>
  TANDEM_FN Attempt<U, MaskOf<U>> reject(U across, U height) const {
    using R = Like<double, U>;
    const R u = fma(to_real<double>(shr<11>(across) | U(1)), 0x1p-53, -0.5);
    const R margin = R(0.5) - magnitude(u);
    const R proposed = fma(tame_quotient(R(a_), margin), u + u, fma(u, b_, fraction_));
    const R rounded = at_most(at_least(proposed, -0x1p50), 0x1p50) + double{ROUNDER<double>};
    const R offset = rounded - double{ROUNDER<double>};
    const R excess = offset - fraction_;
    const R k = offset + base_real_;
    auto impossible = k < R(0.0);

    R loss = deviance(at_least(k, 0.0), excess, inverse_mean_);
    R breadth = spread(k) * squared_height_;
    if (binomial_) {
      const R rest = R(base_rest_) - offset;
      impossible = impossible || rest < R(0.0);
      loss = loss + (deviance(at_least(rest, 0.0), -excess, inverse_rest_) + constant_);
      breadth = breadth * spread(rest);
    }
    const R square = margin * margin;
    const R level = tame_quotient(unit_complement(height) * square, fma(square, b_, a_));
    return {to_bits(rounded) - to_bits(R(ROUNDER<double>)) + U(base_),
            impossible || minus_log<1>(level * level * breadth) < loss + loss};
  }

  uint64_t base_ = 0;               // the whole part of the mean
  uint64_t flip_ = 0, unflip_ = 0;  // turn a count of failures into one of successes
  double base_real_ = 0, fraction_ = 0;
  double base_rest_ = 0;  // the trials, less `base_` for a large mean
  double first_mass_ = 0, ratio_ = 0;
  double a_ = 0, b_ = 0, squared_height_ = 0, inverse_mean_ = 0, inverse_rest_ = 0, constant_ = 0;
  uint32_t usual_ = 0, last_ = 0;  // steps of the search: before it asks whether it is done, and at most
  bool binomial_ = false;
};

// Counts of one width share their kernels, whatever their sign.
template <class T>
using CountOf = Alias<Count<BitsOf<T>>, T>;

}  // namespace tandem::detail
