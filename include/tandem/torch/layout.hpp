// Which of Philox's words each element of a PyTorch tensor takes. A thread of PyTorch's is a subsequence.
#pragma once

#include "tandem/engine/philox4x32.hpp"
#include "tandem/stream/sinks.hpp"
#include "tandem/stream/stream.hpp"
#include "tandem/torch/state.hpp"

namespace tandem::detail::torch {

// One launch of PyTorch's.
struct Launch {
  uint64_t seed, first_block, n;
  uint32_t threads;

  // Takes the launch's blocks from `state`, at `lanes` elements a block.
  Launch(TorchReplay& state, uint64_t count, unsigned lanes)
      : seed(state.seed()),
        first_block(state.offset() / 4),
        n(count),
        threads(static_cast<uint32_t>(256 * least(divide_up<uint64_t>(count, 256), state.tmax() / 256))) {
    const uint64_t blocks = divide_up<uint64_t>(n, uint64_t{threads} * lanes);
    require<std::length_error>(blocks <= ~state.offset() / 4,
                               "tandem: n is too large: the offset would reach 2^64");
    state = TorchReplay(seed, state.offset() + (4 * blocks), state.tmax());
  }

  TANDEM_FN Block block(uint32_t thread, uint64_t number) const {
    return Philox4x32::block(make_words(seed, thread), halves(first_block + number));
  }

  // `item` as (turn, place), with `places` a turn. GPUs divide 64 bits slowly.
  static TANDEM_FN Pair<uint64_t> part(uint64_t item, uint32_t places) {
    const uint64_t turn = item >> 32 == 0 ? static_cast<uint32_t>(item) / places : item / places;
    return {turn, item - (turn * places)};
  }
};

template <class T, unsigned Count>
TANDEM_FN void put_values(T* out, uint64_t at, uint64_t n, const T (&values)[Count]) {
  if (at + Count <= n && reinterpret_cast<uintptr_t>(out) % sizeof(values) == 0)
    return store_packet(out + at, values);
  TANDEM_UNROLL
  for (unsigned i = 0; i < Count; ++i) {
    if (at + i < n) Store<T>{out, 1}.put(static_cast<int64_t>(at + i), values[i]);
  }
}

// The usual layout: the words of a block go to elements that are `threads` apart. An item does the work of a
// few neighbouring threads, so as to store vectors.
template <class T, class Map>
struct Interleaved {
  static constexpr unsigned WORD_BITS = 8 * sizeof(typename Map::Word);
  static constexpr unsigned LANES = BLOCK_BITS / WORD_BITS;
  static constexpr unsigned NEIGHBOURS = least<size_t>(4, 16 / sizeof(T));

  Launch launch;
  T* out;
  Map map;

  uint64_t items() const {
    return divide_up<uint64_t>(launch.n, uint64_t{launch.threads} * LANES) * (launch.threads / NEIGHBOURS);
  }

  TANDEM_FN void operator()(uint64_t item) const {
    const Pair<uint64_t> at = Launch::part(item, launch.threads / NEIGHBOURS);
    const auto thread = static_cast<uint32_t>(at.z1 * NEIGHBOURS);
    Block blocks[NEIGHBOURS];
    TANDEM_UNROLL
    for (unsigned i = 0; i < NEIGHBOURS; ++i) blocks[i] = launch.block(thread + i, at.z0);
    TANDEM_UNROLL
    for (unsigned lane = 0; lane < LANES; ++lane) {
      T values[NEIGHBOURS];
      TANDEM_UNROLL
      for (unsigned i = 0; i < NEIGHBOURS; ++i)
        values[i] = map(bits_at<WORD_BITS>(blocks[i], lane * WORD_BITS));
      put_values(out, (((at.z0 * LANES) + lane) * launch.threads) + thread, launch.n, values);
    }
  }
};

// Dropout's layout: at each turn a thread takes `Vector` neighbouring elements, from as many fresh blocks as
// they need.
template <unsigned Vector, class Map>
struct Packed {
  static constexpr unsigned BLOCKS = divide_up(Vector, 4U);

  Launch launch;
  bool* out;
  Map map;

  uint64_t items() const { return launch.n / Vector; }

  TANDEM_FN void operator()(uint64_t item) const {
    const Pair<uint64_t> at = Launch::part(item, launch.threads);
    bool values[Vector];
    Block block{};
    TANDEM_UNROLL
    for (unsigned i = 0; i < Vector; ++i) {
      if (i % 4 == 0) block = launch.block(static_cast<uint32_t>(at.z1), (at.z0 * BLOCKS) + (i / 4));
      values[i] = map(block.w[i % 4]);
    }
    put_values(out, item * Vector, launch.n, values);
  }
};

}  // namespace tandem::detail::torch
