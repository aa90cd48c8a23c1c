#include "tandem/cuda.hpp"

#include <cuda_fp16.h>
#include <curand_kernel.h>

#include <thread>

#include "runtime/cuda/driver.hpp"
#include "support/devices.hpp"

#define TANDEM_TARGET on_cuda

namespace tandem::test::on_cuda {

struct Target {
  using Half = __half;
  static bool present() { return !cuda_devices().empty(); }

  static cudaStream_t where() {
    static cudaStream_t stream = nullptr;
    if (stream == nullptr) cudaStreamCreate(&stream);
    return stream;
  }

  static Device& device() {
    static const auto card = cuda_device(0, where());
    return *card;
  }
};

}  // namespace tandem::test::on_cuda

#include "back_ends/public_calls.hpp"
#include "back_ends/sum_calls.hpp"
#include "back_ends/token_calls.hpp"

namespace tandem::test::on_cuda {

using Cuda = InKernels;

static_assert(runtime::cuda::COMPUTE_CAPABILITY_MAJOR == CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR &&
              runtime::cuda::COMPUTE_CAPABILITY_MINOR == CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR &&
              runtime::cuda::PAGEABLE_MEMORY_ACCESS == CU_DEVICE_ATTRIBUTE_PAGEABLE_MEMORY_ACCESS &&
              runtime::cuda::POINTER_MEMORY_TYPE == CU_POINTER_ATTRIBUTE_MEMORY_TYPE &&
              runtime::cuda::POINTER_DEVICE_POINTER == CU_POINTER_ATTRIBUTE_DEVICE_POINTER &&
              runtime::cuda::MEMORY_TYPE_DEVICE == CU_MEMORYTYPE_DEVICE);

__global__ void compare_with_curand(bool* equal) {
  const uint64_t i = (blockIdx.x * blockDim.x) + threadIdx.x;
  auto walk = Philox(1).walks()(0, i);
  const uint64_t seed = walk.urand64();
  const uint64_t subsequence = walk.urand64();
  const uint64_t offset = i % 2 == 0 ? walk.urand64() >> 7 : (uint64_t{1} << 34) - (i % 16);
  curandStatePhilox4_32_10_t state;
  curand_init(seed, subsequence, offset, &state);
  Philox rng(seed, subsequence);
  equal[i] = rng.set_position(32 * offset);
  for (int k = 0; k < 20; ++k) equal[i] = equal[i] && curand(&state) == rng.urand();
}

TEST_F(Cuda, PhiloxHasCurandsWords) {
  const auto equal = made<uint8_t>(4096, [](uint8_t* out) {
    compare_with_curand<<<32, 128, 0, Target::where()>>>(reinterpret_cast<bool*>(out));
  });
  EXPECT_EQ(std::count(equal.begin(), equal.end(), 1), 4096);
}

template <class G, class D>
void check_replays(const G& start, const D& d) {
  using T = typename D::value_type;
  constexpr uint64_t n = 1001;
  cudaStream_t stream = Target::where();
  const std::shared_ptr<void> memory = Target::device().allocate(n * sizeof(T));
  T* out = static_cast<T*>(memory.get());
  DeviceGenerator state(stream, G());
  G plain = start;

  cudaGraph_t graph = nullptr;
  cudaGraphExec_t runnable = nullptr;
  ASSERT_EQ(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal), cudaSuccess);
  EXPECT_REFUSED("DeviceGenerator", fill(stream, out, n, plain, d));
  EXPECT_REFUSED("beforehand", WeightedChoice(stream, {1, 2}));
  EXPECT_REFUSED("capture", state.read(stream));
  EXPECT_REFUSED("before the capture", DeviceGenerator(stream, start));
  fill(stream, out, n, state, d);
  ASSERT_EQ(cudaStreamEndCapture(stream, &graph), cudaSuccess);
  ASSERT_EQ(cudaGraphInstantiate(&runnable, graph), cudaSuccess);

  state.reseed(stream, start);
  for (int replay = 0; replay < 3; ++replay) {
    ASSERT_EQ(cudaGraphLaunch(runnable, stream), cudaSuccess);
    Bytes got(n * sizeof(T));
    Target::device().copy(got.data(), out, got.size());
    EXPECT_TRUE(same(got, written(Target::device(), got.size(), 0,
                                  [&](void* other) { fill(stream, static_cast<T*>(other), n, plain, d); })));
    EXPECT_TRUE(state.read(stream) == plain);
  }
  cudaGraphExecDestroy(runnable);
  cudaGraphDestroy(graph);
}

TEST_F(Cuda, GraphReplaysEqualPlainFills) {
  check_replays(Rng::from_key({{1, 2, 3, 4}}, 77, 4), StandardNormal<float>{});
  check_replays(Philox(5, 6), Below<uint32_t>(3000000000));
}

TEST_F(Cuda, DeviceStateFillsSlicesAndReportsAnOverrun) {
  DeviceGenerator state(Target::where(), Rng(9));
  Rng plain(9);
  for (const uint64_t columns : {5, 500}) {
    const Slice slice({40, 1001}, {3, 7}, {30, columns});
    EXPECT_EQ(made<float>(slice.size(),
                          [&](float* out) {
                            fill_slice(Target::where(), out, slice, state, StandardNormal<float>{});
                          }),
              made<float>(slice.size(), [&](float* out) {
                fill_slice(Target::where(), out, slice, plain, StandardNormal<float>{});
              }));
  }
  state.reseed(Target::where(), detail::Access::make<Rng>(plain.engine(), 0 - uint64_t{128}));
  made<float>(8, [&](float* out) { fill_normal(Target::where(), out, 8, state); });
  EXPECT_TOO_LONG(state.read(Target::where()));
}

TEST_F(Cuda, FreeingATableWaitsAndLeavesAThreadWithoutACard) {
  std::optional<WeightedChoice> table(std::in_place, Target::where(), std::vector<double>{1, 2});
  Rng rng;
  const std::shared_ptr<void> out = Target::device().allocate(size_t{1} << 32);
  fill_choice(Target::where(), static_cast<uint32_t*>(out.get()), 1 << 30, rng, *table);
  void* context = static_cast<void*>(&context);
  std::thread([&] {
    table.reset();
    runtime::cuda::driver().current_context(&context);
  }).join();
  EXPECT_EQ(context, nullptr);
  EXPECT_EQ(cudaStreamQuery(Target::where()), cudaSuccess);
}

// Without a card every launch fails. With one, the legacy stream may not launch while another stream
// captures.
TEST(CudaFaults, AFailedLaunchLeavesThePosition) {
  const bool present = Target::present();
  if (present) cudaStreamBeginCapture(Target::where(), cudaStreamCaptureModeGlobal);
  Rng rng(1);
  float unused = 0;
  EXPECT_THROW(fill(cudaStreamLegacy, &unused, 1, rng), CudaError);
  EXPECT_EQ(rng.position(), 0U);
  cudaGraph_t graph = nullptr;
  if (present) cudaStreamEndCapture(Target::where(), &graph);
  EXPECT_THROW(detail::vendor::allocate(size_t{1} << 60), CudaError);
}

}  // namespace tandem::test::on_cuda
