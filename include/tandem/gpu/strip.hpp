// A thread's part in a strip, and the local memory that the strip's windows pass through.
#pragma once

#include "tandem/gpu/tiling.hpp"
#include "tandem/stream/element.hpp"

namespace tandem::detail::gpu {

// Row 0 is the last row of the round before. Only shifted windows reach into it.
struct Windows {
  Packet<uint32_t, 4> blocks[STRIPS][(WINDOW_ROWS + 1) * ROW_BLOCKS];
  uint32_t overread[4];
};

// One column of the rows from some row on.
template <class Engine>
class Column {
 public:
  TANDEM_FN Column(int64_t row, unsigned column) : row_(row), column_(column) {}

  // Writes the blocks of the next rows to rows `first` to 4 of `out`.
  TANDEM_FN void write(const Engine& engine, Packet<uint32_t, 4>* out, unsigned first) {
    if (left_ >= WINDOW_ROWS) {  // never so at the start, the only time that `first` is 0
      left_ -= WINDOW_ROWS;
      TANDEM_UNROLL
      for (unsigned i = 1; i <= WINDOW_ROWS; ++i) out[i * ROW_BLOCKS] = next();
      return;
    }
    TANDEM_ROLLED
    for (unsigned i = first; i <= WINDOW_ROWS; ++i) {
      if (left_ == 0) {
        // Nobody reads rows before the stream, so they need not be the right ones.
        state_ = seek(engine, static_cast<uint64_t>(greatest<int64_t>(row_, 0)), column_);
        left_ = chunk_length_of(engine) - depth_of(engine, static_cast<uint64_t>(row_));
        row_ += left_;
      }
      --left_;
      out[i * ROW_BLOCKS] = next();
    }
  }

 private:
  TANDEM_FN Packet<uint32_t, 4> next() {
    const Block block = Engine::next(state_);
    return {{block.w[0], block.w[1], block.w[2], block.w[3]}};
  }

  typename Engine::template State<uint32_t> state_{};
  int64_t row_;  // the first row after the current chunk
  uint32_t left_ = 0;
  unsigned column_;
};

// The `Count` bits from bit `offset` of `words` on. `offset` is a multiple of `Step`, and of `Count` if `aligned`.
template <unsigned Count, unsigned Step>
TANDEM_FN Block read_bits(const uint32_t* words, uint32_t offset, bool aligned) {
  constexpr unsigned count = divide_up(Count, 32U);
  const uint32_t* from = words + (offset / 32);
  Block bits{};
  if (Count >= 64 && aligned) {
    const auto packet = *reinterpret_cast<const Packet<uint32_t, count>*>(from);
    TANDEM_UNROLL
    for (unsigned i = 0; i < count; ++i) bits.w[i] = packet.item[i];
  } else {
    TANDEM_UNROLL
    for (unsigned i = 0; i < count; ++i) {
      bits.w[i] = Step >= 32 ? from[i] : static_cast<uint32_t>(join(from[i], from[i + 1]) >> (offset % 32));
    }
  }
  return bits;
}

struct Bits {
  Block low, high;
};

// The words of the unit whose bits start at `offset` of `bits`.
template <class S>
TANDEM_FN UnitWords<S> words_at(const Bits& bits, unsigned offset) {
  UnitWords<S> words;
  TANDEM_UNROLL
  for (unsigned i = 0; i < unit_words<S>; ++i) {
    const unsigned at = offset + (i * word_bits<S>);
    words.word[i] = bits_at<word_bits<S>>(at < BLOCK_BITS ? bits.low : bits.high, at);
  }
  return words;
}

}  // namespace tandem::detail::gpu
