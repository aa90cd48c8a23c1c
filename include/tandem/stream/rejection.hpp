// The base of a sampler that, after a miss, tries the same map on fresh bits until it hits.
#pragma once

#include "tandem/stream/unit.hpp"

namespace tandem {

// `Self::map` returns an `Attempt`. `Purpose` names the fallback streams; stream/purposes.hpp lists those
// taken.
template <class Self, class T, unsigned Width, uint64_t Purpose>
struct Rejection : Sampler<Self, T, Width> {
  static constexpr bool can_miss = true;
  static constexpr uint64_t purpose = Purpose;

  template <class W>
  static TANDEM_FN std::true_type starts_afresh(const W* /*words*/) {
    return {};
  }

  template <class Fallback, class W>
  TANDEM_FN T retry(Fallback& fallback, const W* /*words*/) const {
    using namespace detail;
    const auto& self = static_cast<const Self&>(*this);
    for (;;) {
      Unit<Self> unit = first_attempt(self, self.table(InPlace{}), draw_words<Self>(fallback).word, 0);
      if (!unit.missed) return unit.value[0];
    }
  }
};

}  // namespace tandem
