// The quotient of two gammas, each over its mean, for the F distributions.
#pragma once

#include "tandem/distribution/gamma.hpp"
#include "tandem/math/whole_range.hpp"

namespace tandem::detail {

// With more degrees of freedom, a chi-square is its mean to the type's precision.
template <class T>
inline constexpr T MOST_DF = sizeof(T) == 4 ? 0x1p60 : 0x1p200;

// A gamma with a small shape may underflow where the quotient does not. So the factors that shrink the two
// are joined as logarithms.
template <class P, class T = LaneOf<P>>
class GammaQuotient {
 public:
  TANDEM_FN GammaQuotient(P dfnum, P dfden) {
    // If both are tiny, the quotient is 0 or infinite, and only their ratio decides how often.
    const auto are_tiny = at_least(dfnum, dfden) < P(T(sizeof(T) == 4 ? 0x1p-80 : 0x1p-800));
    const P half = select_bits(are_tiny, P(T(sizeof(T) == 4 ? 0x1p30 : 0x1p80)), P(T(0.5)));
    top_shape_ = at_least(at_most(dfnum, MOST_DF<T>) * half, LEAST_SHAPE<T>);
    bottom_shape_ = at_least(at_most(dfden, MOST_DF<T>) * half, LEAST_SHAPE<T>);
  }

  TANDEM_FN P top_shape() const { return top_shape_; }
  TANDEM_FN P bottom_shape() const { return bottom_shape_; }

  // The call below needs this first. `shrinks` says whether the top's proposal is for a shape of 1 more.
  TANDEM_FN void prepare_logs(P dfnum, P dfden, MaskOf<P> shrinks) {
    top_power_ = shrinking_power(shrinks, top_shape_);
    bottom_power_ = shrinking_power(bottom_shape_ < P(T(1)), bottom_shape_);
    log_ratio_ = log_of_positive(at_most(dfden, MOST_DF<T>)) - log_of_positive(at_most(dfnum, MOST_DF<T>));
  }

  template <class R>
  TANDEM_FN R operator()(GammaParts<R> x, GammaParts<R> y) const {
    R log = fma(x.spare, to_lanes<R>(top_power_), -(y.spare * to_lanes<R>(bottom_power_))) +
            to_lanes<R>(log_ratio_);
    const LogParts<R> top = split_exponent(x.value);
    return Exp<R>(at_most(at_least(log, -Exp<R>::REACH), Exp<R>::REACH))
        .times(top.m * reciprocal(y.value), top.n * (T(-1) / OCTAVE<T>));
  }

 private:
  P top_shape_, bottom_shape_;
  P top_power_ = T(1), bottom_power_ = T(1), log_ratio_ = T(1);
};

}  // namespace tandem::detail
