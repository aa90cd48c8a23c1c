// Half a noncentral chi-square, for any degrees of freedom, without a Poisson count.
//
// Its shape is `shape + k`, where `k` counts the arrivals of a Poisson process up to the time `shift`. If the
// first comes later, it is a plain gamma. Otherwise that arrival adds two degrees of freedom, which can carry
// all the time that is left: they are the squared distance from a point at `sqrt(left)` to a pair of normals.
//
// A gamma for `shape + 1` splits into the plain gamma and an independent exponential, which is that pair's
// squared length. So only the time of the arrival and an angle are still to be drawn.
#pragma once

#include "tandem/base/cxx20.hpp"
#include "tandem/distribution/gamma.hpp"
#include "tandem/math/fractions.hpp"

namespace tandem::detail {

// A second word from one. Their leading 32 bits are independent.
template <class U>
TANDEM_FN U swap_halves(U word) {
  return shl<32>(word) | shr<32>(word);
}

template <class R>
struct NoncentralParts {
  R whole;
  MaskOf<R> is_shifted;
};

// The result is times `Scale`, a power of two. Scaling it afterwards would leave gaps among the subnormals.
template <class P, int Scale = 1>
class NoncentralGamma {
 public:
  NoncentralGamma() = default;
  TANDEM_FN NoncentralGamma(P shape, P shift) : power_(P(-1.0) / shape), shift_(shift) {}

  // `boosted` is for `shape + 1`, with its spare exponential.
  template <class R, class U>
  TANDEM_FN NoncentralParts<R> operator()(GammaParts<R> boosted, U arrival, U angle) const {
    const Exp<R> share(at_least(boosted.spare * to_lanes<R>(power_), -Exp<R>::REACH));
    R plain = share.times(boosted.value * double{Scale});
    R left = to_lanes<R>(shift_) - exponential_at(to_fractions(arrival));
    R length = sqrt(magnitude(boosted.value * share.minus_one()));
    R distance = sqrt(magnitude(left));
    R sine = sine_at(to_fractions(angle));  // of half the angle, so that the law of cosines cannot cancel
    R gap = length - distance;
    R shifted = fma(gap, gap * double{Scale}, fma((length * distance) * (4.0 * Scale), sine * sine, plain));
    auto is_shifted = R(0.0) < left;
    return {select_bits(is_shifted, shifted, plain), is_shifted};
  }

 private:
  P power_, shift_;
};

}  // namespace tandem::detail
