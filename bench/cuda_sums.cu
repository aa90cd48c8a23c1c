// Exact sums on a card beside ordinary ones, in terms a nanosecond; and the pricer, in steps a nanosecond.
#include <curand_kernel.h>

#include <thrust/iterator/counting_iterator.h>
#include <cub/device/device_reduce.cuh>

#include "../examples/asian_option.hpp"
#include "cuda_timing.cuh"

namespace tandem::bench {
namespace {

constexpr size_t BYTES = size_t{1} << 30;
constexpr uint64_t PATHS = 1 << 22;

struct Memory {
  static constexpr size_t SCRATCH = 1 << 24;  // for CUB

  std::shared_ptr<void> terms = detail::vendor::allocate(BYTES);
  std::shared_ptr<void> result = detail::vendor::allocate(sizeof(exact::Sum));
  std::shared_ptr<void> scratch = detail::vendor::allocate(SCRATCH);

  exact::Sum* sum() const { return static_cast<exact::Sum*>(result.get()); }
};

// CUB's sum reads at the memory's limit.
template <class T>
void arrays(const Bench& bench, const std::string& type, const Memory& memory) {
  auto* terms = static_cast<T*>(memory.terms.get());
  for (const size_t n : {size_t{100003}, BYTES / sizeof(T)}) {
    Rng rng(1);
    fill(cudaStream_t{}, terms, n, rng, LogNormal<T>(0, 4));
    const auto ordinary = [&] {
      size_t bytes = Memory::SCRATCH;
      detail::check_cuda(
          cub::DeviceReduce::Sum(memory.scratch.get(), bytes, terms, static_cast<T*>(memory.result.get()), n),
          "CUB's sum");
    };
    bench.compare(
        "cuda sum", type + " " + std::to_string(n), static_cast<double>(n),
        {{"tandem", [&] { sum_array(cudaStream_t{}, memory.sum(), terms, n); }}, {"limit", ordinary}});
  }
}

// The same option, as a user of cuRAND would write it.
struct OnCurand {
  __device__ float operator()(uint64_t path) const {
    curandStatePhilox4_32_10_t state;
    curand_init(1, path, 0, &state);
    float price = AsianOption::START;
    float total = 0;
    for (int step = 0; step < AsianOption::STEPS; step += 4) {
      const float4 z = curand_normal4(&state);
      for (const float normal : {z.x, z.y, z.z, z.w}) {
        price *= expf(AsianOption::DRIFT + (AsianOption::SPREAD * normal));
        total += price;
      }
    }
    return fmaxf((total / AsianOption::STEPS) - AsianOption::STRIKE, 0);
  }
};

template <class Payoff>
Side with_ordinary_sum(const char* name, const Payoff& payoff, const Memory& memory) {
  return {name, [payoff, &memory] {
            size_t bytes = Memory::SCRATCH;
            detail::check_cuda(
                cub::DeviceReduce::TransformReduce(
                    memory.scratch.get(), bytes, thrust::counting_iterator<uint64_t>(0),
                    static_cast<double*>(memory.result.get()), PATHS, cuda::std::plus<double>(), payoff, 0.0),
                "CUB's sum");
          }};
}

void pricer(const Bench& bench, const Memory& memory) {
  const AsianOption option = {Rng(1).walks(), 0};
  bench.compare("cuda sum", "pricer", PATHS * AsianOption::STEPS,
                {{"tandem", [&] { sum_items(cudaStream_t{}, memory.sum(), PATHS, option); }},
                 with_ordinary_sum("tandem_ordinary_sum", option, memory),
                 with_ordinary_sum("curand_philox", OnCurand{}, memory)});
}

}  // namespace
}  // namespace tandem::bench

int main(int argc, char** argv) {
  using namespace tandem::bench;
  if (int cards = 0; cudaGetDeviceCount(&cards) != cudaSuccess || cards == 0) {
    std::cerr << "skipped: there is no CUDA device\n";
    return 0;
  }
  const Bench bench(argc, argv, cuda_clock);
  const Memory memory;
  arrays<float>(bench, "float", memory);
  arrays<double>(bench, "double", memory);
  pricer(bench, memory);
}
