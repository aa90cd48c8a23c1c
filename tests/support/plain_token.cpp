#include "support/plain_token.hpp"

#include <algorithm>
#include <cmath>

#include "tandem/categorical/scores.hpp"

namespace tandem::test {

using namespace detail::categorical;

TokenCases::TokenCases(uint64_t length, uint64_t rows) : length(length) {
  Rng rng(length);
  const auto one_of = [&]<class T>(std::initializer_list<T> choices) {
    return choices.begin()[rng.urand(static_cast<uint32_t>(choices.size()))];
  };
  for (uint64_t row = 0; row < rows; ++row) {
    for (uint64_t i = 0; i < length; ++i) {
      const float x = (8 * rng.frand()) - 4;
      const float kinds[] = {x, x + (rng.urand(100) == 0 ? 12.0F : 0), 3, std::round(x),
                             i + 1 == length || rng.urand(20) == 0 ? x : -INFINITY};
      logits.push_back(kinds[row % 5]);
    }
    temperatures.push_back(row == 8 ? 0 : one_of({0.2F, 1.0F, 3.0F}));
    top_ks.push_back(one_of({0, 0, 2, 5, 50, 700}));
    top_ps.push_back(one_of({1.0, 0.9, 0.3, 0.01}));
    min_ps.push_back(one_of({0.0, 0.0, 0.2}));
  }
}

int64_t TokenCases::plain_token(uint64_t row, const Key& bits, bool filtered) const {
  const float* own = logits.data() + (row * length);
  std::vector<uint32_t> kept;
  for (uint32_t i = 0; i < length; ++i) {
    if (own[i] != -INFINITY) kept.push_back(i);
  }
  std::ranges::stable_sort(kept, [&](uint32_t a, uint32_t b) { return own[a] > own[b]; });
  if (temperatures[row] == 0) return kept[0];
  const Temperature temperature(temperatures[row]);
  const auto gap = [&, top = own[kept[0]]](uint32_t token) { return temperature.gap(own[token], top); };

  if (filtered) {
    if (top_ks[row] != 0) kept.resize(std::min<size_t>(kept.size(), top_ks[row]));
    uint64_t all = 0;
    for (const uint32_t token : kept) all += weight_of(gap(token));
    const double target = Options::shortened(top_ps[row]) * (1 - 0x1p-22) * static_cast<double>(all);
    size_t count = 0;
    for (uint64_t sum = 0; count < kept.size() && static_cast<double>(sum) < target;)
      sum += weight_of(gap(kept[count++]));
    if (top_ps[row] != 1) kept.resize(count);
    std::erase_if(kept, [&](uint32_t token) { return gap(token).raw < std::log(min_ps[row]); });
  }

  Score best = {};
  for (const uint32_t token : kept) {
    const uint32_t lead = word_of(bits, token / 32);
    detail::Rounded<float> exponential = least_exponential(lead, word_of(bits, FINE_WORDS + (token / 32)));
    if (token % 32 != lead % 32)
      exponential = exponential + own_exponential(word_of(bits, TOKEN_WORDS + token));
    const Score score = {own[token], noise_from(exponential), token};
    if (token == kept[0] || temperature.beats(score, best)) best = score;
  }
  return best.token;
}

}  // namespace tandem::test
