// The loops that run an engine, for any kind of vector.
#pragma once

#include "tandem/cpu/one_lane.hpp"

namespace tandem::detail::cpu {

// In lane `i`, the place that `transpose` gives to the block of lane `i`.
template <class Simd, size_t Count>
TANDEM_FN auto transposed_places() {
  uint32_t places[Count];
  TANDEM_UNROLL
  for (uint32_t i = 0; i < Count; ++i) places[i] = (i % 4 * uint32_t{Count / 4}) + (i / 4);
  return Simd::template load<typename Simd::template Vec<uint32_t, Count>>(places);
}

// A 64-bit number plus a small one in each lane.
template <class V>
TANDEM_FN Wide<V> add_with_carry(uint64_t base, V addend) {
  const Wide<uint32_t> parts = halves(base);
  V low = V(parts.low) + addend;
  return {low, select(low < V(parts.low), V(parts.high + 1), V(parts.high))};
}

// Finished output on its way past the cache. The engine's loop copies it a little at a time, since a burst of
// such stores would stall the arithmetic.
struct PendingStores {
  unsigned char* to;
  const unsigned char* from;
  size_t lines;  // of 64 bytes
};

template <class Simd>
TANDEM_FN void stream_lines(PendingStores& pending, size_t count) {
  TANDEM_UNROLL
  for (size_t i = 0; i < count; ++i) Simd::stream_line(pending.to + (64 * i), pending.from + (64 * i));
  pending = {pending.to + (64 * count), pending.from + (64 * count), pending.lines - count};
}

template <class Simd>
TANDEM_FN void flush_stores(PendingStores& shared) {
  for (PendingStores pending = shared; pending.lines != 0;) stream_lines<Simd>(pending, 1);
  shared.lines = 0;
}

// Where a fill is in the stream. `chunks` holds the row's eight chunks while `live`, in a form that is the
// kernel's own.
struct RowWalk {
  alignas(64) unsigned char chunks[ROW_BLOCKS * 32];
  uint64_t row;
  PendingStores pending;
  bool live;
};

// The chunks of one or more consecutive groups, stepped together.
template <class Simd, class Engine, size_t Chunks>
class Sweep {
  static constexpr size_t LANES = least(lane_count<Simd, 4>, Chunks);
  static constexpr size_t VECTORS = Chunks / LANES;
  using V = typename Simd::template Vec<uint32_t, LANES>;

 public:
  TANDEM_FN void start(const Engine& engine, uint64_t row) {
    const uint64_t first = chunk_of(engine, row, 0);
    TANDEM_UNROLL
    for (uint32_t i = 0; i < VECTORS; ++i) {
      Wide<V> chunks = add_with_carry(first, V(i * uint32_t{LANES}) + transposed_places<Simd, LANES>());
      if (Chunks == ROW_BLOCKS) chunks.high = V(halves(first).high);  // one group's chunks never carry
      states_[i] = Engine::start(broadcast<V>(engine.key), chunks);
    }
  }

  TANDEM_FN void skip(uint32_t rows) {
    TANDEM_UNROLL
    for (auto& state : states_) Engine::skip(state, rows);
  }

  // Vector by vector, since a copy of the whole would keep the states out of registers.
  template <bool Saving>
  TANDEM_FN void exchange(unsigned char* chunks) {
    TANDEM_UNROLL
    for (size_t i = 0; i < sizeof(Sweep) / (4 * LANES); ++i) {
      V& word = reinterpret_cast<V*>(states_)[i];
      if constexpr (Saving) {
        Simd::template store<uint32_t>(chunks + (i * sizeof(V)), word);
      } else {
        word = Simd::template load<V>(chunks + (i * sizeof(V)));
      }
    }
  }

  // Each group's rows follow one another; the groups are `group_rows` apart.
  TANDEM_FN void write(unsigned char* out, size_t rows, size_t group_rows, PendingStores& pending) {
    constexpr size_t lines = Chunks * sizeof(Block) / 64;
    for (size_t row = 0; row < rows; ++row) {
      if (pending.lines >= lines) stream_lines<Simd>(pending, lines);
      TANDEM_UNROLL
      for (size_t i = 0; i < VECTORS; ++i) {
        Words<V> blocks = transpose<Simd>(Engine::next(states_[i]));
        TANDEM_UNROLL
        for (size_t k = 0; k < 4; ++k) {
          const size_t word = ((4 * i) + k) * LANES;
          const size_t place = (((word / ROW_WORDS * group_rows) + row) * ROW_WORDS) + (word % ROW_WORDS);
          Simd::template store<uint32_t>(out + (4 * place), blocks.w[k]);
        }
      }
    }
  }

 private:
  typename Engine::template State<V> states_[VECTORS];
};

// Writes the next `rows` rows of `walk`.
template <class Simd, class Engine>
TANDEM_FN void write_rows(const Engine& shared_engine, RowWalk& walk, size_t rows, unsigned char* out) {
  constexpr size_t groups = Simd::sweep_chunks / ROW_BLOCKS;
  const Engine engine = shared_engine;  // so that stores cannot seem to change it
  PendingStores pending = walk.pending;
  const size_t group_rows = chunk_length_of(engine);
  while (rows != 0) {
    const uint32_t depth = depth_of(engine, walk.row);
    size_t done = groups * group_rows;
    if (groups > 1 && depth == 0 && rows >= done) {
      Sweep<Simd, Engine, Simd::sweep_chunks> sweep;
      sweep.start(engine, walk.row);
      sweep.write(out, group_rows, group_rows, pending);
    } else {
      Sweep<Simd, Engine, ROW_BLOCKS> sweep;
      static_assert(sizeof(sweep) <= sizeof(walk.chunks));
      if (depth != 0 && walk.live) {
        sweep.template exchange<false>(walk.chunks);
      } else {
        sweep.start(engine, walk.row);
        sweep.skip(depth);
      }
      done = least(rows, group_rows - depth);
      sweep.write(out, done, 0, pending);
      if (depth + done != group_rows) sweep.template exchange<true>(walk.chunks);
    }
    walk.live = true;
    walk.row += done;
    rows -= done;
    out += done * (ROW_BITS / 8);
  }
  walk.pending = pending;
}

// Some fallback streams. Stream `i` has the number `base + codes[i] / 8`, and `codes[i] % 8` names a block of
// its first row.
struct Fallbacks {
  static constexpr size_t CAPACITY = 64;
  alignas(64) Key keys[CAPACITY];
  Block blocks[CAPACITY];
  uint32_t codes[CAPACITY];
  uint64_t base;
};

// Makes the keys and blocks of the first `count`.
template <class Simd, class Engine>
TANDEM_FN void open_fallbacks(const Engine& parent, Fallbacks& streams, size_t count) {
  constexpr size_t lanes = lane_count<Simd, 4>;
  using V = typename Simd::template Vec<uint32_t, lanes>;
  for (size_t i = 0; i < count; i += lanes) {
    V codes = lookup(streams.codes + i, transposed_places<Simd, lanes>());
    Words<V> key = Engine::split_key(broadcast<V>(parent.key), add_with_carry(streams.base, shr<3>(codes)));
    auto state = Engine::start(key, Wide<V>{codes & V(7), V(0)});
    BlockLanes<Simd>::store(streams.keys + i, key);
    BlockLanes<Simd>::store(streams.blocks + i, Engine::next(state));
  }
}

}  // namespace tandem::detail::cpu
