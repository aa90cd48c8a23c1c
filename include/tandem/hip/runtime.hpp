// What cuda/launch.hpp needs of HIP's runtime, for AMD's cards. cuda/runtime.hpp has the same names.
#pragma once

#include <hip/hip_runtime.h>

#include <memory>
#include <string>

#include "tandem/base/half.hpp"
#include "tandem/fill/backend.hpp"

// HIP's own, without their long headers.
struct __half;  // NOLINT(bugprone-reserved-identifier, cert-dcl37-c, cert-dcl51-cpp)
struct hip_bfloat16;

namespace tandem {

class HipError : public std::runtime_error {
 public:
  HipError(hipError_t code, const char* action)
      : std::runtime_error(std::string("tandem: ") + action + " failed: " + hipGetErrorString(code)),
        code_(code) {}

  hipError_t code() const { return code_; }

 private:
  hipError_t code_;
};

namespace detail {

template <>
struct Native<__half> {
  using Type = half;
};

template <>
struct Native<hip_bfloat16> {
  using Type = bfloat16;
};

inline void check_hip(hipError_t code, const char* action) {
  if (code == hipSuccess) return;
  static_cast<void>(hipGetLastError());  // the exception reports it, so the caller's next check should not
  throw HipError(code, action);
}

// The inner namespace keeps these apart from CUDA's, for the linker.
namespace vendor::inline hip {

using Stream = hipStream_t;

// `hipFree` waits for the card.
inline std::shared_ptr<void> allocate(size_t bytes) {
  void* memory = nullptr;
  check_hip(hipMalloc(&memory, bytes), "an allocation");
  return {memory, [](void* pointer) { static_cast<void>(hipFree(pointer)); }};
}

inline void launch(Stream stream, const void* kernel, unsigned groups, unsigned threads, void** arguments) {
  require<std::length_error>(uint64_t{groups} * threads >> 32 == 0,
                             "tandem: n is too large for one HIP launch");
  check_hip(hipLaunchKernel(kernel, dim3(groups), dim3(threads), arguments, 0, stream), "a kernel launch");
}

// For memory that it does not know, HIP 5 reports an error, and later versions no pointer for the device.
inline bool reaches(const void* pointer) {
  hipPointerAttribute_t memory{};
  if (hipPointerGetAttributes(&memory, pointer) != hipSuccess) static_cast<void>(hipGetLastError());
  if (memory.devicePointer != nullptr) return true;
  int device = 0;
  int reads_host_memory = 0;
  check_hip(hipGetDevice(&device), "a query of the current device");
  check_hip(hipDeviceGetAttribute(&reads_host_memory, hipDeviceAttributePageableMemoryAccess, device),
            "a query of the device");
  return reads_host_memory != 0;
}

inline bool is_capturing(Stream stream) {
  hipStreamCaptureStatus status = hipStreamCaptureStatusNone;
  check_hip(hipStreamIsCapturing(stream, &status), "a query of the stream");
  return status != hipStreamCaptureStatusNone;
}

// In either direction. It waits.
inline void copy(Stream stream, void* to, const void* from, size_t bytes) {
  check_hip(hipMemcpyAsync(to, from, bytes, hipMemcpyDefault, stream), "a copy");
  check_hip(hipStreamSynchronize(stream), "a copy");
}

}  // namespace vendor::inline hip
}  // namespace detail
}  // namespace tandem
