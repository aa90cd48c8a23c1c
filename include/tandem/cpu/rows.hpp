// `fill_split` and `fill_walks` on the host. The library holds one copy of their loops, for all samplers.
#pragma once

#include "tandem/cpu/backend.hpp"
#include "tandem/fill/rows.hpp"

namespace tandem::detail {
namespace cpu {

// What those loops know of a type of sampler.
struct RowsSampler {
  const SamplerFunctions* functions;
  BitLayout layout;
  size_t element_bytes;
  MapKind kind;
  bool per_element;
  decltype(StoreJob::store_share) store_share;

  bool can_miss() const { return kind >= MapKind::retries_plainly; }
  size_t unit_bits() const { return size_t{layout.width} * layout.values; }
};

template <class S>
RowsSampler rows_sampler() {
  static_assert(sizeof(typename S::value_type) <= least(8 * S::width, 512U),
                "this element is too large for rows");
  return {&functions_of<S>, layout_of<S>(), sizeof(typename S::value_type),
          map_kind_of<S>(), S::per_element, driver_for<ShapeOf<S>>().store_share};
}

// A `RowsPlan` without its types.
struct RowsJob : RowsSampler {
  const void* sampler;
  AnyEngine engine;
  uint64_t start, columns;
  const KeyChain* chain;
  bool are_walks;
};

// `region` is not empty. It is a block without steps, and for walks a whole array.
void store_rows(const Cpu& where, const RowsJob& job, const Region& region, void* out, int64_t stride);

// Writes the key of each row.
void store_keys(const Cpu& where, const AnyEngine& parent, const KeyChain& chain, Key* out);

}  // namespace cpu

template <class Engine, class S, class T>
void run_rows(const Cpu& where, const RowsPlan<Engine, S>& plan, bool are_walks, const Region& region,
              const Store<T>& sink, NoWait /*wait*/) {
  refuse_negative_indices(plan.chain, plan.chain.links[0]);
  if constexpr (S::per_element) cpu::validate(where, plan.sampler, Region::whole(region.size()));
  cpu::store_rows(
      where,
      {cpu::rows_sampler<S>(), &plan.sampler, plan.engine, plan.start, plan.columns, &plan.chain, are_walks},
      region, sink.out, sink.stride);
}

}  // namespace tandem::detail
