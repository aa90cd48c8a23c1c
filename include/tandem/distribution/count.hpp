// The sampler behind Poisson and binomial draws.
#pragma once

#include "tandem/distribution/count_map.hpp"
#include "tandem/math/exp.hpp"
#include "tandem/math/fixed_product.hpp"
#include "tandem/stream/purposes.hpp"
#include "tandem/stream/rejection.hpp"

namespace tandem::detail {

// Counts of one width share their kernels, whatever their sign. The terms are in lanes of type `P`.
template <class T, class P = Rounded<double>>
class Count : public Rejection<Count<T, P>, T, 128, PURPOSE_COUNT>, public CountMap<P> {
  using Terms = CountMap<P>;
  using Whole = typename Terms::Whole;
  using D = Rounded<double>;

 public:
  // Poisson.
  TANDEM_FN explicit Count(P mean) {
    split_mean(fixed_product(Whole(1), mean));
    if (any(this->large())) prepare_hat(mean, mean, 0.0);
    if (any(!this->large())) prepare_search(-mean, mean);
  }

  // Binomial. It counts the rarer outcome.
  TANDEM_FN Count(Whole trials, P p) {
    const auto flipped = P(0.5) < p;
    const P chance = select_bits(flipped, P(1.0) - p, p);
    const P against = P(1.0) - chance;
    const P n = real(trials);
    this->binomial_ = 1.0;
    this->flip_ = select(flipped, Whole(~uint64_t{0}), Whole(0));
    this->unflip_ = select(flipped, trials + Whole(1), Whole(0));
    split_mean(fixed_product(trials, chance));
    this->base_rest_ = n;
    if (any(this->large())) {
      prepare_hat(n * chance, n * chance * against, chance);
      set_if_large(this->base_rest_, real(trials - this->base_));
      set_if_large(this->inverse_rest_, P(1.0) / (n * against));
      set_if_large(this->squared_height_, this->squared_height_ / two_pi_times(n));
      set_if_large(this->constant_, -stirling_error(n));
    }
    if (any(!this->large())) prepare_search(n * LogOnePlus<P>(against, -chance).whole(), chance / against);
  }

  using Terms::map;

  // For a small mean the guide has the chance of a count below `i`, in 31 bits. For a large one it has the
  // high word of each mass, to about 6 sd each way.
  static constexpr unsigned GUIDE_WORDS = 4096;
  static constexpr unsigned table_bytes = 4 * GUIDE_WORDS;

  template <class Place>
  TANDEM_FN auto table(Place&& place) const {
    return place.guide(*this);
  }

  TANDEM_FN uint32_t guide_size() const { return this->large() ? 2 * reach_ : SEARCHED; }

  TANDEM_FN uint32_t guide_word(uint32_t i) const {
    if (this->large()) {
      const auto mass = this->mass_at(to_real<double>(uint64_t{i} - reach_));
      const D height = Exp<D>(-at_most(mass.loss, 600.0)).ordinary() / sqrt(mass.breadth);
      return mass.impossible ? 0 : high_word(height);
    }
    D sum = 0.0;
    D factorial = 1.0;
    D mass = this->first_mass_;
    for (D j = 0.0; i != 0; --i, j = j + 1.0) {
      sum = fma(sum, j, mass);
      factorial = factorial * at_least(j, 1.0);
      mass = this->next_mass(mass, j);
    }
    return static_cast<uint32_t>(to_bits(fma(sum / factorial, 0x1p31, ROUNDER<double>)));
  }

  TANDEM_FN Attempt<uint64_t> map(Guide guide, uint64_t first, uint64_t second) const {
    if (!this->large()) {
      const uint32_t x = halves(first).high >> 1;
      const auto word_at = [guide](uint32_t byte) {
        return *reinterpret_cast<const uint32_t*>(reinterpret_cast<const char*>(guide.words) + byte);
      };
      uint32_t found = 0;  // in bytes, which saves a kernel a shift at each step
      TANDEM_UNROLL
      for (uint32_t step = 2 * SEARCHED; step >= 4; step /= 2) {
        if (word_at(found + step) <= x + 2) found += step;
      }
      if (!TANDEM_RARELY(x < word_at(found) + 2)) return {this->as_successes(uint64_t{found / 4}), false};
    } else if (reach_ != 0) {
      // Beyond the guide, the masses are less than its last.
      const auto proposal = this->propose(first);
      const uint64_t place = proposal.steps + reach_;
      const bool within = place < 2 * reach_;
      const uint32_t word = guide.words[within ? static_cast<uint32_t>(place)
                                               : (proposal.offset < D(0.0) ? 0 : (2 * reach_) - 1)];
      const uint32_t level = high_word(one_minus_uniform01(second) * proposal.square);
      const uint32_t mass = high_word(from_bits<double>(join(0, word)) * proposal.slope);
      const bool missed = level > mass + 4;
      if (!TANDEM_RARELY(!missed && !(within && level + 4 < mass)))
        return {this->as_successes(proposal.steps + this->base_), missed};
    }
    return map(first, second);
  }

 private:
  static constexpr uint32_t SEARCHED = 64;  // a small mean's count reaches this less than once in 2^32

  static TANDEM_FN uint32_t high_word(D x) { return halves(to_bits(x)).high; }

  static TANDEM_FN P real(Whole x) {
    return fma(to_real<double>(shr<32>(x)), 0x1p32, to_real<double>(x & Whole(0xffffffff)));
  }

  TANDEM_FN void split_mean(Wide<Whole> mean) {
    this->base_ = mean.high;
    this->base_real_ = real(mean.high);
    this->fraction_ = to_uniform01(mean.low);
  }

  // In a vector, each lane keeps harmless defaults for the method that it does not use.
  TANDEM_FN void set_if_large(P& term, P value) const { term = select_bits(this->large(), value, term); }
  TANDEM_FN void set_if_small(P& term, P value) const { term = select_bits(this->large(), term, value); }

  TANDEM_FN void prepare_search(P log_first_mass, P ratio) {
    set_if_small(this->first_mass_, Exp<P>(log_first_mass).ordinary());
    set_if_small(this->ratio_, ratio);
    this->usual_ = select(this->large(), Whole(0), this->base_ + shr<1>(this->base_) + Whole(2));
  }

  // The hat is Hoermann's for the binomial, with a height of its own that suits Poisson masses too.
  TANDEM_FN void prepare_hat(P mean, P variance, P chance) {
    const P sd = sqrt(variance);
    set_if_large(this->b_, fma(sd, 2.53, 1.15));
    set_if_large(this->a_, fma(chance, 0.01, fma(this->b_, 0.0248, -0.0873)));
    const P height = (P(1.6) / this->b_) + 1.13;
    set_if_large(this->squared_height_, height * height);
    set_if_large(this->inverse_mean_, P(1.0) / mean);
    // Only a sampler that all elements share has a guide; for the others a compiler drops this.
    if constexpr (std::is_same_v<P, D>) {
      if (sd < D((GUIDE_WORDS - 34) / 12.0))
        reach_ = static_cast<uint32_t>(to_bits(fma(sd, 6.0, ROUNDER<double> + 16)));
    }
  }

  uint32_t reach_ = 0;  // of a large mean's guide, each way; 0 if it would be too long
};

}  // namespace tandem::detail
