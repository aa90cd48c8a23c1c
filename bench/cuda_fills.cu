// CUDA fills beside cuRAND, Thrust and a kernel that only stores, in GB/s.
#include <curand.h>
#include <thrust/execution_policy.h>
#include <thrust/iterator/counting_iterator.h>
#include <thrust/random.h>
#include <thrust/shuffle.h>

#include <map>

#include "cuda_timing.cuh"
#include "runtime/request.hpp"

namespace tandem::bench {
namespace {

using namespace runtime;

constexpr size_t LARGE = size_t{2} << 30;

__global__ void only_store(uint4* out) {
  const unsigned i = (blockIdx.x * blockDim.x) + threadIdx.x;
  const unsigned x = i * 0x9e3779b9U;
  out[i] = {x, x * 0x85ebca6bU, x * 0xc2b2ae35U, ~x};
}

__global__ void only_copy(const float4* in, float4* out) {
  const unsigned i = (blockIdx.x * blockDim.x) + threadIdx.x;
  out[i] = in[i];
}

struct Drop {
  __device__ float operator()(float x, bool keep) const { return keep ? x * (1 / 0.9F) : 0; }
};

class FillBench : Bench {
 public:
  FillBench(int argc, char** argv) : Bench(argc, argv, cuda_clock) {
    for (auto& [name, generator] : generators_) {
      curandCreateGenerator(
          &generator, name == "curand_xorwow" ? CURAND_RNG_PSEUDO_XORWOW : CURAND_RNG_PSEUDO_PHILOX4_32_10);
      curandSetGeneratorOrdering(generator, CURAND_ORDERING_PSEUDO_DYNAMIC);
    }
    cuda_clock(ceiling().run, 500);
  }

  void run() {
    for (const std::string& words : examples()) large(words);
    std::string weights = "choice u32";
    for (int i = 1; i <= 1000; ++i) weights += " " + std::to_string(i);
    large(weights, "choice among 1000");
    for (const char* words : {"standard f32", "standard_normal f32", "standard_normal f64"}) {
      for (const int log : {10, 13, 16, 18, 20, 22, 24}) small(words, log);
    }
    chunk_lengths();
    slices();
    orders();
    device_state_and_dropout();
  }

 private:
  Side ceiling() const {
    return {"limit", [this] { only_store<<<LARGE / 16 / 256, 256>>>(static_cast<uint4*>(out_)); }};
  }

  Side ours(const char* name, const AnyDistribution& d, size_t n, AnyGenerator rng, size_t off = 0) {
    return {name, [=, this]() mutable {
              device_->fill(static_cast<char*>(out_) + (off * size_of(d.type)), n - off, rng, d);
            }};
  }

  void add_curand(std::vector<Side>& sides, const std::string& words, size_t n) {
    auto* floats = static_cast<float*>(out_);
    auto* doubles = static_cast<double*>(out_);
    auto* counts = static_cast<unsigned*>(out_);
    using G = curandGenerator_t;
    std::map<std::string, std::function<curandStatus_t(G)>> calls = {
        {"standard u32", [=](G g) { return curandGenerate(g, counts, n); }},
        {"standard f32", [=](G g) { return curandGenerateUniform(g, floats, n); }},
        {"standard f64", [=](G g) { return curandGenerateUniformDouble(g, doubles, n); }},
        {"standard_normal f32", [=](G g) { return curandGenerateNormal(g, floats, n, 0, 1); }},
        {"standard_normal f64", [=](G g) { return curandGenerateNormalDouble(g, doubles, n, 0, 1); }},
        {"log_normal f32 0 1", [=](G g) { return curandGenerateLogNormal(g, floats, n, 0, 1); }},
        {"log_normal f64 0 1", [=](G g) { return curandGenerateLogNormalDouble(g, doubles, n, 0, 1); }}};
    for (const int mean : {1, 10, 100}) {
      for (const std::string name : {"poisson", "poisson_table"}) {
        calls[name + " u32 " + std::to_string(mean)] = [=](G g) {
          return curandGeneratePoisson(g, counts, n, mean);
        };
      }
    }
    if (!calls.contains(words)) return;
    for (const auto& each : generators_) {
      sides.push_back({each.first, [call = calls.at(words), g = each.second] {
                         detail::require(call(g) == CURAND_STATUS_SUCCESS, "cuRAND failed");
                       }});
    }
  }

