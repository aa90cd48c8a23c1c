// How a GPU shares out a fill.
//
// Eight threads walk a strip: consecutive rows of the stream, a chunk each. A warp of 32 has four strips, of
// one run or of several. In each round every strip puts four rows in local memory, a window. The whole warp
// then maps one window after another, each thread a packet, so that it writes 512 contiguous bytes at once.
// Windows are shifted against the rows to where the output's 128-byte lines begin, which makes any start and
// any address as good as an aligned one.
//
// A warp of 16 has two strips, and makes two passes over a window. One of 64 has eight, and maps two windows
// side by side. The strips themselves are the same for every size of warp.
#pragma once

#include "tandem/stream/plan.hpp"

namespace tandem::detail::gpu {

inline constexpr unsigned WARP = 32;  // under CUDA and HIP
inline constexpr unsigned WINDOW_ROWS = 4;
inline constexpr unsigned EACH_THREADS = 256;  // of a group, in a kernel with an item for each thread

// Sizes in elements, for the sampler `S`.
template <class S, class Sink>
struct Shape {
  static constexpr unsigned size = sizeof(typename Sink::Element);
  static constexpr unsigned row = ROW_BITS / S::width;
  static constexpr unsigned window = WINDOW_ROWS * row;
  static constexpr unsigned packet =
      Sink::takes_packets ? greatest(S::values, least(16 / size, BLOCK_BITS / S::width)) : S::values;
  static constexpr unsigned line = Sink::takes_packets ? least(128 / size, row) : S::values;
};

// The same for every run of a region. It depends on no position or address, which only a kernel may know.
struct StripLayout {
  uint64_t groups;
  uint64_t strips_per_run;
  // A multiple of 4. Where a run has several strips it is a power of two, and they start at its multiples, so
  // that few need to seek.
  uint32_t strip_rows;
};

// What a launcher must know of a kernel. It holds no types, so that a kernel can be chosen at run time.
struct StripShape {
  unsigned threads;     // of a group
  uint32_t strip_rows;  // where the fill is large
  unsigned row, line;   // as in `Shape`
};

template <class S, class Sink>
TANDEM_FN constexpr StripShape strip_shape() {
  // A table is copied once a group, so those groups are larger, as far as local memory holds their misses.
  // Longer strips spread the set-up and the last, half-empty retry; shorter ones keep the stores closer
  // together.
  return {S::table_bytes != 0 && S::width <= BLOCK_BITS ? 256 : 128,
          S::is_light ? 32 : (S::width >= BLOCK_BITS || S::values == 2 ? 128 : 64), Shape<S, Sink>::row,
          Shape<S, Sink>::line};
}

// `chunk_length` is 1 for an engine that starts anywhere at no cost.
TANDEM_FN StripLayout choose_strips(const StripShape& shape, const Region& region, uint32_t chunk_length) {
  constexpr uint64_t enough_strips = 4096;  // to keep a large card busy
  const auto run_rows = divide_up<uint64_t>(region.length, shape.row);
  const uint64_t most_rows =
      run_rows + divide_up<uint64_t>(((region.length - 1) % shape.row) + shape.line, shape.row) - 1;
  const auto layout = [&](uint64_t strips, uint32_t rows) {
    return StripLayout{divide_up<uint64_t>(strips * region.runs, shape.threads / ROW_BLOCKS), strips, rows};
  };
  // Cutting short runs would leave many strips empty, and most rounds ragged.
  if (region.runs > 1 && run_rows <= (region.runs < enough_strips ? 8 : 32))
    return layout(1, static_cast<uint32_t>(align(most_rows, WINDOW_ROWS)));

  uint32_t rows = greatest(chunk_length, shape.strip_rows);
  const uint64_t all_rows = run_rows * region.runs;
  // A run wastes about a strip at its ends, and the last groups leave part of the card idle.
  while (rows > greatest(chunk_length, unsigned{WINDOW_ROWS}) &&
         (run_rows < uint64_t{8} * rows || all_rows < (rows > 32 ? 24 : 4) * enough_strips * rows))
    rows /= 2;
  while (rows > WINDOW_ROWS && (all_rows < enough_strips * rows || rows / 2 > run_rows)) rows /= 2;
  return layout(divide_up<uint64_t>(most_rows + rows - 1, rows), rows);
}

TANDEM_FN unsigned checked_groups(uint64_t groups) {
  require<std::length_error>(groups <= 0x7fffffff, "tandem: n is too large for one CUDA launch");
  return static_cast<unsigned>(groups);
}

// What the whole warp must know of a strip. Its elements count from the start of its first window.
struct alignas(16) Strip {
  int64_t offset;       // of element 0, in the sink
  uint32_t window;      // the byte of the strip's local memory where a window starts, a multiple of 16
  uint16_t bit;         // and how many bits after it, below 32
  uint16_t skewed;      // 1 if packets start one element after an aligned address, so as not to split pairs
  uint64_t index;       // of element 0, in the fill
  uint32_t begin, end;  // these belong to the run
};

struct StripStart {
  Strip strip;
  int64_t row;     // where the first window starts; negative if that is before the stream
  uint32_t shift;  // and how many bits into that row
};

// Strip `number` of a run of `length` elements. The run starts with element `in_stream` of those from bit
// `start` on.
template <class S, class Sink>
TANDEM_FN StripStart locate_strip(const StripLayout& layout, uint64_t number, uint64_t start,
                                  uint64_t in_stream, const Run& run, uint64_t length, const Sink& sink) {
  using Sizes = Shape<S, Sink>;
  uint32_t lead = 0;  // elements before the run
  if constexpr (Sink::takes_packets)
    lead = static_cast<uint32_t>(sink.for_run(run).address() / Sizes::size) % Sizes::line;
  const bool splits_pair = (static_cast<uint32_t>(in_stream) - lead) % S::values != 0;
  if (splits_pair) lead = (lead - 1) % Sizes::line;

  const uint64_t position = start + (in_stream * S::width);
  const uint32_t within = (static_cast<uint32_t>(position) % ROW_BITS) + ROW_BITS - (lead * S::width);
  const int64_t row = static_cast<int64_t>(position / ROW_BITS) + (within / ROW_BITS) - 1;
  const uint32_t off_grid =
      layout.strips_per_run == 1 ? 0 : static_cast<uint32_t>(row) & (layout.strip_rows - 1);
  const int64_t rows_in = static_cast<int64_t>(number * layout.strip_rows) - off_grid;

  const int64_t origin = (rows_in * Sizes::row) - lead;
  const int64_t size = int64_t{layout.strip_rows} * Sizes::row;
  return {{run.offset + (origin * sink.step()), 0, 0, splits_pair && Sink::takes_packets,
           run.index + static_cast<uint64_t>(origin), static_cast<uint32_t>(greatest<int64_t>(-origin, 0)),
           static_cast<uint32_t>(greatest<int64_t>(least(static_cast<int64_t>(length) - origin, size), 0))},
          row + rows_in,
          within % ROW_BITS};
}

}  // namespace tandem::detail::gpu
