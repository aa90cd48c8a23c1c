// A shortcut must give the map's own result, above all beside the bits where that result changes.
#include <gtest/gtest.h>

#include <cmath>

#include <vector>

#include "tandem/core.hpp"
#include "tandem/distributions.hpp"

namespace tandem::test {
namespace {

// A word from `low` to `high` at which `result` changes, if it differs at those two.
template <class Result>
uint64_t edge_between(uint64_t low, uint64_t high, const Result& result) {
  for (const auto first = result(low); high - low > 1;) {
    const uint64_t middle = low + ((high - low) / 2);
    (result(middle) == first ? low : high) = middle;
  }
  return high;
}

// At any scale, from one bit to all.
uint64_t near(uint64_t word, Rng& rng) {
  const uint64_t distance = rng.urand64() >> rng.urand(64);
  return rng.bit() ? word + distance : word - distance;
}

template <class S>
std::vector<uint32_t> guide_of(const S& sampler) {
  EXPECT_LE(sampler.guide_size(), S::GUIDE_WORDS);
  std::vector<uint32_t> guide(sampler.guide_size());
  for (uint32_t i = 0; i < guide.size(); ++i) guide[i] = sampler.guide_word(i);
  return guide;
}

TEST(Shortcuts, AGuidedChoiceIsTheChoice) {
  Rng rng(1);
  for (const uint32_t m : {1, 2, 7, 1000, 4095, 4096, 4097}) {
    std::vector<double> weights(m);
    for (double& weight : weights) weight = rng.urand(8) == 0 ? 0 : std::exp(6 * rng.normal());
    weights[0] = 1;
    std::vector<uint64_t> cut(m);
    std::vector<uint32_t> alias(m);
    ChoiceTable table{};
    ASSERT_TRUE(choice_build(table, weights.data(), m, cut.data(), alias.data()));
    const Choice choice(table, 5);
    const std::vector<uint32_t> guide = guide_of(choice);
    const auto mapped = [&](uint64_t x) { return choice.map(table, x); };
    for (int i = 0; i < 2000; ++i) {
      const uint64_t start = rng.urand64();
      const uint64_t edge = edge_between(start, start + (~start / m), mapped);
      for (int k = 0; k < 100; ++k) {
        const uint64_t x = near(i == 0 ? 0 : edge, rng);
        ASSERT_EQ(choice.map(detail::Guide{guide.data()}, x), mapped(x)) << m << " weights, at " << x;
      }
    }
  }
}

TEST(Shortcuts, DonorsFoundByMasksAreThoseOfTheDefinition) {
  Rng rng(2);
  for (int trial = 0; trial < 3000; ++trial) {
    const size_t m = 1 + rng.urand(300);
    const uint64_t capacity = 1 + rng.urand(20);
    // Shares move at random, so the total stays. A few moves leave long runs of full entries.
    std::vector<uint64_t> cut(m, capacity);
    for (uint64_t move = rng.urand64(1 + (m << rng.urand(4))); move != 0; --move) {
      uint64_t& from = cut[rng.urand64(m)];
      const uint64_t share = rng.urand64(from + 1);
      from -= share;
      cut[rng.urand64(1 + rng.urand64(m))] += share;
    }
    std::vector<uint32_t> alias(m);
    auto plain_cut = cut;
    auto plain_alias = alias;
    detail::pair_with_donors(cut.data(), alias.data(), m, capacity);
    size_t donor = 0;
    for (size_t i = 0; i < m; ++i) {
      for (size_t served = i; served <= i && plain_cut[served] < capacity; served = donor) {
        while (plain_cut[donor] < capacity) ++donor;
        plain_alias[served] = static_cast<uint32_t>(donor);
        plain_cut[donor] -= capacity - plain_cut[served];
      }
    }
    ASSERT_EQ(cut, plain_cut) << trial;
    ASSERT_EQ(alias, plain_alias) << trial;
  }
}

TEST(Shortcuts, AGuidedCountIsTheCount) {
  using Count = detail::Count<uint64_t>;
  Rng rng(2);
  int which = 0;
  for (const Count& count :
       {Count(0), Count(1e-12), Count(1), Count(23.99), Count(24), Count(100.5), Count(114000), Count(115000),
        Count(0, 0.5), Count(1, 0.5), Count(47, 0.5), Count(48, 0.5), Count(20, 1), Count(100, 0.7),
        Count(1ULL << 60, 1e-17), Count(1ULL << 60, 1e-16)}) {
    const std::vector<uint32_t> guide = guide_of(count);
    for (int i = 0; i < 1000; ++i) {
      // Near 0 and 2^64 are the far tails.
      const uint64_t across = i % 2 == 0 ? rng.urand64() : near(0, rng);
      const uint64_t step =
          edge_between(across, ~uint64_t{0}, [&](uint64_t x) { return count.map(x, x).value; });
      const uint64_t level =
          edge_between(0, ~uint64_t{0}, [&](uint64_t y) { return count.map(across, y).missed; });
      for (int k = 0; k < 60; ++k) {
        const uint64_t x = k % 2 == 0 ? across : near(step, rng);
        const uint64_t y = near(level, rng);
        const auto expected = count.map(x, y);
        const auto got = count.map(detail::Guide{guide.data()}, x, y);
        ASSERT_EQ(got.missed, expected.missed) << "case " << which << ", at " << x << " and " << y;
        ASSERT_TRUE(got.missed || got.value == expected.value) << "case " << which << ", at " << x;
      }
    }
    ++which;
  }
}

template <class T>
void expect_the_defined_misses() {
  using R = detail::Rounded<T>;
  Rng rng(3);
  for (const T shape : {1.0, 1.5, 2.5, 10.0, 45.0, 1e4, 1e12}) {
    const detail::GammaProposal<R> proposal(shape);
    const R d = R(shape) + T(-1.0 / 3);
    for (int i = 0; i < 2000; ++i) {
      const R z = static_cast<T>(rng.normal(0, 3));
      const R y = z * (R(T(1.0 / 3)) / sqrt(d));
      const auto word = [](uint64_t bits) {
        return static_cast<detail::BitsOf<T>>(bits >> (64 - (8 * sizeof(T))));
      };
      const auto defined = [&](uint64_t bits) {
        if (!(R(-1) < y)) return true;
        const R sum = fma(y * y, fma(y, T(-1.0 / 3), T(0.5)), detail::LogOnePlus<R>(y + T(1), y).excess());
        return fma(d * sum, T(3), detail::minus_log<1>(detail::one_minus_uniform01(word(bits)))) < R(0);
      };
      const uint64_t edge = edge_between(0, ~uint64_t{0}, defined);
      for (int k = 0; k < 40; ++k) {
        const uint64_t bits = near(edge, rng);
        ASSERT_EQ(proposal(z, word(bits)).missed, defined(bits))
            << shape << ", z = " << z.raw << ", at " << bits;
      }
    }
  }
}

TEST(Shortcuts, GammasBoundsDecideAsItsLogarithmsDo) {
  expect_the_defined_misses<float>();
  expect_the_defined_misses<double>();
}

TEST(Shortcuts, AModerateLogNormalIsTheGeneralExponential) {
  for (const float z : {-13.9F, -5.8F, 0.0F, 5.8F, 13.9F}) {
    for (int i = -320; i < 320; ++i) {
      const auto check = [z](auto centre) {
        using T = decltype(centre);
        const detail::Rounded<T> normal = T(z);
        EXPECT_EQ(detail::to_bits(LogNormal<T>(centre, 1).shape(normal)),
                  detail::to_bits(detail::exponential_of(normal + centre)));
      };
      check(0.375F * static_cast<float>(i));
      check(2.5 * i);
    }
  }
}

}  // namespace
}  // namespace tandem::test
