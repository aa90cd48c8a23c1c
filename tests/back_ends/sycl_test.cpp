#include "tandem/sycl.hpp"

#include <chrono>
#include <future>
#include <thread>

#include "runtime/precompiled/sycl.hpp"
#include "support/devices.hpp"

#define TANDEM_TARGET on_sycl

namespace tandem::test::on_sycl {

struct Target {
  using Half = sycl::half;
  static bool present() { return !sycl::device::get_devices().empty(); }

  static sycl::queue& where() {
    static auto* const queue = new sycl::queue(sycl::property::queue::in_order());
    return *queue;
  }

  static Device& device() {
    static const auto* const device = new std::shared_ptr(sycl_device({where()}, 0));
    return **device;
  }
};

}  // namespace tandem::test::on_sycl

#include "back_ends/public_calls.hpp"
#include "back_ends/sum_calls.hpp"
#include "back_ends/token_calls.hpp"

namespace tandem::test::on_sycl {

using Sycl = InKernels;

template <class S>
struct HashPacks {
  S sampler;

  uint64_t operator()(uint64_t i) const {
#if defined(TANDEM_ON_DEVICE) && !defined(TANDEM_ON_PTX)
    return hash_in_vectors(detail::cpu::InlineKernels<detail::cpu::Packs>{}, sampler,
                           static_cast<uint32_t>(i) * 4096, 4096);
#else
    return hash_inputs(sampler, static_cast<uint32_t>(i) * 4096, 4096);
#endif
  }
};

TEST_F(Sycl, EveryInputOfEachFloatMapInVectors) {
  for_float_maps([](const char* name, const auto& sampler, uint64_t expected) {
    const auto parts = computed(INPUTS / 4096, HashPacks<std::decay_t<decltype(sampler)>>{sampler});
    EXPECT_EQ(std::accumulate(parts.begin(), parts.end(), uint64_t{0}), expected) << name;
  });
}

// A few samplers only: the full tier runs every test this way. Each fill takes several launches, as one of
// more than 2^31 work items does.
TEST_F(Sycl, TheGpusShapeOnAnyDevice) {
  const auto sizes = Target::where().get_device().get_info<sycl::info::device::sub_group_sizes>();
  for (const char* words : {"standard u8", "standard_normal f32", "uniform_int u8 0 99", "beta f64 1 1"}) {
    const AnyDistribution d = parse_distribution(host(), words);
    for (const Slice& slice : {Slice(70001, 0, 70001), Slice({40, 3001}, {1, 5}, {39, 2000})}) {
      for (const size_t off : {0, 3}) {
        const auto part = [&](Device& device) {
          AnyGenerator rng = Rng::from_key({{1, 2, 3, 4}}, off * 1111, 8);
          return written(device, slice.size() * size_of(d.type), off * size_of(d.type),
                         [&](void* out) { device.fill_slice(out, slice, rng, d); });
        };
        for (const unsigned size : sizes) {
          // A kernel for 64 may take a minute to compile, so the full tier has those.
          if (size == 64) continue;
          // Each kernel takes seconds to compile. This sampler has narrow elements, and misses.
          if (size != detail::gpu::WARP && std::string_view(words) != "uniform_int u8 0 99") continue;
          EXPECT_TRUE(same(part(*sycl_device({Target::where(), size, 256}, 0)), part(host())))
              << words << " in sub-groups of " << size;
        }
        EXPECT_TRUE(same(part(*sycl_device({Target::where(), 0, 1}, 0)), part(host()))) << words;
      }
    }
  }
}

// No card's local memory holds its table.
struct WithHugeTable : Sampler<WithHugeTable, uint32_t, 32> {
  static constexpr unsigned table_bytes = 16 << 20;
  static TANDEM_FN uint32_t map(uint32_t bits) { return ~bits; }
};

TEST_F(Sycl, ASamplerTooLargeForLocalMemoryIsStillFilled) {
  Rng rng(4);
  const auto got =
      made<uint32_t>(999, [&](uint32_t* out) { fill(Target::where(), out, 999, rng, WithHugeTable{}); });
  for (uint64_t i = 0; i < got.size(); ++i) ASSERT_EQ(got[i], ~Rng(4).at_urand(i));
}

struct KeepLast {
  double* out;
  uint64_t last;

