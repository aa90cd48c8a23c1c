// The one runner of conformance/tandem.json, which the build compiles in.
#pragma once

#include "runtime/device.hpp"

namespace tandem::runtime {

struct Verdict {
  size_t cases = 0;  // that this device has a kernel for
  std::vector<std::string> failures;
};

// The text of the file.
std::string_view known_answers();

Verdict check_known_answers(Device& device, std::string_view json = known_answers());

// The same cases with this device's answers, as JSON with a case a line. It is how a new distribution gets
// its own.
std::string answer_cases(Device& device, std::string_view json);

}  // namespace tandem::runtime
