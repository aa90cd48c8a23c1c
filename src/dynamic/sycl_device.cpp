#include "dynamic/sycl_device.hpp"

#include "tandem/sycl.hpp"

#include "dynamic/device_on.hpp"

namespace tandem::dynamic {
namespace {

class SyclDevice : public DeviceOn<detail::ShapedQueue> {
 public:
  SyclDevice(const sycl::queue& queue, bool in_teams, size_t number)
      : DeviceOn({queue, in_teams}),
        name_(std::string(queue.get_device().is_cpu() ? "sycl_cpu_" : "sycl_gpu_") + std::to_string(number) +
              (in_teams ? "_teams" : "")) {}

  std::string name() const override { return name_; }

  std::shared_ptr<void> allocate(size_t bytes) override {
    return detail::sycl_allocate(where().queue, bytes);
  }
  void copy(void* to, const void* from, size_t bytes) override {
    where().queue.memcpy(to, from, bytes).wait_and_throw();
  }
  void wait() override { where().queue.wait_and_throw(); }

 private:
  std::string name_;
};

}  // namespace

std::shared_ptr<Device> sycl_device(const sycl::queue& queue, bool in_teams, size_t number) {
  return std::make_shared<SyclDevice>(queue, in_teams, number);
}

Devices sycl_devices(bool in_teams) {
  Devices devices;
  for (const sycl::device& device : sycl::device::get_devices()) {
    const sycl::queue queue(device, sycl::property::queue::in_order());
    devices.push_back(sycl_device(queue, in_teams && device.is_cpu(), devices.size()));
  }
  return devices;
}

}  // namespace tandem::dynamic
