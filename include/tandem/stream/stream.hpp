// A position in an engine's stream, and the block there.
#pragma once

#include "tandem/engine/words.hpp"
#include "tandem/stream/position.hpp"

namespace tandem::detail {

template <unsigned Width>
using WordFor = std::conditional_t<(Width <= 32), uint32_t, uint64_t>;

// The `Width` bits of `block` at `position`, a multiple of the width. Indexing would put a kernel's block in
// memory.
template <unsigned Width>
TANDEM_FN WordFor<Width> bits_at(const Block& block, uint32_t position) {
  const bool upper = (position & 64) != 0;
  const uint32_t low = upper ? block.w[2] : block.w[0];
  const uint32_t high = upper ? block.w[3] : block.w[1];
  if constexpr (Width == 64) {
    return join(low, high);
  } else {
#ifdef TANDEM_ON_DEVICE
    const uint32_t word = (position & 32) != 0 ? high : low;
#else
    const uint32_t word = block.w[(position / 32) % 4];
#endif
    return (word >> (position & 31)) & static_cast<uint32_t>((uint64_t{1} << Width) - 1);
  }
}

// Computes every block from the start of its chunk.
struct Direct {
  template <class Engine>
  static TANDEM_FN Block fetch(const Engine& engine, uint64_t position, bool /*in_order*/) {
    return block_at(engine, position);
  }
};

// The same, for a stream that is seldom read.
struct OutOfLine {
  template <class Engine>
  static TANDEM_COLD_FN Block fetch(Engine engine, uint64_t position, bool /*in_order*/) {
    return block_at(engine, position);
  }
};

template <class EngineType, class Source = OutOfLine>
class Stream {
 public:
  using Engine = EngineType;

  TANDEM_FN Stream(const Engine& engine, uint64_t position) : engine_(engine), position_(position) {}

  // At position 0, where the caller has the block already.
  TANDEM_FN Stream(const Engine& engine, const Block& first)
      : engine_(engine), block_end_(BLOCK_BITS), block_(first) {}

  TANDEM_FN const Engine& engine() const { return engine_; }
  TANDEM_FN uint64_t position() const { return position_; }

  // One draw of 1, 8, 16, 32 or 64 bits.
  template <unsigned Width>
  TANDEM_FN WordFor<Width> bits() {
    const uint64_t at = align(position_, Width);
    position_ = at + Width;
    return bits_at<Width>(block_holding(at), static_cast<uint32_t>(at));
  }

  // One draw of 128 bits.
  TANDEM_FN Block next_block() {
    const uint64_t at = align(position_, BLOCK_BITS);
    position_ = at + BLOCK_BITS;
    return block_holding(at);
  }

 protected:
  friend struct Access;

  // `at` is not before the block last asked for.
  TANDEM_FN const Block& block_holding(uint64_t at) {
    if (at >= block_end_) {
      block_ = source_.fetch(engine_, at, at - block_end_ < BLOCK_BITS);
      block_end_ = (at | (BLOCK_BITS - 1)) + 1;
    }
    return block_;
  }

  TANDEM_FN void move_to(uint64_t position) {
    if (position < position_) block_end_ = 0;
    position_ = position;
  }

 private:
  Engine engine_;
  Source source_{};
  uint64_t position_ = 0;
  uint64_t block_end_ = 0;  // 0 while `block_` holds nothing
  Block block_{};
};

struct SavedState;

// What the library's own code does to a generator beyond its public members.
struct Access {
  template <class S>
  static TANDEM_FN void move_to(S& stream, uint64_t position) {
    stream.move_to(position);
  }

  template <class G>
  static TANDEM_FN G make(const typename G::Engine& engine, uint64_t position) {
    return G(engine, position);
  }

  // As `fork`, with `put(i, child)` for each child.
  template <class G, class Put>
  static TANDEM_FN void fork_each(G& rng, uint64_t n, const Put& put) {
    rng.fork_each(n, put);
  }

  template <class S>
  static TANDEM_FN const Block& block_holding(S& stream, uint64_t at) {
    return stream.block_holding(at);
  }
};

}  // namespace tandem::detail
