// Chosen bits and bad parameters.
#include <gtest/gtest.h>

#include <cmath>

#include "support/errors.hpp"
#include "support/scripted.hpp"
#include "tandem/distributions.hpp"

namespace tandem::test {
namespace {

constexpr uint64_t ONES = ~uint64_t{0};
constexpr float INF = INFINITY;

// The first attempt, with every word set to `bits`.
template <class S>
auto inject(const S& sampler, uint64_t bits) {
  const auto word = static_cast<typename S::Word>(bits);
  const typename S::Word words[4] = {word, word, word, word};
  return detail::first_attempt(sampler, sampler.table(detail::InPlace{}), words, 0);
}

template <class S>
double value_of(const S& sampler, uint64_t bits) {
  return inject(sampler, bits).value[0];
}

TEST(Injected, UniformsStayBelowTheUpperBound) {
  for (uint32_t bits = 0; bits < 65536; ++bits) {
    ASSERT_EQ(value_of(Standard<half>{}, bits), (bits >> 5) * 0x1p-11);
    ASSERT_EQ(value_of(Standard<bfloat16>{}, bits), (bits >> 8) * 0x1p-8);
    for (const double x : {value_of(Uniform<half>(0.1F, 0.7F), bits * 65537U),
                           value_of(Uniform<bfloat16>(0.1F, 0.7F), bits * 65537U)}) {
      ASSERT_TRUE(x >= 0.1F && x < 0.7F);
    }
  }
  EXPECT_EQ(value_of(Uniform<float>(1, 2), ONES), std::nextafter(2.0F, 0.0F));
  EXPECT_EQ(value_of(Uniform<double>(1, 2), ONES), std::nextafter(2.0, 0.0));
  EXPECT_EQ(value_of(Uniform<half>(-2, -1), ONES), -1 - 0x1p-10);
  EXPECT_EQ(value_of(Uniform<float>(3, 3), ONES), 3);
}

TEST(Injected, ExponentialsAreFiniteAndNeverMinusZero) {
  EXPECT_EQ(detail::bit_cast<uint64_t>(value_of(Exponential<float>(2), 0)), 0U);
  EXPECT_EQ(detail::bit_cast<uint64_t>(value_of(Exponential<double>(2), 0)), 0U);
  EXPECT_NEAR(value_of(StandardExponential<float>{}, ONES), 16.64, 0.01);
  EXPECT_NEAR(value_of(StandardExponential<double>{}, ONES), 36.74, 0.01);
}

TEST(Injected, OpenUniformAndGumbelReachFar) {
  EXPECT_EQ(value_of(OpenUniform<float>{}, 0), 0x1p-62);
  EXPECT_EQ(value_of(OpenUniform<double>{}, 0), 0x1p-63);
  EXPECT_LT(value_of(OpenUniform<float>{}, ONES), 1);
  EXPECT_LT(value_of(OpenUniform<double>{}, ONES), 1);
  EXPECT_NEAR(value_of(Gumbel<float>(), 1), 63 * M_LN2, 1e-5);
  EXPECT_NEAR(value_of(Gumbel<double>(), 1), 64 * M_LN2, 1e-13);
  EXPECT_NEAR(value_of(Gumbel<float>(), 0), -std::log(63 * M_LN2), 1e-6);
}

TEST(Injected, BernoulliIsRightAtItsThreshold) {
  const auto draw = [](double p, uint32_t head, uint64_t tail) {
    const auto unit = inject(Bernoulli(p), head);
    Scripted fallback{&tail};
    return unit.missed ? Bernoulli(p).retry(fallback, &head) : unit.value[0];
  };
  const auto threshold = static_cast<uint64_t>(1e-10 * 0x1p80);
  EXPECT_TRUE(draw(1e-10, 0, threshold - 1));
  EXPECT_FALSE(draw(1e-10, 0, threshold));
  EXPECT_FALSE(draw(1e-10, 1, 0));
  EXPECT_FALSE(draw(0, 0, 0));
  EXPECT_TRUE(draw(1, 65535, ONES));
  EXPECT_TRUE(draw(0.5, 32767, ONES));
  EXPECT_FALSE(draw(0.5, 32768, 0));
}

TEST(Injected, ExtremeBitsMissOrGiveAPossibleValue) {
  for (const uint64_t bits : {uint64_t{0}, ONES, ONES / 3, ONES << 8, uint64_t{0x8000000080000000}}) {
    const auto check = [&](const auto& sampler, double low, double high) {
      const auto unit = inject(sampler, bits);
      EXPECT_TRUE(unit.missed || (unit.value[0] >= low && unit.value[0] <= high)) << unit.value[0];
    };
    for (const float shape : {2e-38F, 1e-3F, 1.0F, 1e19F}) {
      check(Gamma<float>(shape), 0, 2e19);
      check(Gamma<double>(shape), 0, 2e19);
      check(Beta<float>(shape, 2e-38F), 0, 1);
      check(Beta<double>(1e19, shape), 0, 1);
    }
    for (const double mean : {0.0, 23.9, 24.0, 1e18})
      check(Poisson<uint64_t>(mean).sampler, 0, mean + (10 * std::sqrt(mean)) + 30);
    for (const double p : {0.0, 0.2, 0.5, 1.0}) check(Binomial<uint8_t>(50, p).sampler, 0, 50);
  }
}

TEST(UniformInt, TakesWideDrawsOnlyWhereNarrowOnesMissOften) {
  const auto bits_of = [](const auto& d) {
    Rng rng;
    d(rng);
    return rng.position();
  };
  EXPECT_EQ(bits_of(UniformInt<int64_t>(1, 1000000)), 32U);
  EXPECT_EQ(bits_of(UniformInt<int32_t>(INT32_MIN, INT32_MAX)), 32U);
  EXPECT_EQ(bits_of(UniformInt<int32_t>(1, 1000000000)), 64U);
}

TEST(Choice, BuildRefusesBadWeightsAndChangesNothing) {
  for (const double bad : {-1.0, std::nan(""), HUGE_VAL, 0.0}) {
    const double weights[] = {-0.0, bad};
    uint64_t cut[2] = {7, 7};
    uint32_t alias[2];
    ChoiceTable table{};
    EXPECT_FALSE(choice_build(table, weights, 2, cut, alias));
    EXPECT_TRUE(table.m == 0 && cut[0] == 7);
  }
}

TEST(Parameters, ABadOneNamesItself) {
  Rng rng;
  EXPECT_REFUSED("range", Below<uint32_t>(uint64_t{1} << 33)(rng));
  EXPECT_EQ(rng.position(), 0U);
  EXPECT_REFUSED("lo must", UniformInt<int>(2, 1));
  EXPECT_REFUSED("a must not exceed", Uniform<float>(2, 1));
  EXPECT_REFUSED("b - a", Uniform<float>(-3e38F, 3e38F));
  EXPECT_REFUSED("no value", Uniform<bfloat16>(1.001F, 1.002F));
  EXPECT_REFUSED("mean", Normal<double>(NAN, 1));
  for (const float bad : {NAN, -1.0F, INF}) {
    EXPECT_REFUSED("sd", Normal<half>(0, bad));
    EXPECT_REFUSED("sd", LogNormal<float>(0, bad));
    EXPECT_REFUSED("sd", TruncatedNormal<float>(0, bad, 0, 1));
    EXPECT_REFUSED("rate", Exponential<float>(bad));
    EXPECT_REFUSED("scale", Gumbel<float>(0, bad));
    EXPECT_REFUSED("shape", Gamma<float>(bad, 1));
    EXPECT_REFUSED("scale", LogGamma<double>(1, bad));
    EXPECT_REFUSED("a must", Beta<float>(bad, 1));
    EXPECT_REFUSED("b must", Beta<double>(1, bad));
    EXPECT_REFUSED("p must", Bernoulli(bad));
    EXPECT_REFUSED("p must", Binomial<int>(5, bad));
    EXPECT_REFUSED("mean", Poisson<int>(bad));
    EXPECT_REFUSED("sd", PerElement<Normal<float>>(5, 0, bad));
  }
  EXPECT_REFUSED("lo must", TruncatedNormal<float>(0, 1, 1, 1));
  EXPECT_REFUSED("lo must", TruncatedNormal<float>(0, 1, NAN, 1));
  EXPECT_REFUSED("2^40", TruncatedNormal<double>(0, 1, 1e13, INF));
  EXPECT_REFUSED("cannot hold", Uniform<half>(0, 100000));
  EXPECT_REFUSED("cannot hold", Uniform<half>(-65520, 0));
  EXPECT_REFUSED("cannot hold", Uniform<bfloat16>(0, 3.4e38F));
  EXPECT_REFUSED("cannot hold", TruncatedNormal<half>(0, 100000, 0, INF));
  EXPECT_REFUSED("cannot hold", TruncatedNormal<half>(-70000, 1, -1e6, 0));
  EXPECT_LE(TruncatedNormal<half>(0, 1, -1e9, 1e9)(rng), 6);
  EXPECT_REFUSED("output type", Poisson<int32_t>(1e10));
  EXPECT_REFUSED("output type", Poisson<uint8_t>(200));
  EXPECT_REFUSED("output type", Binomial<int16_t>(40000, 0.001));
}

}  // namespace
}  // namespace tandem::test
