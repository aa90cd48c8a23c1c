// Fills into outputs whose order in memory is not the stream's, such as transposed ones.
#pragma once

#include "tandem/cpu/driver.hpp"

namespace tandem::detail::cpu {

// Whether some axis of the region is closer-packed in the output than its runs, whose elements are `stride`
// apart and have `size` bytes.
bool is_better_in_tiles(const Region& region, int64_t stride, size_t size);

// `fill_packed(tile, buffer)` fills a region whose runs have no gaps.
void store_in_tiles(const Cpu& where, const Region& region, void* out, int64_t stride, size_t size,
                    const std::function<void(const Region&, void*)>& fill_packed);

}  // namespace tandem::detail::cpu
