// What NVRTC reads for each kernel.
#pragma once

#include "runtime/keyed/elementwise.hpp"
#include "runtime/keyed/items.hpp"
#include "runtime/script.hpp"
#include "tandem/cuda/kernels.hpp"
#include "tandem/distributions.hpp"
#include "tandem/gpu/categorical_kernel.hpp"
#include "tandem/gpu/sum_kernel.hpp"
#include "tandem/gpu/walk_kernel.hpp"
#include "tandem/philox.hpp"
#include "tandem/torch/layout.hpp"
#include "tandem/torch/maps.hpp"
