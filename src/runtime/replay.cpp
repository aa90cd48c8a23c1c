#include "runtime/replay.hpp"

namespace tandem::runtime {

void replay(Device& device, void* out, uint64_t n, TorchReplay& state, const TorchCall& call) {
#ifdef TANDEM_WITH_SYCL
  if (replay_with_sycl(device, out, n, state, call)) return;
#endif
  replay_on(&device, out, n, state, call);
}

}  // namespace tandem::runtime
