// The light generator, for one work item at one step of a simulation. It needs no set-up kernel and no stored state.
//
//   const auto walks = rng.walks();   // once, on the host; pass it to the kernel
//   auto mine = walks(step, id);      // in the kernel, or on the host
//   float kick = mine.normalf();
#pragma once

#include "tandem/generator/draws.hpp"

namespace tandem {

// Has the scalar draws of `Rng`, and serves any distribution. After a miss it draws on from its own bits.
template <class Engine>
class Walk : public detail::Draws<Walk<Engine>> {
 public:
  TANDEM_FN Walk(const Key& key, uint64_t step, uint64_t id) : walker_(key, detail::make_words(id, step)) {}

  // One draw of 1, 8, 16, 32 or 64 bits.
  template <unsigned Width>
  TANDEM_FN detail::WordFor<Width> bits() {
    const uint32_t at = take<Width>();
    return detail::bits_at<Width>(walker_.block(), at);
  }

  TANDEM_FN Block next_block() {
    take<detail::BLOCK_BITS>();
    return walker_.block();
  }

 private:
  friend class detail::Draws<Walk>;

  template <unsigned Width>
  TANDEM_FN uint32_t take() {
    const uint32_t at = (used_ + (Width - 1)) & ~(Width - 1);
    used_ = at + Width;
    if (at % detail::BLOCK_BITS == 0) walker_.advance(at % (65536 * detail::BLOCK_BITS) == 0);
    return at;
  }

  template <class S>
  TANDEM_FN detail::Unit<S> sample_unit(const S& sampler) {
    using namespace detail;
    const UnitWords<S> words = draw_words<S>(*this);
    Unit<S> unit = first_attempt(sampler, sampler.table(InPlace{}), words.word, 0);
    if constexpr (S::can_miss) {
      if (TANDEM_RARELY(unit.missed)) unit.value[0] = retry_unit(sampler, *this, words.word, 0);
    }
    return unit;
  }

  typename Engine::Walker walker_;
  // Blocks count from 1. A plain sum, so that in an unrolled loop the compiler knows each draw's place in its block.
  uint32_t used_ = detail::BLOCK_BITS;
};

// All the walks of one generator: 16 bytes.
template <class Engine>
class Walks {
 public:
  TANDEM_FN explicit Walks(const Key& key) : key_(key) {}

  TANDEM_FN Walk<Engine> operator()(uint64_t step, uint64_t id) const { return {key_, step, id}; }

 private:
  Key key_;
};

}  // namespace tandem
