// The two ways to a count, which the Poisson, binomial, negative binomial and hypergeometric laws share.
//
// A small mean inverts the distribution function. A large one takes Hoermann's transformed rejection against
// the exact masses.
#pragma once

#include "tandem/math/stirling.hpp"
#include "tandem/math/uniform01.hpp"
#include "tandem/math/whole_part.hpp"
#include "tandem/stream/sampler.hpp"

namespace tandem::detail {

inline constexpr uint64_t LARGE_MEAN = 24;

// The next mass is `mass / divisor`, where the last was divided by all the divisors so far.
template <class P>
struct MassStep {
  P mass, divisor;
};

// How many steps a search takes before it asks whether it is done. It changes no value.
template <class Whole>
TANDEM_FN Whole usual_steps(Whole mean) {
  return mean + shr<1>(mean) + Whole(2);
}

// Takes one mass after another off a uniform; `law.step(mass, j)` gives the one after `j`. What is left is
// kept times the divisors, which spares a division. Only rounding can leave something after the last mass,
// and that is a miss.
template <uint32_t MostSteps, class U, class P, class Law>
TANDEM_FN Attempt<U, MaskOf<U>> search_count(U word, P mass, Rebind<uint64_t, P> usual, const Law& law) {
  using R = Rebind<double, U>;
  Rounded<double> j = 0.0;
  R rest = to_uniform01(word) - to_lanes<R>(mass);
  U done = 0;  // steps that began with nothing left
  uint32_t step = 0;
  for (; step < MostSteps && (any(Rebind<uint64_t, P>(step) < usual) || any(!(rest < R(0.0)))); step += 4) {
    TANDEM_UNROLL
    for (int i = 0; i < 4; ++i) {
      done = done + shr<63>(to_bits(rest));
      MassStep<P> next = law.step(mass, j);
      mass = next.mass;
      j = j + 1.0;
      rest = fma(rest, to_lanes<R>(next.divisor), to_lanes<R>(-mass));
    }
  }
  return {U(step) - done, !(rest < R(0.0))};
}

// Hoermann's hat for the binomial, with a height of its own that suits the other laws too.
template <class P>
struct CountHat {
  P a = 1.0, b = 1.0;

  // `chance` is that of the rarer outcome.
  static TANDEM_FN CountHat over(P variance, P chance) {
    const P b = fma(sqrt(variance), 2.53, 1.15);
    return {fma(chance, 0.01, fma(b, 0.0248, -0.0873)), b};
  }

  // One proposal in this many is accepted.
  TANDEM_FN P height() const { return (P(1.6) / b) + 1.13; }
};

// An offset from the whole part of the mean, as an integer and as a real. The hat there is `square / slope`.
template <class U>
struct CountProposal {
  U steps;
  Rebind<double, U> offset, square, slope;
};

// `fraction` is that of the mean.
template <class U, class P>
TANDEM_FN CountProposal<U> propose_count(U across, const CountHat<P>& hat, P fraction) {
  using R = Rebind<double, U>;
  R a = to_lanes<R>(hat.a);
  R b = to_lanes<R>(hat.b);
  R u = fma(top_bits(across | U(1 << 11)), 0x1p-53, -0.5);
  R margin = R(0.5) - magnitude(u);
  R proposed = fma(divide_in_range(a, margin), u + u, fma(u, b, to_lanes<R>(fraction)));
  R rounded = at_most(at_least(proposed, -0x1p50), 0x1p50) + double{ROUNDER<double>};
  R square = margin * margin;
  return {to_bits(rounded) - to_bits(R(ROUNDER<double>)), rounded - double{ROUNDER<double>}, square,
          fma(square, b, a)};
}

// A mass over the hat's height: `exp(-loss) / sqrt(breadth)`.
template <class R>
struct CountMass {
  R loss, breadth;
  MaskOf<R> impossible;
};

template <class U, class R>
TANDEM_FN MaskOf<U> is_rejected(const CountProposal<U>& proposal, const CountMass<R>& mass, U word) {
  R level = divide_in_range(one_minus_uniform01(word) * proposal.square, proposal.slope);
  return mass.impossible || minus_log<1>(level * level * mass.breadth) < mass.loss + mass.loss;
}

}  // namespace tandem::detail
