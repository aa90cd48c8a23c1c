// Launches the shared kernel bodies on a CUDA stream.
#pragma once

#include <cuda_runtime.h>

#include <string>

#include "tandem/fill/backend.hpp"
#include "tandem/gpu/fill_kernel.hpp"

// NOLINTBEGIN(bugprone-reserved-identifier, cert-dcl37-c, cert-dcl51-cpp): CUDA's own, without their long
// headers
struct __half;
struct __nv_bfloat16;
// NOLINTEND(bugprone-reserved-identifier, cert-dcl37-c, cert-dcl51-cpp)

namespace tandem {

class CudaError : public std::runtime_error {
 public:
  CudaError(cudaError_t code, const char* action)
      : std::runtime_error(std::string("tandem: ") + action + " failed: " + cudaGetErrorString(code)),
        code_(code) {}

  cudaError_t code() const { return code_; }

 private:
  cudaError_t code_;
};

namespace detail {

inline void check_cuda(cudaError_t code, const char* action) {
  if (code == cudaSuccess) return;
  cudaGetLastError();  // the exception reports it, so the caller's next check should not
  throw CudaError(code, action);
}

// Freeing it waits for the device.
inline std::shared_ptr<void> cuda_allocate(size_t bytes) {
  void* memory = nullptr;
  check_cuda(cudaMalloc(&memory, bytes), "an allocation");
  return {memory, cudaFree};
}

struct CudaTeam {
  static constexpr unsigned ALL = 0xffffffff;

  __device__ static uint64_t group() { return blockIdx.x; }
  __device__ static unsigned thread() { return threadIdx.x; }
  __device__ static void sync_group() { __syncthreads(); }
  __device__ static void sync() { __syncwarp(); }
  __device__ static uint32_t ballot(bool flag) { return __ballot_sync(ALL, flag ? 1 : 0); }

  template <class Word>
  __device__ static Word from_previous(Word word) {
    return __shfl_up_sync(ALL, word, 1);
  }
};

template <class Kernel>
__global__ void __launch_bounds__(Kernel::THREADS) cuda_fill(const Kernel kernel) {
  __shared__ typename Kernel::Memory memory;
  kernel(CudaTeam{}, memory);
}

inline constexpr unsigned CUDA_EACH_THREADS = 256;

template <class Function>
__global__ void __launch_bounds__(CUDA_EACH_THREADS)
    cuda_each(const __grid_constant__ Function function, uint64_t count) {
  const uint64_t i = (uint64_t{blockIdx.x} * CUDA_EACH_THREADS) + threadIdx.x;
  if (i < count) function(i);
}

template <class... Parameters>
void cuda_launch(cudaStream_t stream, uint64_t groups, unsigned threads, void (*kernel)(Parameters...),
                 Given<Parameters>... arguments) {
  require<std::length_error>(groups <= 0x7fffffff, "tandem: n is too large for one CUDA launch");
  void* pointers[] = {static_cast<void*>(&arguments)...};
  check_cuda(
      cudaLaunchKernel(kernel, dim3(static_cast<unsigned>(groups)), dim3(threads), pointers, 0, stream),
      "a kernel launch");
}

// A literal 0 names the default stream, but arrives here as an integer.
template <class Where>
struct Backend<Where,
               std::enable_if_t<std::is_convertible_v<Where, cudaStream_t> || std::is_integral_v<Where>>> {
  using Wait = NoWait;
  using Done = void;
  static constexpr bool short_runs_alone = true;

  static cudaStream_t stream_of(const Where& where) {
    if constexpr (std::is_integral_v<Where>) {
      require(where == 0, "tandem: the first argument must be a CUDA stream");
      return nullptr;
    } else {
      return where;
    }
  }

  static bool reaches(const Where& /*where*/, const void* pointer) {
    cudaPointerAttributes memory{};
    int device = 0;
    int reached = 1;
    check_cuda(cudaPointerGetAttributes(&memory, pointer), "a query of the pointer");
    check_cuda(cudaGetDevice(&device), "a query of the current device");
    if (memory.type == cudaMemoryTypeUnregistered)
      cudaDeviceGetAttribute(&reached, cudaDevAttrPageableMemoryAccess, device);
    if (memory.type == cudaMemoryTypeDevice && memory.device != device)
      cudaDeviceCanAccessPeer(&reached, device, memory.device);
    return reached != 0;
  }

  static void check(const Where& where) {
    cudaStreamCaptureStatus status = cudaStreamCaptureStatusNone;
    check_cuda(cudaStreamIsCapturing(stream_of(where), &status), "a query of the stream");
    require(status == cudaStreamCaptureStatusNone,
            "tandem: the stream is capturing a graph, and each replay would repeat this fill's numbers; "
            "use a tandem::DeviceGenerator, which advances on the device");
  }

  static std::shared_ptr<const void> upload(const Where& where, const void* data, size_t bytes) {
    const std::shared_ptr<void> memory = cuda_allocate(bytes);
    check_cuda(cudaMemcpyAsync(memory.get(), data, bytes, cudaMemcpyHostToDevice, stream_of(where)),
               "a copy to the device");
    check_cuda(cudaStreamSynchronize(stream_of(where)), "a copy to the device");
    return memory;
  }

  static void nothing(const Where& /*where*/, NoWait /*wait*/) {}

  template <class PlanType, class Sink>
  static void run(const Where& where, const PlanType& plan, const Region& region, const Sink& sink,
                  NoWait /*wait*/) {
    using Kernel = gpu::FillKernel<PlanType, Sink>;
    const Kernel kernel(plan, region, sink);
    cuda_launch(stream_of(where), kernel.groups(), Kernel::THREADS, cuda_fill<Kernel>, kernel);
  }

  template <class Function>
  static void each(const Where& where, uint64_t count, const Function& function, NoWait /*wait*/) {
    cuda_launch(stream_of(where), divide_up<uint64_t>(count, CUDA_EACH_THREADS), CUDA_EACH_THREADS,
                cuda_each<Function>, function, count);
  }
};

template <>
struct Native<__half> {
  using Type = half;
};

template <>
struct Native<__nv_bfloat16> {
  using Type = bfloat16;
};

}  // namespace detail
}  // namespace tandem
