// The argument and the grid of a fill's kernel, laid out without knowing the sampler's type.
#pragma once

#include "runtime/cuda/compiler.hpp"
#include "tandem/stream/one_element.hpp"

namespace tandem::runtime::cuda {

// Its bytes are those of a `gpu::FillKernel`, or of a `OneElement`: a plan, a region, a sink, and for the
// first a tiling. The kernel's source asserts that the sizes agree.
class FillLaunch {
 public:
  FillLaunch(const AnyDistribution& d, const detail::AnyEngine& engine, uint64_t start,
             const detail::Region& region, void* out, int64_t stride)
      : kind_(*d.kind),
        is_philox_(engine.is_philox),
        element_alone_(detail::has_short_runs(region, !engine.is_philox)) {
    using namespace detail;
    copy_bytes(argument_, d.sampler, kind_.bytes);
    bytes_ = kind_.bytes;
    engine.visit([&](auto own) { append(own); });
    (kind_.can_miss ? engine.sub(kind_.purpose) : engine).visit([&](auto own) { append(own); });
    append(start);
    append(region);
    append(Store<char>{static_cast<char*>(out), stride});
    if (element_alone_) return;
    const gpu::Tiling tiling =
        gpu::choose_tiling(kind_.kernel_shape, region, is_philox_ ? 1 : chunk_length_of(engine));
    append(tiling);
    groups_ = kind_.kernel_shape.groups(tiling, region);
  }

  bool element_alone() const { return element_alone_; }
  const void* argument() const { return argument_; }
  uint64_t groups() const { return groups_; }

  // Which of its sampler's four kernels this is.
  unsigned flavour() const { return (is_philox_ ? 2 : 0) + (element_alone_ ? 1 : 0); }
  KernelName name() const { return fill_kernel_name(kind_, is_philox_, element_alone_, bytes_); }

 private:
  template <class Member>
  void append(const Member& member) {
    bytes_ = detail::align(bytes_, alignof(Member));
    detail::copy_bytes(argument_ + bytes_, &member, sizeof(member));
    bytes_ += sizeof(member);
  }

  const SamplerKind& kind_;
  bool is_philox_, element_alone_;
  size_t bytes_;
  uint64_t groups_ = 0;
  alignas(8) unsigned char argument_[sizeof(detail::ParameterArrays) + sizeof(detail::Region) + 128];
};

}  // namespace tandem::runtime::cuda
