// Every distribution, for the host and for CUDA and SYCL kernels. It needs only C++17.
//
//   tandem::Normal<float> noise(0, 0.02F);
//   float one = noise(rng);
//   tandem::fill(where, weights, n, rng, noise);
#pragma once

#include "tandem/core.hpp"
