// Fast scalar draws on the host.
//
// In stream order each block is in another chunk, and costs up to K + 8 steps alone. A row's eight chunks
// give the next row for one step each, but a generator has no room for them. So each thread keeps a few rows.
// They are pure functions of (engine, row), so any generator may use any of them, and a copy or a fork()
// finds nothing stale.
#pragma once

#ifndef __CUDACC_RTC__
#include <atomic>
#endif

#include "tandem/engine/tandem8x32.hpp"
#include "tandem/stream/stream.hpp"

namespace tandem::detail {

#ifndef __CUDACC_RTC__
class CachedRow {
 public:
  bool holds(const Tandem8x32& engine, uint64_t row) const {
    return row + 1 == next_row_ && engine == engine_;
  }

  Block block(unsigned column) const { return get(column).o; }

  void load(const Tandem8x32& engine, uint64_t row) {
    engine_ = engine;
    next_row_ = row;
    start();
    for (uint32_t i = 0; i <= depth_of(engine, row); ++i) step();
    ++next_row_;
  }

  // Steps on to `row` if that is a little way ahead, as it is after a short fill. Returns whether it did.
  bool reach(const Tandem8x32& engine, uint64_t row) {
    if (row - next_row_ >= 8 || next_row_ == 0 || !(engine == engine_)) return false;
    for (; next_row_ <= row; ++next_row_) {
      if (depth_of(engine_, next_row_) == 0) start();
      step();
    }
    return true;
  }

 private:
  using State = Tandem8x32::State<uint32_t>;

  TANDEM_INLINE State get(unsigned i) const {
    return {{{words_[0][i], words_[1][i], words_[2][i], words_[3][i]}},
            {{words_[4][i], words_[5][i], words_[6][i], words_[7][i]}}};
  }

  // Not a loop: icpx 2025.3 at -O2 deletes the stores that such a loop reads.
  TANDEM_INLINE void put(unsigned i, const State& state) {
    words_[0][i] = state.o.w[0];
    words_[1][i] = state.o.w[1];
    words_[2][i] = state.o.w[2];
    words_[3][i] = state.o.w[3];
    words_[4][i] = state.h.w[0];
    words_[5][i] = state.h.w[1];
    words_[6][i] = state.h.w[2];
    words_[7][i] = state.h.w[3];
  }

  TANDEM_NOINLINE void start() {
    const Key key = engine_.key;
    const Wide<uint32_t> first = halves(chunk_of(engine_, next_row_, 0));
    for (unsigned i = 0; i < ROW_BLOCKS; ++i)
      put(i, Tandem8x32::start(key, Wide<uint32_t>{first.low + i, first.high}));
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
#endif

// A generator's way to its blocks: through the thread's rows on the host, directly in a kernel.
class RowCache {
 public:
  TANDEM_FN Block fetch(const Tandem8x32& engine, uint64_t position, [[maybe_unused]] bool in_order) {
#if defined(TANDEM_ON_DEVICE) || defined(TANDEM_OPENMP_OFFLOAD)
    return block_at(engine, position);
#else
    const uint64_t row = position / ROW_BITS;
    bool wanted = slot_ == NONE && (streak_ = in_order ? streak_ + 1 : 0) >= STREAK;
    for (;; wanted = true) {
      if (wanted) {
        slot_ = slot_with(join(engine.key.w[0], engine.key.w[1]), join(engine.key.w[2], engine.key.w[3]),
                          engine.log_chunk_length, row, slot_);
        streak_ = 0;
      }
      if (slot_ == NONE) return block_at(engine, position);
      const uint32_t before = version();
      const CachedRow& cached = rows().slots[slot_];
      if (TANDEM_RARELY(!cached.holds(engine, row))) continue;
      const Block block = cached.block((position / BLOCK_BITS) % ROW_BLOCKS);
      if (!TANDEM_RARELY(version() != (before & ~1U))) return block;
    }
#endif
  }

 private:
  // Loading a row costs a few blocks. A generator earns one by this many blocks in order, so that a
  // short-lived child, or one of more generators than there are slots, pays little for a row that it will not
  // use.
  static constexpr uint16_t STREAK = 24;
  static constexpr unsigned SLOTS = 8;
  static constexpr uint16_t NONE = SLOTS;

#ifndef TANDEM_ON_DEVICE
  struct Rows {
    CachedRow slots[SLOTS];
    unsigned loads;
    // A signal handler may draw in the middle of another draw. So this is a sequence lock: it is odd while a
    // row is being written, and a read counts only if it was even and has not changed.
    std::atomic<uint32_t> version;
  };
  static TANDEM_INLINE Rows& rows() {
    static thread_local Rows rows{};
    return rows;
  }

  static TANDEM_INLINE uint32_t version() {
    std::atomic_signal_fence(std::memory_order_seq_cst);
    const uint32_t value = rows().version.load(std::memory_order_relaxed);
    std::atomic_signal_fence(std::memory_order_seq_cst);
    return value;
  }

  static TANDEM_INLINE void set_version(uint32_t value) {
    std::atomic_signal_fence(std::memory_order_seq_cst);
    rows().version.store(value, std::memory_order_relaxed);
    std::atomic_signal_fence(std::memory_order_seq_cst);
  }

  // A slot that now holds the row, or NONE if the generator has lost its own. The engine comes in pieces, so
  // that a generator can stay in registers.
  static TANDEM_NOINLINE uint16_t slot_with(uint64_t key_low, uint64_t key_high, uint32_t log_chunk_length,
                                            uint64_t row, uint16_t own) {
    const Tandem8x32 engine = {make_words(key_low, key_high), log_chunk_length};
    Rows& all = rows();
    const uint32_t before = version();
    if (before % 2 != 0) return NONE;
    set_version(before + 1);
    uint16_t slot = own;
    if (own == NONE) {
      slot = static_cast<uint16_t>(all.loads++ % SLOTS);
      all.slots[slot].load(engine, row);
    } else if (!all.slots[own].reach(engine, row)) {
      slot = NONE;
    }
    set_version(before + 2);
    return slot;
  }
#endif

  [[maybe_unused]] uint16_t slot_ = NONE;
  [[maybe_unused]] uint16_t streak_ = 0;
};

}  // namespace tandem::detail
