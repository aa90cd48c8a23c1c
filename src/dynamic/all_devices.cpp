#include "dynamic/device.hpp"

namespace tandem::dynamic {

Devices all_devices() {
  Devices devices = {host_device()};
  [[maybe_unused]] const auto add = [&](const Devices& more) {
    devices.insert(devices.end(), more.begin(), more.end());
  };
#ifdef TANDEM_WITH_CPU
  add(cpu_devices());
#endif
#ifdef TANDEM_WITH_SYCL
  add(sycl_devices());
#endif
#ifdef TANDEM_WITH_CUDA
  add(cuda_devices());
#endif
  return devices;
}

}  // namespace tandem::dynamic
