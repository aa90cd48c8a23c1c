// Either engine, chosen at run time, so that the host's loops are compiled once for both.
#pragma once

#include "tandem/engine/philox4x32.hpp"
#include "tandem/engine/tandem8x32.hpp"

namespace tandem::detail {

struct AnyEngine {
  Key key;
  uint32_t log_chunk_length;
  bool is_philox;

  AnyEngine() = default;
  AnyEngine(const Tandem8x32& engine)
      : key(engine.key), log_chunk_length(engine.log_chunk_length), is_philox(false) {}
  AnyEngine(const Philox4x32& engine)
      : key(engine.key), log_chunk_length(Philox4x32::log_chunk_length), is_philox(true) {}

  // Calls `use` with the engine in its own type.
  template <class Use>
  auto visit(const Use& use) const {
    return is_philox ? use(Philox4x32{key}) : use(Tandem8x32{key, log_chunk_length});
  }

  AnyEngine with_key(const Key& other) const {
    AnyEngine engine = *this;
    engine.key = other;
    return engine;
  }

  TANDEM_NOINLINE AnyEngine sub(uint64_t purpose) const {
    return with_key(visit([&](auto engine) { return engine.sub_key(key, halves(purpose)); }));
  }

  TANDEM_NOINLINE AnyEngine split(uint64_t index) const {
    return with_key(visit([&](auto engine) { return engine.split_key(key, halves(index)); }));
  }

  friend TANDEM_NOINLINE Block block_at(const AnyEngine& any, uint64_t position) {
    return any.visit([&](auto engine) { return tandem::block_at(engine, position); });
  }
};

}  // namespace tandem::detail
