// Fills on a SYCL queue, into USM memory of any kind or into buffers. Link `tandem::sycl`.
//
//   tandem::Rng rng(2027);
//   sycl::event ready = tandem::fill_normal(queue, device_floats, n, rng, {earlier_event});
//
// A fill returns an event and never waits. `rng` has moved to the fill's end when the call returns.
#pragma once

#include "tandem/base/cxx20.hpp"

#include "tandem/fill/all.hpp"
#include "tandem/sycl/buffers.hpp"
#include "tandem/sycl/launch.hpp"
