// A stream for each row: every row must equal what its own child, or its own walk, gives alone.
#include "support/devices.hpp"
#include "support/errors.hpp"

namespace tandem::test {
namespace {

// Rows of `columns`, in a layout with these strides.
struct RowLayout {
  uint64_t rows, columns;
  int64_t row_stride, column_stride;

  Slice slice() const {
    return Slice({rows, columns}, {0, 0}, {rows, columns}).into({row_stride, column_stride});
  }
};

class RowsOfStreams : public OnDevice {
 protected:
  RowLayout any_layout(uint64_t rows, uint64_t columns) {
    const auto down = static_cast<int64_t>(rows);
    const auto along = static_cast<int64_t>(columns);
    const RowLayout layouts[] = {{rows, columns, along, 1},      {rows, columns, along, 1},
                                 {rows, columns, 1, down},       {rows, columns, along + 3, 1},
                                 {rows, columns, -2 * along, 2}, {rows, columns, along, -1}};
    return layouts[below(std::size(layouts))];
  }

  // With repeats, and with all the bits of the type.
  std::vector<uint64_t> any_indices(uint64_t count, Type type) {
    std::vector<uint64_t> indices(count);
    const unsigned bits = (8 * static_cast<unsigned>(size_of(type))) - (is_signed_integer(type) ? 1 : 0);
    for (uint64_t& index : indices) index = below(2) == 0 ? below(9) : below(~uint64_t{0}) >> (64 - bits);
    return indices;
  }

  static Bytes alone(const AnyGenerator& parent, uint64_t index, std::optional<uint64_t> step,
                     uint64_t columns, const AnyDistribution& d) {
    if (!step) {
      AnyGenerator child =
          std::visit([&](const auto& rng) { return AnyGenerator(rng.split(index)); }, parent);
      move_to(child, position_of(parent));
      Bytes bytes(columns * size_of(d.type));
      // The reference takes long over long rows. Other tests show that the devices' fills equal it.
      (devices().back()->is_host() ? *devices().back() : host()).fill(bytes.data(), columns, child, d);
      return bytes;
    }
    Bytes bytes((columns + 1) * size_of(d.type));
    std::visit(
        [&](const auto& rng) {
          auto walk = rng.walks()(*step, index);
          detail::AnySource source(walk);
          for (uint64_t i = 0; i < columns; i += d.kind->layout.values)
            d.finish_unit(source, d.draw_words(source), &bytes[i * size_of(d.type)]);
        },
        parent);
    return bytes;
  }

  void check(const std::string& words, uint64_t rows, uint64_t columns, std::optional<uint64_t> step) {
    AnyGenerator rng = any_generator();
    if (step || below(2) == 0) move_to(rng, 0);
    const AnyDistribution d = parse_distribution(device(), words);
    if (!has(d, rng, true)) return;
    const Type type = std::array{Type::u32, Type::i32, Type::u64, Type::i64}[below(4)];
    const std::vector<uint64_t> indices = any_indices(rows, type);
    const RowLayout layout = any_layout(rows, columns);
    const Slice slice = layout.slice();
    const auto [lowest, span] = slice.extent();
    const size_t size = size_of(d.type);

    const AnyDistribution on_host = parse_distribution(host(), words);
    Bytes expected(span * size, 0xa5);
    for (uint64_t row = 0; row < rows; ++row) {
      const Bytes values = alone(rng, indices[row], step, columns, on_host);
      for (uint64_t i = 0; i < columns; ++i) {
        const int64_t at = (static_cast<int64_t>(row) * layout.row_stride) +
                           (static_cast<int64_t>(i) * layout.column_stride);
        std::memcpy(&expected[(at - lowest) * size], &values[i * size], size);
      }
    }

    // An index of 32 bits is the low half of its word.
    const auto memory = device().upload(indices.data(), 8 * rows);
    const auto stride = static_cast<int64_t>(8 / size_of(type));
    const Rows::Link links[] = {
        {ArrayView{memory.get(), type, {&rows, 1}, {&stride, 1}, !device().is_host()}}, {step.value_or(0)}};
    std::vector<std::shared_ptr<const void>> copies;
    const RowStreams streams = {make_chain(device(), {{&rows, 1}, {links, step ? 2U : 1U}}, copies), columns,
                                step.has_value()};
    const Bytes got = written(device(), span * size, size * below(5), [&](uint8_t* out) {
      device().fill_rows(out - (lowest * static_cast<int64_t>(size)), slice, streams, rng, d);
    });
    EXPECT_TRUE(same(got, expected)) << words << ": " << rows << " by " << columns;
  }

