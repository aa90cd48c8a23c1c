// The distributions of vectors, on every device: whole, in slices and rows, and with sets of parameters.
#include "runtime/parsed_vectors.hpp"
#include "support/devices.hpp"
#include "support/errors.hpp"

namespace tandem::test {
namespace {

class Vectors : public OnDevice {
 protected:
  void SetUp() override {
    if (!device().has_vectors()) GTEST_SKIP() << "vectors, which SYCL has only in its headers";
  }

  // `change(request)` may add a slice or rows. The output has room for `room` vectors.
  template <class Change>
  static Bytes drawn(Device& on, const ParsedVectors& law, const Shape& shape, uint64_t room,
                     AnyGenerator& rng, const Change& change) {
    return written(on, room * law.vector_bytes(), 8, [&](void* out) {
      Request request = law.request(on, out, shape);
      change(request);
      draw(request, rng);
    });
  }

  static Bytes drawn(Device& on, const ParsedVectors& law, uint64_t n, AnyGenerator& rng) {
    return drawn(on, law, {n}, n, rng, [](Request& /*request*/) {});
  }

  static Bytes part_of(const Bytes& all, size_t index, size_t bytes) {
    const auto first = all.begin() + static_cast<std::ptrdiff_t>(index * bytes);
    return {first, first + static_cast<std::ptrdiff_t>(bytes)};
  }

