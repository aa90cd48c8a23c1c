// The body of every GPU fill. gpu/tiling.hpp explains its shape.
//
// A `Team` is the launcher's view of a thread: `group()`, `thread()` in it and `sync_group()`; and within its warp of 32,
// `sync()`, `ballot(flag)` and `from_previous(word)`.
#pragma once

#include "tandem/gpu/strip.hpp"

namespace tandem::detail::gpu {

TANDEM_FN uint32_t count_ones(uint32_t x) {
#ifdef __CUDA_ARCH__
  return static_cast<uint32_t>(__popc(x));
#else
  return static_cast<uint32_t>(__builtin_popcount(x));
#endif
}

// A retry costs the whole warp about 20 steps, so misses wait here until every thread can take one.
template <class S, bool = S::can_miss>
struct MissQueue {
  uint32_t element[2 * WARP];
  UnitWords<S> words[2 * WARP];
};

template <class S>
struct MissQueue<S, false> {};

template <class S>
struct WarpMemory {
  Windows windows;
  MissQueue<S> misses;
};

template <class Team, class PlanType, class Sink>
class TileFiller {
  using S = typename PlanType::Sampler;
  using T = typename S::value_type;
  using Sizes = Shape<S, Sink>;
  static constexpr unsigned PACKET = Sizes::packet;
  static constexpr unsigned PACKET_BITS = PACKET * S::width;
  static_assert(!S::can_miss || S::width >= 16, "a thread's misses of one round must fit a word");

 public:
  TANDEM_FN TileFiller(const Team& team, const PlanType& plan, const Sink& sink, const Tile& tile, uint64_t index, uint32_t strip_rows,
                       WarpMemory<S>& memory)
      : team_(team),
        plan_(plan),
        sink_(sink.from(tile.origin)),
        tile_(tile),
        memory_(memory),
        index_(index + static_cast<uint64_t>(tile.origin)),
        lane_(team.thread() % WARP),
        strip_rows_(strip_rows),
        window_offset_(tile.shift != 0 ? tile.shift : ROW_BITS) {}

  template <class Table>
  TANDEM_FN void run(const Table& table) {
    const unsigned strip = lane_ / ROW_BLOCKS;
    Column<typename PlanType::Engine> column(tile_.row + (strip * strip_rows_), lane_ % ROW_BLOCKS);
    Packet<uint32_t, 4>* mine = memory_.windows.blocks[strip] + (lane_ % ROW_BLOCKS);
    const uint32_t strip_size = strip_rows_ * Sizes::row;
    const uint32_t stop = least(strip_size, tile_.end);
    for (uint32_t first = 0; first < stop; first += Sizes::window) {
      const bool shifted = tile_.shift != 0;
      if (shifted && first != 0) mine[0] = mine[WINDOW_ROWS * ROW_BLOCKS];
      column.write(plan_.engine, mine, shifted && first == 0 ? 0 : 1);
      team_.sync();
      uint32_t missed = 0;
      if (first >= tile_.begin && first + ((STRIPS - 1) * strip_size) + Sizes::window <= tile_.end && !skewed() && sink_.dense()) {
        TANDEM_UNROLL
        for (unsigned s = 0; s < STRIPS; ++s) missed |= map_window<true>(table, s, first + (s * strip_size));
      } else {
        TANDEM_ROLLED
        for (unsigned s = 0; s < STRIPS; ++s) missed |= map_window<false>(table, s, first + (s * strip_size));
      }
      if constexpr (S::can_miss) handle_misses(missed, first, strip_size, first + Sizes::window >= stop);
      team_.sync();
    }
  }

 private:
  TANDEM_FN bool skewed() const { return S::values == 2 && tile_.skewed; }

  TANDEM_FN bool in_run(uint32_t element) const { return element >= tile_.begin && element < tile_.end; }

