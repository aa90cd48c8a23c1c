// The subcommands of `tandem`. Each throws for bad input or a failed write.
#pragma once

#include <optional>

#include "runtime/device.hpp"

namespace tandem::cli {

struct GenerateOptions {
  std::string distribution = "standard", type, format, output, engine = "tandem", across;
  std::vector<std::string> parameters;
  std::optional<uint64_t> count, chunk_length;
  uint64_t seed = 0, seed_high = 0, position = 0, words = 4;
};

// Decimal, hexadecimal after 0x, or such as 1e6. It is read exactly.
uint64_t parse_count(const std::string& option, const std::string& text);

void generate(const GenerateOptions& options);

// Whether all held. `answers` names a file, or is empty.
bool check(const std::string& answers);

}  // namespace tandem::cli
