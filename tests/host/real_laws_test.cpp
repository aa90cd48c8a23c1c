// The laws by inversion and from gammas, across their switch points and at their extremes.
#include <numbers>

#include "support/errors.hpp"
#include "support/laws.hpp"
#include "tandem/distributions.hpp"

namespace tandem::test {
namespace {

constexpr Wide PI = std::numbers::pi_v<Wide>;

// The ends of a real type's range.
struct Range {
  bool is_float;
  double subnormal;  // it has few bits, but is not the least
  double largest;

  explicit Range(const std::string& type)
      : is_float(type == "f32"), subnormal(either(0x1p-140, 0x1p-1065)), largest(either(FLT_MAX, DBL_MAX)) {}

  double either(double in_float, double in_double) const { return is_float ? in_float : in_double; }
};

// The law of `location + scale * x`.
Law moved(const Law& law, Wide location, Wide scale) {
  return [=](Wide x) { return law((x - location) / scale); };
}

Wide laplace_law(Wide x) { return x < 0 ? std::exp(x) / 2 : 1 - (std::exp(-x) / 2); }
Wide logistic_law(Wide x) { return 1 / (1 + std::exp(-x)); }
Wide rayleigh_law(Wide x) { return -std::expm1(-x * x / 2); }
Wide cauchy_law(Wide x) { return std::atan2(Wide{1}, -x) / PI; }

Law pareto_law(Wide shape) {
  return [=](Wide x) { return -std::expm1(-shape * std::log1p(x)); };
}

Law power_law(Wide shape) {
  return [=](Wide x) { return std::pow(std::min<Wide>(x, 1), shape); };
}

Law weibull_law(Wide shape) {
  return [=](Wide x) { return -std::expm1(-std::pow(x, shape)); };
}

Law triangular_law(Wide left, Wide mode, Wide right) {
  return [=](Wide x) -> Wide {
    if (x >= right) return 1;
    if (x < mode) return (x - left) * (x - left) / ((right - left) * (mode - left));
    return 1 - ((right - x) * (right - x) / ((right - left) * (right - mode)));
  };
}

TEST_P(Laws, LaplaceLogisticAndRayleigh) {
  const Range range(GetParam());
  for (const auto& [name, law] : {std::pair{"laplace", &laplace_law}, {"logistic", &logistic_law}}) {
    EXPECT_FITS(spell(name, GetParam(), 1, 2), moved(law, 1, 2));
    EXPECT_FITS(spell(name, GetParam(), 0, range.subnormal), moved(law, 0, range.subnormal), BRIEF);
    EXPECT_FITS(spell(name, GetParam(), -range.largest, range.largest),
                moved(law, -range.largest, range.largest), BRIEF);
    expect_share(spell(name, GetParam(), -range.largest, range.largest), HUGE_VAL, 1 - law(2));
    expect_always(spell(name, GetParam(), 3, 0), 3);
  }
  for (const double scale : {range.subnormal, 2.0, range.largest})
    EXPECT_FITS(spell("rayleigh", GetParam(), scale), moved(rayleigh_law, 0, scale), BRIEF);
  expect_share(spell("rayleigh", GetParam(), range.largest), HUGE_VAL, 1 - rayleigh_law(1));
  expect_always(spell("rayleigh", GetParam(), 0), 0);
}

TEST_P(Laws, ParetoPowerAndWeibull) {
  const Range range(GetParam());
  for (const double shape : {0x1p-10, 0.125, 1.0, 3.0, 1000.0}) {
    EXPECT_FITS(spell("pareto", GetParam(), shape), pareto_law(shape), BRIEF);
    EXPECT_FITS(spell("power", GetParam(), shape), power_law(shape), BRIEF);
    EXPECT_FITS(spell("weibull", GetParam(), shape), weibull_law(shape), BRIEF);
  }
  expect_share(spell("pareto", GetParam(), 0x1p-10), HUGE_VAL, 1 - pareto_law(0x1p-10)(range.largest));
  expect_share(spell("weibull", GetParam(), 0x1p-10), HUGE_VAL, 1 - weibull_law(0x1p-10)(range.largest));

  for (const double shape : {range.subnormal, range.either(0x1p-99, 0x1p-899)}) {
    expect_always(spell("pareto", GetParam(), shape), HUGE_VAL);
    expect_always(spell("power", GetParam(), shape), 0);
    expect_share(spell("weibull", GetParam(), shape), HUGE_VAL, std::exp(-1.0));
    expect_share(spell("weibull", GetParam(), shape), 0, -std::expm1(-1.0));
  }
  expect_always(spell("weibull", GetParam(), 0), 0);

  EXPECT_FITS(spell("pareto", GetParam(), range.largest), pareto_law(range.largest), BRIEF);
  expect_always(spell("power", GetParam(), range.largest), 1);
  expect_always(spell("weibull", GetParam(), range.largest), 1);
}

TEST_P(Laws, Triangular) {
  const Range range(GetParam());
  for (const double size : {range.subnormal, 0x1p-61, 0x1p-60, 1.0, range.largest}) {
    for (const double mode : {-size, size / 4, size})
      EXPECT_FITS(spell("triangular", GetParam(), -size, mode, size), triangular_law(-size, mode, size),
                  BRIEF);
  }
  EXPECT_FITS(spell("triangular", GetParam(), 1000, 1000.25, 1001), triangular_law(1000, 1000.25, 1001),
              BRIEF);
  EXPECT_REFUSED("less than right", draw(spell("triangular", GetParam(), 1, 1, 1), 1));
  EXPECT_REFUSED("mode must not exceed", draw(spell("triangular", GetParam(), 0, 2, 1), 1));
  EXPECT_REFUSED("left must not exceed", draw(spell("triangular", GetParam(), 0, -1, 1), 1));
}

TEST_P(Laws, Cauchy) { EXPECT_FITS(spell("standard_cauchy", GetParam()), cauchy_law); }

TEST_P(Laws, ChiSquare) {
  const Range range(GetParam());
  for (const double df : {0x1p-9, 1.0, 2 - 0x1p-20, 2.0, 5.0, 1e6})
    EXPECT_FITS(spell("chi_square", GetParam(), df), gamma_law(df / 2, 2), BRIEF);
  expect_always(spell("chi_square", GetParam(), range.subnormal), 0);
  expect_always(spell("chi_square", GetParam(), range.largest), range.largest);
}

TEST_P(Laws, AnyParametersGiveValuesInTheSupport) {
  const Range range(GetParam());
  Rng rng(1);
  const auto wide = [&] { return any_size<double>(rng); };
  const auto size = [&] { return range.is_float ? any_size<float>(rng) : wide(); };
  const auto or_zero = [&](double x) { return rng.urand(8) != 0 ? x : rng.bit() ? 0.0 : -0.0; };
  const auto place = [&] { return or_zero(rng.bit() ? size() : -size()); };
  for (int i = 0; i < 500; ++i) {
    // A list is evaluated in order, which the arguments of a call are not.
    const double sizes[] = {size(), or_zero(size())};
    const auto [a, scale] = sizes;
    std::array places{place(), place(), place()};
    for (const std::string& words :
         {spell("laplace", GetParam(), places[0], scale), spell("logistic", GetParam(), places[0], scale)})
      expect_within(words, -HUGE_VALL, HUGE_VALL);
    for (const std::string& words : {spell("rayleigh", GetParam(), scale), spell("pareto", GetParam(), a),
                                     spell("weibull", GetParam(), scale), spell("chi_square", GetParam(), a)})
      expect_within(words, 0, HUGE_VAL);
    expect_within(spell("power", GetParam(), a), 0, 1);
    std::ranges::sort(places);
    const auto [left, mode, right] = places;
    if (left < right) expect_within(spell("triangular", GetParam(), left, mode, right), left, right);
  }
}

// The p-value of numbers that should be uniform from 0 to 1.
double flatness_of(const std::vector<Wide>& fractions) {
  std::vector<double> counts(16);
  for (const Wide x : fractions) ++counts.at(static_cast<size_t>(std::clamp<Wide>(x * 16, 0, 15)));
  return pearson(counts);
}

// The values of `n` draws that are in an upper tail of the probability `chance`.
struct Tail {
  double share_fit, shape_fit;  // p-values
  size_t repeats;

