// How uniform the permutations are.
#include <gtest/gtest.h>

#include <map>

#include "support/fit.hpp"
#include "tandem/distributions.hpp"

namespace tandem::test {
namespace {

Permutation order_of(uint64_t n, uint64_t key) {
  Rng rng(key);
  return {n, rng};
}

TEST(Orders, AllOfFourAreEquallyLikely) {
  std::map<uint64_t, double> seen;
  for (uint64_t key = 0; key < 240000; ++key) {
    const Permutation order = order_of(4, key);
    ++seen[(order[0] * 16) + (order[1] * 4) + order[2]];
  }
  std::vector<double> counts;
  counts.reserve(seen.size());
  for (const auto& each : seen) counts.push_back(each.second);
  ASSERT_EQ(counts.size(), 24U);
  EXPECT_GT(pearson(counts), FALSE_ALARM);
}

TEST(Orders, HaveOneFixedPointAndHalfAreOdd) {
  constexpr int keys = 4000;
  for (const uint64_t n : {150, 256, 257, 512, 1024}) {
    double fixed = 0;
    double odd = 0;
    for (uint64_t key = 0; key < keys; ++key) {
      const Permutation order = order_of(n, key);
      std::vector<bool> visited(n);
      uint64_t cycles = 0;
      for (uint64_t i = 0; i < n; ++i) {
        fixed += order[i] == i ? 1 : 0;
        cycles += visited[i] ? 0 : 1;
        for (uint64_t j = i; !visited[j]; j = order[j]) visited[j] = true;
      }
      odd += static_cast<double>((n - cycles) % 2);
    }
    EXPECT_NEAR(fixed, keys, 5 * std::sqrt(keys)) << n;
    EXPECT_NEAR(odd, keys / 2.0, 2.5 * std::sqrt(keys)) << n;
  }
}

// A short Feistel network keeps the difference of two places that share a row or a column too often.
TEST(Orders, PairsOfPlacesAreIndependent) {
  for (const uint64_t n : {257, 512, 4096, 65536}) {
    for (const uint64_t apart : {uint64_t{1}, uint64_t{1} << ((detail::bit_length(n - 1) + 1) / 2)}) {
      std::vector<double> differences(n - 1);
      for (uint64_t key = 0; key < 4000000 / n; ++key) {
        const Permutation order = order_of(n, key);
        for (uint64_t i = 0; i + apart < n; ++i)
          differences[((order[i + apart] + n - order[i]) % n) - 1] += (i & apart) == 0 ? 1 : 0;
      }
      EXPECT_GT(pearson(differences), FALSE_ALARM) << n << ", " << apart;
    }
  }
}

}  // namespace
}  // namespace tandem::test
