#include <numeric>

#include "support/devices.hpp"
#include "support/errors.hpp"
#include "tandem/distribution/permutation.hpp"

namespace tandem::test {
namespace {

TANDEM_ON_EVERY_DEVICE(Orders);

TEST_P(Orders, AreBijectionsAndEqualTheDefinition) {
  for (const uint64_t n : {0, 1, 2, 150, 256, 257, 1024, 1025, 70001}) {
    AnyGenerator rng = any_generator();
    AnyGenerator reference = rng;
    const Permutation order = std::visit([&](auto& g) { return Permutation(n, g); }, reference);
    auto got = as<uint32_t>(
        written(device(), 4 * n, 4, [&](void* out) { device().fill_sample(out, Type::u32, n, n, rng); }));
    EXPECT_TRUE(rng == reference);
    for (uint64_t i = 0; i < n; ++i) ASSERT_EQ(got[i], order[i]) << n;
    std::ranges::sort(got);
    for (uint64_t i = 0; i < n; ++i) ASSERT_EQ(got[i], i) << n;
  }
}

TEST_P(Orders, ASampleTakesMemoryForItselfAlone) {
  for (const uint64_t n :
       {uint64_t{1} << 31, (uint64_t{1} << 31) + 1, (uint64_t{1} << 62) - 5, uint64_t{1} << 62}) {
    AnyGenerator rng = Rng(n);
    Rng reference(n);
    const Permutation order(n, reference);
    auto got = as<uint64_t>(
        written(device(), 8000, 0, [&](void* out) { device().fill_sample(out, Type::i64, 1000, n, rng); }));
    for (uint64_t i = 0; i < 1000; ++i) ASSERT_EQ(got[i], order[i]);
    std::ranges::sort(got);
    EXPECT_EQ(std::ranges::adjacent_find(got), got.end());
    EXPECT_LT(got.back(), n);
    EXPECT_GT(got.back(), n / 100 * 98);
  }
}

TEST_P(Orders, RefuseBadSizes) {
  AnyGenerator rng = Rng(1);
  written(device(), 64, 0, [&](void* out) {
    EXPECT_REFUSED("k must not exceed n", device().fill_sample(out, Type::u32, 5, 4, rng));
    EXPECT_REFUSED("output type", device().fill_sample(out, Type::i32, 5, (uint64_t{1} << 31) + 1, rng));
    EXPECT_TOO_LONG(device().fill_sample(out, Type::u64, 5, uint64_t{1} << 63, rng));
  });
  EXPECT_EQ(position_of(rng), 0U);
}

}  // namespace
}  // namespace tandem::test
