// The counts beyond the Poisson and the binomial, across their switch points and at their types' ends.
#include <boost/math/special_functions/beta.hpp>
#include <boost/math/special_functions/expint.hpp>

#include "support/errors.hpp"
#include "support/laws.hpp"
#include "tandem/distributions.hpp"

namespace tandem::test {
namespace {

// Each type, and its largest value.
constexpr std::pair<const char*, Wide> COUNT_TYPES[] = {
    {"i32", INT32_MAX}, {"u32", UINT32_MAX}, {"i64", INT64_MAX}, {"u64", UINT64_MAX}};

Law geometric_law(Wide p) {
  return [=](Wide k) { return -std::expm1(k * std::log1p(-p)); };
}

// So many terms of a series are summed, and an integral stands for the rest.
constexpr int SUMMED = 200;

Wide first_terms(Wide last, const std::function<double(double)>& term) {
  Wide sum = 0;
  for (int k = 1; k <= std::min<Wide>(last, SUMMED); ++k) sum += term(k);
  return sum;
}

Law log_series_law(double p) {
  return [=](double k) -> Wide {
    const double all = -std::log1p(-p);
    if (k > SUMMED) return 1 - (math::expint(1, -std::log(p) * (k + 0.5)) / all);
    return first_terms(k, [&](double j) { return std::pow(p, j) / j; }) / all;
  };
}

Law zipf_law(double a, Wide most) {
  const auto sum = [=](Wide k) {
    const Wide start = SUMMED + 0.5;
    const Wide rest =
        std::pow(start, 1 - Wide{a}) * std::expm1((1 - a) * std::log((k + 0.5) / start)) / (1 - a);
    return first_terms(k, [&](double j) { return std::pow(j, -a); }) + (k > SUMMED ? rest : 0);
  };
  return [=, all = sum(most)](Wide k) { return sum(k) / all; };
}

Law negative_binomial_law(Wide n, Wide p) {
  return [=](Wide k) { return math::ibeta(n, k + 1, p); };
}

// From the ratios of neighbouring masses, over all the counts that are not vanishingly rare.
Law hypergeometric_law(Wide good, Wide bad, Wide sample) {
  const Wide mean = good * sample / (good + bad);
  const Wide reach =
      30 + (10 * std::sqrt(std::min(good, bad) * std::min(sample, good + bad - sample) / (good + bad)));
  const Wide first = std::max({Wide{0}, sample - bad, std::floor(mean - reach)});
  std::vector<Wide> sums{1};
  Wide mass = 1;
  for (int i = 0; first + i < std::min({good, sample, mean + reach}); ++i) {
    const Wide k = first + i;
    mass *= (good - k) * (sample - k) / ((k + 1) * (bad - sample + k + 1));
    sums.push_back(sums.back() + mass);
  }
  return [=](Wide k) { return sums.at(static_cast<size_t>(k - first)) / sums.back(); };
}

// The p-value of the lowest 14 bits of the counts past 2^53, where a double has none to spare.
double last_digits_of(const std::vector<uint64_t>& counts) {
  std::vector<double> digits(256);
  for (const uint64_t k : counts) {
    if (k <= uint64_t{1} << 53) continue;
    ++digits[k % 128];
    ++digits[128 + (k / 128 % 128)];
  }
  return pearson(digits);
}

#define EXPECT_EVEN_DIGITS(words) EXPECT_GT(last_digits_of(draw<uint64_t>(words, BRIEF)), FALSE_ALARM)

TEST(Law, Geometric) {
  // Around 2^-42, the counts lie on both sides of where their low bits start to come from the word itself.
  for (const double p : {0.999, 0.5, 0.3, 0.25, 1e-3, 1e-9, 0x1p-42, 1e-17})
    EXPECT_FITS(spell("geometric i64", p), geometric_law(p), BRIEF);
  EXPECT_EVEN_DIGITS("geometric i64 1e-16");
  EXPECT_EVEN_DIGITS("geometric u64 1e-18");
  expect_always("geometric u32 1", 1);
  expect_always(spell("geometric u32", 1 - 0x1p-53), 1);
  EXPECT_REFUSED("p must", draw("geometric u32 0", 1));
}

TEST(Law, GeometricSaturates) {
  for (const auto& [type, most] : COUNT_TYPES) {
    const auto p = static_cast<double>(1 / most);
    const Law law = [&](Wide k) { return k >= most ? 1 : geometric_law(p)(k); };
    EXPECT_FITS(spell("geometric", type, p), law, BRIEF);
    expect_share(spell("geometric", type, p), static_cast<double>(most), 1 - law(most - 1));
    for (const double tiny : {0x1p-199, 0x1p-201, 0x1p-1074})
      expect_always(spell("geometric", type, tiny), most);
  }
}

TEST(Law, LogSeries) {
  for (const double p : {0.001, 0.3, 0.75, 0.75 + 0x1p-53, 0.99, 1 - 1e-6, 1 - 0x1p-44, 1 - 0x1p-53})
    EXPECT_FITS(spell("log_series i64", p), log_series_law(p), BRIEF);
  EXPECT_EVEN_DIGITS(spell("log_series i64", 1 - 0x1p-53));
  for (const double p : {0.0, 0x1p-1074, 0x1p-201, 0x1p-199}) expect_always(spell("log_series u32", p), 1);

  EXPECT_FITS(spell("log_series u32", 1 - 1e-8), log_series_law(1 - 1e-8), BRIEF);
  EXPECT_REFUSED("output type", draw(spell("log_series i32", 1 - 1e-8), 1));
  EXPECT_REFUSED("output type", draw(spell("log_series u32", 1 - 8e-9), 1));
  EXPECT_REFUSED("less than 1", draw("log_series u64 1", 1));
}

TEST(Law, Zipf) {
  for (const auto& [type, most] : COUNT_TYPES) {
    for (const double a : {1 + 0x1p-52, 1.01, 1.25})
      EXPECT_FITS(spell("zipf", type, a), zipf_law(a, most), BRIEF);
  }
  for (const double a : {2.0, 3.0, 6.0, 10.0}) EXPECT_FITS(spell("zipf i64", a), zipf_law(a, INT64_MAX));
  // From about 15 on, the sampler holds up the area beyond a 64-bit type's end, so that it cannot underflow.
  for (const double a : {14.0, 16.0}) {
    const auto twos = static_cast<double>(std::ranges::count(draw(spell("zipf i64", a), 1 << 22), 2));
    EXPECT_GT(fit_of_hits(twos, 1 << 22, std::exp2(-a)), FALSE_ALARM) << a;
  }
  for (const double a : {40.0, 127.0, 129.0, DBL_MAX}) expect_always(spell("zipf u64", a), 1);
  EXPECT_EVEN_DIGITS("zipf u64 1.01");
  EXPECT_REFUSED("greater than 1", draw("zipf u64 1", 1));
}

TEST(Law, NegativeBinomial) {
  // A search needs a mean below 24, and `p` from 1/32 on. Otherwise a gamma makes means on both sides of 24.
  const std::pair<double, double> cases[] = {
      {5, 0.5},      {23.99, 0.5}, {24, 0.5},  {0.75, 0x1p-5}, {0.75, 0.031}, {0.01, 0.25}, {0.01, 0.001},
      {0.999, 0.01}, {1, 0.01},    {100, 0.2}, {2300, 0.99},   {2400, 0.99},  {1e6, 0.3},   {2.5, 1e-7}};
  for (const auto& [n, p] : cases)
    EXPECT_FITS(spell("negative_binomial u32", n, p), negative_binomial_law(n, p), BRIEF);
  for (const double mean : {8.0, 32.0})
    EXPECT_FITS(spell("negative_binomial u32", mean * 0x1p53, 1 - 0x1p-53), poisson_law(mean), BRIEF);
  EXPECT_FITS("negative_binomial i64 0.5 1e-17", gamma_law(0.5, 1e17), BRIEF);
  EXPECT_EVEN_DIGITS("negative_binomial i64 0.5 1e-17");
  expect_always(spell("negative_binomial u32", DBL_MAX, 1), 0);
  for (const double p : {0.5, 1e-6}) expect_always(spell("negative_binomial u32", 0x1p-1074, p), 0);
}

TEST(Law, NegativeBinomialReachesItsTypesEnd) {
  for (const auto& [type, most] : COUNT_TYPES) {
    // With `p` of 1/2, the mean is `n` and the variance `2 n`. The skewness is below 1e-4.
    const auto n = static_cast<double>(most - (21 * std::sqrt(most)));
    const Law law = [=](double k) { return normal_law((k - n + 0.5) / std::sqrt(2 * n)); };
    EXPECT_FITS(spell("negative_binomial", type, n, 0.5), law, BRIEF);
    EXPECT_REFUSED("output type", draw(spell("negative_binomial", type, n + (2 * std::sqrt(n)), 0.5), 1));
    EXPECT_REFUSED("output type", draw(spell("negative_binomial", type, 1, 30 / most), 1));
    EXPECT_REFUSED("output type", draw(spell("negative_binomial", type, DBL_MAX, 0x1p-1074), 1));
  }
}

TEST(Law, Hypergeometric) {
  constexpr uint64_t most = 999999999;
  const std::array<uint64_t, 3> cases[] = {{1, 1, 1},
                                           {15, 25, 10},
                                           {25, 15, 10},
                                           {15, 25, 30},
                                           {25, 15, 30},
                                           {47, 47, 47},
                                           {48, 48, 48},
                                           {600, 400, 59},
                                           {600, 400, 60},
                                           {400, 600, 700},
                                           {600, 400, 700},
                                           {3, most, most / 2},
                                           {most, most, 47},
                                           {most, most, 48},
                                           {most, 50, most / 2},
                                           {most, 150000, 150000},
                                           {most, 160000, 160000},
                                           {most, most, most},
                                           {most, most, (2 * most) - 1}};
  for (const auto& [good, bad, sample] : cases)
    EXPECT_FITS(spell("hypergeometric i32", good, bad, sample), hypergeometric_law(good, bad, sample), BRIEF);

  const std::array<uint64_t, 4> sure[] = {{0, 0, 0, 0}, {0, 9, 4, 0},  {9, 0, 4, 4}, {9, 0, 7, 7},
                                          {5, 9, 0, 0}, {5, 9, 14, 5}, {9, 5, 14, 9}};
  for (const auto& [good, bad, sample, count] : sure)
    expect_always(spell("hypergeometric u64", good, bad, sample), count);
  EXPECT_REFUSED("below 10^9", draw(spell("hypergeometric u64", most + 1, 1, 1), 1));
  EXPECT_REFUSED("must not exceed", draw("hypergeometric u64 5 9 15", 1));
}

// A whole number from 1 to `most`. Every length is as likely.
uint64_t any_count(Rng& rng, uint64_t most) {
  return static_cast<uint64_t>(std::pow(static_cast<double>(most) + 1, rng.urand() * 0x1p-32));
}

TEST(Law, AnyParametersGiveCountsInTheSupport) {
  Rng rng(1);
  for (int i = 0; i < 2000; ++i) {
    const auto& [type, most] = COUNT_TYPES[i % 4];
    const double size = any_size<double>(rng);
    const double small = std::min(size, 1 / size);
    const double moderate = 1 / static_cast<double>(any_count(rng, uint64_t{1} << 53));
    const double p = std::array{small, moderate, 1 - (moderate / 2)}[i % 3];
    expect_within(spell("geometric", type, p), 1, most);
    expect_within(spell("zipf", type, std::max(1 + (i % 2 == 0 ? size : moderate), 1 + 0x1p-52)), 1, most);
    if ((1 - p) * most > 39) expect_within(spell("log_series", type, p), 1, 38 / (1 - p));
    const Wide bound = (size + (20 * std::sqrt(size)) + 45) * (1 - Wide{p}) / p;
    if (bound < most / 2) expect_within(spell("negative_binomial", type, size, p), 0, (2 * bound) + 30);

    const uint64_t good = any_count(rng, 999999999);
    const uint64_t bad = any_count(rng, 999999999);
    const uint64_t part = any_count(rng, good + bad);
    const uint64_t sample = rng.bit() ? part : good + bad - part;
    expect_within(spell("hypergeometric", type, good, bad, sample), sample - std::min(sample, bad),
                  std::min(good, sample));
  }
}

// An attempt at a count. The first word proposes it, and the second picks a level, from the hat down to 0.
using CountAttempt = std::function<Attempt<uint64_t>(uint64_t, uint64_t)>;

// Whether the masses are below the level of the word `depth` everywhere. The hat is lowest at an edge between
// two counts, so the scan closes in on those.
bool masses_stay_below(const CountAttempt& attempt, uint64_t depth) {
  constexpr uint64_t stride = uint64_t{1} << 56;
  for (uint64_t i = 0; i < 256; ++i) {
    uint64_t word = i * stride;
    const uint64_t count = attempt(word, depth).value;
    if (attempt(word + stride - 1, depth).value == count) continue;
    uint64_t step = stride;
    while ((step /= 2) >= stride >> 10) {
      if (attempt(word + step, depth).value == count) word += step;
    }
    if (!attempt(word, depth).missed || !attempt(word + (2 * step) - 1, depth).missed) return false;
  }
  return true;
}

CountAttempt hypergeometric_attempt(uint64_t good, uint64_t bad, uint64_t sample) {
  return [d = Hypergeometric<uint64_t>(good, bad, sample)](uint64_t first, uint64_t second) {
    const auto attempt = detail::sampler_of(d).map(first, second);
    return Attempt<uint64_t>{attempt.value, attempt.missed};
  };
}

CountAttempt steady_attempt(double mean) {
  return [=](uint64_t first, uint64_t second) {
    return detail::Count<uint64_t>::steady_poisson(mean, first, second);
  };
}

// The margins are at most half the items, since the sampler turns every table that way.
void expect_hypergeometric_hats_cover(int tables) {
  Rng rng(1);
  while (tables > 0) {
    const uint64_t sample = 47 + any_count(rng, rng.bit() ? 100 : 100000000);
    const uint64_t good = 47 + any_count(rng, rng.bit() ? 100 : 100000000);
    const uint64_t least = 2 * std::max(good, sample);
    const uint64_t most = std::min<uint64_t>(good * sample / 24, 999999999);
    if (most < least) continue;
    // The hat is tightest for the least means, and for the most even tables.
    const uint64_t gap = any_count(rng, most - least + 1) - 1;
    const uint64_t all = rng.bit() ? most - gap : least + gap;
    ASSERT_TRUE(masses_stay_below(hypergeometric_attempt(good, all - good, sample), 0))
        << spell(good, all - good, sample);
    --tables;
  }
}

TEST(Law, TheHypergeometricHatCoversTheMasses) { expect_hypergeometric_hats_cover(200); }
TEST(Law, SlowTheHypergeometricHatCoversTheMasses) { expect_hypergeometric_hats_cover(1500); }

TEST(Law, TheSteadyPoissonHatCoversTheMasses) {
  for (int i = 0; i < 200; ++i) {
    const double mean = i < 160 ? 24 + (i / 32.0) : 29 * std::pow(2.8, i - 160);
    ASSERT_TRUE(masses_stay_below(steady_attempt(mean), 0)) << mean;
  }
}

// If some means missed more often than others, a negative binomial would have too few of them.
TEST(Law, TheSteadyPoissonMissesOnceInFive) {
  Rng rng(1);
  for (const double mean : {0.0, 3.0, 23.999, 24.0, 100.0, 1e6, 1e19}) {
    const CountAttempt attempt = steady_attempt(mean);
    constexpr int trials = 30000;
    double misses = 0;
    for (int i = 0; i < trials; ++i) {
      const uint64_t first = rng.urand64();
      misses += attempt(first, rng.urand64()).missed ? 1 : 0;
    }
    EXPECT_GT(fit_of_hits(misses, trials, 0.2), FALSE_ALARM) << mean;
  }
}

TEST(PlantedFault, InACountIsCaught) {
  EXPECT_LT(fit_of("binomial u32 100 0.4", hypergeometric_law(400, 600, 100), BRIEF), FALSE_ALARM);
  EXPECT_LT(fit_of("zipf i32 1.01", zipf_law(1.01, UINT32_MAX), BRIEF), FALSE_ALARM);
  EXPECT_LT(last_digits_of(draw<uint64_t>("exponential f64 1e-16", BRIEF)), FALSE_ALARM);
  constexpr uint64_t lowered = UINT64_MAX / 20;
  EXPECT_FALSE(masses_stay_below(hypergeometric_attempt(600, 400, 60), lowered));
  EXPECT_FALSE(masses_stay_below(steady_attempt(24), lowered));
}

}  // namespace
}  // namespace tandem::test
