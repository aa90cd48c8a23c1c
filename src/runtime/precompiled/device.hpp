// SYCL as a device of the run-time layer. Its kernels are compiled ahead of time, by kernels.cpp.
#pragma once

#include <typeindex>
#include <unordered_map>

#include "runtime/device.hpp"
#include "tandem/sycl/launch.hpp"

namespace tandem::runtime {

// `where.queue` is in order. `number` goes in the name.
std::shared_ptr<Device> sycl_device(const detail::ShapedQueue& where, size_t number);

// Null for another back end's device.
const detail::ShapedQueue* queue_of(const Device& device);

using SyclStore = void (*)(const detail::ShapedQueue& where, const void* sampler,
                           const detail::AnyEngine& engine, uint64_t start, const RowStreams* rows,
                           const detail::Region& region, void* out, int64_t stride);

// For each type of sampler, with Tandem8x32 and with Philox4x32, and then the same for rows. One that this
// build leaves out is null.
using SyclStores = std::unordered_map<std::type_index, std::array<SyclStore, 4>>;

// Adds the samplers that part `Part` of the build has compiled.
template <size_t Part>
void add_sycl_stores(SyclStores& stores);

}  // namespace tandem::runtime
