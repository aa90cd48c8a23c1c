// How a GPU shares out a slice whose runs are short, or whose output is strided or transposed.
//
// Strips would waste most of their threads on short runs, and most of each store on a strided output. So a
// group of threads takes a tile, which is the same part of several runs. It first makes the tile's blocks in
// the stream's order, and keeps them in local memory. It then maps them in the output's order:
//
//   the stream              local memory               a transposed output
//   run 0: ..[abcd]..       segment 0: abcd            ..[aei]..
//   run 1: ..[efgh]..  -->  segment 1: efgh     -->    ..[bfj]..     neighbouring threads take
//   run 2: ..[ijkl]..       segment 2: ijkl            ..[cgk]..     neighbouring runs
//                                                      ..[dhl]..
#pragma once

#include "tandem/stream/plan.hpp"

namespace tandem::detail::gpu {

inline constexpr unsigned TILE_THREADS = 128;

// What a launcher must know of a sampler to lay out its tiles.
struct TileShape {
  unsigned width, values;  // as in `Sampler`
  unsigned size;           // of an element, in bytes
  uint32_t blocks;         // that local memory holds

  // The most blocks that `n` consecutive elements touch, with the other halves of their pairs.
  TANDEM_FN uint32_t blocks_for(uint32_t n) const {
    const uint32_t bits = (n + values - 1 + ((n + 1) % values)) * width;
    return divide_up(bits + BLOCK_BITS - least(width, BLOCK_BITS), BLOCK_BITS);
  }
};

// A power of two, and a sixteenth more for segments that start within a block.
template <class S>
TANDEM_FN constexpr TileShape tile_shape() {
  return {S::width, S::values, sizeof(typename S::value_type), (S::table_bytes != 0 ? 64 : 128) * 17};
}

struct TileLayout {
  uint64_t groups;
  uint64_t tiles_across;  // for all the runs; consecutive groups go this way first
  uint32_t runs, length;  // of a tile

  // Making. A segment is a tile's part of one run, or all of the tile if that is one stretch of the stream.
  // An item of work is one column of a piece of a segment.
  bool one_segment;
  uint32_t pitch;  // blocks from a segment to the next; odd, so that segments start in different banks
  uint32_t pieces, piece_blocks, columns;

  // Mapping.
  bool across;  // neighbouring threads take neighbouring runs, and not neighbouring elements of a run
  uint32_t threads_across, threads_along;
};

// `chunk_length` is 1 for an engine that starts anywhere at no cost. Each segment steps to its place in a
// chunk, so very long chunks are better left to strips.
TANDEM_FN bool wants_tiles(const Region& region, int64_t stride, unsigned width, uint32_t chunk_length) {
  const bool short_runs = region.runs > 1 && region.length < divide_up<uint64_t>(2048, width);
  return short_runs || (stride != 1 && chunk_length <= 256);
}

// Makes the axis along which the output is densest the fastest, if it is denser than the runs are.
TANDEM_FN bool put_densest_axis_first(Region& region, int64_t stride) {
  const auto gap = [&](unsigned axis) { return distance(region.axes[axis].step.offset); };
  unsigned densest = 0;
  for (unsigned axis = 1; axis < region.rank; ++axis) densest = gap(axis) < gap(densest) ? axis : densest;
  if (region.rank == 0 || (region.length > 1 && distance(stride) < gap(densest))) return false;
  const Region::Axis first = region.axes[densest];
  for (unsigned axis = densest; axis > 0; --axis) region.axes[axis] = region.axes[axis - 1];
  region.axes[0] = first;
  return true;
}

TANDEM_FN bool runs_follow_one_another(const Region& region) {
  uint64_t elements = region.length;
  for (unsigned axis = 0; axis < region.rank; ++axis) {
    if (region.axes[axis].step.index != elements) return false;
    elements *= region.axes[axis].count;
  }
  return true;
}

// It reorders the axes of `region`, and so the numbers of its runs.
TANDEM_FN TileLayout choose_tiles(const TileShape& shape, Region& region, int64_t stride,
                                  uint32_t chunk_length, bool has_one_stream) {
  TileLayout tiles{};
  tiles.across = put_densest_axis_first(region, stride);

  // Small slices take small tiles, so that they still spread over the card.
  constexpr uint64_t enough_tiles = 1024;
  const auto short_run = static_cast<uint32_t>(least<uint64_t>(region.length, 1 << 20));
  uint32_t room = shape.blocks;
  while (room > 17 * 16 && region.runs * shape.blocks_for(short_run) < enough_tiles * room) room /= 2;

  // Enough runs side by side to store 64 bytes together, and as much of each as fits.
  const uint32_t side_by_side = least(divide_up(64U, shape.size), 32U);
  tiles.runs = tiles.across ? static_cast<uint32_t>(least<uint64_t>(region.axes[0].count, side_by_side)) : 1;
  // A segment may need three blocks beyond its whole rows: one at each end, and one for an odd pitch.
  const uint32_t most_blocks = greatest(((room / tiles.runs) - 3) / ROW_BLOCKS, 1U) * ROW_BLOCKS;
  tiles.length = least(short_run, most_blocks * BLOCK_BITS / shape.width);

  // Whole runs that are short leave room for more of them.
  const bool whole_runs = tiles.length == region.length;
  tiles.one_segment = has_one_stream && whole_runs && runs_follow_one_another(region);
  const auto blocks = [&](uint32_t runs) {
    return tiles.one_segment ? shape.blocks_for(runs * tiles.length)
                             : runs * (shape.blocks_for(tiles.length) | 1);
  };
  while (whole_runs && tiles.runs < least<uint64_t>(region.runs, 8 * TILE_THREADS) &&
         blocks(2 * tiles.runs) <= room)
    tiles.runs *= 2;

  const uint32_t segment = shape.blocks_for(tiles.length * (tiles.one_segment ? tiles.runs : 1));
  const uint32_t piece = ROW_BLOCKS * (chunk_length > 16 ? 32 : 16);
  tiles.pitch = segment | 1;
  tiles.pieces = segment > piece + ROW_BLOCKS ? divide_up(segment - 1, piece) + 1 : 1;
  tiles.piece_blocks = tiles.pieces == 1 ? segment : piece;
  tiles.columns = least(segment, ROW_BLOCKS);

  if (tiles.across) {
    tiles.threads_across = tiles.runs;
    while (tiles.threads_across > TILE_THREADS) tiles.threads_across /= 2;
    tiles.threads_along = TILE_THREADS / tiles.threads_across;
  } else {
    tiles.threads_along = 1;
    while (tiles.threads_along * shape.values < tiles.length &&
           tiles.threads_along < greatest(TILE_THREADS / tiles.runs, 32U))
      tiles.threads_along *= 2;
    tiles.threads_across = TILE_THREADS / tiles.threads_along;
  }
  tiles.tiles_across = divide_up<uint64_t>(region.runs, tiles.runs);
  tiles.groups = tiles.tiles_across * divide_up<uint64_t>(region.length, tiles.length);
  return tiles;
}

}  // namespace tandem::detail::gpu
