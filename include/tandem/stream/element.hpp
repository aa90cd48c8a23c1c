// One element at a time: the definition that every fill equals.
#pragma once

#include "tandem/stream/sampler.hpp"

namespace tandem::detail {

template <class S>
struct UnitWords {
  typename S::Word word[unit_words<S>];
};

// The bits of the next unit of `source`, which is aligned for it.
template <class S, class Source>
TANDEM_FN UnitWords<S> draw_words(Source& source) {
  UnitWords<S> words;
  TANDEM_UNROLL
  for (auto& word : words.word) word = source.template bits<word_bits<S>>();
  return words;
}

template <class S, class Engine>
TANDEM_COLD_FN typename S::value_type retry_alone(S sampler, Engine engine, uint64_t position, UnitWords<S> words) {
  return retry_at(sampler, fallback_parent<S>(engine), position, words.word);
}

template <class S, class Engine, class Source>
TANDEM_FN Unit<S> next_unit(const S& sampler, Stream<Engine, Source>& stream) {
  if constexpr (S::width > word_bits<S>) Access::move_to(stream, align<S::width>(stream.position()));
  const UnitWords<S> words = draw_words<S>(stream);
  Unit<S> unit = first_attempt(sampler, sampler.table(InPlace{}), words.word);
  if constexpr (S::can_miss) {
    if (TANDEM_RARELY(unit.missed)) {
      unit.value[0] = retry_alone(sampler, stream.engine(), stream.position() - S::width, words);
    }
  }
  return unit;
}

// Element `i` of the fill whose first draw is at `start`.
template <class S, class Engine>
TANDEM_FN typename S::value_type element_at(const S& sampler, const Engine& engine, uint64_t start, uint64_t i) {
  Stream<Engine> stream(engine, start + ((i - i % S::values) * S::width));
  const Unit<S> unit = next_unit(sampler, stream);
  return i % S::values == 0 ? unit.value[0] : unit.value[S::values - 1];
}

}  // namespace tandem::detail
