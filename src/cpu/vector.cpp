// Compiled once for each instruction set, with its flags and with TANDEM_KERNELS, TANDEM_VECTOR_BYTES and
// TANDEM_SWEEP_CHUNKS set. It must define nothing but that table that the linker can see; a test checks so.
#include "highway_lanes.hpp"
#include "kernel_table.hpp"

namespace tandem::detail::cpu {

constexpr Kernels TANDEM_KERNELS =
    make_kernels<Highway<TANDEM_VECTOR_BYTES, TANDEM_SWEEP_CHUNKS>>(VectorMaps{});

}  // namespace tandem::detail::cpu
