// The basic distributions against Boost.Math, across their switch points and at their extremes.
#include <boost/math/special_functions/beta.hpp>

#include "support/laws.hpp"
#include "tandem/distributions.hpp"

namespace tandem::test {
namespace {

Law binomial_law(double trials, double p) {
  return [=](double k) { return k >= trials ? 1 : math::ibetac(k + 1, trials - k, p); };
}

Law truncated_law(long double a, long double b) {
  if (a + b < 0) return [=](double x) { return 1 - truncated_law(-b, -a)(-x); };
  const auto above = [](long double x) { return std::erfc(x / std::sqrt(2.0L)); };
  return [=](double x) {
    return static_cast<double>((above(a) - above(std::clamp<long double>(x, a, b))) / (above(a) - above(b)));
  };
}

INSTANTIATE_TEST_SUITE_P(In, Laws, testing::Values("f32", "f64"),
                         [](const auto& each) { return each.param; });

TEST_P(Laws, ByInversionAndFromNormals) {
  EXPECT_FITS(spell("uniform", GetParam(), -1, 3), [](double x) { return (x + 1) / 4; });
  EXPECT_FITS(spell("standard", GetParam()), [](double x) { return x; });
  EXPECT_FITS(spell("unit", GetParam()), [](double x) { return x; });
  EXPECT_FITS(spell("standard_normal", GetParam()), normal_law);
  EXPECT_FITS(spell("standard_exponential", GetParam()), gamma_law(1, 1));
  EXPECT_FITS(spell("exponential_mean", GetParam(), 4), gamma_law(1, 4));
  EXPECT_FITS(spell("open_uniform", GetParam()), [](double x) { return x; });
  EXPECT_FITS(spell("exponential", GetParam(), 4), gamma_law(1, 0.25));
  EXPECT_FITS(spell("gumbel", GetParam(), 1, 2), [](double x) { return std::exp(-std::exp((1 - x) / 2)); });
  EXPECT_FITS(spell("normal", GetParam(), 1.5, 3), [](double x) { return normal_law((x - 1.5) / 3); });
  EXPECT_FITS(spell("log_normal", GetParam(), 1, 10),
              [](double x) { return normal_law((std::log(x) - 1) / 10); });
}

TEST_P(Laws, Gamma) {
  for (const double shape : {0.0625, 0.5, 1 - 0x1p-20, 1.0, 2.5, 40.0, 1e4, 1e8})
    EXPECT_FITS(spell("gamma", GetParam(), shape, 2), gamma_law(shape, 2));
  for (const double shape : {0.5, 2.5})
    EXPECT_FITS(spell("gamma", GetParam(), shape, 3e20), gamma_law(shape, 3e20));
  for (const double shape : {0x1p-30, 0x1p-10, 0.5, 3.0}) {
    const auto law = [=](double x) {
      return x < -40 ? std::exp((shape * x) - math::lgamma(shape + 1)) : math::gamma_p(shape, std::exp(x));
    };
    EXPECT_FITS(spell("log_gamma", GetParam(), shape), law);
  }
}

TEST_P(Laws, Beta) {
  const std::pair<double, double> shapes[] = {{0.5, 0.5}, {0.125, 3},  {3, 0.75}, {1, 1},
                                              {2, 3},     {0.25, 1e5}, {1e5, 2e5}};
  for (const auto& shape : shapes) {
    EXPECT_FITS(spell("beta", GetParam(), shape.first, shape.second),
                [&](double x) { return math::ibeta(shape.first, shape.second, std::min(x, 1.0)); });
  }
  const std::vector<double> tiny = draw(spell("beta", GetParam(), 1e-4, 1e-4), 1000000);
  EXPECT_EQ(share_of(tiny, [](double x) { return x >= 0 && x <= 1; }), 1);
  EXPECT_NEAR(share_of(tiny, [](double x) { return x < 0.5; }), 0.5, 0.0025);
  EXPECT_NEAR(share_of(tiny, [](double x) { return x < 1e-30; }), math::ibeta(1e-4, 1e-4, 1e-30), 0.0025);
}

TEST_P(Laws, TruncatedNormal) {
  const double inf = INFINITY;
  const std::pair<double, double> bounds[] = {
      {-inf, inf}, {-2, 2},    {-1.25, 1.25},  {-1.125, 1.25}, {-0.5, inf}, {-0.46875, inf}, {0, inf},
      {0, 0.375},  {0, 0.625}, {1, 1.0078125}, {-0.25, 1},     {5.5, 1e6},  {10, 11},        {100, 101}};
  for (const auto& [a, b] : bounds) {
    EXPECT_FITS(spell("truncated_normal", GetParam(), 0, 1, a, b), truncated_law(a, b));
    const Law mirrored = truncated_law(-b, -a);
    EXPECT_FITS(spell("truncated_normal", GetParam(), 3, 2, 3 - (2 * b), 3 - (2 * a)),
                [&](double x) { return mirrored((x - 3) / 2); });
  }
  const std::tuple<double, double, double> means[] = {
      {5.5, 1e6, 5.67141}, {10, 11, 10.09807}, {100, 101, 100.0100}};
  for (const auto& [a, b, mean] : means) {
    EXPECT_NEAR(mean_of(draw(spell("truncated_normal", GetParam(), 0, 1, a, b), 1000000)), mean, 0.005 / a);
    EXPECT_NEAR(mean_of(draw(spell("truncated_normal", GetParam(), 0, 1, -b, -a), 1000000)), -mean,
                0.005 / a);
  }
}

TEST(Law, TinyGammasRoundToZeroAsTheyShould) {
  const std::vector<double> values = draw("gamma f64 0.001", 1000000);
  EXPECT_EQ(share_of(values, [](double x) { return x >= 0; }), 1);
  EXPECT_NEAR(share_of(values, [](double x) { return x == 0; }), 0.475, 0.0025);
}

TEST(Law, ShortFloatsAreRoundedFloatsWithinTheBounds) {
  EXPECT_EQ(
      share_of(draw("truncated_normal bf16 0 0.02 -2 2", 5000), [](double x) { return std::abs(x) < 0.14; }),
      1);
  EXPECT_EQ(share_of(draw("truncated_normal bf16 0 1 0.1 0.7", 100000),
                     [](double x) { return x >= 0.1F && x <= 0.7F; }),
            1);
  const std::vector<double> floats = draw("normal f32 1 3", 5000);
  const std::vector<double> halves = draw("normal f16 1 3", 5000);
  for (size_t i = 0; i < floats.size(); ++i) ASSERT_EQ(halves[i], half(static_cast<float>(floats[i])));
}

TEST(Law, Poisson) {
  EXPECT_EQ(mean_of(draw("poisson u32 0", 1000)) + mean_of(draw("poisson_table u32 0", 1000)), 0);
  for (const double mean : {0.001, 1.0, 10.0, 23.999, 24.0, 24.5, 100.0, 4001.0, 1e7}) {
    EXPECT_FITS(spell("poisson u32", mean), poisson_law(mean));
    EXPECT_FITS(spell("poisson_table u32", mean), poisson_law(mean));
  }
  for (const double mean : {1e10, 1e16, 4e18}) EXPECT_FITS(spell("poisson i64", mean), poisson_law(mean));

  Rng rng(1);
  std::vector<double> last_digits(64);
  for (int i = 0; i < 100000; ++i) ++last_digits[Poisson<uint64_t>(4e18)(rng) % 64];
  EXPECT_GT(pearson(last_digits), FALSE_ALARM);
}

TEST(Law, Binomial) {
  const std::pair<uint64_t, double> cases[] = {
      {1, 0.3},  {20, 0.3},   {47, 0.5},    {48, 0.5},    {50, 0.51},         {79, 0.3},
      {81, 0.3}, {1000, 0.3}, {1000, 0.99}, {5000, 0.99}, {1000000000, 3e-8}, {100000000, 0.4}};
  for (const auto& [trials, p] : cases)
    EXPECT_FITS(spell("binomial u32", trials, p), binomial_law(static_cast<double>(trials), p));
  EXPECT_EQ(mean_of(draw("binomial u32 1000 0", 1000)), 0);
  EXPECT_EQ(mean_of(draw("binomial u32 1000 1", 1000)), 1000);
  EXPECT_FITS("binomial i64 2305843009213693952 1e-18", poisson_law(2.305843));
  EXPECT_FITS("binomial i64 2305843009213693952 1e-16", poisson_law(230.5843));
  EXPECT_FITS("binomial u64 18446744073709551615 0.75",
              [](double k) { return normal_law((k - 0x3p62) / std::sqrt(0x3p60)); });
}

TEST(Law, IntegersAreFlat) {
  EXPECT_FITS("below u32 3000000000", [](double k) { return (k + 1) / 3e9; });
  EXPECT_FITS("uniform_int u8 0 99", [](double k) { return (k + 1) / 100; });
  EXPECT_FITS("uniform_int i32 -2147483648 2147483647", [](double k) { return (k + 1 + 0x1p31) * 0x1p-32; });
  EXPECT_FITS("uniform_int i64 -9223372036854775808 9223372036854775807",
              [](double k) { return (k + 0x1p63) * 0x1p-64; });
  for (const double range : {0x1p32, 0x1p32 + 1})
    EXPECT_FITS(spell("below u64", range), [=](double k) { return (k + 1) / range; });
  EXPECT_EQ(mean_of(draw("below u32 1", 1000)), 0);
  for (const double p : {0.3, 1e-5})
    EXPECT_NEAR(mean_of(draw(spell("bernoulli bool", p), 10000000)), p, 5 * std::sqrt(p / 1e7));
}

TEST(Law, Choice) {
  EXPECT_FITS("choice u32 1 2 0 4.5 2.5",
              [](double k) { return std::array{0.1, 0.3, 0.3, 0.75, 1.0}[static_cast<size_t>(k)]; });
  EXPECT_EQ(share_of(draw("choice u32 0 1 0", 100000), [](double k) { return k == 1; }), 1);
  EXPECT_NEAR(mean_of(draw("choice u32 1e308 1e308", 1000000)), 0.5, 0.0025);

  std::vector<double> weights((1 << 24) + 2, 1);
  std::fill_n(weights.begin(), weights.size() / 2, 2);
  const uint64_t shape[] = {weights.size()};
  const int64_t strides[] = {1};
  const Argument list[] = {ArrayView{weights.data(), Type::f64, shape, strides}};
  AnyGenerator rng = Rng(1);
  const auto indices = as<uint32_t>(
      filled(fastest(), 1000000, rng, prepare({host(), distribution_named("choice"), Type::u32, list})));
  EXPECT_NEAR(share_of({indices.begin(), indices.end()}, [](double k) { return k > 1 << 23; }), 1.0 / 3,
              0.0024);
}

// One logit at 0 against 262144 at -20.5. A 24-bit uniform would give the crowd 1550 wins in 100000.
TEST(Law, SlowGumbelArgmaxResolvesRareWins) {
  constexpr int trials = 100000;
  std::vector<float> noise(262145);
  AnyGenerator rng = Rng(1);
  int wins = 0;
  for (int trial = 0; trial < trials; ++trial) {
    fastest().fill(noise.data(), noise.size(), rng, parse_distribution(host(), "gumbel f32"));
    wins += std::any_of(noise.begin() + 1, noise.end(), [bar = noise[0] + 20.5F](float x) { return x > bar; })
                ? 1
                : 0;
  }
  EXPECT_NEAR(wins, 32.8, 5 * std::sqrt(32.8));
}

TEST(PlantedFault, IsCaught) {
  EXPECT_LT(fit_of("gamma f32 2.525", gamma_law(2.5, 1)), FALSE_ALARM);
  EXPECT_LT(fit_of("truncated_normal f32 0 1 -3.5 3.5", normal_law), FALSE_ALARM);
  EXPECT_LT(fit_of("binomial u32 1000 0.03", poisson_law(30)), FALSE_ALARM);

  std::vector<double> approximate = draw("normal f64 400 20", 1000000);
  for (double& x : approximate) x = std::round(x);
  EXPECT_LT(fit(approximate, draw("poisson u32 400", 50000), poisson_law(400)), FALSE_ALARM);

  Rng rng(1);
  std::vector<double> never_rejected(1000000);
  for (double& x : never_rejected)
    x = detail::first_attempt(Gamma<float>(2.5), detail::NoTable{}, rng.next_block().w, 0).value[0];
  EXPECT_LT(fit(never_rejected, draw("gamma f32 2.5", 50000, 2), gamma_law(2.5, 1)), FALSE_ALARM);
}

}  // namespace
}  // namespace tandem::test
