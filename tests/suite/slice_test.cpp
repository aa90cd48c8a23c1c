#include <numeric>

#include "support/devices.hpp"
#include "support/errors.hpp"

namespace tandem::test {
namespace {

struct Block {
  Slice::Sizes shape, start, count;
  Slice::Steps step, strides;
  int64_t origin = 0, span = 1;  // of the output: where its first element lies, and how far it reaches

  // Makes `axis` the next slower one of the output.
  void lay(size_t axis, bool with_gap, bool backwards) {
    const int64_t stride = span + (with_gap ? 1 : 0);
    const int64_t reach = stride * static_cast<int64_t>(count[axis] - 1);
    strides[axis] = backwards ? -stride : stride;
    origin += backwards ? reach : 0;
    span += reach;
  }

  // Copies the block out of `whole` by the definition.
  Bytes cut(const Bytes& whole, size_t size) const {
    Bytes out(span * size, 0xa5);
    const uint64_t elements = Slice(shape, start, count, step).size();
    for (uint64_t i = 0; i < elements; ++i) {
      uint64_t index = 0;
      int64_t offset = origin;
      uint64_t rest = i;
      uint64_t scale = 1;
      for (size_t axis = shape.size(); axis-- > 0; scale *= shape[axis]) {
        const auto along = static_cast<int64_t>(rest % count[axis]);
        rest /= count[axis];
        index += (start[axis] + (along * step[axis])) * scale;
        offset += along * strides[axis];
      }
      std::memcpy(&out[offset * size], &whole[index * size], size);
    }
    return out;
  }
};

class Slices : public OnDevice {
 protected:
  Block any_block(size_t rank) {
    Block block;
    const uint64_t longest[] = {0, 60000, 6000, 300, 50, 10, 8, 6, 6};
    for (size_t axis = 0; axis < rank; ++axis) {
      const uint64_t extent = 1 + below(axis + 1 == rank ? longest[rank] : 1 + (24 / rank));
      const uint64_t gap = below(4) == 0 ? 1 + below(5) : 1;
      const uint64_t low = below(3) == 0 ? 0 : below(extent);
      const uint64_t most = ((extent - 1 - low) / gap) + 1;
      const uint64_t count = below(2) == 0 ? most : 1 + below(most);
      const bool backwards = below(6) == 0;
      block.shape.push_back(extent);
      block.start.push_back(backwards ? low + ((count - 1) * gap) : low);
      block.count.push_back(count);
      block.step.push_back(static_cast<int64_t>(gap) * (backwards ? -1 : 1));
    }
    block.strides.resize(rank);
    const bool transposed = below(4) == 0;
    for (size_t i = 0; i < rank; ++i) {
      const bool with_gap = below(4) == 0;
      block.lay(transposed ? i : rank - 1 - i, with_gap, below(8) == 0);
    }
    return block;
  }

