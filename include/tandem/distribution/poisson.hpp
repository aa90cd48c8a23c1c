// Poisson counts, with the exact law at every mean. They need double arithmetic where they run.
//
//   tandem::fill(where, counts, n, rng, tandem::Poisson<uint32_t>(mean));
#pragma once

#include "tandem/base/cxx20.hpp"
#include "tandem/distribution/count.hpp"
#include "tandem/stream/description.hpp"

namespace tandem {
namespace detail {

struct PoissonDescription : Description {
  using Types = CountTypes;

  static TANDEM_FN constexpr Metadata metadata() {
    return {.name = "poisson",
            .cpp_name = "Poisson",
            .python_name = "poisson",
            .summary = "Poisson counts with mean `lam`.",
            .usual_type = "i64",
            .examples = "u32 1; u32 10; u32 100; i64 10000",
            .parameters = {{"mean", "lam", ParameterType::float64, Constraint::not_negative, 1}},
            .density = "lam^k exp(-lam) / k!",
            .method =
                "Inversion for a mean below 24, and otherwise Hoermann's transformed rejection against the "
                "exact masses.",
            .limits = "The type must hold `lam + 10 sqrt(lam) + 30`."};
  }

  template <class T>
  static TANDEM_FN const char* cross_check(double mean) {
    constexpr auto limit = static_cast<double>(largest_of<T> - 30);
    const bool fits = ordered_bits(mean) < ordered_bits(limit / 4) ||
                      ordered_bits(exact::fma(exact::sqrt(mean), 10, mean)) < ordered_bits(limit);
    return fits ? nullptr : "mean is too large for the output type";
  }

  template <class T, unsigned Form, class P>
  static TANDEM_FN Count<BitsOf<T>, P> prepare(P mean) {
    return Count<BitsOf<T>, P>(mean);
  }
};

}  // namespace detail

// `T` must hold `mean + 10 sqrt(mean) + 30`, which a count passes less than once in 2^64.
template <detail::Integer T>
struct Poisson : detail::Prepared<detail::PoissonDescription, T> {
  TANDEM_FN explicit Poisson(double mean = 1) : Poisson::Prepared(mean) {}
};

}  // namespace tandem
