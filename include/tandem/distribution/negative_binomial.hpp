// Negative binomial counts: the failures before a number of successes. They need double arithmetic where they
// run.
//
//   tandem::fill(where, ptr, n, rng, tandem::NegativeBinomial<uint32_t>(successes, p));
#pragma once

#include "tandem/base/cxx20.hpp"
#include "tandem/distribution/count.hpp"
#include "tandem/distribution/gamma.hpp"

namespace tandem {
namespace detail {

// A short tail is searched. Otherwise the count is Poisson, and its mean a gamma.
template <class T, class P>
class NegativeBinomialSampler
    : public OnNormals<NegativeBinomialSampler<T, P>, T, 256, PURPOSE_RETRY<256>, 1, double> {
  using Whole = Rebind<uint64_t, P>;

 public:
  TANDEM_FN NegativeBinomialSampler(P successes, P p)
      : successes_(successes),
        p_(p),
        q_(P(1.0) - p),
        gamma_(successes, select_bits(is_searched(), P(1.0), q_ / p)) {
    if (!any(is_searched())) return;
    const P log =
        select_bits(is_searched(), successes * LogOnePlus<P>(at_least(p, 0x1p-5), -q_).whole(), P(-1.0));
    first_mass_ = Exp<P>(log).ordinary();
    usual_ =
        select(is_searched(), usual_steps(floor_of_small(at_most((successes * q_) / p, 24.0))), Whole(0));
  }

  template <class R, class U>
  TANDEM_FN Attempt<U, MaskOf<U>> accept(Pair<R> z, const U* rest) const {
    Attempt<U, MaskOf<U>> count{U(0), U(0) < U(0)};
    if (any(is_searched())) count = search_count<2048>(rest[1], first_mass_, usual_, *this);
    if (!any(!is_searched())) return count;
    Attempt<R, MaskOf<R>> mean = gamma_.accept(z, rest);
    // The mean must stay below 2^64. This bound is above every mean that `holds_poisson` allows.
    auto mixed = Count<T, R>::steady_poisson(
        select_bits(mean.missed, R(1.0), at_most(mean.value, 0x1.fffffffp63)), rest[1], rest[2]);
    return {select(is_searched(), count.value, mixed.value),
            choose(is_searched(), count.missed, mean.missed || mixed.missed)};
  }

  // A search may be long, so it divides as it goes.
  TANDEM_FN MassStep<P> step(P mass, Rounded<double> j) const {
    const P ratio = ((successes_ + to_lanes<P>(j)) * q_) * to_lanes<P>(reciprocal(j + 1.0));
    return {mass * select_bits(is_searched(), ratio, P(1.0)), 1.0};
  }

 private:
  // Such a count passes 2048 less than once in 2^80.
  TANDEM_FN MaskOf<P> is_searched() const { return !(p_ < P(0x1p-5)) && successes_ * q_ < p_ * 24.0; }

  P successes_, p_, q_;
  GammaSampler<P> gamma_;
  P first_mass_ = 1.0;
  Whole usual_ = 0;
};

struct NegativeBinomialDescription : Description {
  using Types = CountTypes;

  static TANDEM_FN constexpr Metadata metadata() {
    return {
        .name = "negative_binomial",
        .cpp_name = "NegativeBinomial",
        .python_name = "negative_binomial",
        .summary = "Failures before the `n`th success. `n` need not be whole.",
        .usual_type = "i64",
        .examples = "u32 5 0.5; u32 0.5 0.01; i64 5 0.5; i64 100 0.2",
        .parameters = {{"successes", "n", ParameterType::float64, Constraint::positive, 1, REQUIRED},
                       {"p", "p", ParameterType::float64, Constraint::positive_probability, 0.5, REQUIRED}},
        .density = "Gamma(k + n) p^n (1 - p)^k / (k! Gamma(n)), for k >= 0",
        .method = "Inversion for a short tail, and otherwise a Poisson count whose mean is a gamma.",
        .limits = "The type must hold a Poisson count with the mean `(n + 10 sqrt(n) + 45) (1 - p) / p`."};
  }

  // The gamma passes this bound less than once in 2^64.
  template <class T>
  static TANDEM_FN const char* cross_check(double successes, double p) {
    const double most = exact::fma(exact::sqrt(successes), 10, exact::add(successes, 45));
    return holds_poisson<T>(exact::div(exact::mul(most, exact::sub(1, p)), p))
               ? nullptr
               : "successes (n) is too large, or p too small, for the output type";
  }

  template <class T, unsigned Form, class P>
  static TANDEM_FN NegativeBinomialSampler<BitsOf<T>, P> prepare(P successes, P p) {
    return {successes, p};
  }
};

}  // namespace detail

template <detail::Integer T>
struct NegativeBinomial : detail::Prepared<detail::NegativeBinomialDescription, T> {
  TANDEM_FN NegativeBinomial(double successes, double p) : NegativeBinomial::Prepared(successes, p) {}
};

}  // namespace tandem
