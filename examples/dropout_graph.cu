// Dropout in a captured training step. No mask is stored: the backward pass makes it again from a second
// generator that stays in step with the first. Each replay of the graph gets a new mask.
#include <cstdio>
#include <tandem/cuda.hpp>

int main() {
  constexpr size_t n = 1000003;
  const tandem::Bernoulli keep(0.9);
  const auto drop = [] __host__ __device__(float x, bool kept) { return kept ? x * 1.125F : 0; };

  float* ones = nullptr;
  cudaStream_t stream = nullptr;
  if (cudaMallocManaged(&ones, 3 * n * sizeof(float)) != cudaSuccess ||
      cudaStreamCreate(&stream) != cudaSuccess)
    return 1;
  float* activations = ones + n;
  float* gradients = activations + n;
  for (size_t i = 0; i < n; ++i) ones[i] = 1;

  tandem::Rng rng(2027);
  tandem::DeviceGenerator forward(stream, rng);
  tandem::DeviceGenerator backward(stream, rng);

  cudaGraph_t graph = nullptr;
  cudaGraphExec_t step = nullptr;
  cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal);
  tandem::transform(stream, ones, activations, n, forward, keep, drop);
  tandem::transform(stream, ones, gradients, n, backward, keep, drop);
  cudaStreamEndCapture(stream, &graph);
  cudaGraphInstantiate(&step, graph);

  size_t wrong = 0;
  for (int replay = 0; replay < 3; ++replay) {
    if (cudaGraphLaunch(step, stream) != cudaSuccess || cudaStreamSynchronize(stream) != cudaSuccess)
      return 1;
    for (size_t i = 0; i < n; ++i)
      wrong += activations[i] != drop(1, keep(rng)) || gradients[i] != activations[i] ? 1 : 0;
  }
  std::printf("3 replays: %zu elements differ from the host's masks\n", wrong);
  return wrong == 0 && forward.read(stream) == rng ? 0 : 1;
}
