// Fills on a CUDA stream. Include it in a .cu file, and link `tandem::cuda`.
//
//   tandem::Rng rng(2027);
//   tandem::fill_normal(stream, device_floats, n, rng);
//
// A fill is ordered on the stream, does not wait, allocates nothing, and throws `tandem::CudaError` if its
// launch fails.
#pragma once

#include "tandem/base/cxx20.hpp"

#ifndef __CUDACC__
#error "<tandem/cuda.hpp> holds kernels: include it in a file that is compiled as CUDA"
#endif

#include "tandem/cuda/device_generator.hpp"
#include "tandem/cuda/launch.hpp"
#include "tandem/fill/all.hpp"
