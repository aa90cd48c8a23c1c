// Which of a fill's elements to make.
#pragma once

#include "tandem/base/bits.hpp"

namespace tandem::detail {

// The size of a step, whichever way it goes.
TANDEM_FN uint64_t distance(int64_t step) {
  return step < 0 ? 0 - static_cast<uint64_t>(step) : static_cast<uint64_t>(step);
}

// Consecutive elements of a fill, from `index` on. They go to the sink from `offset` on.
struct Run {
  uint64_t index;
  int64_t offset;
};

// `runs` runs of `length` elements each, on a grid.
struct Region {
  static constexpr unsigned MOST_AXES = 8;

  // Fastest first. From one run to the next along an axis, `step` is added.
  struct Axis {
    uint64_t count;
    Run step;
  };

  Run first;
  uint64_t length, runs;
  uint32_t rank;
  Axis axes[MOST_AXES];

  static TANDEM_FN Region whole(uint64_t n) { return {{0, 0}, n, 1, 0, {}}; }

  TANDEM_FN uint64_t size() const { return runs * length; }

  TANDEM_FN Run run(uint64_t number) const {
    Run at = first;
#ifdef __SYCL_DEVICE_ONLY__
    TANDEM_UNROLL  // indexing would copy a kernel's argument to each thread's stack
#else
    TANDEM_ROLLED
#endif
    for (unsigned i = 0; i < MOST_AXES; ++i) {
      if (i >= rank) break;
      const uint64_t rest = i + 1 < rank ? number / axes[i].count : 0;
      const uint64_t along = number - (rest * axes[i].count);
      at = {at.index + (along * axes[i].step.index),
            at.offset + (static_cast<int64_t>(along) * axes[i].step.offset)};
      number = rest;
    }
    return at;
  }
};

}  // namespace tandem::detail
