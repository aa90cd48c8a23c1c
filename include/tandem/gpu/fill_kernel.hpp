// The body of every GPU fill. gpu/tiling.hpp explains its shape.
//
// A `Team` is the launcher's view of a thread: `group()`, `thread()` in it and `sync_group()`; and within its
// warp of 32, `sync()`, `ballot(flag)` and `from_previous(word)`.
#pragma once

#include "tandem/gpu/warp_filler.hpp"

namespace tandem::detail::gpu {

// Copies a sampler's arrays to local memory, one after another, with the whole group.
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
};

// A launcher runs `groups()` groups of `THREADS` threads over this, each group with a `Memory` of local
// memory.
template <class PlanType, class Sink>
class FillKernel {
  using S = typename PlanType::Sampler;
  using RunSink = SinkForRun<Sink>;
  static constexpr unsigned TABLE_BYTES = S::guide_words != 0 ? 4 * S::guide_words : S::table_bytes;

 public:
  // A table is copied once a group, so those groups are larger, as far as local memory holds their misses.
  static constexpr unsigned THREADS = TABLE_BYTES != 0 && S::width <= BLOCK_BITS ? 256 : 128;
  static constexpr unsigned WARPS = THREADS / WARP;
  // Longer strips spread the set-up and the last, half-empty retry. Shorter ones keep the stores closer
  // together.
  static constexpr uint32_t STRIP_ROWS =
      S::is_light ? 32 : (S::width >= BLOCK_BITS || S::values == 2 ? 128 : 64);

  struct Memory {
    WarpMemory<S> warps[WARPS];
    Packet<uint32_t, 4> table[greatest(TABLE_BYTES / 16, 1U)];
  };

  FillKernel(const PlanType& plan, const Region& region, const Sink& sink)
      : plan_(plan),
        region_(region),
        sink_(sink),
        tiling_(choose_tiling<Shape<S, RunSink>>(
            region, PlanType::Engine::seeks_by_stepping ? plan.chunk_length() : 1, STRIP_ROWS)) {}

  uint64_t groups() const {
    return divide_up<uint64_t>(tiling_.strips_per_run * region_.runs, THREADS / ROW_BLOCKS);
  }

  template <class Team>
  TANDEM_FN void operator()(const Team& team, Memory& memory) const {
    const auto& plan = plan_.resolve();
    const auto table = local_table(plan.sampler, team.thread(), memory);
    if constexpr (TABLE_BYTES != 0) team.sync_group();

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
  static TANDEM_FN auto local_table(const S& sampler, unsigned thread, Memory& memory) {
    if constexpr (S::guide_words != 0) {
      auto* words = reinterpret_cast<uint32_t*>(memory.table);
      for (uint32_t i = thread; i < sampler.guide_size(); i += THREADS) words[i] = sampler.guide_word(i);
      return Guide{words};
    } else {
      return sampler.table(LocalCopy<THREADS>{memory.table, thread});
    }
  }

  PlanType plan_;
  Region region_;
  Sink sink_;
  Tiling tiling_;
};

}  // namespace tandem::detail::gpu