  Tail(const std::string& words, const Law& law, uint64_t n, Wide chance) {
    Wide start = 1;
    for (int i = 8; i > -30; --i) {  // a bisection of its logarithm
      const Wide factor = std::exp2(std::ldexp(Wide{1}, i));
      if (1 - law(start * factor) > chance) start *= factor;
    }
    constexpr uint64_t part = 1 << 16;
    std::vector<double> values;
    for (uint64_t seed = 0; seed < n / part; ++seed)
      std::ranges::copy_if(draw(words, part, seed), std::back_inserter(values),
                           [bar = static_cast<double>(start)](double x) { return x > bar; });
    std::vector<Wide> fractions(values.size());
    std::ranges::transform(values, fractions.begin(), [&](double x) { return (1 - law(x)) / chance; });
    share_fit = fit_of_hits(static_cast<double>(values.size()), static_cast<double>(n), chance);
    shape_fit = flatness_of(fractions);
    std::ranges::sort(values);
    repeats = std::ranges::unique(values).size();
  }
};

// Each tail has about 1000 values. Rounding to float repeats about one of them.
void expect_heavy_tails(const char* type, uint64_t n) {
  const std::pair<std::string, Law> cases[] = {{spell("standard_cauchy", type), cauchy_law},
                                               {spell("pareto", type, 0.5), pareto_law(0.5)},
                                               {spell("weibull", type, 0.25), weibull_law(0.25)}};
  for (const auto& [words, law] : cases) {
    const Tail tail(words, law, n, Wide{1024} / n);
    EXPECT_GT(tail.share_fit, FALSE_ALARM) << words;
    EXPECT_GT(tail.shape_fit, FALSE_ALARM) << words;
    EXPECT_LT(tail.repeats, 10U) << words;
  }
}

TEST_P(Laws, HeavyTails) { expect_heavy_tails(GetParam(), 1 << 22); }
TEST_P(Laws, SlowFarTails) { expect_heavy_tails(GetParam(), 1 << 27); }

// A float Laplace has only 31 bits, which shows what the heavy tails would do without their further bits.
TEST(PlantedFault, SlowCoarseTailsAreCaught) {
  EXPECT_GE(Tail("laplace f32 0 1", laplace_law, 1 << 27, 0x1p-17).repeats, 10U);
}

struct RandomFallback {
  Rng rng{1};

