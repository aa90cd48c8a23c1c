// Fills on a HIP stream. Include it in a file that is compiled as HIP, and link `tandem::hip`.
//
//   tandem::Rng rng(2027);
//   tandem::fill_normal(stream, device_floats, n, rng);
//
// It has the calls of <tandem/cuda.hpp>, from the same kernels and launcher, and throws `tandem::HipError`. A
// program uses one of the two headers. docs/reference.md says how far this one has been tested.
#pragma once

#include "tandem/base/cxx20.hpp"

#if defined(__HIP__)
#include "tandem/cuda/device_generator.hpp"
#include "tandem/fill/all.hpp"
#elif defined(__CUDACC__)
// On HIP's NVIDIA platform, its streams are CUDA's.
#include "tandem/cuda.hpp"

namespace tandem {
using HipError = CudaError;
}
#else
#error "<tandem/hip.hpp> holds kernels: include it in a file that is compiled as HIP"
#endif
