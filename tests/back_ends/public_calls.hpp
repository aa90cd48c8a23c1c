// The calls of the interface as users spell them, for the `Target` of in_kernels.hpp.
#pragma once

#include <complex>

#include "back_ends/in_kernels.hpp"
#include "support/errors.hpp"

namespace tandem::test::TANDEM_TARGET {

class Calls : public InKernels {
 protected:
  // `call(out, n, rng)` must fill as `words` does, with `parts` of its values an element.
  template <class T, class Call>
  static void check(const char* words, const Call& call, uint64_t parts = 1) {
    constexpr uint64_t n = 777;
    Rng rng = Rng::from_key({{1, 2, 3, 4}}, 5);
    AnyGenerator reference = rng;
    const Bytes got = written(Target::device(), n * sizeof(T), sizeof(T),
                              [&](void* out) { call(static_cast<T*>(out), n, rng); });
    EXPECT_TRUE(same(got, filled(host(), n * parts, reference, parse_distribution(host(), words)))) << words;
    EXPECT_TRUE(rng == std::get<Rng>(reference)) << words;
  }
};

TANDEM_TEST(Calls, NamedFills) {
  const auto plain = [](auto* out, uint64_t n, Rng& rng) { fill(Target::where(), out, n, rng); };
  check<std::int8_t>("standard u8", plain);
  check<long long>("standard u64", plain);
  check<Target::Half>("standard f16", plain);
  check<std::complex<float>>("standard f32", plain, 2);
  check<uint16_t>("standard f16",
                  [](auto* out, uint64_t n, Rng& rng) { fill_f16_bits(Target::where(), out, n, rng); });
  check<uint32_t>("below u32 1000",
                  [](auto* out, uint64_t n, Rng& rng) { fill_below(Target::where(), out, n, rng, 1000); });
  check<float>("standard_normal f32",
               [](auto* out, uint64_t n, Rng& rng) { fill_normal(Target::where(), out, n, rng); });
  check<float>("standard_exponential f32",
               [](auto* out, uint64_t n, Rng& rng) { fill_exponential(Target::where(), out, n, rng); });
  const WeightedChoice table(Target::where(), {1, 2, 3});
  check<uint32_t>("choice u32 1 2 3",
                  [&](auto* out, uint64_t n, Rng& rng) { fill_choice(Target::where(), out, n, rng, table); });
}

TANDEM_TEST(Calls, ARefusalChangesNothing) {
  Rng rng(1);
  const Below<uint32_t> too_wide(uint64_t{1} << 33);
  const Bytes bytes = written(Target::device(), 64, 0, [&](uint8_t* memory) {
    auto* out = reinterpret_cast<uint32_t*>(memory);
    EXPECT_REFUSED("range", fill(Target::where(), out, 8, rng, too_wide));
    EXPECT_REFUSED("range", fill_below(Target::where(), out, 8, rng, -1));
    EXPECT_REFUSED("null", fill_below(Target::where(), static_cast<uint32_t*>(nullptr), 8, rng, 5));
    EXPECT_REFUSED("aligned",
                   fill_below(Target::where(), reinterpret_cast<uint32_t*>(memory + 1), 8, rng, 5));
    EXPECT_REFUSED("table", fill_choice(Target::where(), out, 8, rng, ChoiceTable{}));
    EXPECT_TOO_LONG(fill(Target::where(), out, uint64_t{1} << 59, rng, too_wide));
  });
  EXPECT_TRUE(same(bytes, Bytes(64, 0xa5)));
  EXPECT_EQ(rng.position(), 0U);
}

// Element [row, column] has the bounds `lows[row]` and `highs[2 - column]`.
TANDEM_TEST(Calls, ArraysOfParametersBroadcastAndChooseTheirForm) {
  const auto bounds =
      Target::device().upload(std::array{0, 1, 2, 3, 50, 60, 70, 1000000000}.data(), 8 * sizeof(int));
  const int* lows = static_cast<const int*>(bounds.get());
  const auto law = [&](int last_high) {
    return PerElement<UniformInt<int>>({4, 3}, Column(lows, {1, 0}), Column(lows + last_high, {0, -1}));
  };
  const Rng start(6);
  Rng rng = start;
  const auto got = made<int>(12, [&](int* out) {
    EXPECT_REFUSED("mix", fill_slice(Target::where(), out, Slice(12, 0, 2), rng, law(7)));
    EXPECT_REFUSED("longer", fill(Target::where(), out, 13, rng, law(6)));
    EXPECT_REFUSED("overlaps", fill(Target::where(), const_cast<int*>(lows), 8, rng, law(6)));
    fill(Target::where(), out, 12, rng, law(6));
  });
  for (int i = 0; i < 12; ++i) EXPECT_EQ(got[i], start.at(i, UniformInt<int>(i / 3, 70 - (10 * (i % 3)))));
  EXPECT_EQ(rng.position(), 12U * 32);
}

TANDEM_TEST(Calls, RowsFromChildrenAndWalks) {
  constexpr std::array<int64_t, 3> seeds = {5, int64_t{1} << 40, 5};
  const auto memory = Target::device().upload(seeds.data(), sizeof(seeds));
  const auto* indices = static_cast<const int64_t*>(memory.get());
  const Rng rng(3);
  const StandardNormal<float> normal;
  const auto children = made<float>(15, [&](float* out) {
    EXPECT_REFUSED("null",
                   fill_split(Target::where(), out, static_cast<const int*>(nullptr), 3, 5, rng, normal));
    EXPECT_REFUSED("overlap",
                   fill_split(Target::where(), out, reinterpret_cast<const int*>(out), 3, 5, rng, normal));
    EXPECT_REFUSED("overlap", fill_split(Target::where(), Strided{out, 2, 1}, indices, 3, 5, rng, normal));
    EXPECT_TOO_LONG(fill_split(Target::where(), out, indices, 3, uint64_t{1} << 63, rng, normal));
    fill_split(Target::where(), out, static_cast<const int*>(nullptr), 0, 5, rng, normal);
    fill_split(Target::where(), out, indices, 3, 5, rng, normal);
  });
  const auto transposed = made<float>(6, [&](float* out) {
    fill_walks(Target::where(), Strided{out, 1, 3}, indices, 3, 2, rng.walks(), 7, normal);
  });
  for (size_t row = 0; row < 3; ++row) {
    for (size_t i = 0; i < 5; ++i) EXPECT_EQ(children[(5 * row) + i], rng.split(seeds[row]).at(i, normal));
    const Pair<float> pair = rng.walks()(7, seeds[row]).normalf2();
    EXPECT_EQ(transposed[row], pair.z0);
    EXPECT_EQ(transposed[3 + row], pair.z1);
  }
}

// It adds, so that a second call for an element would show.
struct AddAt {
  uint32_t* out;
  TANDEM_FN void operator()(uint64_t i, uint32_t value) const { out[i] += value; }
};

TANDEM_TEST(Calls, ForEachSeesEachElementOnce) {
  constexpr uint64_t n = 60000;
  constexpr uint32_t before = 0xa5a5a5a5;
  const Below<uint32_t> often_missing(3000000000);
  const Rng start = Rng::from_key({{1, 2, 3, 4}}, 999);
  Rng rng = start;
  const auto all =
      made<uint32_t>(n, [&](uint32_t* out) { for_each(Target::where(), n, rng, often_missing, AddAt{out}); });
  for (uint64_t i = 0; i < n; ++i) ASSERT_EQ(all[i] - before, start.at(i, often_missing)) << i;
  for (const uint64_t columns : {3, 200}) {
    Rng other = start;
    const Slice slice({100, 600}, {0, 7}, {100, columns});
    const auto some = made<uint32_t>(
        n, [&](uint32_t* out) { for_each(Target::where(), slice, other, often_missing, AddAt{out}); });
    for (uint64_t i = 0; i < n; ++i) ASSERT_EQ(some[i], (i % 600) - 7 < columns ? all[i] : before) << i;
    EXPECT_TRUE(other == rng);
  }
}

struct Drop {
  TANDEM_FN float operator()(float x, bool keep) const { return keep ? x + x : 0; }
};

struct AddNoise {
  TANDEM_FN float operator()(float x, float z) const { return exact::add(x, z); }
};

TANDEM_TEST(Calls, TransformAtAnyPairOfAddresses) {
  constexpr uint64_t n = 300001;
  std::vector<float> input(n + 1);
  std::iota(input.begin(), input.end(), 1.0F);  // NOLINT(modernize-use-ranges): C++23
  const std::shared_ptr<void> memory = Target::device().upload(input.data(), input.size() * sizeof(float));
  const auto check_with = [&](const auto& d, const auto& function) {
    for (const size_t in_off : {0, 1}) {
      const Philox start(in_off);
      Philox rng = start;
      const auto got = as<float>(written(Target::device(), 4 * n, 4, [&](void* out) {
        transform(Target::where(), static_cast<const float*>(memory.get()) + in_off, static_cast<float*>(out),
                  n, rng, d, function);
      }));
      for (uint64_t i = 0; i < n; ++i) ASSERT_EQ(got[i], function(input[i + in_off], start.at(i, d))) << i;
    }
  };
  check_with(Bernoulli(0.9), Drop{});
  check_with(StandardNormal<float>{}, AddNoise{});

  auto* data = static_cast<float*>(memory.get());
  Philox rng;
  EXPECT_REFUSED("overlap", transform(Target::where(), data, data + 1, n, rng, Bernoulli(), Drop{}));
  transform(Target::where(), data, data, n, rng, Bernoulli(0.9), Drop{});
  std::vector<float> in_place(n);
  Target::device().copy(in_place.data(), data, 4 * n);
  for (uint64_t i = 0; i < n; ++i)
    ASSERT_EQ(in_place[i], Drop{}(input[i], Philox().at(i, Bernoulli(0.9)))) << i;
}

TANDEM_TEST(Calls, AShuffledCopyFollowsThePermutation) {
  for (const uint64_t n : {100, 5000}) {
    std::vector<double> input(n);
    std::iota(input.begin(), input.end(), 0.5);  // NOLINT(modernize-use-ranges): C++23
    const std::shared_ptr<void> memory = Target::device().upload(input.data(), n * sizeof(double));
    Rng a(8);
    Rng b(8);
    const auto order = made<int>(n, [&](int* out) { fill_permutation(Target::where(), out, n, a); });
    const auto got = made<double>(n, [&](double* out) {
      fill_shuffled(Target::where(), static_cast<const double*>(memory.get()), out, n, b);
    });
    for (uint64_t i = 0; i < n; ++i) ASSERT_EQ(got[i], input[order[i]]);
    EXPECT_TRUE(a == b);
  }
}

}  // namespace tandem::test::TANDEM_TARGET