  template <unsigned Width>
  uint32_t bits() {
    return rng.urand();
  }
};

// The values of one word near an end must spread over all of that word's 2^-31 of the law. `from_low` gives
// the probability that lies between a value and those of the word 0.
template <class D>
void expect_refined_ends(const D& distribution, const Law& from_low,
                         std::initializer_list<bool> lows = {true, false}) {
  const auto& sampler = detail::sampler_of(distribution);
  RandomFallback fallback;
  for (const bool is_low : lows) {
    for (const uint32_t cell : {0, 100}) {
      const uint32_t word = is_low ? 2 * cell : ~(2 * cell);
      std::vector<Wide> fractions(10000);
      for (Wide& fraction : fractions) {
        const Wide chance = from_low(sampler.retry(fallback, &word));
        fraction = ((is_low ? chance : 1 - chance) * 0x1p31) - cell;
      }
      EXPECT_GT(flatness_of(fractions), FALSE_ALARM) << word;
    }
  }
}

TEST(Law, FloatsResolveTheirTailsBeyondOneWord) {
  expect_refined_ends(StandardCauchy<float>(), [](Wide x) { return 2 * cauchy_law(-std::abs(x)); });
  expect_refined_ends(Pareto<float>(1), [](Wide x) { return 1 - pareto_law(1)(x); });
  expect_refined_ends(Weibull<float>(0.5), [](Wide x) { return 1 - weibull_law(0.5)(x); });
  // No one shape lets a float tell the values apart at both ends.
  expect_refined_ends(Power<float>(1), power_law(1), {true});
  expect_refined_ends(Power<float>(0x1p-26), power_law(0x1p-26), {false});
}

TEST(PlantedFault, InARealLawIsCaught) {
  EXPECT_LT(fit_of("normal f32 0 1.8", logistic_law, BRIEF), FALSE_ALARM);
  EXPECT_LT(Tail("pareto f64 1.05", pareto_law(1), 1 << 22, 0x1p-12).share_fit, FALSE_ALARM);
}

}  // namespace
}  // namespace tandem::test