  void large(const std::string& words, const std::string& name = "") {
    const AnyDistribution d = parse_distribution(*device_, words);
    const size_t n = LARGE / size_of(d.type);
    std::vector<Side> sides = {ours("tandem", d, n, Rng(1)),
                               ours("tandem_ragged", d, n, Rng::from_key(Rng(1).key(), 12345), 3),
                               ours("tandem_philox", d, n, Philox(1)), ceiling()};
    add_curand(sides, words, n);
    compare("cuda 2 GiB", name.empty() ? words : name, LARGE, sides);
  }

  void small(const std::string& words, int log) {
    const AnyDistribution d = parse_distribution(*device_, words);
    const size_t n = size_t{1} << log;
    std::vector<Side> sides = {ours("tandem", d, n, Rng(1)), ours("tandem_philox", d, n, Philox(1))};
    add_curand(sides, words, n);
    compare("cuda small", words + " 2^" + std::to_string(log), static_cast<double>(n * size_of(d.type)),
            sides);
  }

  void chunk_lengths() {
    const AnyDistribution d = parse_distribution(*device_, "standard f32");
    for (const uint32_t k : {1, 8, 256, 65536})
      compare("cuda chunk length", std::to_string(k), LARGE,
              {ours("tandem", d, LARGE / 4, Rng(1, 0, k)), ceiling()});
  }

  void slices() {
    for (const std::string words : {"standard f32", "standard_normal f32"}) {
      const AnyDistribution d = parse_distribution(*device_, words);
      for (const uint64_t columns : {8, 40, 128, 131, 512, 4096, 4099, 11008, 65536}) {
        const uint64_t rows = LARGE / 16 / columns;
        const Slice slice({rows, 4 * columns}, {0, columns}, {rows, columns});
        const auto part = [&](const char* name, AnyGenerator rng) {
          return Side{name, [&, rng]() mutable { device_->fill_slice(out_, slice, rng, d); }};
        };
        compare("cuda slice", words + " rows of " + std::to_string(columns),
                4.0 * static_cast<double>(slice.size()),
                {part("tandem", Rng(1)), part("tandem_philox", Philox(1)),
                 ours("plain_fill", d, slice.size(), Rng(1))});
      }
    }
  }

  // Of the distributions beyond cuRAND's, Thrust has only this.
  void orders() {
    auto* out = static_cast<uint32_t*>(out_);
    Rng rng(1);
    thrust::default_random_engine theirs;
    for (const uint32_t n : {10007, 10000019, 1 << 28}) {
      const auto peer = [&] {
        thrust::shuffle_copy(thrust::device, thrust::counting_iterator<uint32_t>(0),
                             thrust::counting_iterator<uint32_t>(n), out, theirs);
      };
      compare("cuda permutation", std::to_string(n), 4.0 * n,
              {{"tandem", [&] { fill_permutation(nullptr, out, n, rng); }}, {"thrust", peer}});
    }
  }

  void device_state_and_dropout() {
    Rng rng(1);
    DeviceGenerator state(nullptr, rng);
    auto* floats = static_cast<float*>(out_);
    for (const size_t n : {size_t{1} << 24, LARGE / 4}) {
      compare("cuda device state", std::to_string(n) + " normals", 4.0 * static_cast<double>(n),
              {{"tandem", [&] { fill_normal(nullptr, floats, n, state); }},
               {"plain_fill", [&] { fill_normal(nullptr, floats, n, rng); }}});
    }
    constexpr size_t n = LARGE / 8;
    fill_normal(nullptr, floats, n, rng);
    compare("cuda fused", "float dropout", LARGE,
            {{"tandem", [&] { transform(nullptr, floats, floats + n, n, rng, Bernoulli(0.9), Drop{}); }},
             {"limit", [&] {
                only_copy<<<n / 4 / 256, 256>>>(static_cast<float4*>(out_),
                                                static_cast<float4*>(out_) + (n / 4));
              }}});
  }

  std::shared_ptr<Device> device_ = cuda_device(0, nullptr);
  std::shared_ptr<void> memory_ = device_->allocate(LARGE);
  void* out_ = memory_.get();
  std::map<std::string, curandGenerator_t> generators_ = {{"curand_philox", nullptr},
                                                          {"curand_xorwow", nullptr}};
};

}  // namespace
}  // namespace tandem::bench

int main(int argc, char** argv) {
  if (tandem::runtime::cuda_devices().empty()) {
    std::cerr << "skipped: there is no CUDA device\n";
    return 0;
  }
  tandem::bench::FillBench(argc, argv).run();
}
