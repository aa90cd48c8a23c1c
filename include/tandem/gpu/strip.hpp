// A thread's part in a strip, and the local memory that the strip's windows pass through.
#pragma once

#include "tandem/gpu/local_copy.hpp"
#include "tandem/gpu/strip_layout.hpp"
#include "tandem/stream/element.hpp"

namespace tandem::detail::gpu {

// Five rows. Row 0 is the last row of the round before, and only shifted windows reach into it. The rows are
// written up to three words late, so that windows start on a multiple of 16 bytes.
struct alignas(16) Window {
  uint32_t words[((WINDOW_ROWS + 1) * ROW_WORDS) + 4];
};

// Makes a kernel keep `x` in a register, where its compiler would work it out again at each use.
template <class T>
TANDEM_FN void hold([[maybe_unused]] T& x) {
#ifdef TANDEM_ON_PTX
  ptx::keep_in_register(x);
#endif
}

// One column of the rows from some row on.
template <class Engine>
class ChunkWriter {
 public:
  // `lane` says which column, and which of the warp's `windows`.
  TANDEM_FN ChunkWriter(int64_t row, unsigned lane, Window* windows, uint32_t late_words)
      : row_(row), column_(lane % ROW_BLOCKS), aligned_(late_words == 0) {
    uint32_t byte = (lane / ROW_BLOCKS * uint32_t{sizeof(Window)}) + (16 * column_) + (4 * late_words);
    hold(byte);
    out_ = reinterpret_cast<uint32_t*>(reinterpret_cast<unsigned char*>(windows) + byte);
  }

  TANDEM_FN void carry() const { put(0, last_); }

  // Writes the blocks of the next rows to rows `first` to 4.
  TANDEM_FN void write(const Engine& engine, unsigned first) {
    TANDEM_ROLLED
    for (unsigned i = first; i != 1 || left_ < WINDOW_ROWS;) {
      if (left_ == 0) {
        enter_chunk(engine);
        if (i == 1 && left_ >= WINDOW_ROWS) break;
      }
      --left_;
      last_ = Engine::next(state_);
      put(i, last_);
      if (++i > WINDOW_ROWS) return;
    }
    Block blocks[WINDOW_ROWS];
    step(blocks);
    if (aligned_) {
      put_all<true>(blocks);
    } else {
      put_all<false>(blocks);
    }
  }

 private:
  TANDEM_FN void enter_chunk(const Engine& engine) {
    // Nobody reads rows before the stream, so they need not be the right ones.
    state_ = seek(engine, static_cast<uint64_t>(greatest<int64_t>(row_, 0)), column_);
    left_ = chunk_length_of(engine) - depth_of(engine, static_cast<uint64_t>(row_));
    row_ += left_;
  }

  TANDEM_FN void step(Block (&blocks)[WINDOW_ROWS]) {
    left_ -= WINDOW_ROWS;
    TANDEM_UNROLL
    for (Block& block : blocks) block = last_ = Engine::next(state_);
  }

  template <bool Aligned>
  TANDEM_FN void put_as(unsigned row, const Block& block) const {
    uint32_t* to = out_ + (row * ROW_WORDS);
    if constexpr (Aligned) {
      store_local(to, block.w);
    } else {
      TANDEM_UNROLL
      for (unsigned i = 0; i < 4; ++i) to[i] = block.w[i];
    }
  }

  template <bool Aligned>
  TANDEM_FN void put_all(const Block (&blocks)[WINDOW_ROWS]) const {
    TANDEM_UNROLL
    for (unsigned i = 0; i < WINDOW_ROWS; ++i) put_as<Aligned>(i + 1, blocks[i]);
  }

  TANDEM_FN void put(unsigned row, const Block& block) const {
    aligned_ ? put_as<true>(row, block) : put_as<false>(row, block);
  }

  typename Engine::template State<uint32_t> state_{};
  Block last_{};
  int64_t row_;  // the first row after the current chunk
  uint32_t left_ = 0;
  unsigned column_;
  uint32_t* out_;
  bool aligned_;
};

// The `Count` bits from `bit` of `from` on. `from` is aligned for them, and `bit` is a multiple of `Step`
// below 32.
template <unsigned Count, unsigned Step>
TANDEM_FN Bits read_bits(const uint32_t* from, [[maybe_unused]] uint32_t bit) {
  constexpr unsigned count = divide_up(Count, 32U);
  uint32_t words[9] = {};
  load_words<count, least(count, 4U)>(from, words);
  if constexpr (Count <= Step && Step < 32) {
    words[0] >>= bit;
  } else if constexpr (Step < 32) {
    words[count] = from[count];
    TANDEM_UNROLL
    for (unsigned i = 0; i < count; ++i)
      words[i] = static_cast<uint32_t>(join(words[i], words[i + 1]) >> (bit % 32));
  }
  return join_words(words);
}

}  // namespace tandem::detail::gpu
