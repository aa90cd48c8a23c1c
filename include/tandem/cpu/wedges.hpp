// The ziggurat's test of a wedge, in vectors. It settles nearly all misses of the double normal.
#pragma once

#include "tandem/distribution/normal.hpp"

namespace tandem::detail::cpu {

// Whether the retry of `S` is that of `StandardNormal<double>`, and its map a function of that normal.
template <class S>
inline constexpr bool retries_as_ziggurat = requires { requires S::is_from_ziggurat; };
template <class S>
  requires requires { typename S::Each; }
inline constexpr bool retries_as_ziggurat<S> = retries_as_ziggurat<typename S::Each>;

// From the word that missed and the first of its fallback stream, it gives 1 if the first value stands after
// all. In the lowest layer, which has the tail in place of a wedge, the result means nothing.
struct WedgeTest : Sampler<WedgeTest, uint64_t, 128> {
  template <class U>
  static TANDEM_FN U map(U r, U draw) {
    using Normal = StandardNormal<double>;
    const auto x = Normal::map(ziggurat_layers(), r).value;
    return select(x * x < minus_log<2>(Normal::height_in_wedge(r, draw)), U(1), U(0));
  }
};

}  // namespace tandem::detail::cpu
