// The body of a GPU's fill by strips. gpu/strip_layout.hpp explains its shape.
//
// A `Team` is the launcher's view of a thread: `group()`, `thread()` in it and `sync_group()`; and within its
// warp of `Warp` threads, `sync()`, `ballot(flag)` and `from_previous(word)`.
#pragma once

#include "tandem/gpu/warp_filler.hpp"

namespace tandem::detail::gpu {

// A launcher runs `groups()` groups of `THREADS` threads over this, each group with a `LocalMemory` of local
// memory.
template <class PlanType, class Sink, unsigned Warp = WARP>
class FillKernel {
  using S = typename PlanType::Sampler;
  using RunSink = SinkForRun<Sink>;

 public:
  static constexpr unsigned THREADS = strip_shape<S, RunSink>().threads;

  struct LocalMemory {
    WarpMemory<S, Warp> warps[THREADS / Warp];
    LocalTable<S> table;
  };

#ifndef __CUDACC_RTC__
  FillKernel(const PlanType& plan, const Region& region, const Sink& sink)
      : plan_(plan),
        region_(region),
        sink_(sink),
        layout_(choose_strips(strip_shape<S, RunSink>(), region, steps_to_seek(plan))) {}

  uint64_t groups() const { return layout_.groups; }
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
      const uint64_t run_number = least(number / layout_.strips_per_run, region_.runs - 1);
      run = region_.run(run_number);
      in_run -= run_number * layout_.strips_per_run;
    }
    const RunSink sink = sink_.for_run({0, 0});
    WarpFiller<Team, std::decay_t<decltype(plan)>, RunSink, Warp>(team, plan, sink,
                                                                  memory.warps[team.thread() / Warp])
        .run(table, plan.engine_of(run.index),
             locate_strip<S>(layout_, in_run, plan.start, plan.in_stream(run.index), run, region_.length,
                             sink));
  }

 private:
  // src/runtime/cuda/fill_launch.hpp lays these out by hand, in this order.
  PlanType plan_;
  Region region_;
  Sink sink_;
  StripLayout layout_;
};

}  // namespace tandem::detail::gpu
