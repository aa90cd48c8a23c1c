// What a back end is asked to do: make some runs of a fill's elements, and hand them to a sink.
#pragma once

#include "tandem/stream/element.hpp"
#include "tandem/stream/region.hpp"
#include "tandem/stream/sinks.hpp"

namespace tandem::detail {

// A fill without its length. Element `i` has its bits at `start + i * S::width`.
template <class EngineType, class S>
struct Plan {
  using Engine = EngineType;
  using Sampler = S;
  static constexpr bool has_one_stream = true;
  static constexpr uint64_t first_index = 0;  // see cpu/erased_sampler.hpp

  S sampler;
  Engine engine;
  Engine fallback;  // the parent of the fallback streams
  uint64_t start;

  // A plan may also be a reference to one, which a kernel resolves.
  TANDEM_FN const Plan& resolve() const { return *this; }
  TANDEM_FN uint32_t chunk_length() const { return chunk_length_of(engine); }

  // An element's place in its stream, that stream's engine, and the parent of its fallback. They depend on
  // the element in generator/rows.hpp.
  static TANDEM_FN uint64_t in_stream(uint64_t index) { return index; }
  TANDEM_FN Engine engine_of(uint64_t /*index*/) const { return engine; }
  TANDEM_FN Engine parent_of(uint64_t /*index*/) const { return fallback; }
};

// The chunk length, or 1 for an engine that starts anywhere at no cost.
template <class PlanType>
uint32_t steps_to_seek(const PlanType& plan) {
  return PlanType::Engine::seeks_by_stepping ? plan.chunk_length() : 1;
}

template <class Engine, class S>
TANDEM_FN Plan<Engine, S> make_plan(const S& sampler, const Engine& engine, uint64_t position) {
  return {sampler, engine, fallback_parent<S>(engine), align(position, S::width)};
}

}  // namespace tandem::detail
