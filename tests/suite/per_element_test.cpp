#include <cmath>

#include "support/devices.hpp"
#include "support/errors.hpp"

namespace tandem::test {
namespace {

struct Family {
  const char* name;
  Type type;
  std::vector<std::vector<double>> choices;  // of parameters
  double bad;                                // as the last parameter
};

std::vector<Family> families() {
  const std::vector<std::vector<double>> normals = {{0, 1}, {-3, 0.5}, {2, 0}};
  const std::vector<std::vector<double>> gammas = {{0.25, 2}, {1, 1}, {40, 0.5}};
  const std::vector<std::vector<double>> bounds = {{0, 1}, {-3, 0.5}, {2, 2}};
  return {{"uniform", Type::f32, bounds, -9},
          {"uniform", Type::f64, bounds, -9},
          {"normal", Type::f32, normals, -1},
          {"normal", Type::f64, normals, -1},
          {"exponential_mean", Type::f32, {{0}, {1}, {2.5}}, -1},
          {"exponential_mean", Type::f64, {{0}, {1}, {2.5}}, -1},
          {"gamma", Type::f32, gammas, 0},
          {"gamma", Type::f64, gammas, -2},
          {"bernoulli", Type::u8, {{0}, {0.3}, {1}}, 1.5},
          {"poisson", Type::i64, {{0}, {3.5}, {500}}, -1},
          {"binomial", Type::i64, {{10, 0.25}, {1000, 0.75}, {7, 1}}, 2}};
}

// Element `i` takes choice `i % 3`, or the bad value if `i` is `spoiled`.
AnyDistribution from_arrays(Device& device, const Family& family, uint64_t n, uint64_t spoiled,
                            std::vector<std::shared_ptr<void>>& arrays) {
  std::vector<Parameter> parameters;
  const size_t count = family.choices[0].size();
  for (size_t k = 0; k < count; ++k) {
    const bool trials = k == 0 && std::string(family.name) == "binomial";
    with_type(trials ? Type::u64 : (family.type == Type::f32 ? Type::f32 : Type::f64), [&](auto zero) {
      if constexpr (std::is_arithmetic_v<decltype(zero)> && sizeof(zero) >= 4) {
        std::vector<decltype(zero)> column(n);
        for (uint64_t i = 0; i < n; ++i)
          column[i] = static_cast<decltype(zero)>(i == spoiled && k + 1 == count ? family.bad
                                                                                 : family.choices[i % 3][k]);
        arrays.push_back(device.upload(column.data(), n * sizeof(zero)));
      }
    });
    parameters.emplace_back(Array{arrays.back().get(), n});
  }
  return make_distribution(device, family.name, family.type, parameters);
}

TANDEM_ON_EVERY_DEVICE(ParametersPerElement);

TEST_P(ParametersPerElement, GiveTheSharedValues) {
  constexpr uint64_t n = 9001;
  for (const Family& family : families()) {
    std::vector<std::shared_ptr<void>> arrays;
    const AnyDistribution d = from_arrays(device(), family, n, n, arrays);
    const size_t size = size_of(family.type);
    const AnyGenerator start = any_generator();
    Bytes expected(n * size);
    for (size_t k = 0; k < 3; ++k) {
      AnyGenerator rng = start;
      const std::vector<Parameter> shared(family.choices[k].begin(), family.choices[k].end());
      const Bytes values =
          filled(device(), n, rng, make_distribution(device(), family.name, family.type, shared));
      for (size_t i = k; i < n; i += 3) std::memcpy(&expected[i * size], &values[i * size], size);
    }
    AnyGenerator rng = start;
    EXPECT_TRUE(same(filled(device(), n, rng, d, 3), expected)) << family.name;
    rng = start;
    const Bytes part = written(device(), (n - 101) * size, 0, [&](void* out) {
      device().fill_slice(out, Slice(n, 101, n - 101), rng, d.sampler);
    });
    EXPECT_TRUE(same(part, {expected.begin() + static_cast<std::ptrdiff_t>(101 * size), expected.end()}))
        << family.name;
    EXPECT_REFUSED("longer", filled(device(), n + 1, rng, d));
    EXPECT_REFUSED("overlaps", device().fill(arrays.back().get(), n, rng, d.sampler));
    EXPECT_REFUSED("overlaps", device().fill_slice(static_cast<char*>(arrays[0].get()) + (8 * size),
                                                   Slice(n, 0, 5).into({-2}), rng, d.sampler));
  }
}

TEST_P(ParametersPerElement, ABadOneIsSeen) {
  for (const Family& family : families()) {
    std::vector<std::shared_ptr<void>> arrays;
    const AnyDistribution d = from_arrays(device(), family, 100, 41, arrays);
    AnyGenerator rng = Rng(1);
    if (device().name().rfind("cpu", 0) == 0) {
      EXPECT_REFUSED("element 41", filled(device(), 100, rng, d));
      EXPECT_EQ(position_of(rng), 0U);
      continue;
    }
    const Bytes bytes = filled(device(), 100, rng, d);
    const size_t size = size_of(family.type);
    Bytes marker(size, 0xff);  // NaN, or the largest integer
    if (size > 1) marker.back() = 0x7f;
    for (size_t i = 0; i < 100; ++i)
      EXPECT_EQ(std::memcmp(&bytes[i * size], marker.data(), size) == 0, i == 41) << family.name;
  }
}

}  // namespace
}  // namespace tandem::test
