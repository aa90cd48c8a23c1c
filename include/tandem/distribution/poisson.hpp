// Poisson counts, with the exact law at every mean. They need double arithmetic where they run.
//
//   tandem::fill(where, counts, n, rng, tandem::Poisson<uint32_t>(mean));
#pragma once

#include "tandem/distribution/bounded.hpp"
#include "tandem/distribution/count.hpp"

namespace tandem {

// `T` must hold `mean + 10 sqrt(mean) + 30`, which a count passes less than once in 2^64.
template <class T>
struct Poisson : detail::CountOf<T> {
  static_assert(detail::is_integer<T>, "Poisson is for integers");
  using Parameters = detail::TypeList<double>;

  TANDEM_FN explicit Poisson(double mean = 1)
      : Poisson(detail::Unchecked{}, fault(mean) == nullptr ? mean : 0) {
    detail::refuse(fault(mean));
  }

  TANDEM_FN Poisson(detail::Unchecked /*tag*/, double mean)
      : detail::CountOf<T>(detail::Count<detail::BitsOf<T>>(mean)) {}

  static TANDEM_FN const char* fault(double mean) {
    using namespace detail;
    if (!is_finite(mean) || rank(mean) < 0) return "tandem::Poisson: mean must be finite and not negative";
    constexpr auto limit = static_cast<double>(largest_of<T> - 30);
    const bool fits =
        rank(mean) < rank(limit / 4) || rank(exact::fma(exact::sqrt(mean), 10, mean)) < rank(limit);
    return fits ? nullptr : "tandem::Poisson: mean is too large for the output type";
  }
};

}  // namespace tandem
