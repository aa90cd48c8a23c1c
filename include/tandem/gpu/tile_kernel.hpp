// The body of a GPU's fill by tiles. gpu/tile_layout.hpp explains its shape, and gpu/fill_kernel.hpp what a
// `Team` is. This one needs no warps.
#pragma once

#include "tandem/gpu/local_copy.hpp"
#include "tandem/gpu/tile_layout.hpp"

namespace tandem::detail::gpu {

template <class PlanType, class Sink>
class TileKernel {
  using S = typename PlanType::Sampler;
  using Engine = typename PlanType::Engine;
  static constexpr unsigned UNIT_BITS = S::width * S::values;

 public:
  static constexpr unsigned THREADS = TILE_THREADS;

  struct LocalMemory {
    Packet<uint32_t, 4> blocks[tile_shape<S>().blocks];
    LocalTable<S> table;
  };

#ifndef __CUDACC_RTC__
  TileKernel(const PlanType& plan, const Region& region, const Sink& sink)
      : plan_(plan),
        region_(region),
        sink_(sink),
        layout_(choose_tiles(tile_shape<S>(), region_, sink.step(), steps_to_seek(plan),
                             PlanType::has_one_stream)) {}

  uint64_t groups() const { return layout_.groups; }
#endif

  template <class Team>
  TANDEM_FN void operator()(const Team& team, LocalMemory& memory) const {
    run(team, memory, sink_);
  }

  // With a sink of the thread's own, which has the strides of the kernel's.
  template <class Team, class Own>
  TANDEM_FN void run(const Team& team, LocalMemory& memory, const Own& sink) const {
    const auto& plan = plan_.resolve();
    const auto table = plan.sampler.table(LocalCopy<THREADS>{memory.table, team.thread()});
    const Tile tile = locate(team.group());

    const uint32_t items = (layout_.one_segment ? 1 : tile.runs) * layout_.pieces * layout_.columns;
    TANDEM_ROLLED
    for (uint32_t item = team.thread(); item < items; item += THREADS) make(plan, tile, item, memory);
    team.sync_group();

    const uint32_t fast = layout_.across ? layout_.threads_across : layout_.threads_along;
    const uint32_t slow = team.thread() / fast;
    const uint32_t along = layout_.across ? slow : team.thread() - (slow * fast);
    if (along >= layout_.threads_along) return;
    TANDEM_ROLLED
    for (uint32_t run = layout_.across ? team.thread() - (slow * fast) : slow; run < tile.runs;
         run += layout_.threads_across)
      map(plan, table, part_of(plan, tile, run, sink), tile.length, along, memory);
  }

 private:
  struct Tile {
    uint64_t first_run, first_element;
    uint32_t runs, length;
  };

  TANDEM_FN Tile locate(uint64_t group) const {
    const uint64_t along = layout_.groups == layout_.tiles_across ? 0 : group / layout_.tiles_across;
    const uint64_t first_run = (group - (along * layout_.tiles_across)) * layout_.runs;
    const uint64_t first_element = along * layout_.length;
    return {first_run, first_element,
            static_cast<uint32_t>(least<uint64_t>(region_.runs - first_run, layout_.runs)),
            static_cast<uint32_t>(least<uint64_t>(region_.length - first_element, layout_.length))};
  }

  // Where a stretch of elements has its bits. If it starts within a pair, it takes in that pair's first.
  struct Stretch {
    uint64_t position;
    uint32_t skipped, units;
  };

  template <class Resolved>
  static TANDEM_FN Stretch stretch_of(const Resolved& plan, uint64_t index, uint32_t length) {
    const uint64_t in_stream = plan.in_stream(index);
    const uint32_t skipped = static_cast<uint32_t>(in_stream) % S::values;
    return {plan.start + ((in_stream - skipped) * S::width), skipped, divide_up(skipped + length, S::values)};
  }

  template <class Resolved>
  TANDEM_FN void make(const Resolved& plan, const Tile& tile, uint32_t item, LocalMemory& memory) const {
    const uint32_t column = item % layout_.columns;
    const uint32_t segment =
        layout_.pieces == 1 ? item / layout_.columns : item / layout_.columns / layout_.pieces;
    const uint32_t piece = (item / layout_.columns) - (segment * layout_.pieces);
    const uint64_t index = region_.run(tile.first_run + segment).index + tile.first_element;
    const Engine engine = plan.engine_of(index);
    const Stretch stretch = stretch_of(plan, index, tile.length * (layout_.one_segment ? tile.runs : 1));
    const uint64_t first = stretch.position / BLOCK_BITS;

    // These count blocks from `first`. Pieces end where chunks do, so that only the first has to seek.
    const uint32_t off_grid =
        layout_.pieces == 1 ? 0 : static_cast<uint32_t>(first) & (layout_.piece_blocks - 1);
    const uint32_t end =
        least(((piece + 1) * layout_.piece_blocks) - off_grid,
              divide_up((static_cast<uint32_t>(stretch.position) % BLOCK_BITS) + (stretch.units * UNIT_BITS),
                        BLOCK_BITS));
    uint32_t at = (piece == 0 ? 0 : (piece * layout_.piece_blocks) - off_grid) + column;

    Packet<uint32_t, 4>* blocks = memory.blocks + (segment * layout_.pitch);
    TANDEM_ROLLED
    while (at < end) {
      const uint64_t row = (first + at) / ROW_BLOCKS;
      auto state = seek(engine, row, (first + at) % ROW_BLOCKS);
      const uint32_t stop = least(end, at + (ROW_BLOCKS * (chunk_length_of(engine) - depth_of(engine, row))));
      for (; at < stop; at += ROW_BLOCKS) store_local(blocks[at].item, Engine::next(state).w);
    }
  }