  template <unsigned Count>
  TANDEM_FN Bits read(unsigned strip, uint32_t in_window) const {
    constexpr unsigned part = least(Count, unsigned{BLOCK_BITS});
    const uint32_t* words = memory_.windows.blocks[strip][0].item;
    const uint32_t offset = window_offset_ + (in_window * S::width);
    const bool aligned = window_offset_ % part == 0;
    return {read_bits<part, word_bits<S>>(words, offset, aligned),
            Count > part ? read_bits<part, word_bits<S>>(words, offset + part, aligned) : Block{}};
  }

  // Maps the window whose first element is `first`. Returns this thread's misses, numbered by strip, pass and place.
  template <bool Plain, class Table>
  TANDEM_FN uint32_t map_window(const Table& table, unsigned strip, uint32_t first) const {
    if (!Plain && (first >= tile_.end || first + Sizes::window <= tile_.begin)) return 0;
    const bool whole = Plain || (first >= tile_.begin && first + Sizes::window <= tile_.end);
    uint32_t missed = 0;
    for (unsigned pass = 0; pass < Sizes::passes; ++pass) {
      const uint32_t in_window = ((pass * WARP) + lane_) * PACKET;
      if (Sizes::window < WARP && in_window >= Sizes::window) break;
      const Bits bits = read<PACKET_BITS>(strip, in_window);
      T values[PACKET];
      uint32_t misses = 0;
      TANDEM_UNROLL
      for (unsigned i = 0; i < PACKET; i += S::values) {
        const Unit<S> unit = first_attempt(plan_.sampler, table, words_at<S>(bits, i * S::width).word, index_ + first + in_window + i);
        values[i] = unit.value[0];
        values[i + S::values - 1] = unit.value[S::values - 1];
        if (unit.missed && (whole || in_run(first + in_window + i))) misses |= 1U << i;
      }
      put<Plain>(first + in_window, values, whole, Sink::rewritable ? 0 : misses);
      if constexpr (S::can_miss) missed |= misses << (((strip * Sizes::passes) + pass) * PACKET);
    }
    return missed;
  }

  template <bool Plain>
  TANDEM_FN void put(uint32_t element, const T (&values)[PACKET], bool whole, uint32_t withheld) const {
    const int64_t at = element;
    if constexpr (Sink::takes_packets) {
      if (whole && withheld == 0 && (Plain || sink_.dense())) {
        if constexpr (S::values == 2) {
          if (!Plain && skewed()) return put_skewed(at, values);
        }
        return sink_.put_packet(at, values);
      }
    }
    TANDEM_UNROLL
    for (unsigned i = 0; i < PACKET; ++i) {
      if ((whole || in_run(element + i)) && ((withheld >> i) & 1) == 0) sink_.put(at + i, values[i]);
    }
  }

  // Each thread takes its neighbour's last value, to fill an aligned packet. The warp's two ends go one by one.
  TANDEM_FN void put_skewed(int64_t at, const T (&values)[PACKET]) const {
    using Word = WordFor<8 * sizeof(T)>;
    T moved[PACKET];
    moved[0] = bit_cast<T>(static_cast<BitsOf<T>>(team_.from_previous(Word{bit_cast<BitsOf<T>>(values[PACKET - 1])})));
    TANDEM_UNROLL
    for (unsigned i = 1; i < PACKET; ++i) {
      moved[i] = values[i - 1];
      if (lane_ == 0) sink_.put(at + i - 1, values[i - 1]);
    }
    if (lane_ != 0) sink_.put_packet(at - 1, moved);
    if (lane_ == WARP - 1) sink_.put(at + PACKET - 1, values[PACKET - 1]);
  }

  TANDEM_FN void handle_misses(uint32_t missed, uint32_t first, uint32_t strip_size, bool last_round) {
    MissQueue<S>& queue = memory_.misses;
    for (;;) {
      const uint32_t pushing = team_.ballot(missed != 0);
      if (pushing == 0 && !(last_round && queued_ != 0)) return;
      if (missed != 0) {
        const uint32_t number = count_ones(~missed & (missed - 1));
        missed &= missed - 1;
        const unsigned strip = number / (Sizes::passes * PACKET);
        const uint32_t in_window = ((((number / PACKET) % Sizes::passes * WARP) + lane_) * PACKET) + (number % PACKET);
        const uint32_t slot = queued_ + count_ones(pushing & ((1U << lane_) - 1));
        queue.element[slot] = first + (strip * strip_size) + in_window;
        queue.words[slot] = words_at<S>(read<S::width>(strip, in_window), 0);
      }
      queued_ += count_ones(pushing);
      if (queued_ >= WARP || pushing == 0) retry_queued();
    }
  }

