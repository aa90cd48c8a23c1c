// The functions of CUDA's driver that we call. tests/back_ends/cuda_test.cu compares these numbers with
// cuda.h.
#pragma once

#include "runtime/cuda/shared_library.hpp"

namespace tandem::runtime::cuda {

using Status = int;
using Handle = void*;

inline constexpr int COMPUTE_CAPABILITY_MAJOR = 75, COMPUTE_CAPABILITY_MINOR = 76,
                     PAGEABLE_MEMORY_ACCESS = 88;
inline constexpr int POINTER_MEMORY_TYPE = 2, POINTER_DEVICE_POINTER = 3;
inline constexpr unsigned MEMORY_TYPE_DEVICE = 2;

struct Driver {
  void* library;

  Import<Status(unsigned)> init{library, "cuInit"};
  Import<Status(int*)> version{library, "cuDriverGetVersion"};
  Import<Status(Status, const char**)> error_string{library, "cuGetErrorString"};
  Import<Status(int*)> device_count{library, "cuDeviceGetCount"};
  Import<Status(int*, int)> device{library, "cuDeviceGet"};
  Import<Status(int*, int, int)> device_attribute{library, "cuDeviceGetAttribute"};
  Import<Status(Handle*, int)> retain_context{library, "cuDevicePrimaryCtxRetain"};
  Import<Status(Handle*)> current_context{library, "cuCtxGetCurrent"};
  Import<Status(Handle)> push_context{library, "cuCtxPushCurrent_v2"};
  Import<Status(Handle*)> pop_context{library, "cuCtxPopCurrent_v2"};
  Import<Status(int*)> context_device{library, "cuCtxGetDevice"};
  Import<Status(Handle, Handle*)> stream_context{library, "cuStreamGetCtx"};
  Import<Status(Handle, int*)> is_capturing{library, "cuStreamIsCapturing"};
  Import<Status(Handle)> synchronize{library, "cuStreamSynchronize"};
  Import<Status(unsigned, const int*, void**, const void*)> pointer_attributes{library,
                                                                               "cuPointerGetAttributes"};
  Import<Status(void**, size_t)> allocate{library, "cuMemAlloc_v2"};
  Import<Status(void*)> free{library, "cuMemFree_v2"};
  Import<Status(void*, const void*, size_t, Handle)> copy{library, "cuMemcpyAsync"};
  Import<Status(Handle*, const void*, int*, void**, unsigned, int*, void**, unsigned)> load{
      library, "cuLibraryLoadData"};
  Import<Status(Handle*, Handle, const char*)> find_kernel{library, "cuLibraryGetKernel"};
  Import<Status(Handle, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, Handle, void**,
                void**)>
      launch{library, "cuLaunchKernel"};

  void check(Status status, const char* action) const {
    if (status == 0) return;
    const char* cause = nullptr;
    error_string(status, &cause);
    throw std::runtime_error(std::string("tandem: ") + action +
                             " failed: " + (cause != nullptr ? cause : "unknown error"));
  }
};

// Throws `Unavailable` if there is no driver, or no card.
const Driver& driver();

}  // namespace tandem::runtime::cuda
