// Compiles a kernel with NVRTC at its first use, from the copy of the headers that this library holds.
#pragma once

#include <span>
#include <string>
#include <typeinfo>

#include "runtime/registry.hpp"

namespace tandem::runtime::cuda {

// One of the entry points of tandem/cuda/kernels.hpp. It is made only from the names of the library's own
// types.
struct KernelName {
  std::string entry;     // `cuda_fill` or `cuda_each`
  std::string argument;  // the type of its first argument
  size_t bytes;          // of that type on the host, which the device must agree with
};

// Which of a sampler's kernels a fill takes.
struct FillFlavour {
  enum Shape : uint8_t { strips, tiles, walks };

  Shape shape;
  bool is_philox, has_rows;

  unsigned number() const { return (4U * shape) + (is_philox ? 2 : 0) + (has_rows ? 1 : 0); }
};

// `sink` is null for a fill of an array.
KernelName fill_kernel_name(const SamplerKind& kind, const SinkKind* sink, FillFlavour flavour, size_t bytes);
KernelName item_kernel_name(const std::type_info& function, size_t bytes);
KernelName group_kernel_name(const std::type_info& kernel, size_t bytes);

struct Binary {
  std::string symbol, image;
};

// The kernel for a card of this compute capability, such as 90, from the disk's cache if it is there.
// `driver_version` is as CUDA counts it, such as 13000.
Binary build_kernel(const KernelName& name, int capability, int driver_version);

}  // namespace tandem::runtime::cuda
