// CUDA's errors, and device memory that frees itself.
#pragma once

#include <cuda.h>
#include <cuda_runtime.h>

#include <memory>
#include <string>

#include "tandem/base/errors.hpp"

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
inline std::shared_ptr<void> cuda_allocate(size_t bytes) {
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

}  // namespace detail
}  // namespace tandem