  void operator()(uint64_t i, double value) const {
    if (i == last) *out = value;
  }
};

TEST_F(Sycl, SlowMoreWorkItemsThanAnIntCounts) {
  if (Target::where().get_device().is_cpu()) GTEST_SKIP() << "1.4e11 values in the GPU's shape need a GPU";
  constexpr uint64_t n = 140000000000;
  Rng rng(5);
  const auto got = made<double>(
      1, [&](double* out) { for_each(Target::where(), n, rng, Standard<double>{}, KeepLast{out, n - 1}); });
  EXPECT_EQ(got[0], Rng(5).at_drand(n - 1));
}

template <class T, int Rank, class Call>
void check_buffer(sycl::range<Rank> range, const char* words, const Call& call, uint64_t parts = 1) {
  sycl::buffer<T, Rank> buffer(range);
  Rng rng = Rng::from_key({{1, 2, 3, 4}}, 5);
  AnyGenerator reference = rng;
  call(buffer, rng);
  const Bytes expected = filled(host(), range.size() * parts, reference, parse_distribution(host(), words));
  EXPECT_TRUE(rng == std::get<Rng>(reference)) << words;
  if (range.size() != 0)
    EXPECT_EQ(std::memcmp(sycl::host_accessor(buffer).get_pointer(), expected.data(), expected.size()), 0)
        << words;
}

TEST_F(Sycl, BuffersOfEveryRank) {
  sycl::queue queue;
  const auto plain = [&](auto& buffer, Rng& rng) { fill(queue, buffer, rng); };
  const WeightedChoice table(queue, {1, 2, 3});
  check_buffer<int>(sycl::range(1001), "standard u32", plain);
  check_buffer<int>(sycl::range(0), "standard u32", plain);
  check_buffer<std::complex<double>>(sycl::range(3, 5, 7), "standard f64", plain, 2);
  check_buffer<uint16_t>(sycl::range(77), "standard f16",
                         [&](auto& buffer, Rng& rng) { fill_f16_bits(queue, buffer, rng); });
  check_buffer<float>(sycl::range(5, 7), "standard_normal f32",
                      [&](auto& buffer, Rng& rng) { fill_normal(queue, buffer, rng); });
  check_buffer<float>(sycl::range(99), "standard_exponential f32",
                      [&](auto& buffer, Rng& rng) { fill_exponential(queue, buffer, rng); });
  check_buffer<uint32_t>(sycl::range(9, 9), "below u32 7",
                         [&](auto& buffer, Rng& rng) { fill_below(queue, buffer, rng, 7); });
  check_buffer<uint32_t>(sycl::range(99), "choice u32 1 2 3",
                         [&](auto& buffer, Rng& rng) { fill_choice(queue, buffer, rng, table); });
}

TEST_F(Sycl, AFillReturnsAtOnceAndHonoursItsEvents) {
  sycl::queue queue;
  for (const uint64_t n : {0, 100}) {
    auto* out = sycl::malloc_shared<float>(100, queue);
    std::promise<void> gate;
    const std::shared_future<void> opened = gate.get_future();
    const sycl::event earlier = queue.submit([&](sycl::handler& handler) {
      handler.host_task([=] {
        opened.wait();
        std::this_thread::sleep_for(std::chrono::milliseconds(50));
        std::fill_n(out, 100, -1.0F);
      });
    });
    Rng rng(3);
    sycl::event done = fill(queue, out, n, rng, {earlier});
    EXPECT_EQ(rng.position(), 32 * n);
    gate.set_value();
    done.wait();
    EXPECT_EQ(out[99], n == 0 ? -1 : Rng(3).at_frand(99));
    sycl::free(out, queue);
  }
}

}  // namespace tandem::test::on_sycl
