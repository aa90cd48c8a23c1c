// From bits to a Poisson or binomial count, in double.
//
// The whole part of the mean stays an integer, so counts past 2^53 are as good as the rest.
#pragma once

#include "tandem/distribution/count_methods.hpp"

namespace tandem::detail {

// Its terms are lanes of type `P`. `Count` prepares them.
template <class P>
class CountMap {
 public:
  template <class U>
  TANDEM_FN Attempt<U, MaskOf<U>> map(U first, U second) const {
    Attempt<U, MaskOf<U>> count{U(0), U(0) < U(0)};
    if (any(!large())) count = search_count<100>(first, first_mass_, usual_, *this);
    if (any(large())) {
      CountProposal<U> proposal = propose_count(first, hat_, fraction_);
      count = {select(large(), proposal.steps + U(base_), count.value),
               choose(large(), is_rejected(proposal, mass_at(proposal.offset), second), count.missed)};
    }
    return {as_successes(count.value), count.missed};
  }

  TANDEM_FN MassStep<P> step(P mass, Rounded<double> j) const {
    return {mass * (fma(to_lanes<P>(j), -binomial_, base_rest_) * ratio_), to_lanes<P>(j + 1.0)};
  }

 protected:
  using Whole = Rebind<uint64_t, P>;

  TANDEM_FN MaskOf<Whole> large() const { return Whole(LARGE_MEAN - 1) < base_; }

  template <class U>
  TANDEM_FN U as_successes(U count) const {
    return (count ^ U(flip_)) + U(unflip_);
  }

  template <class R>
  TANDEM_FN CountMass<R> mass_at(R offset) const {
    R excess = offset - to_lanes<R>(fraction_);
    R k = offset + to_lanes<R>(base_real_);
    CountMass<R> mass = {deviance(at_least(k, 0.0), excess, to_lanes<R>(inverse_mean_)),
                         two_pi_times(k) * to_lanes<R>(squared_height_), k < R(0.0)};
    if (!any(P(0.0) < binomial_)) return mass;
    R rest = to_lanes<R>(base_rest_) - offset;
    return {mass.loss +
                (deviance(at_least(rest, 0.0), -excess, to_lanes<R>(inverse_rest_)) + to_lanes<R>(constant_)),
            mass.breadth * two_pi_times(rest), mass.impossible || rest < R(0.0)};
  }

  Whole base_ = 0;               // the whole part of the mean
  Whole flip_ = 0, unflip_ = 0;  // turn a count of failures into one of successes
  Whole usual_ = 0;              // see `usual_steps`
  P binomial_ = 0.0;             // 1 if so
  P base_real_ = 0.0, fraction_ = 0.0;
  P base_rest_ = 1.0;  // a binomial's trials, less `base_` for a large mean
  P first_mass_ = 1.0, ratio_ = 0.0;
  CountHat<P> hat_;
  P squared_height_ = 1.0, inverse_mean_ = 1.0, inverse_rest_ = 1.0, constant_ = 0.0;
};

}  // namespace tandem::detail
