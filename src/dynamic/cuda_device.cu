#include "tandem/cuda.hpp"

#include "dynamic/device_on.hpp"

namespace tandem::dynamic {
namespace {

using detail::check_cuda;

// Makes a card current for its lifetime.
class OnCard {
 public:
  explicit OnCard(int ordinal) : ordinal_(ordinal) {
    check_cuda(cudaGetDevice(&before_), "a query of the current device");
    if (before_ != ordinal_) check_cuda(cudaSetDevice(ordinal_), "a choice of device");
  }
  OnCard(const OnCard&) = delete;
  OnCard& operator=(const OnCard&) = delete;
  ~OnCard() {
    if (before_ != ordinal_) cudaSetDevice(before_);
  }

 private:
  int ordinal_, before_ = 0;
};

struct Card {
  int ordinal;
  OnCard enter() const { return OnCard(ordinal); }
};

class CudaDevice : public DeviceOn<cudaStream_t, Card> {
 public:
  CudaDevice(int ordinal, cudaStream_t stream) : DeviceOn(stream, {ordinal}) {}

  std::string name() const override { return "cuda_" + std::to_string(place().ordinal); }

  std::shared_ptr<void> allocate(size_t bytes) override {
    const OnCard card = place().enter();
    return detail::cuda_allocate(bytes);
  }

  void copy(void* to, const void* from, size_t bytes) override {
    const OnCard card = place().enter();
    check_cuda(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDefault, where()), "a copy");
    wait();
  }

  void wait() override {
    const OnCard card = place().enter();
    check_cuda(cudaStreamSynchronize(where()), "a wait for the stream");
  }
};

}  // namespace

std::shared_ptr<Device> cuda_device(int ordinal, void* stream) {
  return std::make_shared<CudaDevice>(ordinal, static_cast<cudaStream_t>(stream));
}

Devices cuda_devices() {
  int count = 0;
  if (cudaGetDeviceCount(&count) != cudaSuccess) return {};
  Devices devices;
  for (int i = 0; i < count; ++i) devices.push_back(cuda_device(i, nullptr));
  return devices;
}

}  // namespace tandem::dynamic
