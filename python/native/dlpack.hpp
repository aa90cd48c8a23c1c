// The layouts of DLPack 1.3 that the module reads.
#pragma once

#include <cstdint>

namespace tandem::python::dlpack {

inline constexpr int32_t CPU = 1, CUDA = 2, CUDA_HOST = 3, CUDA_MANAGED = 13;
inline constexpr uint8_t INT = 0, UINT = 1, FLOAT = 2, BFLOAT = 4, BOOL = 6;
inline constexpr uint64_t READ_ONLY = 1, IS_COPY = 2;

struct Tensor {
  void* data;
  int32_t device_type, device_id;
  int32_t rank;
  uint8_t code, bits;
  uint16_t lanes;
  const int64_t* shape;
  const int64_t* strides;  // in elements; null for C order
  uint64_t byte_offset;
};

// In a capsule named "dltensor_versioned".
struct Versioned {
  uint32_t major, minor;
  void* context;
  void* deleter;
  uint64_t flags;
  Tensor tensor;
};

// In the capsule `__dlpack_c_exchange_api__` of an array's type. Its functions return 0, or set a Python
// error.
struct Exchange {
  uint32_t major, minor;
  const Exchange* previous;
  void* unused[3];
  int (*view)(void* object, Tensor* tensor);  // may be null
  int (*current_stream)(int32_t device_type, int32_t device_id, void** stream);
};

}  // namespace tandem::python::dlpack
