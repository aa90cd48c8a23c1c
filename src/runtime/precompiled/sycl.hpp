// SYCL as a device of the run-time layer.
#pragma once

#include "runtime/device.hpp"
#include "tandem/sycl/launch.hpp"

namespace tandem::runtime {

// `where.queue` is in order. `number` goes in the name.
std::shared_ptr<Device> sycl_device(const detail::ShapedQueue& where, size_t number);

// Null for another back end's device.
const detail::ShapedQueue* queue_of(const Device& device);

}  // namespace tandem::runtime
