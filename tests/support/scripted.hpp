#pragma once

#include "tandem/base/bits.hpp"

namespace tandem::test {

// A fallback stream of chosen 64-bit draws.
struct Scripted {
  const uint64_t* next;

  template <unsigned Width>
  TANDEM_FN uint64_t bits() {
    static_assert(Width == 64);
    return *next++;
  }
};

}  // namespace tandem::test
