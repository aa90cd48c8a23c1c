// The kernels for any processor: plain C++, one lane at a time.
#include "kernel_table.hpp"

namespace tandem::detail::cpu {
namespace {

// Its own type, so that what is instantiated with it stays in this file.
struct Baseline : OneLane {};

}  // namespace

constexpr Kernels baseline_kernels = make_kernels<Baseline>(VectorMaps{});

}  // namespace tandem::detail::cpu
