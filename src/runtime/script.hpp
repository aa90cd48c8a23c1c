// Scalar calls that one thread of a device makes, for the known answers.
#pragma once

#include "tandem/core.hpp"

namespace tandem::runtime {

struct Script {
  enum Kind : uint8_t { below, split, sub, fork, walk };

  Kind kind;
  uint64_t n;
  uint64_t argument;  // the range, or the first index
};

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

}  // namespace tandem::runtime
