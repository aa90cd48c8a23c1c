// HIP as a device of the run-time layer, so that `tandem check` can verify one of AMD's cards.
#include "tandem/hip.hpp"

#include "runtime/precompiled/device.hpp"

namespace tandem::runtime {
namespace {

// The default stream of the current card. HIP_VISIBLE_DEVICES chooses that.
class HipDevice : public PrecompiledDevice<hipStream_t, Samplers::TANDEM_SAMPLERS, TANDEM_PARTS> {
 public:
  HipDevice() : PrecompiledDevice(nullptr) {}

  std::string name() const override { return "hip_gpu"; }
  std::shared_ptr<void> allocate(size_t bytes) override { return detail::vendor::allocate(bytes); }
  void wait() override { detail::check_hip(hipStreamSynchronize(where()), "a kernel"); }
};

}  // namespace

Devices hip_devices() {
  int count = 0;
  if (hipGetDeviceCount(&count) != hipSuccess || count == 0) return {};
  return {std::make_shared<HipDevice>()};
}

}  // namespace tandem::runtime
