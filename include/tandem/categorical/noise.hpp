// The noise of a row of logits: a Gumbel value for each token, which depends on the row's 128 bits and the
// token's index alone. docs/streams.md defines it.
//
// The token with the greatest `logit / temperature - ln E` wins, where each `E` is a standard exponential.
// They are drawn from the top down. The least of a block's 32 is an exponential over 32, and is equally
// likely to be any token's. By lack of memory, each other one is that least plus an exponential of its own.
// So one word bounds the noise of a whole block, and most of the noise is never made.
#pragma once

#include "tandem/engine/philox4x32.hpp"
#include "tandem/math/exp.hpp"
#include "tandem/math/log.hpp"

namespace tandem::detail::categorical {

inline constexpr uint32_t BLOCK_TOKENS = 32;
inline constexpr uint32_t MOST_TOKENS = 1 << 24;

// Noise is a whole number of these units, so that scores can be compared exactly.
inline constexpr float NOISE_UNIT = 0x1p-22F;

// The row's bits key a Philox stream. It has a *lead* word for each block, then a *fine* word for each block,
// and then a word for each token.
inline constexpr uint32_t FINE_WORDS = MOST_TOKENS / BLOCK_TOKENS;
inline constexpr uint32_t TOKEN_WORDS = 2 * FINE_WORDS;

TANDEM_FN Block four_words(const Key& key, uint32_t first) {
  return Philox4x32::block(key, Wide<uint32_t>{first / 4, 0});
}

TANDEM_FN uint32_t word_of(const Key& key, uint32_t number) {
  const Block four = four_words(key, number);
  return number % 4 < 2 ? (number % 2 == 0 ? four.w[0] : four.w[1])
                        : (number % 2 == 0 ? four.w[2] : four.w[3]);
}

// The place in its block of the token that has the least exponential.
TANDEM_FN uint32_t holder_of(uint32_t lead) { return lead % BLOCK_TOKENS; }

// A small uniform gives a small exponential, so this keeps its precision where rare tokens win.
TANDEM_FN Rounded<float> exponential_from(Rounded<float> uniform) {
  const Rounded<float> u = at_most(uniform, 1 - 0x1p-24F);
  return -LogOnePlus<Rounded<float>>(1.0F - u, -u).whole();
}

TANDEM_FN Rounded<float> least_exponential(uint32_t lead, uint32_t fine) {
  const Rounded<float> coarse = to_real<float>(lead / BLOCK_TOKENS) * 0x1p-27F;
  return exponential_from(fma(to_real<float>((fine >> 1) | 1), 0x1p-58F, coarse)) * (1.0F / BLOCK_TOKENS);
}

TANDEM_FN Rounded<float> own_exponential(uint32_t word) {
  return exponential_from(to_real<float>((word >> 1) | 1) * 0x1p-31F);
}

// `-ln E` is from -3 to 44.
TANDEM_FN int32_t noise_from(Rounded<float> exponential) {
  return static_cast<int32_t>((minus_log<1>(exponential) * (1 / NOISE_UNIT)).raw);
}

// At least `-ln E`, where `E` comes from this word, with no logarithm: an exponential is at least its
// uniform, and a float's bits, read as an integer, are at most its logarithm to the base 2.
TANDEM_FN float noise_bound(uint32_t word) {
  constexpr float ln2 = 0.69314718F;
  const auto bits = bit_cast<int32_t>(static_cast<float>(static_cast<int32_t>(word / BLOCK_TOKENS)));
  return ((127 + 27) * ln2) - (static_cast<float>(bits) * (ln2 * 0x1p-23F));
}

// The same for all the tokens of a block. The constant is ln 32.
TANDEM_FN float block_noise_bound(uint32_t lead) { return noise_bound(lead) + 3.4657359F; }

}  // namespace tandem::detail::categorical
