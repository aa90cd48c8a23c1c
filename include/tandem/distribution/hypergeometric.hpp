// Hypergeometric counts: the good items in a sample without replacement. They need double arithmetic where
// they run.
//
//   tandem::fill(where, ptr, n, rng, tandem::Hypergeometric<uint32_t>(good, bad, sample));
#pragma once

#include "tandem/base/cxx20.hpp"
#include "tandem/distribution/count_methods.hpp"
#include "tandem/math/exp.hpp"
#include "tandem/stream/description.hpp"
#include "tandem/stream/purposes.hpp"
#include "tandem/stream/rejection.hpp"

namespace tandem {
namespace detail {

inline constexpr uint64_t MOST_ITEMS = 1000000000;  // of one kind; NumPy has the same limit

// The items make a table of two by two: of the rarer kind or not, in the lesser part or not. This counts its
// least cell. A mass is the product of the four cells' Poisson masses, over those of the margins.
template <class T, class P>
class HypergeometricSampler : public Rejection<HypergeometricSampler<T, P>, T, 128, PURPOSE_RETRY<128>> {
  using Whole = Rebind<uint64_t, P>;

 public:
  TANDEM_FN HypergeometricSampler(Whole good, Whole bad, Whole sample) {
    const Whole left = good + bad - sample;
    const Whole rarer = select(bad < good, bad, good);
    const Whole lesser = select(left < sample, left, sample);
    const Whole ones = ~uint64_t{0};
    flip_ = select(bad < good, ones, Whole(0)) ^ select(left < sample, ones, Whole(0));
    // The count where the least cell is empty; with `flip_`, one more, since `~k` is `-k - 1`.
    const Whole in_lesser = select(bad < good, lesser, Whole(0));
    unflip_ = select(left < sample, good - in_lesser, in_lesser) - flip_;
    // A count that is sure takes a harmless table, and all the mass at 0.
    const auto is_sure = rarer == Whole(0) || lesser == Whole(0);
    prepare(real_of_small(select(is_sure, Whole(1), rarer)), real_of_small(select(is_sure, Whole(1), lesser)),
            real_of_small(select(is_sure, Whole(2), good + bad)));
    first_mass_ = select_bits(is_sure, P(1.0), first_mass_);
  }

  template <class U>
  TANDEM_FN Attempt<U, MaskOf<U>> map(U first, U second) const {
    Attempt<U, MaskOf<U>> count{U(0), U(0) < U(0)};
    if (any(!large())) count = search_count<100>(first, first_mass_, usual_, *this);
    if (any(large())) {
      CountProposal<U> proposal = propose_count(first, hat_, fraction_);
      auto mass = mass_at(proposal.offset + to_lanes<Rebind<double, U>>(base_real_),
                          proposal.offset - to_lanes<Rebind<double, U>>(fraction_));
      count = {select(large(), proposal.steps + U(base_), count.value),
               choose(large(), is_rejected(proposal, mass, second), count.missed)};
    }
    return {(count.value ^ U(flip_)) + U(unflip_), count.missed};
  }

  // Both parts of the ratio are scaled alike, so that their products stay in range.
  TANDEM_FN MassStep<P> step(P mass, Rounded<double> j) const {
    const P k = to_lanes<P>(j);
    return {mass * (((rarer_ - k) * (lesser_ - k)) * scale_), ((k + 1.0) * ((k + 1.0) + rest_)) * scale_};
  }

 private:
  TANDEM_FN MaskOf<Whole> large() const { return Whole(LARGE_MEAN - 1) < base_; }

  TANDEM_FN void prepare(P rarer, P lesser, P all) {
    rarer_ = rarer;
    lesser_ = lesser;
    rest_ = (all - rarer) - lesser;
    scale_ = P(1.0) / (rest_ + 50.0);
    const P product = rarer * lesser;
    base_ = floor_of_small(product / all);
    base_real_ = real_of_small(base_);
    fraction_ = (fma(-base_real_, all, product) + fma(rarer, lesser, -product)) / all;

    usual_ = select(large(), Whole(0), usual_steps(base_));

    const P fewest = at_most(rarer, lesser);
    const auto is_short = fewest < P(32.5);
    if (any(!is_short)) prepare_masses(product, all);
    if (any(is_short))
      first_mass_ =
          select_bits(is_short, chance_of_none(select_bits(is_short, fewest, P(1.0)), all), first_mass_);
  }

  // Each of a few items of one margin must miss the other margin.
  TANDEM_FN P chance_of_none(P few, P all) const {
    const P outside = rest_ + few;
    P top = outside;
    P bottom = all;
    for (Rounded<double> i = 1.0; any(to_lanes<P>(i) < few); i = i + 1.0) {
      const auto counts = to_lanes<P>(i) < few;
      top = top * select_bits(counts, outside - to_lanes<P>(i), P(1.0));
      bottom = bottom * select_bits(counts, all - to_lanes<P>(i), P(1.0));
    }
    return top / bottom;
  }

