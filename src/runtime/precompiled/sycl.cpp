#include "runtime/precompiled/sycl.hpp"

#include "runtime/precompiled/device.hpp"

namespace tandem::runtime {
namespace {

using detail::ShapedQueue;

class SyclDevice : public PrecompiledDevice<ShapedQueue, Samplers::TANDEM_SAMPLERS, TANDEM_PARTS> {
 public:
  SyclDevice(const ShapedQueue& where, size_t number) : PrecompiledDevice(where), number_(number) {}

  std::string name() const override {
    return (where().queue.get_device().is_cpu() ? "sycl_cpu_" : "sycl_gpu_") + std::to_string(number_) +
           (where().sub_group_size != 0 ? "_teams" : "");
  }

  std::shared_ptr<void> allocate(size_t bytes) override {
    return detail::sycl_allocate(where().queue, bytes);
  }
  void wait() override { sycl::queue(where().queue).wait_and_throw(); }

 private:
  size_t number_;
};

}  // namespace

std::shared_ptr<Device> sycl_device(const ShapedQueue& where, size_t number) {
  return std::make_shared<SyclDevice>(where, number);
}

const ShapedQueue* queue_of(const Device& device) {
  const auto* own = dynamic_cast<const SyclDevice*>(&device);
  return own != nullptr ? &own->where() : nullptr;
}

Devices sycl_devices(unsigned sub_group_size) {
  Devices devices;
  for (const sycl::device& device : sycl::device::get_devices()) {
    const sycl::queue queue(device, sycl::property::queue::in_order());
    devices.push_back(sycl_device({queue, sub_group_size}, devices.size()));
  }
  return devices;
}

}  // namespace tandem::runtime
