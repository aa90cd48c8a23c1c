// What all engines share. An engine is a key and a chunk length `K`. It turns a chunk number into 128-bit
// blocks, by `start` and then `next`, and a key into the keys of children. docs/streams.md lays the blocks
// out in rows.
#pragma once

#include "tandem/base/lanes.hpp"

namespace tandem {

// 128 bits, lowest word first.
template <class U>
struct Words {
  U w[4];

  friend TANDEM_FN bool operator==(const Words& a, const Words& b) {
    return ((a.w[0] ^ b.w[0]) | (a.w[1] ^ b.w[1]) | (a.w[2] ^ b.w[2]) | (a.w[3] ^ b.w[3])) == 0;
  }
  friend TANDEM_FN bool operator!=(const Words& a, const Words& b) { return !(a == b); }
};

using Key = Words<uint32_t>;
using Block = Words<uint32_t>;

namespace detail {

inline constexpr unsigned BLOCK_BITS = 128;
inline constexpr unsigned ROW_BLOCKS = 8;
inline constexpr unsigned ROW_WORDS = 32;
inline constexpr unsigned ROW_BITS = 1024;

// A walk's blocks count from 1, and a new epoch starts at each multiple of this.
inline constexpr uint32_t EPOCH_BLOCKS = 65536;

TANDEM_FN Key make_words(uint64_t low, uint64_t high) {
  return {{halves(low).low, halves(low).high, halves(high).low, halves(high).high}};
}

// Takes the first word and moves the others up. Moves cost a kernel less than choosing a word, and unrolling
// removes them.
TANDEM_FN uint32_t pop(Block& queue) {
  const uint32_t word = queue.w[0];
  queue = {{queue.w[1], queue.w[2], queue.w[3], queue.w[3]}};
  return word;
}

template <class U>
TANDEM_FN Words<U> broadcast(const Key& key) {
  return {{U(key.w[0]), U(key.w[1]), U(key.w[2]), U(key.w[3])}};
}

// The chunk that holds block `column` of `row`.
template <class Engine>
TANDEM_FN uint64_t chunk_of(const Engine& engine, uint64_t row, unsigned column) {
  return ((row >> engine.log_chunk_length) * ROW_BLOCKS) + column;
}

template <class Engine>
TANDEM_FN uint32_t chunk_length_of(const Engine& engine) {
  return uint32_t{1} << engine.log_chunk_length;
}

// How many blocks of their chunks come before `row`.
template <class Engine>
TANDEM_FN uint32_t depth_of(const Engine& engine, uint64_t row) {
  return static_cast<uint32_t>(row) & (chunk_length_of(engine) - 1);
}

// A chunk whose next block is block `column` of `row`.
template <class Engine>
TANDEM_FN auto seek(const Engine& engine, uint64_t row, unsigned column) {
  auto state = Engine::start(engine.key, halves(chunk_of(engine, row, column)));
  Engine::skip(state, depth_of(engine, row));
  return state;
}

}  // namespace detail

// The block of the stream that holds bit `position`.
template <class Engine>
TANDEM_FN Block block_at(const Engine& engine, uint64_t position) {
  auto state =
      detail::seek(engine, position / detail::ROW_BITS, (position / detail::BLOCK_BITS) % detail::ROW_BLOCKS);
  return Engine::next(state);
}

}  // namespace tandem
