// A stream or a walk behind function pointers, so that the host compiles each sampler's retry once.
#pragma once

#include "tandem/stream/unit.hpp"

namespace tandem::detail {

class AnySource {
 public:
  template <class Source>
    requires(!std::is_same_v<Source, AnySource>)
  explicit AnySource(Source& source)
      : source_(&source),
        bits_([](void* erased, unsigned width) -> uint64_t {
          auto& own = *static_cast<Source*>(erased);
          if (width == 64) return own.template bits<64>();
          if (width == 32) return own.template bits<32>();
          if (width == 16) return own.template bits<16>();
          return width == 8 ? own.template bits<8>() : own.template bits<1>();
        }),
        next_block_([](void* erased) { return static_cast<Source*>(erased)->next_block(); }) {}

  // Only the host calls these, but from samplers that nvcc compiles for the device too.
  template <unsigned Width>
  TANDEM_FN WordFor<Width> bits() {
    return static_cast<WordFor<Width>>(bits_(source_, Width));
  }

  TANDEM_FN uint64_t bits(unsigned width) { return bits_(source_, width); }

  TANDEM_FN Block next_block() { return next_block_(source_); }

 private:
  void* source_;
  uint64_t (*bits_)(void*, unsigned);
  Block (*next_block_)(void*);
};

// Finishes a unit of the sampler `S` whose `words` missed, and writes its value.
template <class S>
TANDEM_NOINLINE void retry_from(const void* sampler, AnySource& fallback, const void* words, uint64_t index,
                                void* value) {
  if constexpr (S::can_miss && requires { typename S::Each; }) {
    // With arrays of parameters, the element's own sampler does it, whose retry is compiled already.
    const typename S::Each own = static_cast<const S*>(sampler)->sampler_at(index);
    typename S::Each::value_type result;
    retry_from<typename S::Each>(&own, fallback, words, index, &result);
    const auto entry = static_cast<typename S::value_type>(result);
    copy_bytes(value, &entry, sizeof(entry));
  } else if constexpr (S::can_miss) {
    UnitWords<S> own;
    copy_bytes(&own, words, sizeof(own));
    const typename S::value_type result =
        retry_unit(*static_cast<const S*>(sampler), fallback, own.word, index);
    copy_bytes(value, &result, sizeof(result));
  }
}

}  // namespace tandem::detail
