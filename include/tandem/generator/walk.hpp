// The light generator, for one work item at one step of a simulation. It needs no set-up kernel and no stored
// state.
//
//   const auto walks = rng.walks();   // once, on the host; pass it to the kernel
//   auto mine = walks(step, id);      // in the kernel, or on the host
//   float kick = mine.normalf();
#pragma once

#include "tandem/generator/draws.hpp"

namespace tandem {

template <class Engine>
class Walk;

namespace detail {

template <class S, class Engine>
TANDEM_FN Unit<S> next_unit(const S& sampler, Walk<Engine>& walk, uint64_t index) {
  const UnitWords<S> words = draw_words<S>(walk);
  Unit<S> unit = first_attempt(sampler, sampler.table(InPlace{}), words.word, index);
  if constexpr (S::can_miss) {
    if (TANDEM_RARELY(unit.missed)) unit.value[0] = retry_unit(sampler, walk, words.word, index);
  }
  return unit;
}

}  // namespace detail

// Has the scalar draws of `Rng`, and serves any distribution. After a miss it draws on from its own bits.
template <class Engine>
class Walk : public detail::Draws<Walk<Engine>> {
 public:
  TANDEM_FN Walk(const Key& key, uint64_t step, uint64_t id) : walker_(key, detail::make_words(id, step)) {}

  // One draw of 1, 8, 16, 32 or 64 bits. Those below 32 share a word.
  template <unsigned Width>
  TANDEM_FN detail::WordFor<Width> bits() {
    if constexpr (Width == 64) {
      const uint32_t low = bits<32>();
      return detail::join(low, bits<32>());
    } else if constexpr (Width == 32) {
      if (words_ % 4 == 0) queue_ = advance();
      ++words_;
      return detail::pop(queue_);
    } else {
      if (spare_bits_ < Width) {
        spare_ = bits<32>();
        spare_bits_ = 32;
      }
      const uint32_t value = spare_ & ((1U << Width) - 1);
      spare_ >>= Width;
      spare_bits_ -= Width;
      return value;
    }
  }

  // Skips what is left of the current block.
  TANDEM_FN Block next_block() {
    words_ = (words_ + 3) & ~3U;
    const Block block = advance();
    words_ += 4;
    return block;
  }

 private:
  friend class detail::Draws<Walk>;

  TANDEM_FN Block advance() { return walker_.advance(words_ % (4 * detail::EPOCH_BLOCKS) == 0); }

  template <class S>
  TANDEM_FN detail::Unit<S> sample_unit(const S& sampler) {
    return detail::next_unit(sampler, *this, 0);
  }

  typename Engine::Walker walker_;
  Block queue_{};
  // Blocks count from 1. A plain sum, so that in a loop the compiler knows each draw's place in its block.
  uint32_t words_ = 4;
  uint32_t spare_ = 0, spare_bits_ = 0;
};

// All the walks of one generator: 16 bytes.
template <class Engine>
class Walks {
 public:
  TANDEM_FN explicit Walks(const Key& key) : key_(key) {}

  TANDEM_FN Walk<Engine> operator()(uint64_t step, uint64_t id) const { return {key_, step, id}; }
  TANDEM_FN Key key() const { return key_; }

 private:
  Key key_;
};

}  // namespace tandem