  TANDEM_FN void prepare_masses(P product, P all) {
    const P rarer = rarer_;
    const P lesser = lesser_;
    const P common = all - rarer;
    const P greater = all - lesser;
    inverse_means_[0] = all / product;
    inverse_means_[1] = all / (rarer * greater);
    inverse_means_[2] = all / (common * lesser);
    inverse_means_[3] = all / (common * greater);
    constant_ = stirling_error(all) - ((stirling_error(rarer) + stirling_error(common)) +
                                       (stirling_error(lesser) + stirling_error(greater)));
    breadth_ = two_pi_times(all) / ((two_pi_times(rarer) * two_pi_times(common)) *
                                    (two_pi_times(lesser) * two_pi_times(greater)));
    if (any(!large())) {
      const CountMass<P> none = mass_at(opaque_zero<P>(), -(base_real_ + fraction_));
      const P mass = Exp<P>(-at_most(none.loss, 600.0)).ordinary() / sqrt(none.breadth);
      first_mass_ = select_bits(large(), first_mass_, mass);
    }
    if (any(large())) {
      // The hat is that of the binomial with the same variance and skewness.
      const P variance = (product * (common * greater)) / ((all * all) * (all - 1.0));
      hat_ = CountHat<P>::over(variance, fma(rarer, greater, lesser * common) / (all * all));
      breadth_ = breadth_ * (hat_.height() * hat_.height());
    }
  }

  template <class R>
  TANDEM_FN CountMass<R> mass_at(R k, R excess) const {
    const R cells[] = {k, to_lanes<R>(rarer_) - k, to_lanes<R>(lesser_) - k, to_lanes<R>(rest_) + k};
    CountMass<R> mass = {to_lanes<R>(constant_), to_lanes<R>(breadth_),
                         k < R(0.0) || cells[1] < R(0.0) || cells[2] < R(0.0)};
    TANDEM_UNROLL
    for (unsigned i = 0; i < 4; ++i) {
      mass.loss = mass.loss + deviance(at_least(cells[i], 0.0), i == 0 || i == 3 ? excess : -excess,
                                       to_lanes<R>(inverse_means_[i]));
      mass.breadth = mass.breadth * two_pi_times(cells[i]);
    }
    return mass;
  }

  Whole base_, flip_, unflip_, usual_ = 0;
  P rarer_, lesser_, rest_, scale_, base_real_, fraction_;
  P inverse_means_[4] = {}, constant_ = 1.0, breadth_ = 1.0, first_mass_ = 1.0;
  CountHat<P> hat_;
};

struct HypergeometricDescription : Description {
  using Types = CountTypes;

  static TANDEM_FN constexpr Metadata metadata() {
    return {.name = "hypergeometric",
            .cpp_name = "Hypergeometric",
            .python_name = "hypergeometric",
            .summary = "How many good items a sample without replacement has.",
            .usual_type = "i64",
            .examples = "u32 15 25 10; u32 600 400 300; i64 15 25 30; i64 900000000 5000000 800000000",
            .parameters = {{"good", "ngood", ParameterType::uint64, Constraint::none, 1, REQUIRED},
                           {"bad", "nbad", ParameterType::uint64, Constraint::none, 1, REQUIRED},
                           {"sample", "nsample", ParameterType::uint64, Constraint::none, 1, REQUIRED}},
            .density = "C(ngood, k) C(nbad, nsample - k) / C(ngood + nbad, nsample)",
            .method =
                "Inversion for a mean below 24, and otherwise Hoermann's transformed rejection against the "
                "exact masses.",
            .limits = "`ngood` and `nbad` are below 10^9, and `nsample` is at most their sum."};
  }

  template <class T>
  static TANDEM_FN const char* cross_check(uint64_t good, uint64_t bad, uint64_t sample) {
    if (good >= MOST_ITEMS || bad >= MOST_ITEMS) return "good (ngood) and bad (nbad) must be below 10^9";
    return sample > good + bad ? "sample (nsample) must not exceed good + bad" : nullptr;
  }

  template <class T, unsigned Form, class U>
  static TANDEM_FN HypergeometricSampler<BitsOf<T>, Rebind<double, U>> prepare(U good, U bad, U sample) {
    return {good, bad, sample};
  }
};

}  // namespace detail

template <detail::Integer T>
struct Hypergeometric : detail::Prepared<detail::HypergeometricDescription, T> {
  TANDEM_FN Hypergeometric(detail::Checked<uint64_t> good, detail::Checked<uint64_t> bad,
                           detail::Checked<uint64_t> sample)
      : Hypergeometric::Prepared(good.get(NOT_A_COUNT), bad.get(NOT_A_COUNT), sample.get(NOT_A_COUNT)) {}

 private:
  static constexpr const char* NOT_A_COUNT = "tandem::Hypergeometric: good, bad and sample must be counts";
};

}  // namespace tandem
