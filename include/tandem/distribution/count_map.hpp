// From bits to a Poisson or binomial count, in double.
//
// A small mean inverts the distribution function. A large one takes Hoermann's transformed rejection against
// the exact masses. The whole part of the mean stays an integer, so counts past 2^53 are as good as the rest.
#pragma once

#include "tandem/math/stirling.hpp"
#include "tandem/math/uniform01.hpp"
#include "tandem/stream/sampler.hpp"

namespace tandem::detail {

// Its terms are lanes of type `P`. `Count` prepares them.
template <class P>
class CountMap {
 public:
  template <class U>
  TANDEM_FN Attempt<U, MaskOf<U>> map(U first, U second) const {
    Attempt<U, MaskOf<U>> count{U(0), U(0) < U(0)};
    if (any(!large())) count = search(first);
    if (any(large())) {
      Proposal<U> proposal = propose(first);
      Mass<Rebind<double, U>> mass = mass_at(proposal.offset);
      auto level = divide_in_range(one_minus_uniform01(second) * proposal.square, proposal.slope);
      auto missed = mass.impossible || minus_log<1>(level * level * mass.breadth) < mass.loss + mass.loss;
      count = {select(large(), proposal.steps + U(base_), count.value),
               choose(large(), missed, count.missed)};
    }
    return {as_successes(count.value), count.missed};
  }

 protected:
  using Whole = Rebind<uint64_t, P>;
  static constexpr uint64_t LARGE_MEAN = 24;

  // An offset from `base_`, as an integer and as a real. The hat's height there is `square / slope`.
  template <class U>
  struct Proposal {
    U steps;
    Rebind<double, U> offset, square, slope;
  };

  // On the hat's scale it is `exp(-loss) / sqrt(breadth)`.
  template <class R>
  struct Mass {
    R loss, breadth;
    MaskOf<R> impossible;
  };

  TANDEM_FN MaskOf<Whole> large() const { return Whole(LARGE_MEAN - 1) < base_; }

  template <class U>
  TANDEM_FN U as_successes(U count) const {
    return (count ^ U(flip_)) + U(unflip_);
  }

  // The mass after `j`, from that of `j`, but for a division by `j + 1`.
  TANDEM_FN P next_mass(P mass, Rounded<double> j) const {
    return mass * (fma(to_lanes<P>(j), -binomial_, base_rest_) * ratio_);
  }

  // Takes one mass after another off a uniform. After step `j` both are kept times `j!`, which spares a
  // division. Only rounding can leave something after the last mass, and that is a miss.
  template <class U>
  TANDEM_FN Attempt<U, MaskOf<U>> search(U word) const {
    using R = Rebind<double, U>;
    P mass = first_mass_;
    Rounded<double> j = 0.0;
    R rest = to_uniform01(word) - to_lanes<R>(mass);
    U done = 0;  // steps that began with nothing left
    uint32_t step = 0;
    for (; step < 100 && (any(Whole(step) < usual_) || any(!(rest < R(0.0)))); step += 4) {
      TANDEM_UNROLL
      for (int i = 0; i < 4; ++i) {
        done = done + shr<63>(to_bits(rest));
        mass = next_mass(mass, j);
        j = j + 1.0;
        rest = fma(rest, j.raw, to_lanes<R>(-mass));
      }
    }
    return {U(step) - done, !(rest < R(0.0))};
  }

  template <class U>
  TANDEM_FN Proposal<U> propose(U across) const {
    using R = Rebind<double, U>;
    R a = to_lanes<R>(a_);
    R b = to_lanes<R>(b_);
    R u = fma(top_bits(across | U(1 << 11)), 0x1p-53, -0.5);
    R margin = R(0.5) - magnitude(u);
    R proposed = fma(divide_in_range(a, margin), u + u, fma(u, b, to_lanes<R>(fraction_)));
    R rounded = at_most(at_least(proposed, -0x1p50), 0x1p50) + double{ROUNDER<double>};
    R square = margin * margin;
    return {to_bits(rounded) - to_bits(R(ROUNDER<double>)), rounded - double{ROUNDER<double>}, square,
            fma(square, b, a)};
  }

  template <class R>
  TANDEM_FN Mass<R> mass_at(R offset) const {
    R excess = offset - to_lanes<R>(fraction_);
    R k = offset + to_lanes<R>(base_real_);
    Mass<R> mass = {deviance(at_least(k, 0.0), excess, to_lanes<R>(inverse_mean_)),
                    two_pi_times(k) * to_lanes<R>(squared_height_), k < R(0.0)};
    if (!any(P(0.0) < binomial_)) return mass;
    R rest = to_lanes<R>(base_rest_) - offset;
    return {mass.loss +
                (deviance(at_least(rest, 0.0), -excess, to_lanes<R>(inverse_rest_)) + to_lanes<R>(constant_)),
            mass.breadth * two_pi_times(rest), mass.impossible || rest < R(0.0)};
  }

  Whole base_ = 0;               // the whole part of the mean
  Whole flip_ = 0, unflip_ = 0;  // turn a count of failures into one of successes
  Whole usual_ = 0;              // steps of the search before it asks whether it is done
  P binomial_ = 0.0;             // 1 if so
  P base_real_ = 0.0, fraction_ = 0.0;
  P base_rest_ = 1.0;  // a binomial's trials, less `base_` for a large mean
  P first_mass_ = 1.0, ratio_ = 0.0;
  P a_ = 1.0, b_ = 1.0, squared_height_ = 1.0, inverse_mean_ = 1.0, inverse_rest_ = 1.0, constant_ = 0.0;
};

}  // namespace tandem::detail
