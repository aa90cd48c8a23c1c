// Arithmetic on positions, which count bits.
#pragma once

#include "tandem/base/bits.hpp"
#include "tandem/base/errors.hpp"

namespace tandem::detail {

// A generator may be placed below this, and may draw on past it.
inline constexpr uint64_t START_LIMIT = uint64_t{1} << 63;

template <unsigned Width>
TANDEM_FN constexpr uint64_t align(uint64_t position) {
  return (position + (Width - 1)) & ~uint64_t{Width - 1};
}

// The bits `[start, end)` that a fill reads.
struct Span {
  uint64_t start, end;
};

// Whether `n` elements of the sampler `S`, from `position` on, end below 2^64.
template <class S>
TANDEM_FN bool fits(uint64_t position, uint64_t n) {
  if (n == 0 && !S::aligns_when_empty) return true;
  const uint64_t start = align<S::width>(position);
  return start >= position && divide_up<uint64_t>(n, S::values) <= ~start / (S::width * S::values);
}

template <class S>
TANDEM_FN Span span_of(uint64_t position, uint64_t n) {
  if (n == 0 && !S::aligns_when_empty) return {position, position};
  const uint64_t start = align<S::width>(position);
  return {start, start + (divide_up<uint64_t>(n, S::values) * S::values * S::width)};
}

template <class S>
TANDEM_FN Span checked_span(uint64_t position, uint64_t n) {
  require<std::length_error>(fits<S>(position, n),
                             "tandem: n is too large: the stream would end at 2^64 bits or past it");
  return span_of<S>(position, n);
}

}  // namespace tandem::detail
