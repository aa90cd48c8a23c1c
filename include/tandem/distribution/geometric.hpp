// Geometric counts: the trials up to the first success. They need double arithmetic where they run.
//
//   tandem::fill(where, ptr, n, rng, tandem::Geometric<uint32_t>(p));
#pragma once

#include "tandem/base/cxx20.hpp"
#include "tandem/math/fractions.hpp"
#include "tandem/math/whole_part.hpp"
#include "tandem/stream/description.hpp"

namespace tandem {
namespace detail {

// An exponential wait, rounded up.
template <class T, class P>
class GeometricSampler : public Sampler<GeometricSampler<T, P>, T, 64> {
 public:
  // Below 2^-200 every count saturates.
  TANDEM_FN GeometricSampler(P p, uint64_t most) : most_(most) {
    const auto is_sure = !(p < P(1.0));
    const P chance = select_bits(is_sure, P(0.5), at_least(p, 0x1p-200));
    mean_ = select_bits(is_sure, opaque_zero<P>(), P(-1.0) / LogOnePlus<P>(P(1.0) - chance, -chance).whole());
    // No exponential passes 37, so such counts are below 2^31.
    moderate_ = most >= 0x7fffffff && !any(!(mean_ < P(0x1p25)));
  }

  template <class U>
  TANDEM_FN U map(U word) const {
    auto wait = exponential_at(to_fractions(word)) * to_lanes<Rebind<double, U>>(mean_);
    if (moderate_) return floor_of_small(wait) + U(1);
    U failures = count_at(wait, word);
    return select(failures < U(most_), failures + U(1), U(most_));
  }

 private:
  uint64_t most_;
  P mean_;
  bool moderate_;  // no count is large, or saturates
};

struct GeometricDescription : Description {
  using Types = CountTypes;

  static TANDEM_FN constexpr Metadata metadata() {
    return {
        .name = "geometric",
        .cpp_name = "Geometric",
        .python_name = "geometric",
        .summary =
            "How many trials it takes to succeed, from 1 on. A count that its type cannot hold becomes the "
            "largest that it can.",
        .usual_type = "i64",
        .examples = "u32 0.3; i32 1e-9; i64 0.3; i64 1e-18",
        .parameters = {{"p", "p", ParameterType::float64, Constraint::positive_probability, 0.5, REQUIRED}},
        .density = "p (1 - p)^(k - 1), for k >= 1",
        .method = "An exponential, rounded up."};
  }

  static constexpr bool reads_sign = true;

  template <class T, unsigned Form, class P>
  static TANDEM_FN GeometricSampler<BitsOf<T>, P> prepare(P p) {
    return {p, largest_of<T>};
  }
};

}  // namespace detail

template <detail::Integer T>
struct Geometric : detail::Prepared<detail::GeometricDescription, T> {
  TANDEM_FN explicit Geometric(double p) : Geometric::Prepared(p) {}
};

}  // namespace tandem
