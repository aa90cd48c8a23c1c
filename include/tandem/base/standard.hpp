// The standard headers that code for kernels needs.
#pragma once

#if __cplusplus < 201703L
#error "tandem needs -std=c++17 for core.hpp and philox.hpp, and -std=c++20 for its other headers."
#endif

#ifdef __CUDACC_RTC__
#include "tandem/base/arch/ptx/nvrtc_standard.hpp"
#else
#include <cassert>
#include <cstddef>
#include <cstdint>
#include <stdexcept>
#include <string>
#include <type_traits>
#include <utility>
#ifdef __HIP__
#include <hip/hip_runtime.h>  // for `assert` in kernels
#endif
#endif
