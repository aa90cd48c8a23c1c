#include "runtime/replay.hpp"

#include "runtime/precompiled/sycl.hpp"

namespace tandem::runtime {

bool replay_with_sycl(Device& device, void* out, uint64_t n, TorchReplay& state, const TorchCall& call) {
  const detail::ShapedQueue* where = queue_of(device);
  if (where != nullptr) replay_on(*where, out, n, state, call);
  return where != nullptr;
}

}  // namespace tandem::runtime
