// The body of every GPU fill. gpu/tiling.hpp explains its shape.
//
// A `Team` is the launcher's view of a thread: `group()`, `thread()` in it and `sync_group()`; and within its
// warp of 32, `sync()`, `ballot(flag)` and `from_previous(word)`.
#pragma once

#include "tandem/gpu/warp_filler.hpp"

namespace tandem::detail::gpu {

// Puts a sampler's tables in local memory, one after another, with the whole group.
template <unsigned Threads>
struct LocalCopy {
  Packet<uint32_t, 4>* free;
  unsigned thread;

  template <class T>
  TANDEM_FN const T* operator()(const T* array, uint32_t count) {
    T* copy = reinterpret_cast<T*>(free);
    for (uint32_t i = thread; i < count; i += Threads) copy[i] = array[i];
    free += divide_up<size_t>(count * sizeof(T), sizeof(*free));
    return copy;
  }

  template <class S>
  TANDEM_FN Guide guide(const S& sampler) const {
    auto* words = reinterpret_cast<uint32_t*>(free);
    for (uint32_t i = thread; i < sampler.guide_size(); i += Threads) words[i] = sampler.guide_word(i);
    return {words};
  }
};

// A launcher runs `groups()` groups of `THREADS` threads over this, each group with a `LocalMemory` of local
// memory.
template <class PlanType, class Sink>
class FillKernel {
  using S = typename PlanType::Sampler;
  using RunSink = SinkForRun<Sink>;

 public:
  static constexpr unsigned THREADS = kernel_shape<S, RunSink>().threads;
  static constexpr unsigned WARPS = THREADS / WARP;

  struct LocalMemory {
    WarpMemory<S> warps[WARPS];
    Packet<uint32_t, 4> table[greatest(S::table_bytes / 16, 1U)];
  };

#ifndef __CUDACC_RTC__
  FillKernel(const PlanType& plan, const Region& region, const Sink& sink)
      : plan_(plan),
        region_(region),
        sink_(sink),
        tiling_(choose_tiling(kernel_shape<S, RunSink>(), region,
                              PlanType::Engine::seeks_by_stepping ? plan.chunk_length() : 1)) {}

  uint64_t groups() const { return kernel_shape<S, RunSink>().groups(tiling_, region_); }
#endif

  template <class Team>
  TANDEM_FN void operator()(const Team& team, LocalMemory& memory) const {
    const auto& plan = plan_.resolve();
    const auto table = plan.sampler.table(LocalCopy<THREADS>{memory.table, team.thread()});
    if constexpr (S::table_bytes != 0) team.sync_group();

    const uint64_t number = (team.group() * (THREADS / ROW_BLOCKS)) + (team.thread() / ROW_BLOCKS);
    Run run = region_.first;
    uint64_t in_run = number;
    if (region_.runs != 1) {
      const uint64_t run_number = least(number / tiling_.strips_per_run, region_.runs - 1);
      run = region_.run(run_number);
      in_run -= run_number * tiling_.strips_per_run;
    }
    const RunSink sink = sink_.for_run({0, 0});
    WarpFiller<Team, std::decay_t<decltype(plan)>, RunSink>(team, plan, sink,
                                                            memory.warps[team.thread() / WARP])
        .run(table, locate_strip<S>(tiling_, in_run, plan.start, run, region_.length, sink));
  }

 private:
  // src/runtime/cuda/device.cpp lays these out by hand, in this order.
  PlanType plan_;
  Region region_;
  Sink sink_;
  Tiling tiling_;
};

}  // namespace tandem::detail::gpu
