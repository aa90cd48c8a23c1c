// Counts from the logarithmic series. They need double arithmetic where they run.
//
//   tandem::fill(where, ptr, n, rng, tandem::LogSeries<uint32_t>(p));
#pragma once

#include "tandem/base/cxx20.hpp"
#include "tandem/distribution/count_methods.hpp"
#include "tandem/math/exp.hpp"
#include "tandem/math/fractions.hpp"
#include "tandem/stream/description.hpp"
#include "tandem/stream/purposes.hpp"
#include "tandem/stream/rejection.hpp"

namespace tandem {
namespace detail {

// A short tail is searched. Otherwise the count is geometric, and its own chance of success is `(1 - p)^u`
// for a uniform `u`, as Kemp showed.
template <class T, class P>
class LogSeriesSampler : public Rejection<LogSeriesSampler<T, P>, T, 128, PURPOSE_RETRY<128>> {
 public:
  // Below 2^-200 every count is 1.
  TANDEM_FN explicit LogSeriesSampler(P p)
      : p_(at_least(p, 0x1p-200)),
        log_(LogOnePlus<P>(P(1.0) - p_, -p_).whole()),
        first_mass_(select_bits(is_searched(), p_ / -log_, P(1.0))) {}

  template <class U>
  TANDEM_FN Attempt<U, MaskOf<U>> map(U first, U second) const {
    using R = Rebind<double, U>;
    Attempt<U, MaskOf<U>> less{U(0), U(0) < U(0)};  // the count less 1
    if (any(is_searched())) less = search_count<160>(first, first_mass_, Rebind<uint64_t, P>(4), *this);
    if (any(!is_searched())) {
      const Exp<R> chance(to_fractions(second).u * to_lanes<R>(log_));
      R rate = -LogOnePlus<R>(-chance.minus_one(), -chance.ordinary()).whole();
      U failures = count_at(divide_in_range(exponential_at(to_fractions(first)), rate), first);
      less.value = select(is_searched(), less.value, failures);
    }
    return {less.value + U(1), less.missed};
  }

  TANDEM_FN MassStep<P> step(P mass, Rounded<double> j) const {
    return {mass * (p_ * to_lanes<P>(j + 1.0)), to_lanes<P>(j + 2.0)};
  }

 private:
  // Such a count passes 160 less than once in 2^64.
  TANDEM_FN MaskOf<P> is_searched() const { return !(P(0.75) < p_); }

  P p_, log_, first_mass_;
};

struct LogSeriesDescription : Description {
  using Types = CountTypes;

  static TANDEM_FN constexpr Metadata metadata() {
    return {.name = "log_series",
            .cpp_name = "LogSeries",
            .python_name = "logseries",
            .summary = "Counts from the logarithmic series, from 1 on.",
            .usual_type = "i64",
            .examples = "u32 0.6; u32 0.9; i64 0.6; i64 0.9999999999999999",
            .parameters = {{"p", "p", ParameterType::float64, Constraint::probability, 0.5, REQUIRED}},
            .density = "-p^k / (k ln(1 - p)), for k >= 1",
            .method = "Inversion up to `p = 0.75`, and then Kemp's mixture of geometric counts.",
            .limits = "`p < 1`, and the type must hold `38 / (1 - p)`."};
  }

  // No exponential passes 37.
  template <class T>
  static TANDEM_FN const char* cross_check(double p) {
    if (ordered_bits(p) == ordered_bits(1.0)) return "p must be less than 1";
    const double room = exact::mul(exact::sub(1, p), static_cast<double>(largest_of<T>));
    return ordered_bits(room) < ordered_bits(38.0) ? "p is too near 1 for the output type" : nullptr;
  }

  template <class T, unsigned Form, class P>
  static TANDEM_FN LogSeriesSampler<BitsOf<T>, P> prepare(P p) {
    return LogSeriesSampler<BitsOf<T>, P>(p);
  }
};

}  // namespace detail

template <detail::Integer T>
struct LogSeries : detail::Prepared<detail::LogSeriesDescription, T> {
  TANDEM_FN explicit LogSeries(double p) : LogSeries::Prepared(p) {}
};

}  // namespace tandem
