// Pearson's test of a sample against a distribution function.
#pragma once

#include <algorithm>
#include <boost/math/special_functions/gamma.hpp>
#include <functional>
#include <vector>

namespace tandem::test {

// A right sampler fails one test in this many. There are fewer than 1000, so a new seed fails the lot once in
// 1000 at most.
inline constexpr double FALSE_ALARM = 1e-6;

inline double pearson(const std::vector<double>& counts, const std::vector<double>& expected) {
  double sum = 0;
  for (size_t i = 0; i < counts.size(); ++i)
    sum += (counts[i] - expected[i]) * (counts[i] - expected[i]) / expected[i];
  return boost::math::gamma_q(static_cast<double>(counts.size() - 1) / 2, sum / 2);
}

inline double pearson(const std::vector<double>& counts) {
  double total = 0;
  for (const double count : counts) total += count;
  return pearson(counts, std::vector<double>(counts.size(), total / static_cast<double>(counts.size())));
}

// The p-value of `sample`. `below(x)` is the probability that a value is `x` or less. The bins' edges come
// from `pilot`, another sample: 100 of equal mass, and ever finer ones in each tail.
inline double fit(const std::vector<double>& sample, std::vector<double> pilot,
                  const std::function<double(double)>& below) {
  std::ranges::sort(pilot);
  std::vector<double> candidates;
  for (size_t i = 1; i < 100; ++i) candidates.push_back(pilot[i * pilot.size() / 100]);
  for (size_t i = pilot.size() / 200; i != 0; i /= 2)
    candidates.insert(candidates.end(), {pilot[i], pilot[pilot.size() - 1 - i]});
  std::ranges::sort(candidates);

  const auto n = static_cast<double>(sample.size());
  std::vector<double> edges;
  std::vector<double> expected;
  double used = 0;
  for (const double edge : candidates) {
    const double count = n * below(edge);
    if (count - used < 50 || n - count < 50) continue;
    edges.push_back(edge);
    expected.push_back(count - used);
    used = count;
  }
  if (edges.empty()) return 0;
  expected.push_back(n - used);
  std::vector<double> counts(expected.size());
  for (const double x : sample) ++counts[std::ranges::lower_bound(edges, x) - edges.begin()];
  return pearson(counts, expected);
}

}  // namespace tandem::test
