// The members of `Rng` and `Philox`.
#include <gtest/gtest.h>

#include <algorithm>
#include <climits>
#include <numeric>
#include <random>
#include <set>

#include "support/errors.hpp"
#include "tandem/distributions.hpp"
#include "tandem/philox.hpp"

namespace tandem {
namespace {

TEST(Purposes, ComeFromAnyKindOfText) {
  const Rng rng(1);
  const Rng child = rng.sub(0xc19db82ce41e63e6);
  EXPECT_TRUE(rng.sub("h.0.attn") == child);
  EXPECT_TRUE(rng.sub(u8"h.0.attn") == child);
  EXPECT_TRUE(rng.sub(std::string("h.0.attn")) == child);
  EXPECT_TRUE(rng.sub(std::string_view("h.0.attn.q", 8)) == child);
  EXPECT_TRUE(rng.sub(0) == rng.sub(uint64_t{0}));
  EXPECT_REFUSED("null", rng.sub(static_cast<const char*>(nullptr)));
}

TEST(Tandem8x32, HasTheStatedChecks) {
  Tandem8x32::State<uint32_t> state = {{{1, 2, 3, 4}}, {{5, 6, 7, 8}}};
  Tandem8x32::step(state);
  EXPECT_TRUE(state.o == (Block{{0x17, 0x150007, 1, 0x50008}}));
  EXPECT_TRUE(state.h == (Block{{0x9e377ca9, 0xe006, 0x2000007, 0x1820}}));
  EXPECT_TRUE(Rng(42).key() == (Key{{0x421d21eb, 0x32d31777, 0x62e7564b, 0xdf2bdf82}}));
  EXPECT_EQ(block_at(Rng::from_key({{1, 2, 3, 4}}).engine(), 1024).w[0], 0x9da7bac0U);
}

TEST(Rng, ChecksItsArguments) {
  EXPECT_EQ(Rng(1, 0, 0).chunk_length(), 32U);
  EXPECT_EQ(Rng(1, 0, 4).split(1).sub(2).chunk_length(), 4U);
  EXPECT_TRUE(Rng(1, 0, 4) != Rng(1));
  EXPECT_REFUSED("K must", Rng(1, 0, 3));
  EXPECT_REFUSED("K must", Rng(1, 0, 131072));
  EXPECT_REFUSED("position", Rng::from_key({}, uint64_t{1} << 63));
}

// The row cache must be invisible, however generators take turns.
TEST(Rng, ManyInTurnEqualRandomAccess) {
  std::mt19937_64 random(1);
  std::vector<Rng> generators(12);
  for (uint32_t i = 0; i < 12; ++i) generators[i] = Rng(i % 5, 0, 1U << (i % 7));
  for (int turn = 0; turn < 3000; ++turn) {
    Rng& rng = generators[random() % (turn < 1000 ? 2 : generators.size())];
    if (random() % 50 == 0) rng.set_position(random() % 100000);
    for (uint64_t i = random() % 200; i > 0; --i) {
      const uint64_t expected = rng.at_urand64(0);
      ASSERT_EQ(rng.urand64(), expected);
    }
  }
}

template <class G>
class Generator : public testing::Test {};
using Generators = testing::Types<Rng, Philox>;
TYPED_TEST_SUITE(Generator, Generators);

TYPED_TEST(Generator, DrawsAlignAndAdvance) {
  TypeParam rng(42);
  const TypeParam start = rng;
  EXPECT_EQ(rng.bit(), (start.at_urand(0) & 1) != 0);
  EXPECT_EQ(rng.frand(), start.at_frand(1));
  EXPECT_EQ(rng.rand(), static_cast<int32_t>(start.at_urand(2) >> 1));
  EXPECT_EQ(rng.drand(), start.at_drand(2));
  EXPECT_EQ(rng.rand64(), static_cast<int64_t>(start.at_urand64(3) >> 1));
  EXPECT_EQ(rng.normalf(), start.at(8, StandardNormal<float>{}));
  const Pair<double> pair = rng.normal2();
  EXPECT_EQ(pair.z0, start.at(5, StandardNormal<double>{}));
  EXPECT_EQ(pair.z1, start.at(6, StandardNormal<double>{}));
  EXPECT_EQ(rng.normal(1.5, 3), exact::fma(3.0, start.at(7, StandardNormal<double>{}), 1.5));
  EXPECT_EQ(rng.drand(-1, 2), exact::fma(start.at_drand(8), 3, -1));
  EXPECT_EQ(rng.urand(0), 0U);
  EXPECT_EQ(rng.position(), (9 * 64) + 32U);
}

TYPED_TEST(Generator, SignedRangesReachAcrossZero) {
  TypeParam a(1);
  TypeParam b(1);
  for (int i = 0; i < 100; ++i) {
    EXPECT_EQ(a.rand(INT_MIN, INT_MAX), int64_t{INT_MIN} + b.urand(UINT_MAX));
    EXPECT_EQ(a.rand64(-3, 4), static_cast<int64_t>(b.urand64(7)) - 3);
  }
}

TYPED_TEST(Generator, SeeksAndSkipsToTheSameSlice) {
  const TypeParam start(7);
  for (const uint64_t n : {1, 3, 4, 5, 1023, 1025}) {
    TypeParam rng = start;
    rng.skip(n, Standard<float>{});
    EXPECT_EQ(rng.frand(), start.at_frand(n));
    EXPECT_TRUE(rng.set_position(64));
    EXPECT_EQ(rng.urand(), start.at_urand(2));
    EXPECT_FALSE(rng.set_position(uint64_t{1} << 63));
    EXPECT_EQ(rng.position(), 96U);
    EXPECT_TOO_LONG(rng.skip(uint64_t{1} << 58, Standard<double>{}));
  }
}

TYPED_TEST(Generator, ADistributionsDrawIsAnElementOfItsFill) {
  const auto check = [](const auto& d, uint64_t values) {
    TypeParam rng(11);
    rng.bit();
    const TypeParam start = rng;
    for (uint64_t i = 0; i < 2000; ++i) ASSERT_EQ(d(rng), start.at(i * values, d));
  };
  check(UniformInt<int>(-5, 1500000000), 1);
  check(Normal<float>(1, 2), 2);
  check(Gumbel<float>(), 1);
  check(Beta<double>(0.5, 1), 1);
  check(Poisson<int>(30), 1);
  check(TruncatedNormal<double>(0, 1, 3, 4), 1);
}

TYPED_TEST(Generator, ForkChecksItsArguments) {
  TypeParam rng(1);
  TypeParam child;
  EXPECT_REFUSED("2^33", rng.fork(&child, (uint64_t{1} << 33) + 1));
  EXPECT_REFUSED("null", rng.fork(nullptr, 1));
  EXPECT_EQ(rng.position(), 0U);
  rng.fork(nullptr, 0);
  EXPECT_EQ(rng.position(), 128U);
}

TYPED_TEST(Generator, RelativesShareNothing) {
  TypeParam parent(42);
  std::vector<TypeParam> family(1000);
  TypeParam(parent).fork(family.data(), family.size());
  for (uint64_t i = 0; i < 1000; ++i)
    family.insert(family.end(), {parent.split(i), parent.sub(i), TypeParam(i + 43)});
  std::set<uint64_t> seen;
  double product = 0;
  double last = 0;
  for (TypeParam& rng : family) {
    seen.insert(detail::join(rng.key().w[0], rng.key().w[1]));
    const double centred = rng.at_drand(0) - 0.5;
    product += centred * std::exchange(last, centred);
    for (int k = 0; k < 4; ++k) seen.insert({rng.urand64(), parent.urand64()});
  }
  EXPECT_EQ(seen.size(), 9 * family.size());
  EXPECT_LT(std::abs(12 * product), 5 * std::sqrt(family.size()));
}

TYPED_TEST(Generator, ServesTheStandardLibrary) {
  TypeParam rng(5);
  std::vector<int> cards(52);
  std::ranges::iota(cards, 0);
  std::shuffle(cards.begin(), cards.end(), rng);
  EXPECT_FALSE(std::ranges::is_sorted(cards));
  auto walk = rng.walks()(0, 0);
  double sum = 0;
  for (int i = 0; i < 5000; ++i)
    sum += std::normal_distribution<>()(rng) + std::normal_distribution<>()(walk);
  EXPECT_LT(std::abs(sum), 500);
}

TYPED_TEST(Generator, WalksUseAllOfStepAndIdAndNothingElse) {
  TypeParam rng(5);
  const auto walks = rng.walks();
  std::set<uint64_t> seen = {walks(0, 0).urand64()};
  for (int bit = 0; bit < 64; ++bit)
    seen.insert({walks(uint64_t{1} << bit, 0).urand64(), walks(0, uint64_t{1} << bit).urand64()});
  EXPECT_EQ(seen.size(), 129U);
  rng.drand();
  EXPECT_EQ(rng.walks()(3, 4).urand64(), walks(3, 4).urand64());
}

TEST(Walk, IgnoresKAndStartsAfreshAsDefined) {
  auto walk = Rng(5, 0, 2).walks()(3, 4);
  Key key = Rng(5).sub(PURPOSE_WALK).key();
  auto state = Tandem8x32::mix<uint32_t>({{{4, 0, 3, 0}}, key});
  for (uint32_t block = 1; block < 70000; ++block) {
    if (block == 65536) {
      key.w[0] ^= 1;
      state = Tandem8x32::mix<uint32_t>({{{4, 0, 3, 0}}, key});
    }
    Tandem8x32::step(state);
    for (const uint32_t word : state.o.w) ASSERT_EQ(walk.urand(), word);
  }
}

}  // namespace
}  // namespace tandem