  // Each distribution with short, middling and long rows.
  void check_all(std::optional<uint64_t> step) {
    for (const std::string& words : examples()) {
      check(words, 1 + below(300), 1 + below(5), step);
      check(words, 1 + below(40), 1 + below(140), step);
      check(words, 1 + below(5), 1 + below(3000), step);
    }
    for (const char* words : {"standard bool", "standard u8", "standard_normal f32", "standard_normal f64"}) {
      for (const uint64_t columns : {1, 2, 3, 4, 8, 16, 128, 255, 256, 1024, 4096})
        check(words, 19, columns, step);
    }
  }
};

INSTANTIATE_TEST_SUITE_P(On, RowsOfStreams, testing::Range<size_t>(0, devices().size()),
                         [](const auto& each) { return devices()[each.param]->name(); });

TEST_P(RowsOfStreams, EqualTheChildren) { check_all(std::nullopt); }
TEST_P(RowsOfStreams, EqualTheWalks) { check_all(below(~uint64_t{0})); }

// Enough for several threads, and for a walk to start afresh.
TEST_P(RowsOfStreams, MayBeManyOrLong) {
  if (&device() == &host()) GTEST_SKIP() << "the reference is too slow for large fills";
  for (const std::optional<uint64_t> step : {std::optional<uint64_t>(), std::optional<uint64_t>(3)}) {
    check("standard_normal f32", 40001, 3, step);
    for (int turn = 0; turn < 4; ++turn) check("standard_normal f32", 5, 300001, step);
    check("standard_normal f32", 5000, 128, step);
  }
}

TEST_P(RowsOfStreams, FollowAChainWithArraysOfParameters) {
  const std::vector<uint64_t> seeds = {4, 9, 1};
  const std::vector<uint64_t> positions = {7, ~uint64_t{0}};
  const Shape seed_shape = {3, 1};
  const Shape position_shape = {2};
  const Slice::Steps ones = {1, 1, 1};
  const Rows::Link links[] = {{ArrayView{seeds.data(), Type::u64, seed_shape, {ones.data(), 2}}},
                              {uint64_t{6}, true},
                              {ArrayView{positions.data(), Type::u64, position_shape, {ones.data(), 1}}}};
  for (const uint64_t columns : {1, 3, 700}) {
    const Shape shape = {3, 2, columns};
    const Slice::Steps packed = {static_cast<int64_t>(2 * columns), static_cast<int64_t>(columns), 1};
    std::vector<float> means(6 * columns);
    std::ranges::iota(means, 0);
    const Argument parameters[] = {ArrayView{means.data(), Type::f32, shape, packed}};
    const Rows rows = {{shape.data(), 2}, links};
    Request request = {.device = device(),
                       .distribution = distribution_named("normal"),
                       .type = Type::f32,
                       .parameters = parameters,
                       .shape = shape,
                       .rows = &rows};
    AnyGenerator rng = Rng(8);
    if (!device().has(prepare(request), rng, true))
      GTEST_SKIP() << "only the full tier compiles this SYCL kernel";
    const auto got = as<float>(written(device(), 4 * means.size(), 0, [&](void* out) {
      request.out = out;
      draw(request, rng);
    }));
    for (size_t i = 0; i < got.size(); ++i) {
      const Rng child = Rng(8).split(seeds[i / columns / 2]).sub(6).split(positions[i / columns % 2]);
      ASSERT_EQ(got[i], child.at(i % columns, Normal<float>(means[i]))) << i;
    }
    EXPECT_EQ(position_of(rng), 32 * detail::align(columns, 2));
  }
}

}  // namespace
}  // namespace tandem::test
