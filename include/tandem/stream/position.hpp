// Arithmetic on positions, which count bits.
#pragma once

#include "tandem/base/bits.hpp"
#include "tandem/base/errors.hpp"

namespace tandem::detail {

// A generator may be placed below this, and may draw on past it.
inline constexpr uint64_t START_LIMIT = uint64_t{1} << 63;

// `width` is a power of two.
TANDEM_FN constexpr uint64_t align(uint64_t position, unsigned width) {
  return (position + (width - 1)) & ~uint64_t{width - 1};
}

// How a sampler's elements lie in the stream. stream/sampler.hpp explains each member.
struct BitLayout {
  unsigned width, values;
  bool aligns_when_empty;
};

template <class S>
TANDEM_FN constexpr BitLayout layout_of() {
  return {S::width, S::values, S::aligns_when_empty};
}

// The bits `[start, end)` that a fill reads.
struct Span {
  uint64_t start, end;
};

// Whether `n` elements from `position` on end below 2^64. A pair counts whole.
TANDEM_FN bool fits(BitLayout layout, uint64_t position, uint64_t n) {
  if (n == 0 && !layout.aligns_when_empty) return true;
  const uint64_t start = align(position, layout.width);
  return start >= position && n <= ((~start >> lowest_bit(layout.width)) & ~uint64_t{layout.values - 1});
}

TANDEM_FN Span span_of(BitLayout layout, uint64_t position, uint64_t n) {
  if (n == 0 && !layout.aligns_when_empty) return {position, position};
  const uint64_t start = align(position, layout.width);
  return {start, start + (align(n, layout.values) * layout.width)};
}

TANDEM_FN Span checked_span(BitLayout layout, uint64_t position, uint64_t n) {
  require<std::length_error>(fits(layout, position, n),
                             "tandem: n is too large: the stream would end at 2^64 bits or past it");
  return span_of(layout, position, n);
}

}  // namespace tandem::detail
