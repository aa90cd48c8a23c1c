// How a GPU shares out a fill.
//
// Eight threads walk a strip: consecutive rows of the stream, a chunk each. A warp of 32 has a tile of four strips. In each
// round every strip puts four rows in local memory, a window. The whole warp then maps one window after another, each
// thread a packet, so that it writes 512 contiguous bytes at once. Windows are shifted against the rows to where the
// output's 128-byte lines begin, which makes any start and any address as good as an aligned one.
#pragma once

#include "tandem/stream/plan.hpp"

namespace tandem::detail::gpu {

inline constexpr unsigned WARP = 32;
inline constexpr unsigned STRIPS = WARP / ROW_BLOCKS;
inline constexpr unsigned WINDOW_ROWS = 4;

// Sizes in elements, for the sampler `S`.
template <class S, class Sink>
struct Shape {
  static constexpr unsigned size = sizeof(typename Sink::Element);
  static constexpr unsigned row = ROW_BITS / S::width;
  static constexpr unsigned window = WINDOW_ROWS * row;
  static constexpr unsigned packet =
      Sink::takes_packets ? greatest(S::values, least(16 / size, BLOCK_BITS / S::width)) : S::values;
  static constexpr unsigned passes = divide_up(window, WARP * packet);  // of the warp over a window
  static constexpr unsigned line = least(128 / size, row);
};

// The same for every run of a region. It depends on no position or address, which only a kernel may know.
struct Tiling {
  uint64_t tiles_per_run;
  uint32_t strip_rows;  // a multiple of 4
  bool on_grid;         // strips start at multiples of `strip_rows`, a power of two, so that few need to seek
};

inline Tiling choose_tiling(uint64_t run_rows, uint64_t runs, uint32_t chunk_length, uint32_t usual_rows) {
  constexpr uint64_t enough_strips = 4096;  // to keep a large card busy
  uint32_t rows = greatest(chunk_length, usual_rows);
  while (rows > WINDOW_ROWS && run_rows * runs < enough_strips * rows) rows /= 2;
  const uint64_t tile_rows = uint64_t{STRIPS} * rows;
  if (runs == 1 || run_rows >= 16 * tile_rows) return {divide_up(run_rows + rows + 1, tile_rows), rows, true};
  // Short runs would waste much of a tile at each end, so their strips start where they do.
  const uint64_t tiles = greatest<uint64_t>(run_rows / tile_rows, 1);
  const uint64_t windows = divide_up(run_rows + 1, tiles * STRIPS * WINDOW_ROWS);
  return {tiles, static_cast<uint32_t>(windows * WINDOW_ROWS), false};
}

// One warp's share. Elements count from the start of its first window; those in [begin, end) belong to the run.
struct Tile {
  int64_t row;     // where the first window starts; negative if that is before the stream
  uint32_t shift;  // and how many bits into that row
  uint32_t begin, end;
  int64_t origin;  // element 0's number in the run
  bool skewed;     // packets start one element after an aligned address, so as not to split pairs
};

template <class S, class Sink>
TANDEM_FN Tile locate_tile(const Tiling& tiling, uint64_t number, uint64_t start, uint64_t index, uint64_t length,
                           [[maybe_unused]] const Sink& sink) {
  using Sizes = Shape<S, Sink>;
  uint32_t lead = 0;  // elements before the run
  if constexpr (Sink::takes_packets) lead = static_cast<uint32_t>(sink.address() / Sizes::size) % Sizes::line;
  const bool splits_pair = (static_cast<uint32_t>(index) - lead) % S::values != 0;
  if (splits_pair) lead = Sink::takes_packets ? (lead - 1) % Sizes::line : 1;

  const uint64_t position = start + (index * S::width);
  const uint32_t within = (static_cast<uint32_t>(position) % ROW_BITS) + ROW_BITS - (lead * S::width);
  int64_t row = static_cast<int64_t>(position / ROW_BITS) + (within / ROW_BITS) - 1;
  const uint32_t off_grid = tiling.on_grid ? static_cast<uint32_t>(row) & (tiling.strip_rows - 1) : 0;
  row -= off_grid;
  lead += off_grid * Sizes::row;

  const uint32_t tile_rows = STRIPS * tiling.strip_rows;
  const int64_t size = tile_rows * Sizes::row;
  const int64_t origin = (static_cast<int64_t>(number) * size) - lead;
  return {row + static_cast<int64_t>(number * tile_rows),
          within % ROW_BITS,
          static_cast<uint32_t>(greatest<int64_t>(-origin, 0)),
          static_cast<uint32_t>(greatest<int64_t>(least(static_cast<int64_t>(length) - origin, size), 0)),
          origin,
          splits_pair && Sink::takes_packets};
}

}  // namespace tandem::detail::gpu
