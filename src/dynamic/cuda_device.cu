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

class CudaDevice : public DeviceOn<cudaStream_t> {
 public:
  CudaDevice(int ordinal, cudaStream_t stream) : DeviceOn(stream), ordinal_(ordinal) {}

  std::string name() const override { return "cuda_" + std::to_string(ordinal_); }

  std::shared_ptr<void> allocate(size_t bytes) override {
    const OnCard card(ordinal_);
    return detail::cuda_allocate(bytes);
  }

  void copy(void* to, const void* from, size_t bytes) override {
    const OnCard card(ordinal_);
    check_cuda(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDefault, where()), "a copy");
    wait();
  }

  void wait() override {
    const OnCard card(ordinal_);
    check_cuda(cudaStreamSynchronize(where()), "a wait for the stream");
  }

  void fill(void* out, uint64_t n, AnyGenerator& rng, const AnySampler& sampler) override {
    const OnCard card(ordinal_);
    DeviceOn::fill(out, n, rng, sampler);
  }

  void fill_slice(void* out, const Slice& slice, AnyGenerator& rng, const AnySampler& sampler) override {
    const OnCard card(ordinal_);
    DeviceOn::fill_slice(out, slice, rng, sampler);
  }

  void fill_sample(void* out, Type type, uint64_t k, uint64_t n, AnyGenerator& rng) override {
    const OnCard card(ordinal_);
    DeviceOn::fill_sample(out, type, k, n, rng);
  }

  void replay(void* out, uint64_t n, TorchReplay& state, const TorchCall& call) override {
    const OnCard card(ordinal_);
    DeviceOn::replay(out, n, state, call);
  }

  void run(uint64_t* out, const AnyGenerator& rng, const Script& script) override {
    const OnCard card(ordinal_);
    DeviceOn::run(out, rng, script);
  }

 private:
  int ordinal_;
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
