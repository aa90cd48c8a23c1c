// The run-time layer's CUDA kernels as far as a machine without a card can check them, and their cache.
#include <sys/resource.h>
#include <sys/wait.h>

#include <fstream>
#include <set>

#include "runtime/cuda/disk_cache.hpp"
#include "runtime/cuda/fill_launch.hpp"
#include "runtime/cuda/token_launch.hpp"
#include "runtime/replay.hpp"
#include "support/devices.hpp"
#include "tandem/gpu/sum_kernel.hpp"

namespace tandem::test {
namespace {

namespace fs = std::filesystem;
using runtime::cuda::DiskCache;

class InNewDirectory : public testing::Test {
 protected:
  void TearDown() override { fs::remove_all(home_); }

  fs::path directory() const { return home_ / "tandem"; }
  fs::path only_file() const { return fs::directory_iterator(directory())->path(); }

 private:
  fs::path home_ = fs::path(testing::TempDir()) / ("tandem_cache_" + std::to_string(getpid()));
};

using KernelCache = InNewDirectory;

TEST_F(KernelCache, IsPrivateAndKeepsEachKeyApart) {
  const std::string value("code\0more", 9);
  DiskCache(directory()).save("key", value);
  EXPECT_EQ(DiskCache(directory()).load("key"), value);
  EXPECT_EQ(DiskCache(directory()).load("other"), std::nullopt);
  for (const fs::path& path : {directory(), only_file()})
    EXPECT_EQ(fs::status(path).permissions() & ~fs::perms::owner_all, fs::perms::none);
  fs::permissions(directory(), fs::perms::others_write, fs::perm_options::add);
  EXPECT_EQ(DiskCache(directory()).load("key"), std::nullopt);
}

TEST_F(KernelCache, ADamagedFileIsNotLoaded) {
  const DiskCache cache(directory());
  cache.save("key", "code");
  const fs::path file = only_file();
  const uintmax_t size = fs::file_size(file);
  for (uintmax_t place = 0; place < size; ++place) {
    std::fstream(file).seekp(static_cast<std::streamoff>(place)).put('?');
    EXPECT_EQ(cache.load("key"), std::nullopt);
    cache.save("key", "code");
    fs::resize_file(file, place);
    EXPECT_EQ(cache.load("key"), std::nullopt);
    cache.save("key", "code");
    ASSERT_EQ(cache.load("key"), "code");
  }
}

TEST_F(KernelCache, NoRoomOrNoDirectoryIsNoError) {
  const pid_t child = fork();
  if (child == 0) {
    const rlimit tiny = {4, 4};
    setrlimit(RLIMIT_FSIZE, &tiny);
    DiskCache(directory()).save("key", "code");
    _exit(fs::is_empty(directory()) ? 0 : 1);
  }
  int status = -1;
  waitpid(child, &status, 0);
  EXPECT_EQ(status, 0);
  for (const char* nowhere : {"", "/dev/null/tandem", "/proc/tandem"}) {
    DiskCache(nowhere).save("key", "code");
    EXPECT_EQ(DiskCache(nowhere).load("key"), std::nullopt);
  }
}

TEST_F(KernelCache, EightProcessesAtOnceSeeWholeFiles) {
  const std::string value(100000, 'x');
  for (int i = 0; i < 8; ++i) {
    if (fork() != 0) continue;
    for (int round = 0; round < 20; ++round) {
      DiskCache(directory()).save("key", value);
      if (DiskCache(directory()).load("key") != value) _exit(1);
    }
    _exit(0);
  }
  for (int i = 0, status = -1; i < 8 && wait(&status) > 0; ++i) EXPECT_EQ(status, 0);
  EXPECT_EQ(std::distance(fs::directory_iterator(directory()), {}), 1);
}

// Compiles each kernel that a call would launch, for an H100.
class Compiling : public InHostMemory {
 public:
  std::string name() const override { return "compiling"; }
  void each(uint64_t /*count*/, const ItemKernel& kernel) override {
    build(cuda::item_kernel_name(kernel.type, kernel.bytes));
  }

  void store(const AnyDistribution& d, const detail::AnyEngine& engine, uint64_t start,
             const detail::Region& region, void* out, int64_t stride) override {
    build(cuda::FillLaunch(d, engine, start, nullptr, region, out, stride).name());
  }

