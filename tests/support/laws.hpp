// What the tests of the distributions' laws share. A distribution is named by words, as on the command line.
#pragma once

#include <boost/math/special_functions/erf.hpp>
#include <numeric>

#include "support/devices.hpp"
#include "support/fit.hpp"

namespace tandem::test {

namespace math = boost::math;

// It has room for what overflows or underflows a double, and for every count.
using Wide = long double;

// The probability of a value that is the argument or less.
using Law = std::function<Wide(Wide)>;

inline Device& fastest() {
#ifdef TANDEM_WITH_CPU
  static const auto cpu = cpu_device(1);
  return *cpu;
#else
  return host();
#endif
}

template <class T = double>
std::vector<T> draw(const std::string& words, uint64_t n, uint64_t seed = 1) {
  const AnyDistribution d = parse_distribution(host(), words);
  AnyGenerator rng = Rng(seed);
  std::vector<T> values(n);
  with_type(d.type, [&]<class Value>(Value) {
    const auto drawn = std::make_unique_for_overwrite<Value[]>(n);
    fastest().fill(drawn.get(), n, rng, d);
    std::transform(drawn.get(), drawn.get() + n, values.data(), [](Value x) { return static_cast<T>(x); });
  });
  return values;
}

template <class... Parts>
std::string spell(const Parts&... parts) {
  std::ostringstream text;
  text.precision(17);
  ((text << parts << ' '), ...);
  return text.str();
}

// A real value stands for all that rounds to it, so its law is read half a spacing up.
inline double fit_of(const std::string& words, const Law& law, uint64_t n = 1000000) {
  const auto up = [&](double x) -> Wide {
    if (words.contains("f32")) return (x + std::nextafter(static_cast<float>(x), INFINITY)) / 2;
    return words.contains("f64") ? (Wide{x} + std::nextafter(x, HUGE_VAL)) / 2 : x;
  };
  return fit(draw(words, n), draw(words, n / 20, 2),
             [&](double x) { return std::isinf(up(x)) ? (x > 0 ? 1 : 0) : static_cast<double>(law(up(x))); });
}

#define EXPECT_FITS(words, ...) EXPECT_GT(fit_of(words, __VA_ARGS__), FALSE_ALARM) << (words)

// The size of a sample in the tests that have many cases.
inline constexpr uint64_t BRIEF = 250000;

inline double mean_of(const std::vector<double>& values) {
  return std::accumulate(values.begin(), values.end(), 0.0) / static_cast<double>(values.size());
}

inline double share_of(const std::vector<double>& values, const std::function<bool(double)>& holds) {
  return static_cast<double>(std::count_if(values.begin(), values.end(), holds)) /
         static_cast<double>(values.size());
}

// The p-value of `hits` in `trials`, where each has the probability `chance`.
inline double fit_of_hits(double hits, double trials, Wide chance) {
  const double expected = trials * static_cast<double>(chance);
  return pearson({hits, trials - hits}, {expected, trials - expected});
}

inline void expect_share(const std::string& words, double value, Wide chance) {
  const auto hits = static_cast<double>(std::ranges::count(draw(words, BRIEF), value));
  EXPECT_GT(fit_of_hits(hits, BRIEF, chance), FALSE_ALARM)
      << words << "gives " << value << ' ' << hits << " times";
}

inline void expect_within(const std::string& words, Wide least, Wide most) {
  const auto values = draw<Wide>(words, 256);
  const auto stray = std::ranges::find_if_not(values, [&](Wide x) { return least <= x && x <= most; });
  EXPECT_TRUE(stray == values.end()) << words << "gives " << *stray;
}

inline void expect_always(const std::string& words, Wide value) { expect_within(words, value, value); }

// A positive number of the type `T`. Every exponent is as likely, but half are near 1 or an end of the range.
template <class T>
double any_size(Rng& rng) {
  using Limits = std::numeric_limits<T>;
  constexpr int least = Limits::min_exponent - Limits::digits;
  const int anywhere = least + static_cast<int>(rng.urand(Limits::max_exponent - least));
  const int near = static_cast<int>(rng.urand(8));
  const int exponents[] = {anywhere, anywhere,     anywhere,
                           near - 4, least + near, Limits::max_exponent - 1 - near};
  const T fractions[] = {1, 2 - Limits::epsilon(), 1 + (static_cast<T>(rng.urand(1024)) / 1024)};
  const T fraction = fractions[rng.urand(3)];
  return std::ldexp(fraction, exponents[rng.urand(6)]);
}

inline double normal_law(double x) { return math::erfc(-x / M_SQRT2) / 2; }

inline Law gamma_law(Wide shape, Wide scale) {
  return [=](Wide x) { return math::gamma_p(shape, std::max<Wide>(x, 0) / scale); };
}

inline Law poisson_law(double mean) {
  if (mean > 1e9)
    return [=](double k) { return normal_law((k + 0.5 - mean) / std::sqrt(mean)); };  // off by under 1e-5
  return [=](double k) { return math::gamma_q(k + 1, mean); };
}

// Its parameter is the name of a real type.
class Laws : public testing::TestWithParam<const char*> {};

}  // namespace tandem::test
