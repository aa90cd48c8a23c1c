// What cuda/launch.hpp needs of CUDA's runtime. hip/runtime.hpp has the same names.
#pragma once

#include <cuda.h>
#include <cuda_runtime.h>

#include <memory>
#include <string>

#include "tandem/base/half.hpp"
#include "tandem/fill/backend.hpp"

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

template <>
struct Native<__half> {
  using Type = half;
};

template <>
struct Native<__nv_bfloat16> {
  using Type = bfloat16;
};

namespace vendor {

using Stream = cudaStream_t;

// A function of the driver, which users need not link.
template <class Function>
Function* driver_function(const char* name) {
  void* function = nullptr;
  check_cuda(cudaGetDriverEntryPointByVersion(name, &function, 12000, cudaEnableDefault),
             "a query of the driver");
  return reinterpret_cast<Function*>(function);
}

// Freeing it waits for its own card, since `cudaFree` only "may" do so. That card is made current through the
// driver: on a thread that has no current card, restoring one with `cudaSetDevice` would make a context on
// card 0.
inline std::shared_ptr<void> allocate(size_t bytes) {
  static auto* const current = driver_function<CUresult(CUcontext*)>("cuCtxGetCurrent");
  static auto* const push = driver_function<CUresult(CUcontext)>("cuCtxPushCurrent");
  static auto* const pop = driver_function<CUresult(CUcontext*)>("cuCtxPopCurrent");
  void* memory = nullptr;
  check_cuda(cudaMalloc(&memory, bytes), "an allocation");
  CUcontext owner = nullptr;
  current(&owner);
  return {memory, [owner](void* pointer) mutable {
            if (push(owner) != CUDA_SUCCESS) return;  // the context has ended, and its memory with it
            cudaDeviceSynchronize();
            cudaFree(pointer);
            pop(&owner);
          }};
}

inline void launch(Stream stream, const void* kernel, unsigned groups, unsigned threads, void** arguments) {
  check_cuda(cudaLaunchKernel(kernel, dim3(groups), dim3(threads), arguments, 0, stream), "a kernel launch");
}

inline bool reaches(const void* pointer) {
  cudaPointerAttributes memory{};
  check_cuda(cudaPointerGetAttributes(&memory, pointer), "a query of the pointer");
  // This is null for another card's memory until peer access has been enabled, and may differ for registered
  // memory.
  if (memory.devicePointer == pointer) return true;
  if (memory.type == cudaMemoryTypeDevice) return false;
  int device = 0;
  int reads_host_memory = 0;
  check_cuda(cudaGetDevice(&device), "a query of the current device");
  check_cuda(cudaDeviceGetAttribute(&reads_host_memory, cudaDevAttrPageableMemoryAccess, device),
             "a query of the device");
  return reads_host_memory != 0;
}

inline bool is_capturing(Stream stream) {
  cudaStreamCaptureStatus status = cudaStreamCaptureStatusNone;
  check_cuda(cudaStreamIsCapturing(stream, &status), "a query of the stream");
  return status != cudaStreamCaptureStatusNone;
}

// In either direction. It waits.
inline void copy(Stream stream, void* to, const void* from, size_t bytes) {
  check_cuda(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDefault, stream), "a copy");
  check_cuda(cudaStreamSynchronize(stream), "a copy");
}

}  // namespace vendor
}  // namespace detail
}  // namespace tandem
