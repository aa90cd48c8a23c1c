// The counts beyond the Poisson and the binomial, across their switch points and at their types' ends.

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
  }
}

TEST(PlantedFault, InACountIsCaught) {
  EXPECT_LT(last_digits_of(draw<uint64_t>("exponential f64 1e-16", BRIEF)), FALSE_ALARM);
}

}  // namespace
}  // namespace tandem::test
