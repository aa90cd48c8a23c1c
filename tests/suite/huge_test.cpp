// Fills whose counts and byte offsets pass 32 bits.
#include "support/devices.hpp"

namespace tandem::test {
namespace {

TANDEM_ON_EVERY_DEVICE(Huge);

TEST_P(Huge, SlowFillsEqualRandomAccess) {
  if (&device() == &host() || device().name().contains("teams"))
    GTEST_SKIP() << "too slow for billions of elements";
  const std::pair<const char*, uint64_t> cases[] = {{"standard u8", (uint64_t{1} << 32) + 17},
                                                    {"standard f32", (uint64_t{1} << 31) + 5},
                                                    {"standard bool", (uint64_t{1} << 33) + 1},
                                                    {"uniform_int u8 0 99", (uint64_t{1} << 32) + 3}};
  for (const auto& [words, count] : cases) {
    const uint64_t n = count;
    const AnyDistribution d = parse_distribution(device(), words);
    if (!has(d, Rng())) continue;
    const size_t size = size_of(d.type);
    const std::shared_ptr<void> out = device().allocate(n * size);
    AnyGenerator rng = Rng(42);
    device().fill(out.get(), n, rng, d);
    for (const uint64_t first : {uint64_t{0}, (n / 4) - 500, (n / 2) - 500, n - 1000}) {
      Bytes got(1000 * size);
      device().copy(got.data(), static_cast<char*>(out.get()) + (first * size), got.size());
      AnyGenerator reference = Rng(42);
      EXPECT_TRUE(same(
          got, written(host(), got.size(), 0,
                       [&](void* part) { host().fill_slice(part, Slice(n, first, 1000), reference, d); })))
          << words;
      EXPECT_TRUE(rng == reference);
    }
  }
}

}  // namespace
}  // namespace tandem::test
