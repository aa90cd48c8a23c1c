// Multinomial and multivariate hypergeometric vectors. fill/vector_distributions.hpp has the public classes.
//
// Both draw one component after another, each from what the earlier ones have left. A raw value is 64 bits.
#pragma once

#include "tandem/distribution/count.hpp"
#include "tandem/distribution/hypergeometric.hpp"
#include "tandem/distribution/uniform.hpp"
#include "tandem/stream/vectors.hpp"

namespace tandem::detail {

// The next word of SplitMix64, by Steele, Lea and Flood.
template <class U>
TANDEM_FN U split_mix(U& state) {
  state = state + U(0x9e3779b97f4a7c15);
  U x = mul_wide(state ^ shr<30>(state), U(0xbf58476d1ce4e5b9)).low;
  x = mul_wide(x ^ shr<27>(x), U(0x94d049bb133111eb)).low;
  return x ^ shr<31>(x);
}

// A search needs only the raw word. Rejection needs more, which that word seeds.
template <class S, class U>
TANDEM_FN U count_from(const S& sampler, U raw) {
  U state = raw;
  U first = raw;
  U count = 0;
  auto missed = U(0) == U(0);
  for (;;) {
    Attempt<U, MaskOf<U>> attempt = sampler.map(first, split_mix(state));
    count = select(missed, attempt.value, count);
    missed = missed && attempt.missed;
    if (!any(missed)) return count;
    first = split_mix(state);
  }
}

// Table 0 has the trials. Table 1 has each component's chance, given that no earlier one was picked. Where
// that is above a half, it has minus the opposite chance, which is more precise.
struct MultinomialLaw {
  using value_type = uint64_t;
  static constexpr unsigned vectors = 2;

  template <class Vector, class U = typename Vector::Lanes>
  static TANDEM_FN void finish(const Vector& v) {
    U left = v.template term<uint64_t>(0, 0);
    for (uint64_t j = 0; j < v.length; ++j) {
      U count = left;
      if (j + 1 < v.length && any(U(0) < left)) count = draw(left, v.template term<double>(1, j), v.get(j));
      v.set(j, count);
      left = left - count;
    }
  }

 private:
  template <class U, class R>
  static TANDEM_FN U draw(U trials, R signed_chance, U raw) {
    R chance = magnitude(signed_chance);
    U count = 0;
    // A search stops at 0 at least as often as 1 less the mean. With many components, most need no more than
    // this.
    R surely_none = fma(real_of_small(trials & U(0xffffffff)), -chance, 1 - 0x1p-40);
    if (any(U(0xffffffff) < trials || surely_none < to_uniform01(raw)))
      count = count_from(Count<uint64_t, R>(trials, chance), raw);
    return select(shr<63>(to_bits(signed_chance)) == U(0), count, trials - count);
  }
};

// Table 0 has, for each color, the items of it and of all later ones. Table 1 has the size of the sample.
struct MultivariateHypergeometricLaw {
  using value_type = uint64_t;
  static constexpr unsigned vectors = 2;

  template <class Vector, class U = typename Vector::Lanes>
  static TANDEM_FN void finish(const Vector& v) {
    U left = v.template term<uint64_t>(1, 0);
    for (uint64_t j = 0; j < v.length; ++j) {
      U count = left;
      if (j + 1 < v.length && any(U(0) < left)) {
        U later = v.template term<uint64_t>(0, j + 1);
        U own = v.template term<uint64_t>(0, j) - later;
        count = count_from(HypergeometricSampler<uint64_t, Rebind<double, U>>(own, later, left), v.get(j));
      }
      v.set(j, count);
      left = left - count;
    }
  }
};

struct VectorCountDescription : VectorDescription {
  using Types = TypeList<uint64_t, int64_t>;
  using Raw = StandardDescription;
};

struct MultinomialDescription : VectorCountDescription {
  template <class T>
  using Law = MultinomialLaw;

  static TANDEM_FN constexpr Metadata metadata() {
    return {.name = "multinomial",
            .cpp_name = "Multinomial",
            .python_name = "multinomial",
            .summary = "How often each outcome comes up in `n` trials.",
            .usual_type = "i64",
            .examples = "i64 20 0.1,0.2,0,0.7; i64 1000000 0.6,0.3,0.1",
            .parameters = {{"trials", "n", ParameterType::uint64, Constraint::none, 1, REQUIRED},
                           {"p", "pvals", ParameterType::float64, Constraint::probability, 1, REQUIRED, 1}},
            .density = "n! times the product of pvals[j]^k[j] / k[j]!",
            .method = "A binomial count for each component in turn.",
            .limits =
                "The type must hold `n`. Probabilities that sum to 1 within 2^-16 are scaled to do so "
                "exactly. Otherwise the last is what the others leave, and they must not pass 1."};
  }
};

struct MultivariateHypergeometricDescription : VectorCountDescription {
  template <class T>
  using Law = MultivariateHypergeometricLaw;

  static TANDEM_FN constexpr Metadata metadata() {
    return {.name = "multivariate_hypergeometric",
            .cpp_name = "MultivariateHypergeometric",
            .python_name = "multivariate_hypergeometric",
            .summary = "How many items of each color a sample without replacement has.",
            .usual_type = "i64",
            .examples = "i64 16,8,0,4 6; i64 5000,300,20000 9000",
            .parameters = {{"colors", "colors", ParameterType::uint64, Constraint::none, 1, REQUIRED, 1},
                           {"sample", "nsample", ParameterType::uint64, Constraint::none, 1, REQUIRED}},
            .density = "proportional to the product of C(colors[j], k[j])",
            .method = "A hypergeometric count for each component in turn.",
            .limits = "The sum of `colors` is below 10^9, and `nsample` is at most that."};
  }
};

}  // namespace tandem::detail
