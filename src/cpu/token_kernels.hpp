// The loops of `categorical`, compiled once for each instruction set.
#pragma once

#include "tandem/categorical/job.hpp"

namespace tandem::detail::cpu {

// Rows this short, without filters, are drawn side by side, with all their noise.
inline constexpr uint32_t SHORT_ROW_TOKENS = 2 * categorical::BLOCK_TOKENS;
inline constexpr size_t ROWS_AT_ONCE = 32;

// For one row, each with room for all its blocks. The caller has made the leads.
struct TokenWorkspace {
  void* levels;
  const uint32_t* leads;
  float* bounds;
};

// The options are valid. A bad row gives `NO_TOKEN`.
struct TokenKernel {
  int64_t (*draw_row)(const categorical::Job& job, uint64_t index, const categorical::Options& options,
                      const Key& bits, const TokenWorkspace& workspace);

  // Tokens `first` to `first + count` of the job's region, at most `ROWS_AT_ONCE`. It leaves to `draw_row`
  // those that it gives as `NO_TOKEN`.
  void (*draw_short_rows)(const categorical::Job& job, uint64_t first, size_t count, const Key* bits,
                          int64_t* tokens);
};

// In the order of `logit_type_number`.
struct TokenKernels {
  TokenKernel of_type[4];
};

extern const TokenKernels baseline_tokens, avx2_tokens, avx512_tokens, neon_tokens;

}  // namespace tandem::detail::cpu
