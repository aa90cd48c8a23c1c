// A generator of either engine as its saved line.
#pragma once

#include <sstream>

#include "runtime/registry.hpp"
#include "tandem/state_io.hpp"

namespace tandem::runtime {

inline std::string line_of(const AnyGenerator& rng) {
  std::ostringstream out;
  std::visit([&](const auto& each) { out << each; }, rng);
  return out.str();
}

// Throws unless `line` is a saved generator, and nothing more.
inline AnyGenerator parse_generator(const std::string& line) {
  for (AnyGenerator rng : {AnyGenerator(Rng()), AnyGenerator(Philox())}) {
    std::istringstream in(line);
    std::string rest;
    if (std::visit([&](auto& each) { return in >> each && !(in >> rest); }, rng)) return rng;
  }
  throw std::invalid_argument("tandem: this is not a saved state of version 1, or it is cut short");
}

}  // namespace tandem::runtime
