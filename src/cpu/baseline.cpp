// The kernels for any processor: plain C++, one lane at a time.
#include "kernel_table.hpp"

namespace tandem::detail::cpu {
namespace {

struct Baseline : OneLane {
  static void stream_lines(unsigned char* to, const unsigned char* from, size_t lines) {
    copy_bytes(to, from, 64 * lines);
  }
  static void end_streaming() {}
};

}  // namespace

constexpr Kernels baseline_kernels = make_kernels<Baseline>(VectorMaps{});

}  // namespace tandem::detail::cpu
