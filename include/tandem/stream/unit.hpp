// A unit is an element, or a pair of them. This applies a sampler to the bits of one.
#pragma once

#include "tandem/stream/sampler.hpp"

namespace tandem::detail {

// A unit has this many words, of this many bits each.
template <class S>
inline constexpr unsigned word_bits = least<unsigned>(S::width, 8 * sizeof(typename S::Word));
template <class S>
inline constexpr unsigned unit_words = S::width * S::values / word_bits<S>;

template <class S>
struct UnitWords {
  typename S::Word word[unit_words<S>];
};

// The bits of the next unit of `source`, from a multiple of the width or of 128, whichever is less.
template <class S, class Source>
TANDEM_FN UnitWords<S> draw_words(Source& source) {
  UnitWords<S> words{};
  if constexpr (S::width >= BLOCK_BITS) {
    constexpr unsigned per_block = BLOCK_BITS / word_bits<S>;
    Block block{};
    TANDEM_UNROLL
    for (unsigned i = 0; i < unit_words<S>; ++i) {
      if (i % per_block == 0) block = source.next_block();
      words.word[i] = bits_at<word_bits<S>>(block, i * word_bits<S>);
    }
  } else if constexpr (S::width > word_bits<S>) {
    const Wide<uint32_t> both = halves(source.template bits<64>());
    words = {{both.low, both.high}};
  } else {
    TANDEM_UNROLL
    for (auto& word : words.word) word = source.template bits<word_bits<S>>();
  }
  return words;
}

template <class S, class Table, class W, size_t... I>
TANDEM_FN auto map_words(const S& sampler, [[maybe_unused]] const Table& table, const W* words,
                         std::index_sequence<I...> /*all*/) {
  if constexpr (std::is_same_v<Table, NoTable>) {
    return sampler.map(words[I]...);
  } else {
    return sampler.map(table, words[I]...);
  }
}

template <class S, class Table, class W>
TANDEM_FN auto map_unit(const S& sampler, const Table& table, const W* words) {
  return map_words(sampler, table, words, std::make_index_sequence<unit_words<S>>());
}

// A map gives floats as `Rounded`, and other types in the low bits of an integer.
template <class T, class V>
TANDEM_FN T to_value(V lane) {
  if constexpr (std::is_same_v<V, Rounded<T>>) {
    return lane.raw;
  } else if constexpr (is_short_float<T> && std::is_integral_v<V>) {
    return bit_cast<T>(static_cast<uint16_t>(lane));
  } else {
    return static_cast<T>(lane);
  }
}

// The values of one unit, before any retry.
template <class S>
struct Unit {
  typename S::value_type value[S::values];
  bool missed;
};

// `index` is that of the unit's first element in its fill. Only a sampler with parameters per element reads
// it.
template <class S, class Table>
TANDEM_FN Unit<S> first_attempt(const S& sampler, const Table& table, const typename S::Word* words,
                                [[maybe_unused]] uint64_t index) {
  using T = typename S::value_type;
  if constexpr (S::per_element) {
    return sampler.attempt_at(index, table, words);
  } else {
    auto result = map_unit(sampler, table, words);
    if constexpr (S::can_miss) {
      static_assert(S::values == 1, "pairs cannot miss");
      return {{to_value<T>(result.value)}, static_cast<bool>(result.missed)};
    } else if constexpr (S::values == 2) {
      return {{to_value<T>(result.z0), to_value<T>(result.z1)}, false};
    } else {
      return {{to_value<T>(result)}, false};
    }
  }
}

template <class S, class Fallback>
TANDEM_FN typename S::value_type retry_unit(const S& sampler, Fallback& fallback,
                                            const typename S::Word* words, [[maybe_unused]] uint64_t index) {
  if constexpr (S::per_element) {
    return sampler.retry_at(index, fallback, words);
  } else {
    return sampler.retry(fallback, words);
  }
}

// Whether a retry only ever maps the next bits of the fallback, as `Rejection`'s does.
template <class S>
// NOLINTNEXTLINE(readability-static-accessed-through-instance): a user's need not be static
using Afresh = decltype(std::declval<const S&>().starts_afresh(UnitWords<S>{}.word));
template <class S>
inline constexpr bool retries_plainly = std::is_same_v<Afresh<S>, std::true_type>;

// The engine whose children are the fallback streams of `S`.
template <class S, class Engine>
TANDEM_FN Engine fallback_parent(const Engine& engine) {
  if constexpr (S::can_miss) {
    return engine.with_key(Engine::sub_key(engine.key, halves(uint64_t{S::purpose})));
  } else {
    return engine;
  }
}

// The fallback stream of the element at `position`.
template <class S, class Engine>
TANDEM_FN Stream<Engine> fallback_at(const Engine& parent, uint64_t position) {
  return {parent.with_key(Engine::split_key(parent.key, halves(position / S::width))), uint64_t{0}};
}

}  // namespace tandem::detail
