// The functions of <tandem/exact.hpp> against their stated bounds.
#include <gtest/gtest.h>

#include <boost/math/special_functions/erf.hpp>
#include <cmath>
#include <numbers>

#include "support/exact_functions.hpp"

namespace tandem::test {
namespace {

template <class Wider>
Wider true_quantile(Wider p) {
  if (std::isnan(p) || p < 0 || p > 1) return NAN;
  if (p == 0 || p == 1) return p == 0 ? -INFINITY : INFINITY;
  return -std::numbers::sqrt2_v<Wider> * boost::math::erfc_inv(2 * p);
}

// An infinity or a NaN must be matched exactly.
template <class T, class Wider>
double error_in_ulp(T got, Wider truth) {
  if (std::isnan(truth)) return std::isnan(got) ? 0 : HUGE_VAL;
  if (std::isinf(static_cast<T>(truth)) && got == static_cast<T>(truth)) return 0;
  const int exponent = std::max(std::ilogb(truth), std::numeric_limits<T>::min_exponent - 1);
  return std::isfinite(truth)
             ? static_cast<double>(std::abs(std::ldexp(got - truth, detail::Format<T>::fraction - exponent)))
             : HUGE_VAL;
}

template <class T>
testing::AssertionResult is_within_bounds(T x) {
  const auto wide = static_cast<std::conditional_t<sizeof(T) == 4, double, long double>>(x);
  const decltype(+wide) truths[] = {std::exp(wide), std::log(wide), std::sin(wide), std::cos(wide),
                                    true_quantile(wide)};
  const ExactResults<T> results = exact_functions(x);
  for (size_t k = 0; k < EXACT_FUNCTIONS; ++k) {
    const double error = error_in_ulp(results.of[k], truths[k]);
    if (error <= (k + 1 < EXACT_FUNCTIONS ? 2 : 4)) continue;
    return testing::AssertionFailure() << "function " << k << " of " << std::hexfloat << x << " is off by "
                                       << std::defaultfloat << error << " ulp";
  }
  return testing::AssertionSuccess();
}

TEST(Exact, FunctionsKeepTheirBounds) {
  for (uint64_t i = 0; i < 100000; ++i) {
    ASSERT_TRUE(is_within_bounds(exact_argument<float>(i)));
    ASSERT_TRUE(is_within_bounds(exact_argument<double>(i)));
  }
}

TEST(Exact, AnglesNearAQuarterTurnKeepTheirPrecision) {
  // Of all floats and doubles, these come closest to one.
  EXPECT_TRUE(is_within_bounds(std::ldexp(16367173.0F, 72)));
  EXPECT_TRUE(is_within_bounds(std::ldexp(6381956970095103.0, 797)));
  for (uint64_t k = 1; k < uint64_t{1} << 42; k += 1 + (k / 2000)) {
    const long double angle = static_cast<long double>(k) * std::numbers::pi_v<long double> / 2;
    ASSERT_TRUE(is_within_bounds(static_cast<float>(angle)));
    ASSERT_TRUE(is_within_bounds(static_cast<double>(angle)));
  }
}

TEST(Exact, ZerosHaveTheirSignsAndIntegersAreDoubles) {
  EXPECT_TRUE(std::signbit(exact::sin(-0.0F)));
  EXPECT_EQ(std::bit_cast<uint64_t>(exact::log(1)), 0U);
  EXPECT_EQ(std::bit_cast<uint64_t>(exact::normal_quantile(0.5)), 0U);
  EXPECT_EQ(exact::exp<float>(0.0), 1.0F);
}

// With a step of 1 it takes half an hour.
TEST(Exact, SlowFloatsOfEverySizeKeepTheirBounds) {
  for (uint64_t bits = 0; bits < uint64_t{1} << 32; bits += 17)
    ASSERT_TRUE(is_within_bounds(std::bit_cast<float>(static_cast<uint32_t>(bits))));
}

}  // namespace
}  // namespace tandem::test
