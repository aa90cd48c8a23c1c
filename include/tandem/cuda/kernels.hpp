// The entry points of the kernels of CUDA and HIP. nvcc or hipcc compiles them for users of the headers, and
// NVRTC for the run-time layer.
#pragma once

#include "tandem/gpu/fill_kernel.hpp"
#include "tandem/gpu/tile_kernel.hpp"

namespace tandem::detail {

struct CudaTeam {
  __device__ static uint64_t group() { return blockIdx.x; }
  __device__ static unsigned thread() { return threadIdx.x; }
  __device__ static void sync_group() { __syncthreads(); }

  __device__ static void atomic_add(int64_t* to, int64_t amount) {
    atomicAdd(reinterpret_cast<unsigned long long*>(to), static_cast<unsigned long long>(amount));
  }

#ifdef __HIP__
  // A wavefront of 64 is two warps. Its threads keep in step, so only their accesses to memory need ordering.
  __device__ static void sync() {
    __builtin_amdgcn_fence(__ATOMIC_RELEASE, "wavefront");
    __builtin_amdgcn_wave_barrier();
    __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "wavefront");
  }

  __device__ static uint32_t ballot(bool flag) {
    return static_cast<uint32_t>(__ballot(flag ? 1 : 0) >> (threadIdx.x % warpSize / gpu::WARP * gpu::WARP));
  }

  template <class Word>
  __device__ static Word from_previous(Word word) {
    return __shfl_up(word, 1, gpu::WARP);
  }
#else
  static constexpr unsigned ALL = 0xffffffff;

  __device__ static void sync() { __syncwarp(); }
  __device__ static uint32_t ballot(bool flag) { return __ballot_sync(ALL, flag ? 1 : 0); }

  template <class Word>
  __device__ static Word from_previous(Word word) {
    return __shfl_up_sync(ALL, word, 1);
  }
#endif
};

// It lets a kernel point into its argument without copying it. HIP has no such mark.
#ifdef __HIP__
#define TANDEM_GRID_CONSTANT
#else
#define TANDEM_GRID_CONSTANT __grid_constant__
#endif

template <class Kernel>
__global__ void __launch_bounds__(Kernel::THREADS) cuda_fill(const TANDEM_GRID_CONSTANT Kernel kernel) {
  __shared__ typename Kernel::LocalMemory memory;
  kernel(CudaTeam{}, memory);
}

template <class Function>
__global__ void __launch_bounds__(gpu::EACH_THREADS)
    cuda_each(const TANDEM_GRID_CONSTANT Function function, uint64_t count) {
  const uint64_t i = (uint64_t{blockIdx.x} * gpu::EACH_THREADS) + threadIdx.x;
  if (i < count) function(i);
}

}  // namespace tandem::detail
