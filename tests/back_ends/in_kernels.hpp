// Tests that compile kernels of their own, as users do. Each back end's test file defines a namespace,
// TANDEM_TARGET, with a `Target` in it, and then includes this. A `Target` has `present()`, `where()` and
// `device()`, which share one order of work.
#pragma once

#include <numeric>
#include <set>

#include "support/devices.hpp"
#include "support/map_hashes.hpp"
#include "support/model.hpp"
#include "support/scripted.hpp"

// Tests are named for the back end: `on_cuda_InKernels.Name`.
#define TANDEM_PASTE(a, b) a##_##b
#define TANDEM_SUITE(target, Suite) TANDEM_PASTE(target, Suite)
#define TANDEM_TEST_IN(Named, Suite, Name) \
  using Named = Suite;                     \
  TEST_F(Named, Name)
#define TANDEM_TEST(Suite, Name) TANDEM_TEST_IN(TANDEM_SUITE(TANDEM_TARGET, Suite), Suite, Name)

namespace tandem::test::TANDEM_TARGET {

class InKernels : public testing::Test {
 protected:
  void SetUp() override {
    if (!Target::present()) GTEST_SKIP() << "this machine has no device for this back end";
  }

  template <class T, class Make>
  static std::vector<T> made(size_t n, const Make& make) {
    return as<T>(written(Target::device(), n * sizeof(T), 0, [&](void* out) { make(static_cast<T*>(out)); }));
  }

  // `function(i)` for each `i`, computed on the device.
  template <class Function, class T = std::invoke_result_t<Function, uint64_t>>
  static std::vector<T> computed(size_t n, const Function& function);
};

template <class T, class Function>
struct Keep {
  T* out;
  Function function;
  TANDEM_FN void operator()(uint64_t i) const { out[i] = function(i); }
};

template <class Function, class T>
std::vector<T> InKernels::computed(size_t n, const Function& function) {
  return made<T>(n, [&](T* out) {
    detail::BackendOf<decltype(Target::where())>::each(Target::where(), n, Keep<T, Function>{out, function},
                                                       {});
  });
}

template <class S>
struct HashPart {
  S sampler;
  TANDEM_FN uint64_t operator()(uint64_t i) const {
    return hash_inputs(sampler, static_cast<uint32_t>(i) * 4096, 4096);
  }
};

TANDEM_TEST(InKernels, EveryInputOfEachFloatMap) {
  for_float_maps([](const char* name, const auto& sampler, uint64_t expected) {
    const auto parts = computed(INPUTS / 4096, HashPart<std::decay_t<decltype(sampler)>>{sampler});
    EXPECT_EQ(std::accumulate(parts.begin(), parts.end(), uint64_t{0}), expected) << name;
  });
}

struct Digest {
  uint64_t hash = 0;

  template <class... T>
  TANDEM_FN void add(T... values) {
    ((hash = (hash ^ (hash >> 31) ^ detail::bit_cast<detail::BitsOf<T>>(values)) * 0x9e3779b97f4a7c15), ...);
  }
};

template <class G>
TANDEM_FN void add_draws(Digest& digest, G& rng, const ChoiceTable& table) {
  digest.add(rng.bit());
  digest.add(rng.urand(3000000000U) + 1);
  digest.add(rng.rand64(-5, int64_t{3} << 60));
  digest.add(rng.frand(-1.0F, 3.0F));
  digest.add(rng.drand(7.0));
  digest.add(rng.normal(1.5, 3));
  const Pair<float> pair = rng.normalf2();
  digest.add(pair.z0, pair.z1);
  digest.add(rng.exponential());
  digest.add(rng.exponentialf());
  digest.add(rng.choice(table));
  digest.add(Gamma<float>(0.7F, 3)(rng));
}

template <class G>
struct UseMembers {
  G parent;
  ChoiceTable table;

