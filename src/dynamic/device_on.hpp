// What every `Device` does the same way, given its back end's first argument.
#pragma once

#include <utility>

#include "dynamic/device.hpp"
#include "tandem/fill/all.hpp"
#include "tandem/torch_replay.hpp"

namespace tandem::dynamic {

template <class G>
struct ScriptRunner {
  uint64_t* out;
  G start;
  Script script;

  TANDEM_FN void operator()(uint64_t /*item*/) const {
    G rng = start;
    uint64_t* next = out;
    if (script.kind == Script::below) {
      for (uint64_t i = 0; i < script.n; ++i) *next++ = rng.below(script.argument);
    } else if (script.kind == Script::walk) {
      auto walk = rng.walks()(script.argument, ~script.argument - 1);
      for (uint64_t i = 0; i < script.n; ++i) *next++ = walk.urand64();
    } else {
      G* forked = reinterpret_cast<G*>(out + (2 * script.n) + 1);
      if (script.kind == Script::fork) rng.fork(forked, script.n);
      for (uint64_t i = 0; i < script.n; ++i) {
        const uint64_t index = script.argument + i;
        const Key key = script.kind == Script::fork
                            ? forked[i].key()
                            : (script.kind == Script::sub ? rng.sub(index) : rng.split(index)).key();
        *next++ = detail::join(key.w[0], key.w[1]);
        *next++ = detail::join(key.w[2], key.w[3]);
      }
    }
    *next = rng.position();
  }
};

struct Anywhere {
  Anywhere enter() const { return *this; }
};

// Each call holds the result of `Place::enter()`.
template <class Where, class Place = Anywhere>
class DeviceOn : public Device {
 public:
  explicit DeviceOn(Where where, Place place = {}) : where_(std::move(where)), place_(place) {}

  void fill(void* out, uint64_t n, AnyGenerator& rng, const AnySampler& sampler) override {
    [[maybe_unused]] const auto entered = place_.enter();
    std::visit([&](auto& g, const auto& s) { tandem::fill(where_, values(out, s), n, g, s); }, rng, sampler);
  }

  void fill_slice(void* out, const Slice& slice, AnyGenerator& rng, const AnySampler& sampler) override {
    [[maybe_unused]] const auto entered = place_.enter();
    std::visit([&](auto& g, const auto& s) { tandem::fill_slice(where_, values(out, s), slice, g, s); }, rng,
               sampler);
  }

  void fill_sample(void* out, Type type, uint64_t k, uint64_t n, AnyGenerator& rng) override {
    [[maybe_unused]] const auto entered = place_.enter();
    with_type(type, [&](auto value) {
      using T = decltype(value);
      if constexpr (detail::is_integer<T> && sizeof(T) >= 4) {
        std::visit([&](auto& g) { tandem::fill_sample(where_, static_cast<T*>(out), k, n, g); }, rng);
      } else {
        throw std::invalid_argument("tandem: indices are integers of 32 or 64 bits");
      }
    });
  }

  void replay(void* out, uint64_t n, TorchReplay& state, const TorchCall& call) override {
    [[maybe_unused]] const auto entered = place_.enter();
    with_type(call.type, [&](auto value) {
      using T = decltype(value);
      if (call.kind == TorchCall::randint) {
        torch_randint(where_, static_cast<T*>(out), n, state, call.lo, call.hi);
      } else if (call.kind == TorchCall::bernoulli) {
        torch_bernoulli(where_, static_cast<T*>(out), n, state, call.a);
      } else if constexpr (std::is_integral_v<T>) {
        throw std::invalid_argument("tandem: uniform_ and dropout are for tensors of floats");
      } else if (call.kind == TorchCall::uniform) {
        torch_uniform(where_, static_cast<T*>(out), n, state, call.a, call.b);
      } else {
        torch_dropout_mask<T>(where_, static_cast<bool*>(out), n, state, call.a);
      }
    });
  }

  void run(uint64_t* out, const AnyGenerator& rng, const Script& script) override {
    [[maybe_unused]] const auto entered = place_.enter();
    std::visit(
        [&](const auto& g) {
          detail::BackendOf<Where>::each(where_, 1, ScriptRunner<std::decay_t<decltype(g)>>{out, g, script},
                                         {});
        },
        rng);
  }

 protected:
  const Place& place() const { return place_; }
  Where& where() { return where_; }
  const Where& where() const { return where_; }

 private:
  template <class S>
  static typename S::value_type* values(void* out, const S& /*sampler*/) {
    return static_cast<typename S::value_type*>(out);
  }

  Where where_;
  Place place_;
};

// For the back ends whose memory is the host's.
template <class Where>
class InHostMemory : public DeviceOn<Where> {
 public:
  using DeviceOn<Where>::DeviceOn;

  std::shared_ptr<void> allocate(size_t bytes) override {
    static constexpr std::align_val_t page{4096};
    return {::operator new(bytes, page), [](void* memory) { ::operator delete(memory, page); }};
  }

  void copy(void* to, const void* from, size_t bytes) override { detail::copy_bytes(to, from, bytes); }
  void wait() override {}
};

}  // namespace tandem::dynamic