  // Long enough for several blocks of a sum, and for tiny and ordinary shapes side by side.
  std::vector<std::string> cases() {
    std::vector<std::string> all = examples(true);
    std::string shapes = "3";
    std::string colors = "7";
    for (int i = 0; i < 1100; ++i) shapes += i % 3 == 0 ? ",0.01" : ",0.0004";
    for (int i = 0; i < 70; ++i) colors += "," + std::to_string(below(500));
    all.insert(all.end(), {"dirichlet f32 " + shapes, "multinomial u64 3 0," + shapes.substr(2, 999) + "1",
                           "multivariate_hypergeometric i64 " + colors + " 4000", "dirichlet f64 5"});
    return all;
  }
};

INSTANTIATE_TEST_SUITE_P(On, Vectors, testing::Range<size_t>(0, devices().size()),
                         [](const auto& each) { return devices()[each.param]->name(); });

TEST_P(Vectors, EqualTheHostsAndTakeBitsByLengthAlone) {
  for (const std::string& words : cases()) {
    const ParsedVectors law(words);
    for (const uint64_t n : {uint64_t{0}, 1 + below(3), 3 + below(70), below(20000 / law.length())}) {
      AnyGenerator rng = any_generator();
      AnyGenerator reference = rng;
      const unsigned width =
          words.starts_with("dirichlet") ? 128 : static_cast<unsigned>(8 * law.vector_bytes() / law.length());
      const uint64_t end =
          detail::align(position_of(rng), width) + detail::align(n * law.length() * width, 64);
      ASSERT_TRUE(same(drawn(device(), law, n, rng), drawn(host(), law, n, reference))) << words << ", " << n;
      ASSERT_TRUE(n == 0 || position_of(rng) == end) << words;
    }
  }
}

// Rows 1, 3 and 5 of 7 by 11, backwards in the columns, into an output whose first axis has the components.
TEST_P(Vectors, ASliceHasTheWholesValuesAtAnyStrides) {
  for (const std::string& words : cases()) {
    const ParsedVectors law(words);
    const size_t size = law.vector_bytes() / law.length();
    AnyGenerator rng = any_generator();
    AnyGenerator whole_rng = rng;
    const Bytes whole = drawn(host(), law, 77, whole_rng);
    const Slice slice = Slice({7, 11}, {1, 10}, {3, 11}, {2, -1}).into({1, 3});
    const Bytes got = drawn(device(), law, {7, 11}, 33, rng, [&](Request& request) {
      request.slice = &slice;
      request.component_stride = 33;
    });
    for (size_t i = 0; i < 33 * law.length(); ++i) {
      const size_t vector = (11 * (1 + (2 * (i % 3)))) + 10 - (i % 33 / 3);
      ASSERT_TRUE(same(part_of(got, i, size), part_of(whole, (vector * law.length()) + (i / 33), size)))
          << words;
    }
    EXPECT_TRUE(rng == whole_rng);
  }
}

TEST_P(Vectors, ARowIsAFillFromItsChild) {
  const uint64_t indices[] = {5, 0, ~uint64_t{0}, 5, 9};
  const Shape shape = {5, 3};
  const int64_t stride = 1;
  const Rows::Link links[] = {{ArrayView{indices, Type::u64, {shape.data(), 1}, {&stride, 1}}}};
  const Rows rows = {{shape.data(), 1}, links};
  for (const std::string& words : examples(true)) {
    const ParsedVectors law(words);
    AnyGenerator parent = Rng(3);
    const Bytes got =
        drawn(device(), law, shape, 15, parent, [&](Request& request) { request.rows = &rows; });
    for (size_t row = 0; row < 5; ++row) {
      AnyGenerator child = Rng(3).split(indices[row]);
      ASSERT_TRUE(same(part_of(got, row, 3 * law.vector_bytes()), drawn(host(), law, 3, child))) << words;
    }
  }
}

// Each of the 50 rows has the two columns' parameters, which are on the device.
TEST_P(Vectors, EachTakesItsOwnSetOfParameters) {
  const std::vector<double> entries = {0.25, 0.75, 0.5, 0.5, 4, 1, 1, 2, 1, 1, 1, 1, 30, 900, 7, 2};
  const auto memory = device().upload(entries.data(), entries.size() * sizeof(double));
  const uint64_t extents[] = {2, 2, 2};
  const int64_t strides[] = {4, 2, 1};
  const auto sets = [&](size_t first, size_t rank) -> Argument {
    return ArrayView{static_cast<double*>(memory.get()) + first,
                     Type::f64,
                     {extents, rank},
                     std::span(strides).last(rank),
                     !device().is_host()};
  };
  const std::tuple<std::string, std::string, std::vector<Argument>> cases[] = {
      {"dirichlet f64 0.25,0.75", "dirichlet f64 0.5,0.5", {sets(0, 2)}},
      {"multinomial i64 30 0.25,0.75", "multinomial i64 900 0.5,0.5", {sets(12, 1), sets(0, 2)}},
      {"multivariate_hypergeometric i64 30,900 1",
       "multivariate_hypergeometric i64 7,2 2",
       {sets(12, 2), sets(6, 1)}},
      {"multivariate_normal f64 30,900 4,1,1,2",
       "multivariate_normal f64 7,2 1,1,1,1",
       {sets(12, 2), sets(4, 3)}}};
  for (const auto& [first, second, arguments] : cases) {
    const ParsedVectors laws[] = {ParsedVectors(first), ParsedVectors(second)};
    AnyGenerator rng = Rng(4);
    const Bytes got = drawn(device(), laws[0], {50, 2}, 100, rng,
                            [&](Request& request) { request.parameters = arguments; });
    for (size_t i = 0; i < 100; ++i) {
      rng = Rng(4);
      ASSERT_TRUE(same(part_of(got, i, 16), part_of(drawn(host(), laws[i % 2], i + 1, rng), i, 16))) << first;
    }
  }
}

TEST_P(Vectors, ARefusalChangesNothing) {
  const std::pair<const char*, const char*> cases[] = {
      {"dirichlet f64 1,-1", "alpha"},
      {"multinomial i64 5 0.6,0.6,0", "pvals"},
      {"multinomial i64 9223372036854775808 0.5,0.5", "trials"},
      {"multivariate_hypergeometric i64 3,4 8", "nsample"},
      {"multivariate_hypergeometric i64 999999999,1 8", "10^9"},
      {"multivariate_normal f64 0,0 1,2,2,1", "semidefinite"},
      {"multivariate_normal f64 0,0 1,0.5,0,1", "symmetric"},
      {"multivariate_normal f32 0,0 1e80,0,0,1", "too large"}};
  for (const auto& [words, cause] : cases) {
    const ParsedVectors law(words);
    AnyGenerator rng = Rng(1);
    const Shape shape = {2};
    const Bytes bytes = written(device(), 64, 0, [&](void* out) {
      EXPECT_REFUSED(cause, draw(law.request(device(), out, shape), rng));
    });
    EXPECT_TRUE(same(bytes, Bytes(64, 0xa5)));
    EXPECT_EQ(position_of(rng), 0U);
  }
  EXPECT_REFUSED("vectors", parse_distribution(device(), "dirichlet f64 1"));
}

}  // namespace
}  // namespace tandem::test
