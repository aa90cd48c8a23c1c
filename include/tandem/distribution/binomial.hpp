// Binomial counts, with the exact law for any number of trials. They need double arithmetic where they run.
//
//   tandem::fill(where, counts, n, rng, tandem::Binomial<uint32_t>(trials, p));
#pragma once

#include "tandem/distribution/bounded.hpp"
#include "tandem/distribution/count.hpp"

namespace tandem {

// `T` must hold `trials`.
template <class T>
struct Binomial : detail::CountOf<T> {
  static_assert(detail::is_integer<T>, "Binomial is for integers");
  using Parameters = detail::TypeList<uint64_t, double>;

  TANDEM_FN Binomial(uint64_t trials, double p)
      : Binomial(detail::Unchecked{}, trials, detail::is_probability(p) ? p : 0) {
    detail::refuse(fault(trials, p));
  }

  TANDEM_FN Binomial(detail::Unchecked /*tag*/, uint64_t trials, double p)
      : detail::CountOf<T>(detail::Count<detail::BitsOf<T>>(trials, p)) {}

  static TANDEM_FN const char* fault(uint64_t trials, double p) {
    if (trials > detail::largest_of<T>) return "tandem::Binomial: trials is too large for the output type";
    return detail::is_probability(p) ? nullptr : "tandem::Binomial: p must be from 0 to 1";
  }
};

}  // namespace tandem
