// Fast scalar draws on the host.
//
// In stream order each block is in another chunk, and costs up to K + 8 steps alone. A row's eight chunks give the
// next row for one step each, but a generator has no room for them. So each thread keeps a few rows. They are pure
// functions of (engine, row), so any generator may use any of them, and a copy or a fork() finds nothing stale.
#pragma once

#include "tandem/engine/tandem8x32.hpp"
#include "tandem/stream/stream.hpp"

namespace tandem::detail {

class CachedRow {
 public:
  bool holds(const Tandem8x32& engine, uint64_t row) const { return row + 1 == next_row_ && engine == engine_; }

  bool precedes(const Tandem8x32& engine, uint64_t row) const {
    return row == next_row_ && row != 0 && engine == engine_;
  }

  Block block(unsigned column) const { return get(column).o; }

  void load(const Tandem8x32& engine, uint64_t row) {
    engine_ = engine;
    next_row_ = row;
    start();
    for (uint32_t i = 0; i <= depth_of(engine, row); ++i) step();
    ++next_row_;
  }

  void advance() {
    if (depth_of(engine_, next_row_) == 0) start();
    step();
    ++next_row_;
  }

 private:
  using State = Tandem8x32::State<uint32_t>;

  TANDEM_INLINE State get(unsigned i) const {
    return {{{words_[0][i], words_[1][i], words_[2][i], words_[3][i]}},
            {{words_[4][i], words_[5][i], words_[6][i], words_[7][i]}}};
  }

  TANDEM_INLINE void put(unsigned i, const State& state) {
    TANDEM_UNROLL
    for (int k = 0; k < 4; ++k) {
      words_[k][i] = state.o.w[k];
      words_[k + 4][i] = state.h.w[k];
    }
  }

  TANDEM_NOINLINE void start() {
    const Key key = engine_.key;
    const Wide<uint32_t> first = halves(chunk_of(engine_, next_row_, 0));
    for (unsigned i = 0; i < ROW_BLOCKS; ++i) put(i, Tandem8x32::start(key, Wide<uint32_t>{first.low + i, first.high}));
  }

  TANDEM_INLINE void step() {
    for (unsigned i = 0; i < ROW_BLOCKS; ++i) {
      State state = get(i);
      Tandem8x32::step(state);
      put(i, state);
    }
  }

  alignas(32) uint32_t words_[8][ROW_BLOCKS];  // word by word, so that compilers vectorise across the chunks
  Tandem8x32 engine_;
  uint64_t next_row_;  // 0 while empty
};

// A generator's way to its blocks: through the thread's rows on the host, directly in a kernel.
class RowCache {
 public:
  TANDEM_FN Block fetch(const Tandem8x32& engine, uint64_t position, [[maybe_unused]] bool in_order) {
#ifdef TANDEM_ON_DEVICE
    return block_at(engine, position);
#else
    const CachedRow& cached = rows().slots[slot_];
    if (TANDEM_RARELY(!cached.holds(engine, position / ROW_BITS))) return fetch_new_row(engine, position, in_order);
    return cached.block((position / BLOCK_BITS) % ROW_BLOCKS);
#endif
  }

 private:
  // Loading a row costs a few blocks. A generator earns one by this many blocks in order, so that a short-lived child, or
  // one of more generators than there are slots, pays little for a row that it will not use.
  static constexpr uint16_t STREAK = 24;
  static constexpr unsigned SLOTS = 8;

  struct Rows {
    CachedRow slots[SLOTS];
    unsigned loads;
  };

#ifndef TANDEM_ON_DEVICE
  static TANDEM_INLINE Rows& rows() {
    static thread_local Rows rows;
    return rows;
  }

  TANDEM_NOINLINE Block fetch_new_row(const Tandem8x32& engine, uint64_t position, bool in_order) {
    Rows& all = rows();
    const uint64_t row = position / ROW_BITS;
    if (all.slots[slot_].precedes(engine, row)) {
      all.slots[slot_].advance();
    } else {
      streak_ = in_order ? streak_ + 1 : 0;
      if (streak_ < STREAK) return block_at(engine, position);
      streak_ = 0;
      slot_ = static_cast<uint16_t>(all.loads++ % SLOTS);
      all.slots[slot_].load(engine, row);
    }
    return all.slots[slot_].block((position / BLOCK_BITS) % ROW_BLOCKS);
  }
#endif

  [[maybe_unused]] uint16_t slot_ = 0;
  [[maybe_unused]] uint16_t streak_ = 0;
};

}  // namespace tandem::detail