  void store_rows(const AnyDistribution& d, const detail::AnyEngine& engine, uint64_t start,
                  const RowStreams& rows, const detail::Region& region, void* out, int64_t stride) override {
    build(cuda::FillLaunch(d, engine, start, &rows, region, out, stride).name());
  }

  static void build(const cuda::KernelName& name) {
    EXPECT_TRUE(cuda::build_kernel(name, 90, 13000).image.starts_with("\177ELF"));
  }
};

class Nvrtc : public InNewDirectory {
 protected:
  void SetUp() override {
    setenv("XDG_CACHE_HOME", directory().parent_path().c_str(), 1);
    try {
      device.fill_sample(out, Type::i64, 1, 1, rng);
    } catch (const Unavailable& cause) {
      GTEST_SKIP() << cause.what();
    }
  }

  void compile(const SamplerKind* kind, const AnyGenerator& with, bool short_runs) {
    AnyDistribution d{};
    d.kind = kind;
    device.store(d, engine_of(with), 0, Slice({2, 200}, {0, 0}, {2, short_runs ? 2U : 100U}).region(), out,
                 1);
  }

  Compiling device;
  AnyGenerator rng;
  uint64_t out[16]{};
};

TEST_F(Nvrtc, CompilesEachKindOfKernel) {
  compile(parse_distribution(host(), "normal f16").kind, Rng(), false);
  compile(parse_distribution(host(), "poisson i64 3").kind, Philox(), true);
  compile(variant_of(distribution_named("uniform_int"), Type::i64).forms[1], Philox(), false);
  TorchReplay state(1, 0, 256);
  replay(device, out, 4, state, {TorchCall::randint, Type::i64, 0, 0, 0, 5});
  device.run(out, rng, {Script::split, 1, 0});
}

TEST_F(Nvrtc, CompilesTheKernelsOfRowsAndOrders) {
  const AnyDistribution d = parse_distribution(host(), "normal f32");
  for (const RowStreams& rows :
       {RowStreams{{}, 3, false}, RowStreams{{}, 300, false}, RowStreams{{}, 3, true}})
    device.store_rows(d, engine_of(rng), 0, rows, detail::Region::whole(600), out, 1);
  const uint64_t count = 2;
  const int64_t stride = 1;
  device.fill_places(reinterpret_cast<int64_t*>(out), count, Permutation(5, std::get<Rng>(rng)),
                     ArrayView{out + 8, Type::i32, {&count, 1}, {&stride, 1}, true});
}

TEST_F(Nvrtc, CompilesTheKernelsOfTokens) {
  detail::categorical::Job job{};
  for (const auto& [categories, type] : {std::pair(5, Type::f16), std::pair(50000, Type::f64)}) {
    job.categories = categories;
    Compiling::build(cuda::TokenLaunch(job, type).name());
  }
}

TEST_F(Nvrtc, CompilesAnArraysSum) {
  using Kernel = detail::gpu::ArraySumKernel<float>;
  Compiling::build(cuda::group_kernel_name(typeid(Kernel), sizeof(Kernel)));
}

TEST_F(Nvrtc, ASecondUseComesFromTheDiskAndACardMayBeTooOldOrNew) {
  const fs::path file = only_file();
  const auto written = fs::last_write_time(file);
  device.fill_sample(out, Type::i64, 1, 1, rng);
  EXPECT_EQ(fs::last_write_time(file), written);
  const cuda::KernelName name =
      cuda::item_kernel_name(typeid(ScriptRunner<Philox>), sizeof(ScriptRunner<Philox>));
  EXPECT_THROW(cuda::build_kernel(name, 35, 13000), Unavailable);
  EXPECT_TRUE(cuda::build_kernel(name, 990, 13000).image.contains(".entry"));
}

TEST_F(Nvrtc, SlowCompilesEverySampler) {
  std::set<const SamplerKind*> kinds;
  for (const std::string& words : examples()) kinds.insert(parse_distribution(host(), words).kind);
  for (DistributionId id = 0; id < distribution_count(); ++id) {
    for (const TypeFacts& type : TYPES) {
      if (gives(id, type_named(type.name)))
        std::ranges::copy(variant_of(id, type_named(type.name)).forms, std::inserter(kinds, kinds.end()));
    }
  }
  kinds.erase(nullptr);
  for (const SamplerKind* kind : kinds) compile(kind, Rng(), false);
}

}  // namespace
}  // namespace tandem::test