  TANDEM_FN uint64_t operator()(uint64_t i) const {
    Digest digest;
    G rng = parent.sub(i % 3).split(i);
    digest.add(rng.set_position(i * 77));
    digest.add(rng.set_position(~i), rng.at_urand(i), rng.at_drand(i));
    add_draws(digest, rng, table);
    G children[2];
    rng.fork(children, 2);
    digest.add(children[1].key().w[3], rng.position(), rng == children[0]);
    auto walk = parent.walks()(~i, i);
    add_draws(digest, walk, table);
    return digest.hash;
  }
};

TANDEM_TEST(InKernels, MembersGiveTheHostsValues) {
  const std::vector<double> weights = {1, 2, 0, 4};
  const WeightedChoice there(Target::where(), weights);
  uint64_t cut[4];
  uint32_t alias[4];
  ChoiceTable here{};
  ASSERT_TRUE(choice_build(here, weights.data(), 4, cut, alias));
  const auto check = [&](auto rng) {
    using Use = UseMembers<decltype(rng)>;
    const auto got = computed(3000, Use{rng, there});
    for (uint64_t i = 0; i < got.size(); ++i) ASSERT_EQ(got[i], (Use{rng, here}(i))) << i;
  };
  check(Rng(42, 0, 8));
  check(Philox(42, 3));
}

struct UseEngine {
  TANDEM_FN uint64_t operator()(uint64_t i) const {
    philox_engine engine(i, ~i, 0 - (i % 3));
    Digest digest;
    for (int k = 0; k < 6; ++k) digest.add(engine(7 + static_cast<int>(i % 4)));
    digest.add(engine.randn(10));
    digest.add(engine.get_offset());
    return digest.hash;
  }
};

struct LongWalk {
  Walks<Tandem8x32> walks;

  TANDEM_FN uint64_t operator()(uint64_t i) const {
    auto walk = walks(1, i);
    uint64_t sum = 0;
    for (int k = 0; k < 270000; ++k) sum += walk.urand();
    return sum;
  }
};

TANDEM_TEST(InKernels, EnginesGiveTheHostsValues) {
  const auto words = computed(1000, UseEngine{});
  for (uint64_t i = 0; i < words.size(); ++i) ASSERT_EQ(words[i], UseEngine{}(i));
  const LongWalk walk{Rng(3).walks()};
  EXPECT_EQ(computed(2, walk)[1], walk(1));
}

// Draws that miss often: in the lowest layer or the highest, or at the edge of any.
struct Retry {
  static TANDEM_FN void choose(uint64_t i, uint64_t (&draws)[64]) {
    auto walk = Philox(9).walks()(0, i);
    for (int k = 0; k < 64; ++k) {
      const uint64_t word = walk.urand64();
      const uint64_t choices[] = {(word | (uint64_t{255} << 56)) & ~uint64_t{1023}, word | 1023,
                                  word | (~uint64_t{0} << 48), word};
      draws[k] = k > 8 ? word : choices[walk.urand(k == 0 ? 3 : 4)];
    }
  }

  TANDEM_FN double operator()(uint64_t i) const {
    uint64_t draws[64];
    choose(i, draws);
    Scripted fallback{draws + 1};
    return StandardNormal<double>::retry(fallback, draws);
  }
};

TANDEM_TEST(InKernels, ChosenBitsReachEveryBranchOfTheZiggurat) {
  const auto got = computed(4000, Retry{});
  std::set<std::vector<int>> paths;
  for (uint64_t i = 0; i < got.size(); ++i) {
    uint64_t draws[64];
    Retry::choose(i, draws);
    std::vector<int> path;
    ASSERT_EQ(detail::bit_cast<uint64_t>(got[i]),
              detail::bit_cast<uint64_t>(model::normal(draws[0], draws + 1, path)))
        << i;
    paths.insert(path);
  }
  for (const std::vector<int>& path : {std::vector{3}, {3, 3}, {4}, {5, 2}, {5, 3}, {5, 4}, {5, 5, 2}})
    EXPECT_EQ(paths.count(path), 1U);
}

struct UseExact {
  static TANDEM_FN float operand(uint64_t i, uint64_t k) {
    auto walk = Philox(4).walks()(k, i);
    return detail::bit_cast<float>(walk.urand(0x28000000, 0x58000000));
  }

  TANDEM_FN Pair<float> operator()(uint64_t i) const {
    return {exact::div(operand(i, 0), operand(i, 1)), exact::sqrt(operand(i, 2))};
  }
};

TANDEM_TEST(InKernels, ExactDivisionAndRootAreCorrectlyRounded) {
  const auto got = computed(100000, UseExact{});
  for (uint64_t i = 0; i < got.size(); ++i) {
    ASSERT_EQ(got[i].z0, model::divide(UseExact::operand(i, 0), UseExact::operand(i, 1))) << i;
    ASSERT_EQ(got[i].z1, model::square_root(UseExact::operand(i, 2))) << i;
  }
}

}  // namespace tandem::test::TANDEM_TARGET
