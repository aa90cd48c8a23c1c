// The argument and the grid of a fill's kernel, laid out without knowing the sampler's type.
#pragma once

#include "runtime/cuda/compiler.hpp"

namespace tandem::runtime::cuda {

// Its bytes are those of a kernel of tandem/gpu: a plan, a region, a sink, and but for walks a layout. The
// kernel's source asserts that the sizes agree.
class FillLaunch {
 public:
  // `rows` is null for a fill from one stream. With a `sink`, `out` is not used, and there are no walks.
  FillLaunch(const AnyDistribution& d, const detail::AnyEngine& engine, uint64_t start,
             const RowStreams* rows, detail::Region region, void* out, int64_t stride,
             const AnySink* sink = nullptr)
      : kind_(*d.kind),
        sink_kind_(sink != nullptr ? &sink->kind : nullptr),
        flavour_{FillFlavour::strips, engine.is_philox, rows != nullptr} {
    using namespace detail;
    copy_bytes(argument_, d.sampler, kind_.bytes);
    bytes_ = kind_.bytes;
    engine.visit([&](auto own) { append(own); });
    if (rows == nullptr) {
      (kind_.can_miss ? engine.sub(kind_.purpose) : engine).visit([&](auto own) { append(own); });
      append(start);
    } else {
      append(start, rows->columns, rows->chain);
      region = cut_into_rows(region, stride, rows->columns);
    }

    const auto append_sink = [&] {
      sink != nullptr ? append_one(sink->object, sink->kind.bytes, alignof(void*))
                      : append(Store<char>{static_cast<char*>(out), stride});
    };
    const uint32_t steps = engine.is_philox ? 1 : chunk_length_of(engine);
    if (rows != nullptr && rows->are_walks) {
      append(region);
      append_sink();
      items_ = rows->chain.arrays.count;
      set_grid(FillFlavour::walks, divide_up<uint64_t>(items_, gpu::EACH_THREADS), gpu::EACH_THREADS);
    } else if (gpu::wants_tiles(region, stride, kind_.layout.width, steps)) {
      const gpu::TileLayout layout =
          gpu::choose_tiles(kind_.tile_shape, region, stride, steps, rows == nullptr);
      append(region);
      append_sink();
      append(layout);
      set_grid(FillFlavour::tiles, layout.groups, gpu::TILE_THREADS);
    } else {
      const gpu::StripShape& shape = sink != nullptr ? sink->kind.strip_shape : kind_.strip_shape;
      const gpu::StripLayout layout = gpu::choose_strips(shape, region, steps);
      append(region);
      append_sink();
      append(layout);
      set_grid(FillFlavour::strips, layout.groups, shape.threads);
    }
  }

  // Only the walks' kernel reads the second.
  std::array<const void*, 2> arguments() const { return {argument_, &items_}; }
  uint64_t groups() const { return groups_; }
  unsigned threads() const { return threads_; }

  FillFlavour flavour() const { return flavour_; }
  KernelName name() const { return fill_kernel_name(kind_, sink_kind_, flavour_, bytes_); }

  // With the flavour, this tells the kernel from all others.
  const void* identity() const {
    return sink_kind_ != nullptr ? static_cast<const void*>(sink_kind_) : &kind_;
  }

 private:
  template <class... Members>
  void append(const Members&... members) {
    (append_one(&members, sizeof(Members), alignof(Members)), ...);
  }

  void append_one(const void* member, size_t size, unsigned alignment) {
    bytes_ = detail::align(bytes_, alignment);
    detail::copy_bytes(argument_ + bytes_, member, size);
    bytes_ += size;
  }

  void set_grid(FillFlavour::Shape shape, uint64_t groups, unsigned threads) {
    flavour_.shape = shape;
    groups_ = groups;
    threads_ = threads;
  }

  const SamplerKind& kind_;
  const SinkKind* sink_kind_;
  FillFlavour flavour_;
  size_t bytes_;
  uint64_t groups_ = 0, items_ = 0;
  unsigned threads_ = 0;
  alignas(8) unsigned char argument_[sizeof(detail::ParameterArrays) + sizeof(detail::KeyChain) +
                                     sizeof(detail::Region) + 256];
};

}  // namespace tandem::runtime::cuda