  // The words of the unit that starts at `bit` of local memory. Each is aligned to its size.
  static TANDEM_FN UnitWords<S> read(const LocalMemory& memory, uint32_t bit) {
    constexpr unsigned part = least(greatest(S::width / 32, 1U), 4U);
    const auto* from =
        reinterpret_cast<const unsigned char*>(memory.blocks) + (S::width < 32 ? bit / 32 * 4 : bit / 8);
    uint32_t words[8] = {};
    load_words<divide_up(UNIT_BITS, 32U), part>(reinterpret_cast<const uint32_t*>(from), words);
    if constexpr (S::width < 32) words[0] >>= bit % 32;
    return words_at<S>(join_words(words), 0);
  }

  // A run's part of the tile. Its units count from the first of `stretch`.
  template <class Own>
  struct Part {
    Stretch stretch;
    uint64_t index;  // in the fill, of unit 0
    uint32_t bit;    // in local memory, likewise
    Own sink;        // likewise
  };

  template <class Resolved, class Own>
  TANDEM_FN Part<Own> part_of(const Resolved& plan, const Tile& tile, uint32_t number,
                              const Own& sink) const {
    const Run run = region_.run(tile.first_run + number);
    const Stretch stretch = stretch_of(plan, run.index + tile.first_element, tile.length);
    uint32_t bit =
        (number * layout_.pitch * BLOCK_BITS) + (static_cast<uint32_t>(stretch.position) % BLOCK_BITS);
    if (PlanType::has_one_stream && layout_.one_segment) {
      const uint64_t origin = stretch_of(plan, run.index - (uint64_t{number} * tile.length), 0).position;
      bit = static_cast<uint32_t>(stretch.position - (origin / BLOCK_BITS * BLOCK_BITS));
    }
    const int64_t along = static_cast<int64_t>(tile.first_element) - stretch.skipped;
    return {stretch, run.index + static_cast<uint64_t>(along), bit, sink.for_run(run).from(along)};
  }

  template <class Table, class Own>
  static TANDEM_FN Unit<S> attempt(const S& sampler, const Table& table, const Part<Own>& part, uint32_t unit,
                                   const LocalMemory& memory) {
    return first_attempt(sampler, table, read(memory, part.bit + (unit * UNIT_BITS)).word,
                         part.index + (uint64_t{unit} * S::values));
  }

  // Maps every `threads_along`-th unit, from `along` on.
  template <class Resolved, class Table, class Own>
  TANDEM_FN void map(const Resolved& plan, const Table& table, const Part<Own>& part, uint32_t length,
                     uint32_t along, const LocalMemory& memory) const {
    const uint32_t step = layout_.threads_along;
    const uint32_t end = (part.stretch.skipped + length) / S::values;
    if constexpr (S::can_miss) {
      // A retry holds up the whole warp. So each thread notes its misses, and they retry side by side.
      TANDEM_ROLLED
      for (uint32_t first = along; first < end; first += 32 * step) {
        uint32_t missed =
            map_whole(plan.sampler, table, part, first, least(end, first + (32 * step)), memory);
        TANDEM_ROLLED
        for (; missed != 0; missed &= missed - 1) {
          const uint32_t i = first + (lowest_bit(missed) * step);
          auto fallback =
              fallback_at<S>(plan.parent_of(part.index), part.stretch.position + (uint64_t{i} * UNIT_BITS));
          part.sink.put(i, retry_unit(plan.sampler, fallback, read(memory, part.bit + (i * UNIT_BITS)).word,
                                      part.index + i));
        }
      }
    } else {
      map_whole(plan.sampler, table, part, part.stretch.skipped + along, end, memory);
    }
    if constexpr (S::values == 2) {
      // The run may have half a pair at either end. Edge 0 is the last, and edge 1 the first.
      TANDEM_ROLLED
      for (uint32_t edge = along; edge < 2; edge += step) {
        if (edge == 0 ? end == part.stretch.units : part.stretch.skipped == 0) continue;
        const Unit<S> unit = attempt(plan.sampler, table, part, edge == 0 ? end : 0, memory);
        part.sink.put(edge == 0 ? 2 * end : 1, edge == 0 ? unit.value[0] : unit.value[1]);
      }
    }
  }

  // Returns a bit for each turn that missed.
  template <class Table, class Own>
  TANDEM_FN uint32_t map_whole(const S& sampler, const Table& table, const Part<Own>& part, uint32_t first,
                               uint32_t end, const LocalMemory& memory) const {
    const uint32_t step = layout_.threads_along;
    uint32_t missed = 0;
    uint32_t turn = 1;
    // An array's address is cheaper to step than to compute.
    std::conditional_t<is_store<Own>, Own, const Own&> sink = part.sink;
    if constexpr (is_store<Own>) sink = sink.from(int64_t{first} * S::values);
    for (uint32_t i = first; i < end; i += step, turn *= 2) {
      const Unit<S> unit = attempt(sampler, table, part, i, memory);
      TANDEM_UNROLL
      for (unsigned k = 0; k < S::values; ++k) {
        if (Own::rewritable || !unit.missed)
          sink.put((is_store<Own> ? 0 : int64_t{i} * S::values) + k, unit.value[k]);
      }
      if constexpr (is_store<Own>) sink = sink.from(int64_t{step} * S::values);
      if (unit.missed) missed |= turn;
    }
    return missed;
  }

  // src/runtime/cuda/fill_launch.hpp lays these out by hand, in this order.
  PlanType plan_;
  Region region_;
  Sink sink_;
  TileLayout layout_;
};

}  // namespace tandem::detail::gpu
