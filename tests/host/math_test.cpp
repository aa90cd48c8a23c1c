// The elementary functions against their stated bounds, and the maps against the model.
#include <gtest/gtest.h>

#include <cmath>
#include <random>

#include "support/map_hashes.hpp"
#include "support/model.hpp"

namespace tandem::test {
namespace {

using detail::bit_cast;
using detail::Rounded;

TEST(Model, GivesTheRecordedHashes) {
  uint64_t uniform = 0;
  uint64_t exponential = 0;
  uint64_t normal = 0;
  uint64_t reciprocal = 0;
  for (uint32_t i = 0; i < INPUTS; ++i) {
    const uint32_t word = input_word(i, 0);
    const auto [z0, z1] = model::normals(word, input_word(i, 1));
    uniform += term(i, 0, model::uniform(word));
    exponential += term(i, 0, model::exponential(word));
    normal += term(i, 0, z0) + term(i, 1, z1);
    reciprocal += term(i, 0, model::divide(1, bit_cast<float>(i + 0x3f800000)));
  }
  EXPECT_EQ(uniform, UNIFORM_HASH);
  EXPECT_EQ(exponential, EXPONENTIAL_HASH);
  EXPECT_EQ(normal, NORMAL_HASH);
  EXPECT_EQ(reciprocal, RECIPROCAL_HASH);
}

TEST(Model, GivesTheDoubleExponentials) {
  std::mt19937_64 random(1);
  for (int i = 0; i < 1000000; ++i) {
    const uint64_t word = (random() >> (i % 64)) ^ (i % 3 == 0 ? ~uint64_t{0} : 0);
    ASSERT_EQ(to_bits(StandardExponential<double>::map(word)), bit_cast<uint64_t>(model::exponential(word)));
  }
}

template <class T>
class Elementary : public testing::Test {
 protected:
  // The worst error of `ours` in ulp, over arguments that `argument` makes from a uniform.
  template <class Argument, class Ours, class Exact>
  static double worst(const Argument& argument, const Ours& ours, const Exact& exact) {
    Rng rng(1);
    long double most = 0;
    for (int i = 0; i < 300000; ++i) {
      const auto x = static_cast<T>(argument(rng.drand()));
      const long double truth = exact(static_cast<long double>(x));
      const T near = std::abs(static_cast<T>(truth));
      most = std::max(most,
                      std::abs(ours(Rounded<T>(x)).raw - truth) / (std::nextafter(near, T(INFINITY)) - near));
    }
    return static_cast<double>(most);
  }

  static constexpr bool wide = sizeof(T) == 8;
};

using Reals = testing::Types<float, double>;
TYPED_TEST_SUITE(Elementary, Reals);

TYPED_TEST(Elementary, ExpFromUnderflowToOverflow) {
  const double low = this->wide ? -750 : -105;
  const double high = this->wide ? 709.7 : 88.7;
  const auto ours = [](auto x) { return detail::exponential_of(x); };
  EXPECT_LT(this->worst([&](double u) { return low + (u * (high - low)); }, ours,
                        [](auto x) { return std::exp(x); }),
            1);
  for (const TypeParam x : {TypeParam(high + 0.1), TypeParam(1e30), TypeParam(INFINITY)}) {
    EXPECT_EQ(ours(Rounded<TypeParam>(x)).raw, INFINITY);
    EXPECT_EQ(to_bits(ours(Rounded<TypeParam>(-2 * x))), 0U);
  }
}

TYPED_TEST(Elementary, Logarithms) {
  using Log = detail::LogOnePlus<Rounded<TypeParam>>;
  const auto wide_range = [](double u) { return std::exp(80 * std::pow((2 * u) - 1, 5)); };
  const auto near_zero = [](double u) { return std::pow((2 * u) - 1, 3) * 0.99; };
  const auto excess = [](long double y) {
    long double sum = 0;
    for (int k = 14; k >= 2; --k) sum = (1.0L / k) - (y * sum);
    return std::abs(y) < 0.02 ? -y * y * sum : std::log1p(y) - y;
  };
  EXPECT_LT(
      this->worst(
          wide_range, [](auto x) { return detail::minus_log<1>(x); }, [](auto x) { return -std::log(x); }),
      this->wide ? 10 : 3);
  EXPECT_LT(
      this->worst(
          near_zero, [](auto y) { return Log(y + 1, y).whole(); }, [](auto y) { return std::log1p(y); }),
      this->wide ? 10 : 4);
  EXPECT_LT(
      this->worst(near_zero, [](auto y) { return Log(y + 1, y).excess(); }, excess), this->wide ? 64 : 16);
}

TEST(Circle, IsWithinItsBound) {
  for (uint64_t turn = 0; turn < uint64_t{1} << 32; turn += uint64_t{256} * 37) {
    const auto point = detail::on_circle(Rounded<float>(1), static_cast<uint32_t>(turn));
    ASSERT_NEAR(point.z0.raw, std::cos(static_cast<double>(turn) * 0x1p-31 * M_PI), 1e-7);
    ASSERT_NEAR(point.z1.raw, std::sin(static_cast<double>(turn) * 0x1p-31 * M_PI), 1e-7);
  }
}

TEST(Stirling, IsWithinItsBound) {
  for (int i = 1; i < 100; ++i) {
    const long double k = i;
    const long double exact =
        std::log(std::tgamma(k + 1) / std::pow(k, k) * std::exp(k) / std::sqrt(2 * M_PIl * k));
    EXPECT_NEAR(detail::stirling_error(Rounded<double>(i)).raw, static_cast<double>(exact), 2e-16) << i;
  }
}

TEST(SoftFloat, EqualsTheHardware) {
  std::mt19937 random(1);
  const auto any = [&] {
    return bit_cast<float>(static_cast<uint32_t>(random() & (random() % 4 == 0 ? 0xff800001 : 0xffffffff)));
  };
  const auto bits = [](float x) { return std::isnan(x) ? 1 : bit_cast<uint32_t>(x); };
  for (int i = 0; i < 2000000; ++i) {
    const float a = any();
    const float b = any();
    ASSERT_EQ(bits(detail::soft_divide(a, b)), bits(model::divide(a, b))) << a << " / " << b;
    ASSERT_EQ(bits(detail::soft_sqrt(a)), bits(model::square_root(a))) << a;
  }
}

template <class T>
void check_rounding(uint16_t infinity) {
  for (uint16_t bits = 0; bits + 1 < infinity; ++bits) {
    const float low = bit_cast<T>(bits);
    const float middle = low + ((bit_cast<T>(static_cast<uint16_t>(bits + 1)) - low) / 2);
    ASSERT_EQ(T(-low).bits, bits | 0x8000);
    ASSERT_EQ(T(middle).bits, bits + (bits % 2));
    ASSERT_EQ(T(std::nextafter(middle, 0.0F)).bits, bits);
    ASSERT_EQ(T(std::nextafter(middle, INFINITY)).bits, bits + 1);
  }
  EXPECT_EQ(T(INFINITY).bits, infinity);
  EXPECT_TRUE(std::isnan(static_cast<float>(T(NAN))));
}

TEST(ShortFloats, RoundToNearestEven) {
  EXPECT_EQ(static_cast<float>(bit_cast<half>(uint16_t{1})), 0x1p-24F);
  EXPECT_EQ(static_cast<float>(bit_cast<half>(uint16_t{0x7bff})), 65504);
  check_rounding<half>(0x7c00);
  check_rounding<bfloat16>(0x7f80);
}

}  // namespace
}  // namespace tandem::test
