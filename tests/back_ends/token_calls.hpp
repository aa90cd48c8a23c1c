// `categorical` against its plain definition, which makes all the noise and sorts, for the `Target` of
// in_kernels.hpp. tests/programs/test_categorical.py has the independent model and the law.
#pragma once

#include "back_ends/in_kernels.hpp"
#include "support/errors.hpp"
#include "support/plain_token.hpp"

namespace tandem::test::TANDEM_TARGET {

class Tokens : public InKernels {
 protected:
  template <class T>
  const T* placed(const std::vector<T>& entries) {
    return static_cast<const T*>(
        memory_.emplace_back(Target::device().upload(entries.data(), entries.size() * sizeof(T))).get());
  }

 private:
  std::vector<std::shared_ptr<void>> memory_;
};

// The lengths are for each kernel, for rows that are not aligned, and for cells of several blocks.
TANDEM_TEST(Tokens, EqualThePlainDefinition) {
  for (const uint64_t length : {1, 7, 64, 100, 1001, 5000, 270000}) {
    const TokenCases cases(length, length > 1001 ? 5 : 40);
    const uint64_t rows = cases.temperatures.size();
    const Logits logits{placed(cases.logits), rows, length};
    const Sampling sampling = {placed(cases.temperatures), placed(cases.top_ks), placed(cases.top_ps),
                               placed(cases.min_ps)};
    Rng rng = Rng::from_key({{1, 2, 3, 4}}, 5);
    const auto tokens = made<int64_t>(2 * rows, [&](int64_t* out) {
      tandem::categorical(Target::where(), out, logits, rng, sampling);
      tandem::categorical(Target::where(), out + rows, logits, rng, {.temperature = sampling.temperature});
    });
    EXPECT_EQ(rng.position(), 128 * (1 + (2 * rows)));
    for (uint64_t i = 0; i < 2 * rows; ++i)
      EXPECT_EQ(tokens[i], cases.plain_token(i % rows, block_at(rng.engine(), 128 * (1 + i)), i < rows))
          << length << " " << i;
  }
}

TANDEM_TEST(Tokens, FollowTheirSeedsInAnyLayout) {
  const TokenCases cases(300, 1);
  std::vector<float> backwards(600);
  for (size_t i = 0; i < 300; ++i) backwards[598 - (2 * i)] = cases.logits[i];
  const Logits logits{placed(backwards) + 598, 3, 300, 0, -2};
  const std::vector<uint64_t> seeds = {5, ~uint64_t{0}, 5};
  const std::vector<int32_t> positions = {0, 1, 2};
  const Philox rng(9);
  const Sampling sampling = {.temperature = cases.temperatures[0]};
  const auto tokens = made<int64_t>(6, [&](int64_t* out) {
    categorical_split(Target::where(), out, logits, rng, placed(seeds), sampling);
    categorical_split(Target::where(), out + 3, logits, rng, placed(seeds), placed(positions), sampling);
  });
  for (size_t r = 0; r < 3; ++r) {
    const Philox child = rng.split(seeds[r]);
    EXPECT_EQ(tokens[r], cases.plain_token(0, block_at(child.engine(), 0), false));
    EXPECT_EQ(tokens[3 + r], cases.plain_token(0, block_at(child.split(r).engine(), 0), false));
  }
}

TANDEM_TEST(Tokens, ABadRowIsRefusedOrMarked) {
  constexpr float infinity = std::numeric_limits<float>::infinity();
  for (const uint64_t length : {3, 200}) {
    std::vector<float> entries(5 * length, -infinity);
    entries[1] = entries[length] = entries[2 * length] = entries[4 * length] = 0;
    entries[length + 2] = -std::numeric_limits<float>::quiet_NaN();
    entries[(3 * length) - 1] = infinity;
    const Logits logits{placed(entries), 5, length};
    const Sampling sampling = {.top_p = placed<float>({1, 1, 1, 1, 2})};
    Rng rng(1);
    const auto tokens = made<int64_t>(5, [&](int64_t* out) {
      const auto draw = [&](const Sampling& own) {
        tandem::categorical(Target::where(), out, logits, rng, own);
      };
      EXPECT_REFUSED("temperature", draw({.temperature = -1}));
      if (Target::device().is_host()) {
        EXPECT_REFUSED("row 1 of the logits", draw(sampling));
      } else {
        draw(sampling);
      }
    });
    const auto unwritten = static_cast<int64_t>(0xa5a5a5a5a5a5a5a5);
    EXPECT_EQ(tokens, Target::device().is_host() ? std::vector(5, unwritten)
                                                 : std::vector<int64_t>({1, -1, -1, -1, -1}));
    EXPECT_EQ(rng.position(), Target::device().is_host() ? 0U : 5 * 128U);
  }
}

}  // namespace tandem::test::TANDEM_TARGET
