// Part of a fill, with the values that the whole has there, at a cost that follows the part.
//
//   const tandem::Slice block({rows, columns}, {0, first}, {rows, count});
//   tandem::fill_slice(where, shard, block, rng, distribution);
#pragma once

#include "tandem/fill/fill.hpp"
#include "tandem/gpu/tile_layout.hpp"
#include "tandem/stream/slice.hpp"

namespace tandem {
namespace detail {

template <class Where, class PlanType, class Sink>
Done<Where> run_slice(Where& where, const PlanType& plan, const Region& region, const Sink& sink,
                      const Wait<Where>& wait) {
  if constexpr (BackendOf<Where>::has_tiles) {
    if (gpu::wants_tiles(region, sink.step(), PlanType::Sampler::width, steps_to_seek(plan)))
      return BackendOf<Where>::run_tiles(where, plan, region, sink, wait);
  }
  return run_region(where, plan, region, sink, wait);
}

}  // namespace detail

// `out` points at the slice's first element. `rng` moves past the whole array, so all shards stay in step.
template <class Where, class T, class G, detail::Distribution D>
detail::Done<Where> fill_slice(Where&& where, T* out, const Slice& slice, G& rng, const D& distribution,
                               const detail::Wait<Where>& wait = {}) {
  using namespace detail;
  return with_output(where, out, distribution, slice.size(), wait, [&](const auto& sampler, auto* values) {
    return consume(where, rng, sampler, slice.whole_size(), [&](const auto& plan) {
      const auto [lowest, count] = slice.extent();
      check_output(where, sampler, values == nullptr ? values : values + lowest, count);
      return run_slice(where, plan, slice.region(), store_to(values, slice.run_stride()), wait);
    });
  });
}

}  // namespace tandem
