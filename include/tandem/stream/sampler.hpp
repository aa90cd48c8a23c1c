// What a distribution is. Yours needs only a base and a map:
//
//   struct Triangular : tandem::Sampler<Triangular, float, 64> {
//     TANDEM_FN float map(uint64_t bits) const { return 0x1p-25F * float((bits >> 40) + (uint32_t(bits) >> 8)); }
//   };
//
// It then works in every fill, slice and scalar draw, with either engine. docs/architecture.md has the options.
#pragma once

#include "tandem/base/half.hpp"
#include "tandem/stream/stream.hpp"

namespace tandem {

using detail::Pair;

// The result of a map that can miss.
template <class V, class Mask = bool>
struct Attempt {
  V value;
  Mask missed;
};

namespace detail {

struct DistributionTag {};

template <class D>
inline constexpr bool is_distribution = std::is_base_of_v<DistributionTag, D>;

struct NoTable {};

}  // namespace detail

// Each element takes `Width` bits of the stream, at a multiple of `Width`: 1, 8, 16, 32, 64 or 128. With `Values = 2`
// elements come in pairs, which share their bits. `Self::map` gets the bits as one or two `Word`s.
template <class Self, class T, unsigned Width, unsigned Values = 1>
struct Sampler : detail::DistributionTag {
  static_assert(Width == 1 || Width == 8 || Width == 16 || Width == 32 || Width == 64 || Width == 128);
  static_assert(Values == 1 || (Values == 2 && (Width == 32 || Width == 64)));

  using value_type = T;
  using Word = detail::WordFor<Width>;
  static constexpr unsigned width = Width;
  static constexpr unsigned values = Values;

  // If true, `map` returns an `Attempt`. After a miss the value is `retry(fallback, words...)`, where `fallback` has the
  // stream of `sub(Self::purpose).split(position / Width)`.
  static constexpr bool can_miss = false;

  // Whether a fill of no elements rounds the position up.
  static constexpr bool aligns_when_empty = true;

  // If not 0, `map` takes the result of `table` first, and a kernel offers this much fast memory for it.
  static constexpr unsigned table_bytes = 0;

  // `place(pointer, count)` returns the array, or a faster copy of it.
  template <class Place>
  TANDEM_FN detail::NoTable table(Place&& /*place*/) const {
    return {};
  }

  // Throws for arguments that a fill must judge after its length.
  TANDEM_FN void check() const {}

  // Equals a fill of one element.
  template <class Generator>
  TANDEM_FN T operator()(Generator& rng) const {
    const auto& self = static_cast<const Self&>(*this);
    self.check();
    return rng.sample(self);
  }
};

// A distribution whose parameters choose between two samplers. `T` may differ from their type in sign.
template <class First, class Second, class T = typename First::value_type>
struct Either : detail::DistributionTag {
  using value_type = T;

  First first;
  Second second;
  bool use_second;

  template <class Generator>
  TANDEM_FN value_type operator()(Generator& rng) const {
    return static_cast<T>(use_second ? second(rng) : first(rng));
  }
};

namespace detail {

// Calls `use` with the sampler that does the work of a distribution.
TANDEM_ANY_CALLER
template <class Self, class T, unsigned Width, unsigned Values, class Use>
TANDEM_FN auto with_sampler(const Sampler<Self, T, Width, Values>& sampler, const Use& use) {
  return use(static_cast<const Self&>(sampler));
}

TANDEM_ANY_CALLER
template <class First, class Second, class T, class Use>
TANDEM_FN auto with_sampler(const Either<First, Second, T>& either, const Use& use) {
  return either.use_second ? with_sampler(either.second, use) : with_sampler(either.first, use);
}

// A unit is an element, or a pair of them. It has this many words, of this many bits each.
template <class S>
inline constexpr unsigned word_bits = S::width < 8 * sizeof(typename S::Word) ? S::width : 8 * sizeof(typename S::Word);
template <class S>
inline constexpr unsigned unit_words = S::width * S::values / word_bits<S>;

struct InPlace {
  template <class T>
  TANDEM_FN const T* operator()(const T* array, size_t /*count*/) const {
    return array;
  }
};

template <class S, class Table, class W>
TANDEM_FN auto map_unit(const S& sampler, [[maybe_unused]] const Table& table, const W* words) {
  if constexpr (S::table_bytes != 0 && unit_words<S> == 1) {
    return sampler.map(table, words[0]);
  } else if constexpr (S::table_bytes != 0) {
    return sampler.map(table, words[0], words[1]);
  } else if constexpr (unit_words<S> == 1) {
    return sampler.map(words[0]);
  } else {
    return sampler.map(words[0], words[1]);
  }
}

template <class S, class Fallback>
TANDEM_FN typename S::value_type retry_unit(const S& sampler, Fallback& fallback, const typename S::Word* words) {
  if constexpr (unit_words<S> == 1) {
    return sampler.retry(fallback, words[0]);
  } else {
    return sampler.retry(fallback, words[0], words[1]);
  }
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

template <class S, class Table>
TANDEM_FN Unit<S> first_attempt(const S& sampler, const Table& table, const typename S::Word* words) {
  using T = typename S::value_type;
  const auto result = map_unit(sampler, table, words);
  if constexpr (S::can_miss) {
    static_assert(S::values == 1, "pairs cannot miss");
    return {{to_value<T>(result.value)}, static_cast<bool>(result.missed)};
  } else if constexpr (S::values == 2) {
    return {{to_value<T>(result.z0), to_value<T>(result.z1)}, false};
  } else {
    return {{to_value<T>(result)}, false};
  }
}

// The engine whose children are the fallback streams of `S`.
template <class S, class Engine>
TANDEM_FN Engine fallback_parent(const Engine& engine) {
  if constexpr (S::can_miss) {
    return engine.with_key(Engine::sub_key(engine.key, S::purpose));
  } else {
    return engine;
  }
}

// The value of the element at `position`, whose `words` missed.
template <class S, class Engine>
TANDEM_FN typename S::value_type retry_at(const S& sampler, const Engine& parent, uint64_t position,
                                          const typename S::Word* words) {
  Stream<Engine> fallback(parent.with_key(Engine::split_key(parent.key, halves(position / S::width))), uint64_t{0});
  return retry_unit(sampler, fallback, words);
}

}  // namespace detail
}  // namespace tandem
