// Launches the shared kernel bodies on a CUDA stream.
#pragma once

#include "tandem/cuda/kernels.hpp"
#include "tandem/cuda/memory.hpp"
#include "tandem/fill/backend.hpp"

// NOLINTBEGIN(bugprone-reserved-identifier, cert-dcl37-c, cert-dcl51-cpp): CUDA's own, without their long
// headers
struct __half;
struct __nv_bfloat16;
// NOLINTEND(bugprone-reserved-identifier, cert-dcl37-c, cert-dcl51-cpp)

namespace tandem::detail {

template <class... Parameters>
void cuda_launch(cudaStream_t stream, uint64_t groups, unsigned threads, void (*kernel)(Parameters...),
                 type_identity_t<Parameters>... arguments) {
  void* pointers[] = {static_cast<void*>(&arguments)...};
  check_cuda(cudaLaunchKernel(kernel, dim3(gpu::checked_groups(groups)), dim3(threads), pointers, 0, stream),
             "a kernel launch");
}

// A literal 0 names the default stream, but arrives here as an integer.
template <class Where>
  requires std::is_convertible_v<Where, cudaStream_t> || std::is_integral_v<Where>
struct Backend<Where> {
  using Wait = NoWait;
  using Done = void;
  static constexpr bool has_tiles = true;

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
    check_cuda(cudaPointerGetAttributes(&memory, pointer), "a query of the pointer");
    // This is null for another card's memory until peer access has been enabled, and may differ for
    // registered memory.
    if (memory.devicePointer == pointer) return true;
    if (memory.type == cudaMemoryTypeDevice) return false;
    int device = 0;
    int reads_host_memory = 0;
    check_cuda(cudaGetDevice(&device), "a query of the current device");
    check_cuda(cudaDeviceGetAttribute(&reads_host_memory, cudaDevAttrPageableMemoryAccess, device),
               "a query of the device");
    return reads_host_memory != 0;
  }

  static bool is_capturing(const Where& where) {
    cudaStreamCaptureStatus status = cudaStreamCaptureStatusNone;
    check_cuda(cudaStreamIsCapturing(stream_of(where), &status), "a query of the stream");
    return status != cudaStreamCaptureStatusNone;
  }

  static void check(const Where& where) {
    require(!is_capturing(where),
            "tandem: the stream is capturing a graph, and each replay would repeat this fill's numbers; "
            "use a tandem::DeviceGenerator, which advances on the device");
  }

  static std::shared_ptr<const void> upload(const Where& where, const void* data, size_t bytes) {
    require(!is_capturing(where),
            "tandem: the stream is capturing a graph, which a copy that waits would destroy; build tables "
            "beforehand, and "
            "draw beforehand where the parameters decide an element's bits");
    const std::shared_ptr<void> memory = cuda_allocate(bytes);
    download(where, memory.get(), data, bytes);
    return memory;
  }

  // It copies in either direction.
  static void download(const Where& where, void* to, const void* from, size_t bytes) {
    check_cuda(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDefault, stream_of(where)), "a copy");
    check_cuda(cudaStreamSynchronize(stream_of(where)), "a copy");
  }

  static void nothing(const Where& /*where*/, NoWait /*wait*/) {}

  template <class PlanType, class Sink>
  static void run(const Where& where, const PlanType& plan, const Region& region, const Sink& sink,
                  NoWait /*wait*/) {
    in_groups(where, gpu::FillKernel<PlanType, Sink>(plan, region, sink));
  }

  template <class PlanType, class Sink>
  static void run_tiles(const Where& where, const PlanType& plan, const Region& region, const Sink& sink,
                        NoWait /*wait*/) {
    in_groups(where, gpu::TileKernel<PlanType, Sink>(plan, region, sink));
  }

  template <class Function>
  static void each(const Where& where, uint64_t count, const Function& function, NoWait /*wait*/) {
    cuda_launch(stream_of(where), divide_up<uint64_t>(count, gpu::EACH_THREADS), gpu::EACH_THREADS,
                cuda_each<Function>, function, count);
  }

  template <class Kernel>
  static void in_groups(const Where& where, const Kernel& kernel, NoWait /*wait*/ = {}) {
    cuda_launch(stream_of(where), kernel.groups(), Kernel::THREADS, cuda_fill<Kernel>, kernel);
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

}  // namespace tandem::detail
