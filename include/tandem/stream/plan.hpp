// What a back end is asked to do: make some runs of a fill's elements, and hand them to a sink.
#pragma once

#include <utility>

#include "tandem/base/packet.hpp"
#include "tandem/stream/sampler.hpp"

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
  TANDEM_FN uint32_t chunk_length() const { return chunk_length_of(engine); }
};

template <class Engine, class S>
TANDEM_FN Plan<Engine, S> make_plan(const S& sampler, const Engine& engine, uint64_t position) {
  return {sampler, engine, fallback_parent<S>(engine), align<S::width>(position)};
}

// Consecutive elements of a fill, from `index` on. They go to the sink from `offset` on.
struct Run {
  uint64_t index;
  int64_t offset;
};

// A region is `runs()` runs of `length` elements each. This one is a single run.
struct Range {
  uint64_t first;
  uint64_t length;

  static TANDEM_FN constexpr uint64_t runs() { return 1; }
  TANDEM_FN Run run(uint64_t /*number*/) const { return {first, 0}; }
};

// The sink of a plain fill. A sink has these two traits, `for_run`, `from` and `put`. With `takes_packets` it also has `address`,
// whose alignment decides where packets start, and `put_packet`.
template <class T>
struct Store {
  static constexpr bool takes_packets = true;
  static constexpr bool rewritable = true;  // an element may be put twice, and the second counts

  T* out;

  TANDEM_FN Store for_run(const Run& run) const { return {out + run.offset}; }
  TANDEM_FN Store from(int64_t i) const { return {out + i}; }
  TANDEM_FN uintptr_t address() const { return reinterpret_cast<uintptr_t>(out); }

  TANDEM_FN void put(int64_t i, T value) const {
#ifdef TANDEM_ON_DEVICE
    out[i] = value;
#else
    copy_bytes(out + i, &value, sizeof(T));  // the caller's type may be another of the same layout
#endif
  }

  template <unsigned Count>
  TANDEM_FN void put_packet(int64_t i, const T (&values)[Count]) const {
    store_packet(out + i, values);
  }
};

template <class Sink>
using SinkForRun = decltype(std::declval<const Sink&>().for_run(Run{}));

template <class T>
inline constexpr bool is_store = false;
template <class T>
inline constexpr bool is_store<Store<T>> = true;

}  // namespace tandem::detail
