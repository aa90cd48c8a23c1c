// What a distribution is. Yours needs only a base and a map:
//
//   struct SumOfTwo : tandem::Sampler<SumOfTwo, float, 64> {
//     TANDEM_FN float map(uint64_t x) const { return 0x1p-25F * float((x >> 40) + (x & 0xffffff)); }
//   };
//
// It then works in every fill, slice and scalar draw, with either engine. docs/architecture.md has the
// options.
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

struct NoTable {};

// A table that a GPU's kernel computes, for a shortcut to a map's result.
struct Guide {
  const uint32_t* words;
};

struct ByteRange {
  const void* first;
  uint64_t bytes;
};

// Leaves a sampler's tables where they are, and computes no guide.
struct InPlace {
  template <class T>
  TANDEM_FN const T* operator()(const T* array, size_t /*count*/) const {
    return array;
  }

  template <class S>
  static TANDEM_FN NoTable guide(const S& /*sampler*/) {
    return {};
  }
};

}  // namespace detail

// Each element takes `Width` bits of the stream, at a multiple of `Width`: 1, 8, 16, 32, 64, 128 or 256. With
// `Values = 2` elements come in pairs, which share their bits. `Self::map` gets the bits as one, two or four
// `Word`s.
template <class Self, class T, unsigned Width, unsigned Values = 1>
struct Sampler : detail::DistributionTag {
  static_assert(Width == 1 || (Width >= 8 && Width <= 256 && (Width & (Width - 1)) == 0));
  static_assert(Values == 1 || (Values == 2 && (Width == 32 || Width == 64)));

  using value_type = T;
  using Word = detail::WordFor<Width>;  // `Self` may name `uint32_t` instead, up to a width of 128
  static constexpr unsigned width = Width;
  static constexpr unsigned values = Values;

  // If true, `map` returns an `Attempt`. After a miss the value is `retry(fallback, words)`, where `fallback`
  // has the stream of `sub(Self::purpose).split(position / Width)`. `Rejection` supplies the usual kind.
  static constexpr bool can_miss = false;

  // Whether, after these words missed, `retry` starts by mapping the fallback's first bits. The CPU then
  // retries in vectors.
  template <class W>
  static TANDEM_FN bool starts_afresh(const W* /*words*/) {
    return false;
  }

  // Whether fewer than about one element in 200 miss. It only tunes a GPU's stores.
  static TANDEM_FN bool misses_rarely() { return false; }

  // If true, the map costs so little that a GPU's fill is bound by its stores.
  static constexpr bool is_light = false;

  // If true, each element has parameters of its own; see distribution/per_element.hpp.
  static constexpr bool per_element = false;

  // Whether a fill of no elements rounds the position up.
  static constexpr bool aligns_when_empty = true;

  // How much fast memory a GPU's kernel offers for the table.
  static constexpr unsigned table_bytes = 0;

  // `map` takes the result first, unless that is `NoTable`. `place(pointer, count)` returns the array, or a
  // faster copy of it. `place.guide(*this)` returns, on a GPU, a `Guide` with `guide_word(i)` for each `i`
  // below `guide_size()`, and elsewhere `NoTable`.
  template <class Place>
  static TANDEM_FN detail::NoTable table(Place&& /*place*/) {
    return {};
  }

  // The arrays of the user's memory that the sampler reads, numbered below `array_count`. A fill checks that
  // its device can reach them, and that it will not write over them.
  static constexpr unsigned array_count = 2;
  static TANDEM_FN detail::ByteRange array(unsigned /*which*/) { return {nullptr, 0}; }

  // Throws for arguments that a fill must judge after its length, `n`.
  TANDEM_FN void check(uint64_t /*n*/) const {}

  // Equals a fill of one element.
  template <class Generator>
  TANDEM_FN T operator()(Generator& rng) const {
    const auto& self = static_cast<const Self&>(*this);
    self.check(1);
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

// A distribution that is the sampler `S`, read as the type `T` of the same size.
template <class S, class T>
struct Alias : DistributionTag {
  using value_type = T;

  S sampler;

  TANDEM_FN explicit Alias(const S& other) : sampler(other) {}

  template <class Generator>
  TANDEM_FN T operator()(Generator& rng) const {
    return static_cast<T>(sampler(rng));
  }
};

template <class Self, class T, unsigned Width, unsigned Values>
TANDEM_FN const Self& sampler_of(const Sampler<Self, T, Width, Values>& sampler) {
  return static_cast<const Self&>(sampler);
}

template <class S, class T>
TANDEM_FN const S& sampler_of(const Alias<S, T>& alias) {
  return alias.sampler;
}

// Calls `use` with the sampler that does the work of a distribution.
TANDEM_ANY_CALLER
template <class D, class Use, class = decltype(sampler_of(std::declval<const D&>()))>
TANDEM_FN auto with_sampler(const D& distribution, const Use& use) {
  return use(sampler_of(distribution));
}

TANDEM_ANY_CALLER
template <class First, class Second, class T, class Use>
TANDEM_FN auto with_sampler(const Either<First, Second, T>& either, const Use& use) {
  return either.use_second ? with_sampler(either.second, use) : with_sampler(either.first, use);
}

}  // namespace detail
}  // namespace tandem
