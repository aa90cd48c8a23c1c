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

  S sampler;
  Engine engine;
  Engine fallback;  // the parent of the fallback streams
  uint64_t start;

  // A plan may also be a reference to one, which a kernel resolves.
  TANDEM_FN const Plan& resolve() const { return *this; }
  TANDEM_FN Engine parent() const { return fallback; }
  TANDEM_FN uint32_t chunk_length() const { return chunk_length_of(engine); }
};

template <class Engine, class S>
TANDEM_FN Plan<Engine, S> make_plan(const S& sampler, const Engine& engine, uint64_t position) {
  return {sampler, engine, fallback_parent<S>(engine), align(position, S::width)};
}

}  // namespace tandem::detail
