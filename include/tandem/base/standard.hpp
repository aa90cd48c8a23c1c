// The standard headers that code for kernels needs. NVRTC has none, so there `std` is CUDA's own library.
#pragma once

#ifdef __CUDACC_RTC__
#include <cuda/std/cassert>
#include <cuda/std/cstddef>
#include <cuda/std/cstdint>
#include <cuda/std/type_traits>
#include <cuda/std/utility>

namespace tandem::std {
using namespace ::cuda::std;
class invalid_argument;
class length_error;
}  // namespace tandem::std
#else
#include <cassert>
#include <cstddef>
#include <cstdint>
#include <stdexcept>
#include <type_traits>
#include <utility>
#endif
