#include "tandem/philox.hpp"

#include <Random123/philox.h>
#include <gtest/gtest.h>

#include <cmath>
#include <random>

#include "support/errors.hpp"

namespace tandem {
namespace {

constexpr uint64_t M = ~uint64_t{0};

TEST(PhiloxEngine, HasRandom123sWords) {
  std::mt19937_64 random(1);
  const auto any = [&] {
    return random() % 2 == 0 ? random() : (M >> (32 * (random() % 2))) - (random() % 3);
  };
  for (int i = 0; i < 3000; ++i) {
    const uint64_t seed = any();
    const uint64_t subsequence = any();
    const uint64_t offset = any();
    const int rounds = i % 2 == 0 ? 10 : 1 + (i % 16);
    philox_engine engine(seed, subsequence, offset);
    const Block start = detail::make_words(offset, subsequence);
    philox4x32_ctr_t counter = {{start.w[0], start.w[1], start.w[2], start.w[3]}};
    for (int block = 0; block < 4; ++block, counter.incr()) {
      const philox4x32_ctr_t words =
          philox4x32_R(rounds, counter, {{static_cast<uint32_t>(seed), static_cast<uint32_t>(seed >> 32)}});
      for (const uint32_t word : words.v) ASSERT_EQ(engine(rounds), word);
    }
  }
}

TEST(Philox, HasTheEnginesWordsAcrossACarry) {
  for (const uint64_t offset : {uint64_t{0}, (uint64_t{1} << 32) - 300, (uint64_t{1} << 56) - 300}) {
    Philox rng(123, M);
    ASSERT_TRUE(rng.set_position(128 * offset));
    philox_engine engine(123, M, offset);
    for (int i = 0; i < 3000; ++i) ASSERT_EQ(rng.urand(), engine());
  }
  EXPECT_EQ(Philox(20111115).at_urand(9999), 1955073260U);  // what C++26 requires
}

TEST(PhiloxEngine, HasPyTorchsRecordedWords) {
  EXPECT_EQ(Philox4_32()(), 0x64a3e0f6U);
  EXPECT_EQ(philox_engine(0, 0, 4)(), 4013802324U);
  EXPECT_EQ(philox_engine(10, 0, 1)(), 2007330488U);
  philox_engine engine(123, 0, M);
  engine.incr();
  EXPECT_EQ(engine(), 4057930389U);
  engine = philox_engine(123, M, M);
  engine.incr_n(M);
  engine.incr();
  EXPECT_EQ(engine(), 3953633191U);
  engine.reset_state(123, 1);
  for (int i = 0; i < 8; ++i) engine();
  EXPECT_EQ(engine(), 223529333U);
}

TEST(PhiloxEngine, PendingWordsOutlastAMove) {
  philox_engine engine(1, 0, 5);
  for (const uint64_t offset : {5, 6, 6, 6, 6, 7}) {
    EXPECT_EQ(engine.get_offset(), offset);
    engine();
  }
  engine.set_offset(100);
  EXPECT_EQ(engine(), Philox(1).at_urand((4 * 6) + 2));
  engine();
  EXPECT_EQ(engine(), Philox(1).at_urand(400));
}

TEST(PhiloxEngine, RandnFollowsTheFormula) {
  philox_engine engine(7);
  philox_engine words(7);
  const auto complement = [&] {
    return 1 - exact::mul(static_cast<float>(words() & 0x7fffffff), 0x1.fffffep-32F);
  };
  for (int i = 0; i < 1000000; ++i) {
    const double u = complement();
    const double v = complement();
    words();
    words();
    ASSERT_NEAR(engine.randn(10), std::sqrt(-2 * std::log(u)) * std::cos(2 * M_PI * v), 2e-6);
  }
}

TEST(PhiloxEngine, RandnDropsPendingWords) {
  philox_engine engine(7);
  engine();
  EXPECT_EQ(engine.randn(10), philox_engine(7, 0, 1).randn(10));
  EXPECT_EQ(engine.randn(10), philox_engine(7, 0, 2).randn(10));
  EXPECT_EQ(engine(), philox_engine(7, 0, 3)());
}

TEST(PhiloxEngine, RefusesNoRounds) {
  philox_engine engine(7);
  EXPECT_REFUSED("n_rounds", engine(0));
  EXPECT_REFUSED("n_rounds", engine(-1));
  EXPECT_REFUSED("n_rounds", engine.randn(0));
  EXPECT_TRUE(engine == philox_engine(7));
  EXPECT_LE(std::uniform_int_distribution<>(1, 6)(engine), 6);
  EXPECT_EQ(engine.get_offset(), 1U);
}

}  // namespace
}  // namespace tandem