  void check(const Block& block, const AnyGenerator& start, const std::string& words) {
    const AnyDistribution d = parse_distribution(device(), words);
    if (!has(d, start)) return;
    const size_t size = size_of(d.type);
    const Slice slice = Slice(block.shape, block.start, block.count, block.step).into(block.strides);
    AnyGenerator rng = start;
    AnyGenerator whole_rng = start;
    const Bytes whole = filled(device(), slice.whole_size(), whole_rng, d);
    const Bytes got = written(device(), block.span * size, 0, [&](uint8_t* out) {
      device().fill_slice(out + (block.origin * size), slice, rng, d);
    });
    EXPECT_TRUE(same(got, block.cut(whole, size))) << words << ", rank " << block.shape.size();
    EXPECT_TRUE(rng == whole_rng);
  }
};

INSTANTIATE_TEST_SUITE_P(On, Slices, testing::Range<size_t>(0, devices().size()),
                         [](const auto& each) { return devices()[each.param]->name(); });

TEST_P(Slices, EqualTheWhole) {
  for (const std::string& words : examples()) {
    for (const size_t rank : {uint64_t{1}, uint64_t{2}, 3 + below(6)})
      check(any_block(rank), any_generator(), words);
  }
}

// The CPU fills these in tiles, so some are larger than a tile along each axis.
TEST_P(Slices, TakeTheirAxesInAnyOrder) {
  if (&device() == &host()) GTEST_SKIP() << "the reference is too slow for many tiles";
  const std::vector<Slice::Sizes> shapes = {
      {515, 2100},   {70, 9000},   {300, 17},      {17, 23},
      {5, 3, 40000}, {40, 130, 9}, {7, 33, 5, 66}, {3, 4, 2, 5, 3, 2, 4, 3}};
  for (const char* words : {"standard u8", "standard f16", "standard_normal f32", "standard_normal f64"}) {
    for (const Slice::Sizes& count : shapes) {
      const size_t rank = count.size();
      Block block{count, Slice::Sizes(rank), count, Slice::Steps(rank, 1), Slice::Steps(rank)};
      block.start.back() = below(2) * below(50);
      block.shape.back() += block.start.back();
      std::vector<size_t> order(rank);
      std::ranges::iota(order, 0);
      for (size_t i = 1; i < rank; ++i) std::swap(order[i], order[below(i + 1)]);
      if (order[0] == rank - 1) std::swap(order[0], order[1]);
      for (const size_t axis : order) {
        const bool with_gap = below(8) == 0;
        block.lay(axis, with_gap, below(8) == 0);
      }
      check(block, any_generator(), words);
    }
  }
}

TEST_P(Slices, CutPairsAnywhere) {
  const char* words = "standard_normal f32";
  check({{5, 7}, {1, 0}, {4, 7}, {1, 1}, {7, 1}, 0, 28}, Rng(42), words);
  check({{5, 7}, {0, 3}, {5, 4}, {1, 1}, {4, 1}, 0, 20}, Rng(42), words);
  check({{35}, {3}, {32}, {1}, {1}, 0, 32}, Rng(42), words);
  for (int i = 0; i < 60; ++i) check(any_block(1 + below(3)), any_generator(), words);
}

TEST_P(Slices, CostFollowsTheSlice) {
  constexpr uint64_t side = uint64_t{1} << 28;
  const Rng start(5);
  AnyGenerator rng = start;
  const auto got = as<double>(written(device(), 8 * 3 * 100, 0, [&](void* out) {
    device().fill_slice(out, Slice({side, side}, {side - 3, 12345}, {3, 100}), rng,
                        parse_distribution(device(), "standard_normal f64"));
  }));
  for (uint64_t i = 0; i < got.size(); ++i)
    ASSERT_EQ(got[i],
              start.at(((side - 3 + (i / 100)) * side) + 12345 + (i % 100), StandardNormal<double>{}));
  EXPECT_EQ(position_of(rng), 64 * side * side);
}

TEST_P(Slices, AnEmptyOneStillMovesTheGenerator) {
  AnyGenerator rng = Rng(5);
  device().fill_slice(nullptr, Slice({4, 5}, {4, 0}, {0, 5}), rng,
                      parse_distribution(device(), "standard f32"));
  EXPECT_EQ(position_of(rng), 32U * 20);
}

TEST(Slice, NamesWhatIsWrong) {
  EXPECT_REFUSED("outside", Slice(10, 8, 3));
  EXPECT_REFUSED("outside", Slice(10, 5, ~uint64_t{0}));
  EXPECT_REFUSED("outside", Slice({10}, {1}, {3}, {-1}));
  EXPECT_REFUSED("step", Slice({10}, {1}, {3}, {0}));
  EXPECT_REFUSED("one entry", Slice({10, 10}, {1}, {3, 3}));
  EXPECT_REFUSED("8 dimensions", Slice(Slice::Sizes(9, 1), Slice::Sizes(9, 0), Slice::Sizes(9, 1)));
  EXPECT_REFUSED("overlap", Slice({4, 4}, {0, 0}, {4, 4}).into({3, 1}));
  EXPECT_REFUSED("overlap", Slice(4, 0, 4).into({0}));
  EXPECT_TOO_LONG(Slice({uint64_t{1} << 32, uint64_t{1} << 32}, {0, 0}, {1, 1}));
}

}  // namespace
}  // namespace tandem::test
