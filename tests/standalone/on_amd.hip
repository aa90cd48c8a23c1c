// Kernels for AMD's cards, whose generated code the tests read.
#include <tandem/exact.hpp>
#include <tandem/hip.hpp>

namespace exact = tandem::exact;

extern "C" {

__global__ void product_and_sum(float* x, double* y) {
  x[0] = exact::add(exact::mul(x[1], x[2]), x[3]);
  y[0] = exact::sub(exact::mul(y[1], y[2]), y[3]);
}

__global__ void control(float* x) { x[0] = (x[1] * x[2]) + (x[3] / x[4]); }

// It has no division, which would show the estimate that AMD's exact division of integers starts from.
__global__ void float_maps(float* x) {
  auto walk = tandem::Rng(1).walks()(0, threadIdx.x);
  x[0] = walk.normalf();
  x[1] = tandem::Gumbel<float>(x[2], 1)(walk);
  x[3] = exact::mul(exact::exp(x[4]), exact::sqrt(exact::log(x[5])));
}

__global__ void double_division_and_root(double* y) { y[0] = exact::sqrt(exact::div(y[1], y[2])); }
}

void base_fills(hipStream_t stream, float* x, double* y, tandem::Rng& rng) {
  tandem::fill(stream, x, 1000, rng);
  tandem::fill_normal(stream, x, 1000, rng);
  tandem::fill_exponential(stream, x, 1000, rng);
  tandem::fill_normal(stream, y, 1000, rng);
}

// One call of each other kind of kernel.
#ifdef ALL_KERNELS
void other_calls(hipStream_t stream, float* x, int64_t* tokens, exact::Sum* sum, tandem::Rng& rng) {
  tandem::DeviceGenerator state(stream, rng);
  tandem::fill(stream, x, 1000, state, tandem::Gamma<float>(2));
  tandem::fill_split(stream, x, tokens, 10, 100, rng, tandem::Normal<float>());
  tandem::fill_walks(stream, x, tokens, 10, 100, rng.walks(), 0, tandem::Normal<float>());
  tandem::fill_permutation(stream, tokens, 1000, rng);
  tandem::categorical(stream, tokens, tandem::Logits{x, 10, 100}, rng);
  tandem::sum_each(stream, sum, 1000, rng, tandem::Normal<float>(), [](uint64_t, float z) { return z; });
}
#endif
