#include "runtime/sycl/device.hpp"

#include "runtime/calls.hpp"

namespace tandem::runtime {
namespace {

using namespace detail;

SyclStore store_for(const SamplerKind& kind, bool is_philox, bool for_rows) {
  static const SyclStores stores = []<size_t... Part>(std::index_sequence<Part...>) {
    SyclStores all;
    (add_sycl_stores<Part>(all), ...);
    return all;
  }(std::make_index_sequence<TANDEM_SYCL_PARTS>());
  const auto found = stores.find(kind.type);
  return found == stores.end() ? nullptr : found->second[(for_rows ? 2 : 0) + (is_philox ? 1 : 0)];
}

class SyclDevice : public Device {
 public:
  SyclDevice(const ShapedQueue& where, size_t number) : where_(where), number_(number) {}

  const ShapedQueue& where() const { return where_; }

  std::string name() const override {
    return (where_.queue.get_device().is_cpu() ? "sycl_cpu_" : "sycl_gpu_") + std::to_string(number_) +
           (where_.in_teams ? "_teams" : "");
  }

  bool has(const AnyDistribution& d, const AnyGenerator& rng, bool for_rows) const override {
    return store_for(*d.kind, engine_of(rng).is_philox, for_rows) != nullptr;
  }

  std::shared_ptr<void> allocate(size_t bytes) override { return sycl_allocate(where_.queue, bytes); }
  void copy(void* to, const void* from, size_t bytes) override {
    Backend<ShapedQueue>::download(where_, to, from, bytes);
  }
  void wait() override { where_.queue.wait_and_throw(); }
  bool reaches(const void* pointer) override { return Backend<ShapedQueue>::reaches(where_, pointer); }

  void fill_sample(void* out, Type type, uint64_t k, uint64_t n, AnyGenerator& rng) override {
    sample_on(where_, out, type, k, n, rng);
  }
  void run(uint64_t* out, const AnyGenerator& rng, const Script& script) override {
    run_on(where_, out, rng, script);
  }

  void each(uint64_t /*count*/, const ItemKernel& /*kernel*/) override {
    throw Unavailable("tandem: SYCL cannot run a kernel whose type is known only at run time");
  }

 protected:
  void store(const AnyDistribution& d, const AnyEngine& engine, uint64_t start, const Region& region,
             void* out, int64_t stride) override {
    kernel_for(d, engine, false)(where_, d.sampler, engine, start, nullptr, region, out, stride);
  }

  void store_rows(const AnyDistribution& d, const AnyEngine& engine, uint64_t start, const RowStreams& rows,
                  const Region& region, void* out, int64_t stride) override {
    kernel_for(d, engine, true)(where_, d.sampler, engine, start, &rows, region, out, stride);
  }

 private:
  static SyclStore kernel_for(const AnyDistribution& d, const AnyEngine& engine, bool for_rows) {
    const SyclStore function = store_for(*d.kind, engine.is_philox, for_rows);
    if (function == nullptr)
      throw Unavailable(
          "tandem: this build has no SYCL kernel for this distribution; see TANDEM_SYCL_SAMPLERS");
    return function;
  }

  ShapedQueue where_;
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

Devices sycl_devices(bool in_teams) {
  Devices devices;
  for (const sycl::device& device : sycl::device::get_devices()) {
    const sycl::queue queue(device, sycl::property::queue::in_order());
    devices.push_back(sycl_device({queue, in_teams && device.is_cpu()}, devices.size()));
  }
  return devices;
}

}  // namespace tandem::runtime
