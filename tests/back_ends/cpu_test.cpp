#include "tandem/cpu.hpp"

#include <sched.h>
#include <sys/wait.h>
#include <unistd.h>

#include <deque>
#include <fstream>
#include <thread>

#include "cpu/cores.hpp"
#include "support/devices.hpp"

#define TANDEM_TARGET on_cpu

namespace tandem::test::on_cpu {

struct Target {
  using Half = half;
  static bool present() { return true; }
  static Cpu where() { return {}; }
  static Device& device() { return host(); }
};

}  // namespace tandem::test::on_cpu

#include "back_ends/public_calls.hpp"
#include "back_ends/sum_calls.hpp"
#include "back_ends/token_calls.hpp"

namespace tandem::test::on_cpu {
namespace {

class Instructions : public testing::TestWithParam<InstructionSet> {
 protected:
  void SetUp() override {
    if (is_supported(GetParam())) return;
    Rng rng;
    float one = 0;
    EXPECT_REFUSED(tandem::name_of(GetParam()), fill(Cpu{1, GetParam()}, &one, 1, rng));
    GTEST_SKIP() << "this processor has no " << tandem::name_of(GetParam());
  }
};

INSTANTIATE_TEST_SUITE_P(Of, Instructions,
                         testing::Values(InstructionSet::baseline, InstructionSet::avx2,
                                         InstructionSet::avx512, InstructionSet::neon),
                         [](const auto& each) { return tandem::name_of(each.param); });

TEST_P(Instructions, EveryInputOfEachFloatMap) {
  for_float_maps([](const char* name, const auto& sampler, uint64_t expected) {
    EXPECT_EQ(hash_in_vectors(detail::cpu::kernels_for(GetParam()), sampler, 0, INPUTS), expected) << name;
  });
}

TEST_P(Instructions, ThreadsChangeNothing) {
  for (const char* words : {"standard u8", "standard_normal f32", "standard_normal f64", "gamma f32 1 1"}) {
    const AnyDistribution d = parse_distribution(host(), words);
    const uint64_t n = (6000001 / size_of(d.type)) | 1;
    const AnyGenerator start = Rng::from_key({{1, 2, 3, 4}}, 12345);
    AnyGenerator alone = start;
    const Bytes expected = filled(*cpu_device(1), n, alone, d);
    for (const unsigned threads : {1U, 2U, 3U, 16U}) {
      AnyGenerator rng = start;
      EXPECT_TRUE(same(filled(*cpu_device(Cpu{threads, GetParam()}), n, rng, d, threads), expected))
          << words << ", " << threads;
      EXPECT_TRUE(rng == alone);
    }
  }
}

TEST_P(Instructions, StreamedStoresChangeNothing) {
  constexpr uint64_t n = (detail::cpu::STREAMED_BYTES / 4) + 1001;
  for (const char* words : {"standard u32", "standard_normal f32", "below u32 100000000"}) {
    const AnyDistribution d = parse_distribution(host(), words);
    AnyGenerator rng = Rng::from_key({{1, 2, 3, 4}}, 96);
    AnyGenerator halves = rng;
    const Bytes expected = written(host(), 4 * n, 0, [&](uint8_t* out) {
      cpu_device(0)->fill(out, 2000, halves, d);
      cpu_device(0)->fill(out + 8000, n - 2000, halves, d);
    });
    EXPECT_TRUE(same(filled(*cpu_device(Cpu{2, GetParam()}), n, rng, d, 3), expected)) << words;
  }
}

TEST_P(Instructions, NarrowTypesTakeParametersPerElement) {
  constexpr uint64_t n = 3001;
  std::vector<float> sds(n);
  std::vector<double> means(n);
  Rng start(5);
  fill_exponential(Cpu{}, sds.data(), n, start);
  fill(Cpu{}, means.data(), n, start, LogNormal<double>(3, 2));
  const auto check = [&](const auto& d) {
    using T = typename std::decay_t<decltype(d)>::value_type;
    std::vector<T> values(n);
    Rng rng = start;
    fill(Cpu{1, GetParam()}, values.data(), n, rng, d);
    for (uint64_t i = 0; i < n; ++i)
      ASSERT_EQ(detail::bit_cast<detail::BitsOf<T>>(values[i]),
                detail::bit_cast<detail::BitsOf<T>>(start.at(i, d)))
          << i;
  };
  check(PerElement<Normal<half>>(n, 1, sds.data()));
  check(PerElement<Normal<bfloat16>>(n, sds.data(), sds.data()));
  check(PerElement<Poisson<int32_t>>(n, means.data()));
}

std::vector<uint32_t> threaded_fill() {
  std::vector<uint32_t> words(3 << 20);
  Rng rng(42);
  fill(Cpu{4}, words.data(), words.size(), rng);
  return words;
}

template <class Check>
bool holds_in_a_child(const Check& check) {
  const pid_t child = fork();
  if (child == 0) {
    alarm(60);
    _exit(check() ? 0 : 1);
  }
  int status = -1;
  waitpid(child, &status, 0);
  return status == 0;
}

TEST(Threads, FillsRunSideBySide) {
  const std::vector<uint32_t> expected = threaded_fill();
  std::vector<std::thread> threads(4);
  for (auto& thread : threads) thread = std::thread([&] { EXPECT_TRUE(threaded_fill() == expected); });
  for (auto& thread : threads) thread.join();
}

TEST(Process, AChildFillsAfterFork) {
  const std::vector<uint32_t> expected = threaded_fill();
  EXPECT_TRUE(holds_in_a_child([&] { return threaded_fill() == expected; }));
}

TEST(Process, OnlyAllowedCoresCount) {
  EXPECT_TRUE(holds_in_a_child([] {
    cpu_set_t one{};
    CPU_SET(sched_getcpu(), &one);
    return sched_setaffinity(0, sizeof(one), &one) == 0 && usable_cores() == 1;
  }));
}

TEST(Process, TheLeastQuotaOfItsControlGroupsCounts) {
  namespace fs = std::filesystem;
  const fs::path root = fs::path(testing::TempDir()) / ("tandem_quota_" + std::to_string(getpid()));
  const auto quota_with = [&](const char* name, const char* text) {
    fs::create_directories((root / name).parent_path());
    std::ofstream(root / name) << text;
    return detail::cpu::quota_cores(root);
  };
  EXPECT_EQ(quota_with("proc/self/cgroup", "0::/pod/job\n"), ~0U);
  EXPECT_EQ(quota_with("sys/fs/cgroup/pod/job/cpu.max", "max 100000\n"), ~0U);
  EXPECT_EQ(quota_with("sys/fs/cgroup/pod/cpu.max", "650000 100000\n"), 7U);
  EXPECT_EQ(quota_with("sys/fs/cgroup/cpu.max", "400000 100000\n"), 4U);
  EXPECT_EQ(quota_with("proc/self/cgroup", "4:cpuset:/a\n3:cpu,cpuacct:/docker/a\n"), ~0U);
  quota_with("sys/fs/cgroup/cpu,cpuacct/cpu.cfs_period_us", "100000\n");
  EXPECT_EQ(quota_with("sys/fs/cgroup/cpu,cpuacct/cpu.cfs_quota_us", "-1\n"), ~0U);
  EXPECT_EQ(quota_with("sys/fs/cgroup/cpu,cpuacct/cpu.cfs_quota_us", "50000\n"), 1U);
  fs::remove_all(root);
}

TEST(Threads, APollCanStopAFill) {
  std::vector<uint32_t> words(3 << 20);
  const std::function<void()> stop = [] { throw std::invalid_argument("enough"); };
  Rng rng(1);
  EXPECT_REFUSED("enough", fill(Cpu{.threads = 1, .poll = &stop}, words.data(), words.size(), rng));
  EXPECT_TRUE(rng.position() == 0 && words.front() != 0 && words.back() == 0);
}

TEST(Process, ThreadsThatCannotStartLoseNothing) {
  const std::vector<uint32_t> expected = threaded_fill();
  EXPECT_TRUE(holds_in_a_child([&] {
    pthread_attr_t impossible;
    pthread_attr_init(&impossible);
    pthread_attr_setstacksize(&impossible, size_t{1} << 60);
    pthread_setattr_default_np(&impossible);
    return refuses<std::system_error>("", [] { std::thread([] {}).join(); }) && threaded_fill() == expected;
  }));
}

TEST(Threads, AnExceptionReachesTheCaller) {
  Rng rng(1);
  const auto throws = [](uint64_t i, uint32_t /*value*/) { detail::require(i != 2000000, "mine"); };
  EXPECT_REFUSED("mine", for_each(Cpu{4}, 3000000, rng, Standard<uint32_t>{}, throws));
  EXPECT_EQ(rng.position(), 0U);
}

TEST(Shuffle, InPlaceFollowsThePermutation) {
  constexpr uint64_t n = 100000;
  std::vector<std::string> names(n);
  for (uint64_t i = 0; i < n; ++i) names[i] = std::to_string(i);
  Rng rng(3);
  Rng reference = rng;
  shuffle(Cpu{3}, names.data(), n, rng);
  const Permutation order(n, reference);
  for (uint64_t i = 0; i < n; ++i) ASSERT_EQ(names[i], std::to_string(order[i]));
  EXPECT_TRUE(rng == reference);
}

TEST(Shuffle, ATypeWhoseMoveAllocatesIsCopied) {
  std::vector<std::deque<int>> lists = {{0}, {1}, {2}, {3}};
  Rng rng(3);
  Rng reference = rng;
  shuffle(Cpu{}, lists.data(), 4, rng);
  const Permutation order(4, reference);
  for (uint64_t i = 0; i < 4; ++i) EXPECT_EQ(lists[i].at(0), order[i]);
}

TEST(WeightedSample, IsTheRunTimeLayers) {
  const std::vector<double> weights = {1, 0, 2.5, 1e-310, 4, 1e-310};
  const uint64_t shape[] = {6};
  const int64_t strides[] = {1};
  int64_t expected[5];
  int got[5];
  AnyGenerator reference = Philox(8);
  Philox rng(8);
  draw_weighted_sample(host(), {weights.data(), Type::f64, shape, strides}, expected, 5, reference);
  fill_weighted_sample(Cpu{}, got, 5, weights, rng);
  EXPECT_TRUE(std::ranges::equal(got, expected));
  EXPECT_REFUSED("fewer", fill_weighted_sample(Cpu{}, got, 6, weights, rng));
  EXPECT_TRUE(rng == std::get<Philox>(reference));
}

TEST(MixedForms, AWholeFillOnTheCpuEqualsScalarDraws) {
  const int64_t highs[] = {5, 6, int64_t{1} << 40, 7, 3000000000, 9, 9};
  int64_t got[7];
  Rng rng = Rng::from_key({{1, 2, 3, 4}}, 5);
  Rng reference = rng;
  const PerElement<UniformInt<int64_t>> mixed(7, 1, highs);
  EXPECT_REFUSED("mix", fill_slice(Cpu{}, got, Slice(7, 0, 2), rng, mixed));
  const int seeds[] = {1, -1};
  EXPECT_REFUSED("mix", fill_split(Cpu{}, got, seeds, 1, 7, rng, mixed));
  EXPECT_REFUSED("row 1 is negative",
                 fill_split(Cpu{}, got, seeds, 2, 1, rng, Standard<std::decay_t<decltype(*got)>>{}));
  fill(Cpu{}, got, 7, rng, mixed);
  for (size_t i = 0; i < 7; ++i) EXPECT_EQ(got[i], UniformInt<int64_t>(1, highs[i])(reference));
  EXPECT_TRUE(rng == reference);
}

}  // namespace
}  // namespace tandem::test::on_cpu
