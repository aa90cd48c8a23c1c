#pragma once

#include <sycl/sycl.hpp>

#include "dynamic/device.hpp"

namespace tandem::dynamic {

// `queue` is in order. `in_teams` gives a CPU the GPU's work shape, and `number` goes in the name.
std::shared_ptr<Device> sycl_device(const sycl::queue& queue, bool in_teams, size_t number);

}  // namespace tandem::dynamic
