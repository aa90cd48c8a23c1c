// The body of a device's `fill_walks`. A walk is serial, so each thread takes one row.
#pragma once

#include "tandem/generator/rows.hpp"

namespace tandem::detail::gpu {

// `plan.engine` has the walks' key, and the runs of `region` stay within a row.
template <class PlanType, class Sink>
struct WalkKernel {
  using S = typename PlanType::Sampler;
  using T = typename S::value_type;
  using OwnWalk = Walk<typename PlanType::Engine>;
  static constexpr unsigned PACKET = greatest<unsigned>(16 / sizeof(T), S::values);

  // src/runtime/cuda/fill_launch.hpp lays these out by hand, in this order.
  PlanType plan;
  Region region;
  Sink sink;

  TANDEM_FN void operator()(uint64_t row) const {
    OwnWalk walk = plan.chain.walk(plan.engine, row);
    const uint64_t first = row * plan.columns;
    uint64_t run = region.length == plan.columns ? row : first / region.length;
    Sink to = sink.for_run(region.run(run));
    uint64_t column = 0;
    if constexpr (!S::can_miss && sizeof(T) * PACKET == 16) {
      // Neighbouring threads write far apart, so each writes as much at once as it can.
      const bool takes_packets = region.length == plan.columns && to.dense() && to.address() % 16 == 0;
      TANDEM_ROLLED
      for (; takes_packets && column + PACKET <= plan.columns; column += PACKET)
        put_packet(walk, first + column, to.from(column));
    }
    uint64_t along = column;
    TANDEM_ROLLED
    for (; column < plan.columns; column += S::values) {
      const Unit<S> unit = next_unit(plan.sampler, walk, first + column);
      TANDEM_UNROLL
      for (unsigned k = 0; k < S::values; ++k) {
        if (column + k == plan.columns) return;
        if (along == region.length) {
          to = sink.for_run(region.run(++run));
          along = 0;
        }
        to.put(static_cast<int64_t>(along++), unit.value[k]);
      }
    }
  }

 private:
  TANDEM_FN void put_packet(OwnWalk& walk, uint64_t index, const Sink& to) const {
    T values[PACKET];
    TANDEM_UNROLL
    for (unsigned i = 0; i < PACKET; i += S::values) {
      const Unit<S> unit = next_unit(plan.sampler, walk, index + i);
      values[i] = unit.value[0];
      values[i + S::values - 1] = unit.value[S::values - 1];
    }
    to.put_packet(0, values, false);
  }
};

}  // namespace tandem::detail::gpu
