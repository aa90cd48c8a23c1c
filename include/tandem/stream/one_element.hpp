// The kernel that makes each element of a region alone.
#pragma once

#include "tandem/stream/plan.hpp"

namespace tandem::detail {

template <class PlanType, class Sink>
struct OneElement {
  PlanType plan;
  Region region;
  Sink sink;

  TANDEM_FN void operator()(uint64_t i) const {
    const auto& resolved = plan.resolve();
    const Run run = region.run(i / region.length);
    const uint64_t along = i % region.length;
    sink.for_run(run).put(static_cast<int64_t>(along),
                          element_at(resolved.sampler, resolved.engine, resolved.start, run.index + along));
  }
};

// A GPU gives a run a strip at least, which costs about as much as 32 elements made alone, or 80 of an engine
// that need not step to them.
TANDEM_FN bool has_short_runs(const Region& region, bool seeks_by_stepping) {
  return region.runs > 1 && region.length < (seeks_by_stepping ? 32 : 80);
}

}  // namespace tandem::detail
