// Which cores a fill's threads may run on.
#pragma once

#include <sched.h>

#include <filesystem>

namespace tandem::detail::cpu {

struct CoreSet {
  cpu_set_t sets[16];  // 16384 cores
  bool widened;        // it may have more than a new thread inherits

  unsigned count() const { return static_cast<unsigned>(CPU_COUNT_S(sizeof(sets), sets)); }
};

// The calling thread's cores, and those that OpenMP has taken from it by binding it to one place.
CoreSet process_cores();

// The least CPU quota of this process's control groups, in cores, rounded up. It is the largest `unsigned` if
// there is none. `root` holds `proc` and `sys`.
unsigned quota_cores(const std::filesystem::path& root);

}  // namespace tandem::detail::cpu
