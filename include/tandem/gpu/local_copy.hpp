// What the GPU's kernels keep in local memory, and how they read it: a sampler's tables, and the stream's
// bits.
#pragma once

#include "tandem/base/packet.hpp"
#include "tandem/stream/unit.hpp"

namespace tandem::detail::gpu {

template <class S>
using LocalTable = Packet<uint32_t, 4>[greatest(S::table_bytes / 16, 1U)];

// Puts a sampler's tables in local memory, one after another, with the whole group.
template <unsigned Threads>
struct LocalCopy {
  Packet<uint32_t, 4>* free;
  unsigned thread;

  template <class T>
  TANDEM_FN const T* operator()(const T* array, uint32_t count) {
    T* copy = reinterpret_cast<T*>(free);
    for (uint32_t i = thread; i < count; i += Threads) copy[i] = array[i];
    free += divide_up<size_t>(count * sizeof(T), sizeof(*free));
    return copy;
  }

  template <class S>
  TANDEM_FN Guide guide(const S& sampler) const {
    auto* words = reinterpret_cast<uint32_t*>(free);
    for (uint32_t i = thread; i < sampler.guide_size(); i += Threads) words[i] = sampler.guide_word(i);
    return {words};
  }
};

struct Bits {
  Block low, high;
};

// Loads `Count` words, `Part` at a time. `from` is aligned for that many.
template <unsigned Count, unsigned Part>
TANDEM_FN void load_words(const uint32_t* from, uint32_t* words) {
  TANDEM_UNROLL
  for (unsigned first = 0; first < Count; first += Part) {
    const auto packet = *reinterpret_cast<const Packet<uint32_t, Part>*>(from + first);
    TANDEM_UNROLL
    for (unsigned i = 0; i < Part; ++i) words[first + i] = packet.item[i];
  }
}

TANDEM_FN Bits join_words(const uint32_t* w) {
  return {{{w[0], w[1], w[2], w[3]}}, {{w[4], w[5], w[6], w[7]}}};
}

// The words of the unit whose bits start at `offset` of `bits`.
template <class S>
TANDEM_FN UnitWords<S> words_at(const Bits& bits, unsigned offset) {
  UnitWords<S> words;
  TANDEM_UNROLL
  for (unsigned i = 0; i < unit_words<S>; ++i) {
    const unsigned at = offset + (i * word_bits<S>);
    words.word[i] = bits_at<word_bits<S>>(at < BLOCK_BITS ? bits.low : bits.high, at);
  }
  return words;
}

}  // namespace tandem::detail::gpu
