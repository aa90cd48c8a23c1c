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
    Stream<AnyEngine> stream(engine, start);  // it keeps its last block, which the next element may share
    for (uint64_t i = 0; i < region.size(); ++i) {
      const uint64_t index = region.run(i / region.length).index + (i % region.length);
      put(d, {region, out, stride}, i, element_of(d, stream, start, index, index));
    }
  }

  void store_rows(const AnyDistribution& d, const AnyEngine& engine, uint64_t start, const RowStreams& rows,
                  const Region& region, void* out, int64_t stride) override {
    engine.visit([&](auto parent) {
      for (uint64_t row = 0; rows.are_walks && row < rows.chain.arrays.count; ++row) {
        auto walk = rows.chain.walk(parent, row);
        AnySource source(walk);
        walk_row(d, source, row * rows.columns, rows.columns, {region, out, stride});
      }
      Stream<AnyEngine> stream(parent, start);
      for (uint64_t i = 0; !rows.are_walks && i < region.size(); ++i) {
        const uint64_t index = region.run(i / region.length).index + (i % region.length);
        if (i % region.length == 0 || index % rows.columns == 0)
          stream = {rows.chain.child(parent, index / rows.columns), start};
        put(d, {region, out, stride}, i, element_of(d, stream, start, index % rows.columns, index));
      }
    });
  }

 private:
  struct Output {
    const Region& region;
    void* out;
    int64_t stride;
  };

  // One member of a unit.
  struct Element {
    unsigned char unit[16];
    uint64_t member;
  };

  // Element `place` of those from `start` on, with the parameters of element `index`.
  static Element element_of(const AnyDistribution& d, Stream<AnyEngine>& stream, uint64_t start,
                            uint64_t place, uint64_t index) {
    Element element{{}, place % d.kind->layout.values};
    const uint64_t position = start + ((place - element.member) * d.kind->layout.width);
    Access::move_to(stream, position);
    AnySource source(stream);
    if (d.per_element != nullptr) {
      d.element(index).draw_unit(source, stream.engine(), position, element.unit);
    } else {
      d.draw_unit(source, stream.engine(), position, element.unit);
    }
    return element;
  }

  static void walk_row(const AnyDistribution& d, AnySource& walk, uint64_t first, uint64_t columns,
                       const Output& output) {
    AnyDistribution::RawUnit words{};
    for (uint64_t i = 0; i < columns; ++i) {
      Element element{{}, i % d.kind->layout.values};
      if (element.member == 0) words = d.draw_words(walk);
      (d.per_element != nullptr ? d.element(first + i) : d).finish_unit(walk, words, element.unit);
      put(d, output, first + i, element);
    }
  }

  // As the `i`th of the region.
  static void put(const AnyDistribution& d, const Output& output, uint64_t i, const Element& element) {
    const size_t size = size_of(d.type);
    const int64_t offset = output.region.run(i / output.region.length).offset +
                           (static_cast<int64_t>(i % output.region.length) * output.stride);
    copy_bytes(static_cast<char*>(output.out) + (offset * static_cast<int64_t>(size)),
               element.unit + (element.member * size), size);
  }
};

class DryRun : public InHostMemory {
 public:
  std::string name() const override { return "dry_run"; }

  void each(uint64_t /*count*/, const ItemKernel& /*kernel*/) override {}
  void draw_tokens(const detail::categorical::Job& /*job*/, Type /*logits*/) override {}

 protected:
  void store(const AnyDistribution& /*d*/, const AnyEngine& /*engine*/, uint64_t /*start*/,
             const Region& /*region*/, void* /*out*/, int64_t /*stride*/) override {}
  void store_rows(const AnyDistribution& /*d*/, const AnyEngine& /*engine*/, uint64_t /*start*/,
                  const RowStreams& /*rows*/, const Region& /*region*/, void* /*out*/,
                  int64_t /*stride*/) override {}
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
