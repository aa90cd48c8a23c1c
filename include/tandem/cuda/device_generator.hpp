// A generator that lives in GPU memory and advances there, so that each replay of a captured graph gets new
// numbers.
//
//   tandem::DeviceGenerator state(stream, tandem::Rng(2027));
//   tandem::fill_normal(stream, device_floats, n, state);   // may be captured
//   tandem::Rng now = state.read(stream);
#pragma once

#include "tandem/cuda/launch.hpp"

namespace tandem {
namespace detail {

template <class Engine>
struct DeviceState {
  Engine engine;
  uint64_t position;
  bool overran;
};

// A plan whose engine and start are read when the kernel runs.
template <class EngineType, class S>
struct DevicePlan {
  using Engine = EngineType;
  using Sampler = S;
  static constexpr bool has_one_stream = true;

  struct Resolved {
    using Engine = EngineType;
    using Sampler = S;

    const S& sampler;
    Engine engine;
    uint64_t start;

    static TANDEM_FN uint64_t in_stream(uint64_t index) { return index; }
    TANDEM_FN Engine engine_of(uint64_t /*index*/) const { return engine; }
    TANDEM_FN Engine parent_of(uint64_t /*index*/) const { return fallback_parent<S>(engine); }
  };

  S sampler;
  const DeviceState<Engine>* state;
  uint32_t expected_chunk_length;  // it shapes the work, and changes no value

  TANDEM_FN Resolved resolve() const { return {sampler, state->engine, align(state->position, S::width)}; }
  uint32_t chunk_length() const { return expected_chunk_length; }
};

template <class Engine>
__global__ void set_state(DeviceState<Engine>* state, DeviceState<Engine> value) {
  *state = value;
}

template <class S, class Engine>
__global__ void advance_state(DeviceState<Engine>* state, uint64_t n) {
  state->overran = state->overran || !fits(layout_of<S>(), state->position, n);
  state->position = span_of(layout_of<S>(), state->position, n).end;
}

}  // namespace detail

// `G` is `Rng` or `Philox`. It is accepted by `fill` and its named forms, `fill_slice`, `for_each` and
// `transform`. Its uses must be ordered, as they are on one stream, and it must outlive the graphs that use
// it.
template <class G>
class DeviceGenerator {
  using Engine = typename G::Engine;
  using State = detail::DeviceState<Engine>;

 public:
  DeviceGenerator(detail::vendor::Stream stream, const G& rng) {
    detail::require(!detail::Backend<detail::vendor::Stream>::is_capturing(stream),
                    "tandem: make a DeviceGenerator before the capture, or each replay would seed it again");
    memory_ = detail::vendor::allocate(sizeof(State));
    reseed(stream, rng);
  }

  DeviceGenerator(const DeviceGenerator&) = delete;
  DeviceGenerator& operator=(const DeviceGenerator&) = delete;
  DeviceGenerator(DeviceGenerator&&) noexcept = default;
  DeviceGenerator& operator=(DeviceGenerator&&) noexcept = default;
  ~DeviceGenerator() = default;

  // In order on the stream, and without waiting. Graphs that were captured earlier go on from the new state.
  void reseed(detail::vendor::Stream stream, const G& rng) {
    detail::cuda_launch(stream, 1, 1, detail::set_state<Engine>, state(),
                        State{rng.engine(), rng.position(), false});
    chunk_length_ = detail::chunk_length_of(rng.engine());
  }

  // Waits for the stream. A kernel cannot refuse a fill that passes the stream's end, so this throws for it.
  G read(detail::vendor::Stream stream) const {
    State copy{};
    using Backend = detail::Backend<detail::vendor::Stream>;
    detail::require(!Backend::is_capturing(stream),
                    "tandem: read waits for the stream, which would destroy its capture");
    Backend::download(stream, &copy, state(), sizeof(copy));
    detail::require<std::length_error>(!copy.overran, "tandem: a fill from this generator passed 2^64 bits");
    return detail::Access::make<G>(copy.engine, copy.position);
  }

  template <class Where, class S, class Launch>
  friend void consume(Where& where, DeviceGenerator& rng, const S& sampler, uint64_t n,
                      const Launch& launch) {
    detail::check_fill(where, sampler, 0, n);
    launch(detail::DevicePlan<Engine, S>{sampler, rng.state(), rng.chunk_length_});
    detail::cuda_launch(detail::BackendOf<Where>::stream_of(where), 1, 1, detail::advance_state<S, Engine>,
                        rng.state(), n);
  }

 private:
  State* state() const { return static_cast<State*>(memory_.get()); }

  std::shared_ptr<void> memory_;
  uint32_t chunk_length_ = 0;
};

}  // namespace tandem
