// Draws inside a kernel beside cuRAND's, set-up included, in values a nanosecond. Register counts go to
// standard error.
#include <curand_kernel.h>

#include "cuda_timing.cuh"

namespace tandem::bench {
namespace {

// Each way has `start(step, id)`, and `next(state)`, which gives the sum of `each` values.
template <class G, int Each, bool Normals = false>
struct ByWalk {
  static constexpr int each = Each;
  Walks<typename G::Engine> walks = G(1).walks();

  __device__ auto start(uint64_t step, uint64_t id) const { return walks(step, id); }

  template <class State>
  __device__ static float next(State& state) {
    if constexpr (Normals) {
      const auto a = state.normalf2();
      const auto b = state.normalf2();
      return (a.z0 + a.z1) + (b.z0 + b.z1);
    } else if constexpr (Each == 4) {
      return (state.frand() + state.frand()) + (state.frand() + state.frand());
    } else {
      return state.frand();
    }
  }
};

struct BySplit {
  static constexpr int each = 1;
  Rng rng = Rng(1);

  __device__ Rng start(uint64_t /*step*/, uint64_t id) const { return rng.split(id); }
  __device__ static float next(Rng& state) { return state.frand(); }
};

struct ByEngine {
  static constexpr int each = 1;
  uint64_t seed = 1;

  __device__ philox_engine start(uint64_t step, uint64_t id) const { return philox_engine(seed, id, step); }
  __device__ static float next(philox_engine& state) { return __uint_as_float(state()); }
};

enum class Call : uint8_t { word, uniform, uniform4, normal4 };

template <Call Which>
struct ByCurand {
  static constexpr int each = Which == Call::uniform4 || Which == Call::normal4 ? 4 : 1;
  uint64_t seed = 1;

  __device__ curandStatePhilox4_32_10_t start(uint64_t step, uint64_t id) const {
    curandStatePhilox4_32_10_t state;
    curand_init(seed, id, 4 * step, &state);
    return state;
  }

  __device__ static float next(curandStatePhilox4_32_10_t& state) {
    if constexpr (each == 4) {
      const float4 v = Which == Call::uniform4 ? curand_uniform4(&state) : curand_normal4(&state);
      return (v.x + v.y) + (v.z + v.w);
    } else {
      return Which == Call::word ? __uint_as_float(curand(&state)) : curand_uniform(&state);
    }
  }
};

// `Known` is the number of draws if the compiler may know it, and else 0.
template <class Way, int Known>
__global__ void sum_draws(Way way, uint64_t step, int draws, float* out) {
  const uint64_t id = (uint64_t{blockIdx.x} * blockDim.x) + threadIdx.x;
  auto state = way.start(step, id);
  float sum = 0;
  for (int i = 0; i < (Known != 0 ? Known : draws) / Way::each; ++i) sum += Way::next(state);
  out[id] = sum;
}

constexpr uint64_t VALUES = uint64_t{1} << 30;

template <int Known, class Way>
Side side(const char* name, Way way, int draws, float* out) {
  cudaFuncAttributes attributes{};
  cudaFuncGetAttributes(&attributes, sum_draws<Way, Known>);
  std::cerr << name << ", " << draws << " draws: " << attributes.numRegs << " registers, "
            << attributes.localSizeBytes << " bytes of stack\n";
  return {name, [=] { sum_draws<Way, Known><<<VALUES / draws / 256, 256>>>(way, 7, draws, out); }};
}

template <int Known>
void run(const Bench& bench, int draws, float* out) {
  const auto of = [&](const char* name, auto way) { return side<Known>(name, way, draws, out); };
  const std::string count = " x " + std::to_string(draws);
  bench.compare(
      "cuda kernel", "uniform" + count, VALUES,
      {of("tandem", ByWalk<Rng, 1>{}), of("tandem_by_4", ByWalk<Rng, 4>{}),
       of("tandem_philox", ByWalk<Philox, 1>{}), of("tandem_split", BySplit{}),
       of("curand_uniform", ByCurand<Call::uniform>{}), of("curand_uniform4", ByCurand<Call::uniform4>{})});
  bench.compare("cuda kernel", "normal" + count, VALUES,
                {of("tandem", ByWalk<Rng, 4, true>{}), of("tandem_philox", ByWalk<Philox, 4, true>{}),
                 of("curand_normal4", ByCurand<Call::normal4>{})});
  bench.compare("cuda kernel", "philox_engine" + count, VALUES,
                {of("tandem", ByEngine{}), of("curand", ByCurand<Call::word>{})});
}

}  // namespace
}  // namespace tandem::bench

int main(int argc, char** argv) {
  using namespace tandem::bench;
  float* out = nullptr;
  if (cudaMalloc(&out, VALUES) != cudaSuccess) {
    std::cerr << "skipped: there is no CUDA device\n";
    return 0;
  }
  const Bench bench(argc, argv, cuda_clock);
  run<4>(bench, 4, out);
  run<0>(bench, 64, out);
  run<0>(bench, 4096, out);
}
