// The loops that run many short streams at once, one in each lane, for any kind of vector.
#pragma once

#include "tandem/cpu/one_lane.hpp"

namespace tandem::detail::cpu {

// The kernels read and write whole vectors, so their arrays have room for a multiple of this many rows.
inline constexpr size_t MOST_LANES = 16;

// Which blocks to make of each of `rows` streams. Block `first + b` of row `r` goes to `out[b * pitch + r]`.
struct RowBlocks {
  size_t rows;
  uint64_t first;
  size_t count;
  Block* out;
  size_t pitch;
};

// Replaces each key by its child for the number in the first two words of its entry of `numbers`.
template <class Simd, class Engine>
TANDEM_FN void derive_keys(Key* keys, const Block* numbers, size_t rows, bool is_sub) {
  using Lanes = BlockLanes<Simd>;
  for (size_t i = 0; i < rows; i += Lanes::LANES) {
    auto key = Lanes::load(keys + i);
    auto number = Lanes::load(numbers + i);
    const Wide<typename Lanes::V> wide = {number.w[0], number.w[1]};
    Lanes::store(keys + i, is_sub ? Engine::sub_key(key, wide) : Engine::split_key(key, wide));
  }
}

// Blocks of the stream of each key.
template <class Simd, class Engine>
TANDEM_FN void write_streams([[maybe_unused]] uint32_t log_chunk_length, const Key* keys,
                             const RowBlocks& shared_wanted) {
  using Lanes = BlockLanes<Simd>;
  using V = typename Lanes::V;
  Engine parent{};
  if constexpr (Engine::seeks_by_stepping) parent.log_chunk_length = log_chunk_length;
  const RowBlocks wanted = shared_wanted;  // so that stores cannot seem to change it
  for (size_t column = 0; column < least<size_t>(wanted.count, ROW_BLOCKS); ++column) {
    // Each turn takes the blocks of one chunk.
    for (size_t begin = column; begin < wanted.count;) {
      const uint64_t row = (wanted.first + begin) / ROW_BLOCKS;
      const Wide<uint32_t> chunk = halves(chunk_of(parent, row, (wanted.first + begin) % ROW_BLOCKS));
      const uint32_t depth = depth_of(parent, row);
      const size_t after = begin + (size_t{ROW_BLOCKS} * (chunk_length_of(parent) - depth));
      const size_t end = least(after, wanted.count);
      for (size_t i = 0; i < wanted.rows; i += Lanes::LANES) {
        auto state = Engine::start(Lanes::load(keys + i), Wide<V>{V(chunk.low), V(chunk.high)});
        Engine::skip(state, depth);
        for (size_t b = begin; b < end; b += ROW_BLOCKS)
          Lanes::store(wanted.out + (b * wanted.pitch) + i, Engine::next(state));
      }
      begin = after;
    }
  }
}

// Where `MOST_LANES` walks have got to, in a form that is the kernel's own.
struct WalkStates {
  alignas(64) unsigned char bytes[MOST_LANES * 2 * sizeof(Block)];
};

// Blocks of the walk at each address, which is an id and then a step. Without `saved` they are its first
// ones. With it there are up to `MOST_LANES` rows, and each call goes on from the last.
template <class Simd, class Engine>
TANDEM_FN void write_walks(Key key, const Block* addresses, const RowBlocks& shared_wanted,
                           WalkStates* saved) {
  using Lanes = BlockLanes<Simd>;
  using State = decltype(Engine::start_walk(key, Lanes::load(addresses)));
  static_assert(sizeof(State) * MOST_LANES / Lanes::LANES <= sizeof(WalkStates));
  const RowBlocks wanted = shared_wanted;
  for (size_t i = 0; i < wanted.rows; i += Lanes::LANES) {
    State state{};
    if (wanted.first != 0)
      copy_bytes(&state, saved->bytes + (i / Lanes::LANES * sizeof(State)), sizeof(State));
    for (size_t b = 0; b < wanted.count; ++b) {
      const uint64_t number = wanted.first + b + 1;
      if (number == 1 || number % EPOCH_BLOCKS == 0)
        state = Engine::start_walk(key, Lanes::load(addresses + i), number / EPOCH_BLOCKS);
      Lanes::store(wanted.out + (b * wanted.pitch) + i, Engine::next(state));
    }
    if (saved != nullptr) {
      const State last = state;  // so that `state` can stay in registers
      copy_bytes(saved->bytes + (i / Lanes::LANES * sizeof(State)), &last, sizeof(State));
    }
  }
}

}  // namespace tandem::detail::cpu
