// The bases of the samplers that invert a distribution function at one word, as wide as their output.
//
// `Self::at(fractions, word)` gives the value. math/fractions.hpp explains the first.
#pragma once

#include "tandem/base/cxx20.hpp"
#include "tandem/math/fractions.hpp"
#include "tandem/stream/description.hpp"
#include "tandem/stream/purposes.hpp"

namespace tandem::detail {

template <class Self, class T>
struct ByInversion : Sampler<Self, T, 8 * sizeof(T)> {
  template <class U>
  TANDEM_FN auto map(U word) const {
    return static_cast<const Self&>(*this).at(to_fractions(word), word);
  }
};

// For a heavy tail, whose far values would show the gaps between a float's 31-bit fractions.
template <class Self, class T>
struct ByDeepInversion : ByInversion<Self, T> {};

// The one word in 8192 that is near an end misses, and takes 31 more bits from its fallback.
template <class Self>
struct ByDeepInversion<Self, float> : Sampler<Self, float, 32> {
  static constexpr bool can_miss = true;
  static constexpr bool refines_tails = true;  // see cpu/map_kernel.hpp
  static constexpr uint64_t purpose = PURPOSE_RETRY<32>;
  static TANDEM_FN bool misses_rarely() { return true; }

  template <class U>
  TANDEM_FN Attempt<Rebind<float, U>, MaskOf<U>> map(U word) const {
    return {self().at(to_fractions(word), word), shr<19>(word + U(1U << 18)) == U(0)};
  }

  template <class Fallback>
  TANDEM_FN float retry(Fallback& fallback, const uint32_t* words) const {
    using R = Rounded<float>;
    const uint32_t word = words[0];
    const bool is_low = word >> 31 == 0;
    const R within = to_fractions(fallback.template bits<32>()).u;
    const R near = (to_real<float>((is_low ? word : ~word) >> 1) + within) * 0x1p-31F;
    const R far = R(1.0F) - near;
    return self().at(is_low ? Fractions<R>{near, far} : Fractions<R>{far, near}, word).raw;
  }

 private:
  TANDEM_FN const Self& self() const { return static_cast<const Self&>(*this); }
};

// `256 / shape`. The factor keeps it from being subnormal. Below the least shape here, every value is already
// at an end of its range.
template <class P, class T = LaneOf<P>>
TANDEM_FN P scaled_power(P shape) {
  return P(T(256)) / at_least(shape, T(sizeof(T) == 4 ? 0x1p-100 : 0x1p-900));
}

// `x / shape`.
template <class R, class P>
TANDEM_FN R over_shape(R x, P power) {
  return (x * LaneOf<R>(0x1p-8)) * to_lanes<R>(power);
}

}  // namespace tandem::detail
