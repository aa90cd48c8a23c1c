// One element at a time: the definition that every fill equals.
#pragma once

#include "tandem/stream/unit.hpp"

namespace tandem::detail {

// The sampler comes by value, so that the caller's can stay in registers, unless it is as large as arrays
// make it.
template <class S, class Engine>
TANDEM_COLD_FN typename S::value_type retry_alone(std::conditional_t<S::per_element, const S&, S> sampler,
                                                  Engine engine, uint64_t position, UnitWords<S> words,
                                                  uint64_t index) {
  Stream<Engine> fallback = fallback_at<S>(fallback_parent<S>(engine), position);
  return retry_unit(sampler, fallback, words.word, index);
}

template <class S, class Engine, class Source>
TANDEM_FN Unit<S> next_unit(const S& sampler, Stream<Engine, Source>& stream, uint64_t index = 0) {
  if constexpr (S::width > BLOCK_BITS) Access::move_to(stream, align(stream.position(), S::width));
  const UnitWords<S> words = draw_words<S>(stream);
  Unit<S> unit = first_attempt(sampler, sampler.table(InPlace{}), words.word, index);
  if constexpr (S::can_miss) {
    if (TANDEM_RARELY(unit.missed)) {
      unit.value[0] = retry_alone<S>(sampler, stream.engine(), stream.position() - S::width, words, index);
    }
  }
  return unit;
}

// Element `i` of the fill whose first draw is at `start`.
template <class S, class Engine>
TANDEM_FN typename S::value_type element_at(const S& sampler, const Engine& engine, uint64_t start,
                                            uint64_t i) {
  const uint64_t first = i - (i % S::values);
  Stream<Engine> stream(engine, start + (first * S::width));
  Unit<S> unit = next_unit(sampler, stream, first);
  return i == first ? unit.value[0] : unit.value[S::values - 1];
}

}  // namespace tandem::detail
