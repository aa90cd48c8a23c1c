// Seeded properties of every distribution, on every device.
#include "support/devices.hpp"
#include "support/errors.hpp"

namespace tandem::test {
namespace {

TANDEM_ON_EVERY_DEVICE(Fill);

TEST_P(Fill, EqualsItsElementsOneByOne) {
  for (const std::string& words : examples()) {
    const AnyDistribution here = parse_distribution(device(), words);
    const AnyDistribution there = parse_distribution(host(), words);
    for (const uint64_t limit : {4, 70, 300, 1100, 5000, 20000}) {
      AnyGenerator rng = any_generator();
      AnyGenerator reference = rng;
      const uint64_t n = below(limit);
      if (!has(here, rng)) continue;
      ASSERT_TRUE(
          same(filled(device(), n, rng, here, below(2) * below(140)), filled(host(), n, reference, there)))
          << words << ", n = " << n;
      ASSERT_TRUE(rng == reference) << words;
    }
  }
}

TEST_P(Fill, PiecesEqualTheWholeAtAnyK) {
  if (&device() == &host()) GTEST_SKIP() << "the reference is too slow for long chunks";
  for (const std::string& words : examples()) {
    const AnyDistribution d = parse_distribution(device(), words);
    const auto size = static_cast<std::ptrdiff_t>(size_of(d.type));
    const AnyGenerator start = any_generator(16);
    if (!has(d, start)) continue;
    AnyGenerator whole_rng = start;
    const uint64_t n = 100000 + below(300000);
    const Bytes whole = filled(device(), n, whole_rng, d, below(140));

    AnyGenerator rng = start;
    Bytes pieces;
    for (const uint64_t piece : {2 * below(20), 2 * below(40000), n}) {
      const Bytes more = filled(device(), std::min(piece, n - (pieces.size() / size)), rng, d, below(140));
      pieces.insert(pieces.end(), more.begin(), more.end());
    }
    ASSERT_TRUE(same(pieces, whole)) << words;
    ASSERT_TRUE(rng == whole_rng) << words;

    AnyGenerator reference = start;
    const AnyDistribution there = parse_distribution(host(), words);
    const Bytes tail = written(host(), 9 * size, 0, [&](void* out) {
      host().fill_slice(out, Slice(n, n - 9, 9), reference, there);
    });
    ASSERT_TRUE(same({whole.end() - (9 * size), whole.end()}, tail)) << words;
  }
}

TEST_P(Fill, NormalsIgnoreTheAddress) {
  for (const char* words : {"standard_normal f32", "standard_normal f64"}) {
    const AnyDistribution d = parse_distribution(device(), words);
    for (const uint64_t n : {0, 1, 3, 55, 1025}) {
      for (const size_t off : {1, 2, 3}) {
        AnyGenerator a = Rng(42);
        AnyGenerator b = a;
        EXPECT_TRUE(same(filled(device(), n, a, d, off), filled(device(), n, b, d)));
      }
    }
  }
}

TEST_P(Fill, AShortOneIsAPrefix) {
  const AnyDistribution d = parse_distribution(device(), "standard_normal f32");
  AnyGenerator rng = Rng(42);
  const Bytes longest = filled(device(), (1 << 20) + 1, rng, d);
  for (const int n : {40960, 40961}) {
    rng = Rng(42);
    EXPECT_TRUE(same(filled(device(), n, rng, d), {longest.begin(), longest.begin() + (4L * n)}));
  }
}

TEST_P(Fill, UnitParametersKeepTheBaseValues) {
  const std::pair<std::string, std::string> pairs[] = {
      {"uniform", "standard"}, {"normal", "standard_normal"}, {"exponential", "standard_exponential"}};
  for (const auto& [general, base] : pairs) {
    for (const char* type : {" f32", " f64"}) {
      AnyGenerator a = any_generator();
      AnyGenerator b = a;
      const AnyDistribution with_parameters = parse_distribution(host(), general + type);
      const AnyDistribution without = parse_distribution(device(), base + type);
      if (!has(without, b)) continue;
      EXPECT_TRUE(
          same(filled(device().has(with_parameters, a, false) ? device() : host(), 5000, a, with_parameters),
               filled(device(), 5000, b, without)));
    }
  }
}

TEST_P(Fill, ReachesTheStreamsEndAndNoFurther) {
  const AnyDistribution d = parse_distribution(device(), "standard u32");
  const AnyGenerator start = detail::Access::make<Rng>(Rng(7).engine(), 0 - (uint64_t{32} * 5001));
  AnyGenerator rng = start;
  AnyGenerator reference = start;
  EXPECT_TOO_LONG(filled(device(), 5001, rng, d));
  EXPECT_TRUE(same(filled(device(), 5000, rng, d), filled(host(), 5000, reference, d)));
  EXPECT_EQ(position_of(rng), 0 - uint64_t{32});
}

TEST_P(Fill, ARefusalChangesNothing) {
  const AnyGenerator start = Rng::from_key({{1, 2, 3, 4}}, 77);
  AnyGenerator rng = start;
  const AnyDistribution floats = parse_distribution(device(), "standard f32");
  const Bytes bytes = written(device(), 64, 0, [&](uint8_t* out) {
    EXPECT_REFUSED("range", parse_distribution(device(), "below u32 8589934592"));
    EXPECT_REFUSED("null", device().fill(nullptr, 8, rng, floats));
    EXPECT_REFUSED("aligned", device().fill(out + 1, 8, rng, floats));
    EXPECT_TOO_LONG(device().fill(nullptr, uint64_t{1} << 59, rng, floats));
    EXPECT_TOO_LONG(device().fill(out, ~uint64_t{0}, rng, parse_distribution(device(), "standard bool")));
  });
  EXPECT_TRUE(same(bytes, Bytes(64, 0xa5)));
  EXPECT_TRUE(rng == start);
}

TEST_P(Fill, TheHostsMemoryIsRefusedOrFilled) {
  const AnyDistribution d = parse_distribution(host(), "choice u32 1 2 3");
  AnyGenerator rng = Rng(1);
  AnyGenerator reference = rng;
  Bytes got(400);
  try {
    device().fill(got.data(), 100, rng, parse_distribution(device(), "standard u32"));
    device().wait();
    EXPECT_TRUE(same(got, filled(host(), 100, reference, parse_distribution(host(), "standard u32"))));
  } catch (const std::invalid_argument&) {
    EXPECT_REFUSED("can reach", filled(device(), 100, rng, d));
  }
  EXPECT_TRUE(rng == reference);
}

}  // namespace
}  // namespace tandem::test
