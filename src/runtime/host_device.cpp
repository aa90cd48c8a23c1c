// The device that follows the definition, each element alone in a plain loop, and the one that writes
// nothing.
#include "runtime/device.hpp"

namespace tandem::runtime {
namespace {

using namespace detail;

class HostDevice : public InHostMemory {
 public:
  std::string name() const override { return "host"; }

  void each(uint64_t count, const ItemKernel& kernel) override {
    kernel.run_on_host(kernel.function, 0, count);
  }

 protected:
  void store(const AnyDistribution& d, const AnyEngine& engine, uint64_t start, const Region& region,
             void* out, int64_t stride) override {
    const size_t size = size_of(d.type);
    Stream<AnyEngine> stream(engine, start);  // it keeps its last block, which the next element may share
    AnySource source(stream);
    for (uint64_t i = 0; i < region.size(); ++i) {
      const Run run = region.run(i / region.length);
      const uint64_t index = run.index + (i % region.length);
      const uint64_t member = index % d.kind->layout.values;
      const uint64_t position = start + ((index - member) * d.kind->layout.width);
      Access::move_to(stream, position);
      unsigned char unit[16];
      if (d.per_element != nullptr) {
        d.element(index).draw_unit(source, engine, position, unit);
      } else {
        d.draw_unit(source, engine, position, unit);
      }
      const int64_t offset = run.offset + (static_cast<int64_t>(i % region.length) * stride);
      copy_bytes(static_cast<char*>(out) + (offset * static_cast<int64_t>(size)), unit + (member * size),
                 size);
    }
  }
};

class DryRun : public InHostMemory {
 public:
  std::string name() const override { return "dry_run"; }

  void each(uint64_t /*count*/, const ItemKernel& /*kernel*/) override {}

 protected:
  void store(const AnyDistribution& /*d*/, const AnyEngine& /*engine*/, uint64_t /*start*/,
             const Region& /*region*/, void* /*out*/, int64_t /*stride*/) override {}
  void store_mixed(const AnyDistribution& /*d*/, AnyGenerator /*rng*/, const Region& /*region*/,
                   void* /*out*/, int64_t /*stride*/) override {}
};

// It is never destroyed, since a thread may still draw while the process ends.
union Lasting {
  DryRun device;
  constexpr Lasting() noexcept : device() {}
  ~Lasting() {}  // NOLINT(modernize-use-equals-default): the default one is deleted
};

constinit Lasting lasting;

}  // namespace

std::shared_ptr<Device> host_device() { return std::make_shared<HostDevice>(); }

Device& dry_run() { return lasting.device; }

}  // namespace tandem::runtime
