// Plain loops that the compiler vectorises, once for each instruction set. kernel_table.hpp has those that
// are written on lanes.
#pragma once

#include "tandem/categorical/job.hpp"
#include "tandem/sum/sum.hpp"

namespace tandem {
enum class InstructionSet : uint8_t;
}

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

struct Loops {
  TokenKernel tokens[4];  // in the order of `logit_type_number`
  void (*add_floats)(exact::Sum& sum, const float* terms, size_t count);
  void (*add_doubles)(exact::Sum& sum, const double* terms, size_t count);
};

extern const Loops baseline_loops, avx2_loops, avx512_loops, neon_loops;

// Throws if `instructions` is not supported.
const Loops& loops_for(InstructionSet instructions);

}  // namespace tandem::detail::cpu
