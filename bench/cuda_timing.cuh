#pragma once

#include "tandem/cuda.hpp"
#include "timing.hpp"

namespace tandem::bench {

// On the default stream, by events.
inline double cuda_clock(const std::function<void()>& run, size_t calls) {
  cudaEvent_t start = nullptr;
  cudaEvent_t stop = nullptr;
  cudaEventCreate(&start);
  cudaEventCreate(&stop);
  cudaEventRecord(start);
  for (size_t i = 0; i < calls; ++i) run();
  cudaEventRecord(stop);
  detail::check_cuda(cudaEventSynchronize(stop), "a timed run");
  detail::check_cuda(cudaGetLastError(), "a timed launch");
  float milliseconds = 0;
  cudaEventElapsedTime(&milliseconds, start, stop);
  cudaEventDestroy(start);
  cudaEventDestroy(stop);
  return milliseconds * 1e-3;
}

}  // namespace tandem::bench
