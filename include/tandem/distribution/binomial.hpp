// Binomial counts, with the exact law for any number of trials. They need double arithmetic where they run.
//
//   tandem::fill(where, counts, n, rng, tandem::Binomial<uint32_t>(trials, p));
#pragma once

#include "tandem/base/cxx20.hpp"
#include "tandem/distribution/count.hpp"
#include "tandem/stream/description.hpp"

namespace tandem {
namespace detail {

struct BinomialDescription : Description {
  using Types = CountTypes;

  static TANDEM_FN constexpr Metadata metadata() {
    return {.name = "binomial",
            .cpp_name = "Binomial",
            .python_name = "binomial",
            .summary = "Successes in `n` trials, each with the probability `p`.",
            .usual_type = "i64",
            .examples = "u32 20 0.3; u32 100 0.3; i64 100000 0.9",
            .parameters = {{"trials", "n", ParameterType::uint64, Constraint::none, 1, REQUIRED},
                           {"p", "p", ParameterType::float64, Constraint::probability, 0.5, REQUIRED}},
            .density = "C(n, k) p^k (1 - p)^(n - k)",
            .method =
                "Inversion where the rarer outcome's mean is below 24, and otherwise Hoermann's transformed "
                "rejection against the exact masses.",
            .limits = "The type must hold `n`."};
  }

  template <class T>
  static TANDEM_FN const char* cross_check(uint64_t trials, double /*p*/) {
    return trials > largest_of<T> ? "trials is too large for the output type" : nullptr;
  }

  template <class T, unsigned Form, class U, class P>
  static TANDEM_FN Count<BitsOf<T>, P> prepare(U trials, P p) {
    return {trials, p};
  }
};

}  // namespace detail

// `T` must hold `trials`.
template <detail::Integer T>
struct Binomial : detail::Prepared<detail::BinomialDescription, T> {
  TANDEM_FN Binomial(detail::Checked<uint64_t> trials, double p)
      : Binomial::Prepared(trials.get("tandem::Binomial: trials must be from 0 to 2^64 - 1"), p) {}
};

}  // namespace tandem
