// The sampler behind Poisson and binomial draws.
#pragma once

#include "tandem/distribution/count_map.hpp"
#include "tandem/math/exp.hpp"
#include "tandem/math/fixed_product.hpp"
#include "tandem/stream/purposes.hpp"
#include "tandem/stream/rejection.hpp"

namespace tandem::detail {

template <class T>
class Count : public Rejection<Count<T>, T, 128, PURPOSE_COUNT>, public CountMap<Rounded<double>> {
  using D = Rounded<double>;

 public:
  template <class P>
  using InLanes = CountMap<P>;

  // Poisson.
  TANDEM_FN explicit Count(double mean) {
    const D expected = rounded::fence(mean);
    if (place(fixed_product(1, mean))) {
      shape_hat(expected, expected, 0.0);
    } else {
      prepare_search(-expected, expected);
    }
  }

  // Binomial. It counts the rarer outcome.
  TANDEM_FN Count(uint64_t trials, double p) {
    const bool flipped = rank(p) > rank(0.5);
    const D chance = flipped ? exact::sub(1.0, p) : rounded::fence(p);
    const D against = D(1.0) - chance;
    const D n = real(trials);
    binomial_ = 1.0;
    flip_ = flipped ? ~uint64_t{0} : 0;
    unflip_ = flipped ? trials + 1 : 0;
    if (place(fixed_product(trials, chance.raw))) {
      shape_hat(n * chance, n * chance * against, chance);
      base_rest_ = real(trials - base_);
      inverse_rest_ = D(1.0) / (n * against);
      squared_height_ = squared_height_ / spread(n);
      constant_ = -stirling_error(n);
    } else {
      prepare_search(n * LogOnePlus<D>(against, -chance).whole(), chance / against);
      base_rest_ = n;
    }
  }

  // For a small mean the guide has the chance of a count below `i`, in 31 bits. For a large one it has the
  // high word of each mass, to about 6 sd each way.
  static constexpr unsigned guide_words = 4096;

  TANDEM_FN uint32_t guide_size() const { return large() ? 2 * reach_ : SEARCHED; }

  TANDEM_FN uint32_t guide_word(uint32_t i) const {
    if (large()) {
      const Mass<D> mass = mass_at(to_real<double>(uint64_t{i} - reach_));
      const D height = Exp<D>(-at_most(mass.loss, 600.0)).ordinary() / sqrt(mass.breadth);
      return mass.impossible ? 0 : high_word(height);
    }
    D sum = 0.0;
    D factorial = 1.0;
    D mass = first_mass_;
    for (D j = 0.0; i != 0; --i, j = j + 1.0) {
      sum = fma(sum, j, mass);
      factorial = factorial * at_least(j, 1.0);
      mass = next_mass(mass, j);
    }
    return static_cast<uint32_t>(to_bits(fma(sum / factorial, 0x1p31, ROUNDER<double>)));
  }

  TANDEM_FN Attempt<uint64_t> guided(const uint32_t* guide, uint64_t first, uint64_t second) const {
    if (!large()) {
      const uint32_t x = halves(first).high >> 1;
      const auto word_at = [guide](uint32_t byte) {
        return *reinterpret_cast<const uint32_t*>(reinterpret_cast<const char*>(guide) + byte);
      };
      uint32_t found = 0;  // in bytes, which saves a kernel a shift at each step
      TANDEM_UNROLL
      for (uint32_t step = 2 * SEARCHED; step >= 4; step /= 2) {
        if (word_at(found + step) <= x + 2) found += step;
      }
      if (!TANDEM_RARELY(x < word_at(found) + 2)) return {as_successes<uint64_t>(found / 4), false};
    } else if (reach_ != 0) {
      // Beyond the guide, the masses are less than its last.
      const Proposal<uint64_t> proposal = propose(first);
      const uint64_t place = proposal.steps + reach_;
      const bool within = place < 2 * reach_;
      const uint32_t word =
          guide[within ? static_cast<uint32_t>(place) : (proposal.offset < D(0.0) ? 0 : (2 * reach_) - 1)];
      const uint32_t level = high_word(unit_complement(second) * proposal.square);
      const uint32_t mass = high_word(from_bits<double>(join(0, word)) * proposal.slope);
      const bool missed = level > mass + 4;
      if (!TANDEM_RARELY(!missed && !(within && level + 4 < mass)))
        return {as_successes(proposal.steps + base_), missed};
    }
    return map(first, second);
  }

 private:
  static constexpr uint32_t SEARCHED = 64;  // a small mean's count reaches this less than once in 2^32

  static TANDEM_FN uint32_t high_word(D x) { return halves(to_bits(x)).high; }

  static TANDEM_FN D real(uint64_t x) {
    return fma(to_real<double>(x >> 32), 0x1p32, to_real<double>(x & 0xffffffff));
  }

  // Returns whether the mean is large.
  TANDEM_FN bool place(Wide<uint64_t> mean) {
    base_ = mean.high;
    base_real_ = real(base_);
    fraction_ = unit(mean.low);
    return large();
  }

  TANDEM_FN void prepare_search(D log_first_mass, D ratio) {
    first_mass_ = Exp<D>(log_first_mass).ordinary();
    ratio_ = ratio;
    usual_ = base_ + (base_ / 2) + 2;
  }

  // The hat is Hoermann's for the binomial, with a height of its own that suits Poisson masses too.
  TANDEM_FN void shape_hat(D mean, D variance, D chance) {
    const D sd = sqrt(variance);
    b_ = fma(sd, 2.53, 1.15);
    a_ = fma(chance, 0.01, fma(b_, 0.0248, -0.0873));
    const D height = (D(1.6) / b_) + 1.13;
    squared_height_ = height * height;
    inverse_mean_ = D(1.0) / mean;
    if (sd < D((guide_words - 34) / 12.0))
      reach_ = static_cast<uint32_t>(to_bits(fma(sd, 6.0, ROUNDER<double> + 16)));
  }

  uint32_t reach_ = 0;  // of a large mean's guide, each way; 0 if it would be too long
};

// Counts of one width share their kernels, whatever their sign.
template <class T>
using CountOf = Alias<Count<BitsOf<T>>, T>;

}  // namespace tandem::detail
