// Rows of logits with options, and their tokens by the definition, with no shortcut.
#pragma once

#include <vector>

#include "tandem/core.hpp"

namespace tandem::test {

struct TokenCases {
  // Rows take turns at being spread, peaked, flat, full of ties and mostly masked.
  TokenCases(uint64_t length, uint64_t rows);

  int64_t plain_token(uint64_t row, const Key& bits, bool filtered) const;

  uint64_t length;
  std::vector<float> logits, temperatures;
  std::vector<int32_t> top_ks;
  std::vector<double> top_ps, min_ps;
};

}  // namespace tandem::test
