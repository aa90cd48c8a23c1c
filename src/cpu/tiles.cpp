// Storing each value as it comes would touch a new cache line every time. So the region is cut into tiles
// that fit the second cache. Each is filled in the stream's order, and then copied out in the output's.
#include "tiles.hpp"

#include <algorithm>
#include <bit>
#include <cstdlib>
#include <memory>
#include <numeric>
#include <span>

namespace tandem::detail::cpu {
namespace {

constexpr uint64_t TILE_BYTES = 512 << 10;
constexpr uint64_t LEAST_STORED_BYTES = 256;  // of the output that a tile covers without a gap

class Tiling {
 public:
  Tiling(const Region& region, int64_t stride, size_t size) : first_(region.first), rank_(region.rank + 1) {
    axes_[0] = {region.length, {1, stride}};
    std::copy_n(region.axes, region.rank, axes_ + 1);
    std::ranges::iota(by_stride_, 0U);
    std::ranges::sort(std::span(by_stride_, rank_), {},
                      [&](unsigned i) { return std::abs(axes_[i].step.offset); });

    // First enough of the output's fastest axes for whole cache lines. Then as much as fits of the stream's,
    // since each run of a tile costs a seek.
    std::ranges::fill(extents_, 1);
    for (const unsigned i : std::span(by_stride_, rank_)) {
      extents_[i] = least(axes_[i].count, divide_up(LEAST_STORED_BYTES / size, volume()));
    }
    for (unsigned i = 0; i < rank_; ++i) {
      const uint64_t room = TILE_BYTES / size / volume() * extents_[i];
      extents_[i] = least(axes_[i].count, room);
    }
  }

  uint64_t volume() const { return std::reduce(extents_, extents_ + rank_, uint64_t{1}, std::multiplies()); }

  uint64_t count() const {
    uint64_t tiles = 1;
    for (unsigned i = 0; i < rank_; ++i) tiles *= divide_up(axes_[i].count, extents_[i]);
    return tiles;
  }

  struct Tile {
    Region packed;  // its elements, with their offsets in a buffer without gaps
    Region planes;  // for each matrix to transpose, its place in that buffer as `index`, and in the output
    Transposition plane;
  };

  Tile tile(uint64_t number) const {
    Tile tile{{{first_.index, 0}, 1, 1, 0, {}}, {{0, first_.offset}, 1, 1, 0, {}}, {}};
    for (unsigned i = 0; i < rank_; ++i) {
      const Region::Axis& axis = axes_[i];
      const uint64_t along = divide_up(axis.count, extents_[i]);
      const uint64_t start = number % along * extents_[i];
      const uint64_t count = least(extents_[i], axis.count - start);
      const uint64_t packed_stride = tile.packed.size();
      number /= along;
      tile.packed.first.index += start * axis.step.index;
      tile.planes.first.offset += static_cast<int64_t>(start) * axis.step.offset;

      if (tile.packed.rank == 0 && axis.step.index == tile.packed.length) {
        tile.packed.length *= count;
      } else {
        add_axis(tile.packed, {count, {axis.step.index, static_cast<int64_t>(packed_stride)}});
      }
      if (i == 0) {
        tile.plane.columns = count;
        tile.plane.column_stride = axis.step.offset;
      } else if (i == by_stride_[0]) {
        tile.plane.rows = count;
        tile.plane.from_stride = static_cast<int64_t>(packed_stride);
        tile.plane.row_stride = axis.step.offset;
      } else {
        add_axis(tile.planes, {count, {packed_stride, axis.step.offset}});
      }
    }
    return tile;
  }

 private:
  static constexpr unsigned MOST_AXES = Region::MOST_AXES + 1;

  static void add_axis(Region& region, const Region::Axis& axis) {
    if (axis.count == 1) return;
    region.axes[region.rank++] = axis;
    region.runs *= axis.count;
  }

  Run first_;
  unsigned rank_;
  Region::Axis axes_[MOST_AXES]{};  // in the stream's order, with the run first
  unsigned by_stride_[MOST_AXES]{};
  uint64_t extents_[MOST_AXES]{};  // of a whole tile
};

struct alignas(64) CacheLine {
  unsigned char bytes[64];
};

}  // namespace

bool is_better_in_tiles(const Region& region, int64_t stride, size_t size) {
  return size <= 8 && std::has_single_bit(size) && region.size() >= 256 &&
         std::ranges::any_of(std::span(region.axes, region.rank), [&](const Region::Axis& axis) {
           return std::abs(axis.step.offset) < std::abs(stride);
         });
}

void store_in_tiles(const Cpu& where, const Region& region, void* out, int64_t stride, size_t size,
                    const std::function<void(const Region&, void*)>& fill_packed) {
  const Tiling tiling(region, stride, size);
  const auto transpose_plane = kernels_for(where.instructions).transpose[lowest_bit(size)];
  const auto store_tile = [&](uint64_t number) {
    const auto lines =
        std::make_unique_for_overwrite<CacheLine[]>(divide_up<uint64_t>(tiling.volume() * size, 64));
    auto* buffer = reinterpret_cast<unsigned char*>(lines.get());
    Tiling::Tile tile = tiling.tile(number);
    fill_packed(tile.packed, buffer);
    for (uint64_t i = 0; i < tile.planes.runs; ++i) {
      const Run at = tile.planes.run(i);
      tile.plane.from = buffer + (at.index * size);
      tile.plane.to = static_cast<unsigned char*>(out) + (at.offset * static_cast<int64_t>(size));
      transpose_plane(tile.plane);
    }
  };
  const bool repays_threads = tiling.count() >= 2 * THREADED_TASKS;
  run_tasks({repays_threads ? where.threads : 1, where.instructions, where.poll}, tiling.count(), store_tile);
}

}  // namespace tandem::detail::cpu
