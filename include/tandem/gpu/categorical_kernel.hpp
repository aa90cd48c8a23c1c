// The bodies of a device's `categorical`. A short row takes a thread, and a longer one a group, whose threads
// each read whole blocks. Neither needs warps, or memory beyond the group's own.
#pragma once

#include "tandem/categorical/job.hpp"

namespace tandem::detail::gpu {

template <class T>
struct ShortRowKernel {
  static constexpr uint32_t MOST_TOKENS = 128;

  categorical::Job job;

  TANDEM_FN void operator()(uint64_t i) const {
    typename categorical::Levels<T>::Level level;
    job.draw<T>(categorical::Alone{}, i, {&level, 1, nullptr, nullptr});
  }
};

template <class T, unsigned Threads>
struct LongRowKernel {
  using Level = typename categorical::Levels<T>::Level;
  static constexpr unsigned THREADS = Threads;

  // In the larger group, a cell of floats is one block up to 262144 tokens.
  static constexpr uint32_t CELLS = size_t{128} * Threads / sizeof(Level);

  // Room for the largest value that a team combines.
  struct Slot {
    uint64_t words[2];
  };

  struct LocalMemory {
    Level levels[CELLS];
    Slot slots[Threads];
  };

  categorical::Job job;

  TANDEM_FN uint64_t groups() const { return job.region.size(); }

  template <class Group>
  TANDEM_FN void operator()(const Group& group, LocalMemory& memory) const {
    job.draw<T>(Team<Group>{group, memory.slots}, group.group(), {memory.levels, CELLS, nullptr, nullptr});
  }

 private:
  template <class Group>
  struct Team {
    static constexpr uint32_t SIZE = Threads;

    const Group& group;
    Slot* slots;

    TANDEM_FN uint32_t thread() const { return group.thread(); }

    template <class Value, class Function>
    TANDEM_FN Value combine(Value value, const Function& function) const {
      static_assert(sizeof(Value) <= sizeof(Slot));
      auto* values = reinterpret_cast<Value*>(slots);
      group.sync_group();  // until all have read the result before
      values[thread()] = value;
      TANDEM_ROLLED
      for (uint32_t half = Threads / 2; half != 0; half /= 2) {
        group.sync_group();
        if (thread() < half) values[thread()] = value = function(value, values[thread() + half]);
      }
      group.sync_group();
      return values[0];
    }
  };
};

// Calls `each(kernel)` or `in_groups(kernel)` with the kernel that suits the rows' length.
template <class T, class Each, class InGroups>
auto with_categorical_kernel(const categorical::Job& job, const Each& each, const InGroups& in_groups) {
  if (job.categories <= ShortRowKernel<T>::MOST_TOKENS) return each(ShortRowKernel<T>{job});
  return job.categories <= 4096 ? in_groups(LongRowKernel<T, 32>{job})
                                : in_groups(LongRowKernel<T, 256>{job});
}

}  // namespace tandem::detail::gpu