  TANDEM_FN void retry_queued() {
    const MissQueue<S>& queue = memory_.misses;
    const uint32_t count = least(queued_, uint32_t{WARP});
    queued_ -= count;
    team_.sync();  // also puts the first attempts' stores before these
    if (lane_ < count) {
      const uint32_t element = queue.element[queued_ + lane_];
      const UnitWords<S> words = queue.words[queued_ + lane_];
      const uint64_t position = (static_cast<uint64_t>(tile_.row) * ROW_BITS) + tile_.shift + (uint64_t{element} * S::width);
      sink_.put(element, retry_at(plan_.sampler, plan_.parent(), position, words.word, index_ + element));
    }
    team_.sync();
  }

  const Team& team_;
  const PlanType& plan_;
  Sink sink_;
  const Tile& tile_;
  WarpMemory<S>& memory_;
  uint64_t index_;  // in the fill, of the tile's element 0
  unsigned lane_;
  uint32_t strip_rows_;
  uint32_t window_offset_;
  uint32_t queued_ = 0;
};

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

// A launcher runs `groups()` groups of `THREADS` threads over this, each group with a `Memory` of local memory.
template <class PlanType, class Sink>
class FillKernel {
  using S = typename PlanType::Sampler;
  using RunSink = SinkForRun<Sink>;

 public:
  // A table or a half-empty last retry is paid for once a group or tile, so those samplers get larger ones, as far
  // as local memory holds their misses.
  static constexpr unsigned THREADS = S::table_bytes != 0 && S::width <= BLOCK_BITS ? 256 : 128;
  static constexpr unsigned WARPS = THREADS / WARP;
  static constexpr uint32_t STRIP_ROWS = S::table_bytes != 0 ? 64 : 32;

  struct Memory {
    WarpMemory<S> warps[WARPS];
    Packet<uint32_t, 4> table[greatest(S::table_bytes / 16, 1U)];
  };

  FillKernel(const PlanType& plan, const Region& region, const Sink& sink)
      : plan_(plan),
        region_(region),
        sink_(sink),
        tiling_(choose_tiling(divide_up<uint64_t>(region.length, Shape<S, RunSink>::row), region.runs,
                              PlanType::Engine::seeks_by_stepping ? plan.chunk_length() : 1, STRIP_ROWS)) {}

  uint64_t groups() const { return divide_up<uint64_t>(tiling_.tiles_per_run * region_.runs, WARPS); }

  template <class Team>
  TANDEM_FN void operator()(const Team& team, Memory& memory) const {
    const auto& plan = plan_.resolve();
    const auto table = plan.sampler.table(LocalCopy<THREADS>{memory.table, team.thread()});
    if constexpr (S::table_bytes != 0) team.sync_group();

    const unsigned warp = team.thread() / WARP;
    const uint64_t number = (team.group() * WARPS) + warp;
    const uint64_t run_number = region_.runs == 1 ? 0 : number / tiling_.tiles_per_run;
    if (run_number >= region_.runs) return;
    const Run run = region_.run(run_number);
    const RunSink sink = sink_.for_run(run);
    const Tile tile = locate_tile<S>(tiling_, number - (run_number * tiling_.tiles_per_run), plan.start, run.index,
                                     region_.length, sink);
    TileFiller<Team, std::decay_t<decltype(plan)>, RunSink>(team, plan, sink, tile, run.index, tiling_.strip_rows, memory.warps[warp])
        .run(table);
  }

 private:
  PlanType plan_;
  Region region_;
  Sink sink_;
  Tiling tiling_;
};

}  // namespace tandem::detail::gpu
