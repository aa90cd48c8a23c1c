// Beta draws, as `x / (x + y)` of two gammas.
//
//   tandem::fill(where, ptr, n, rng, tandem::Beta<float>(a, b));
#pragma once

#include "tandem/distribution/gamma.hpp"

namespace tandem {

// On [0, 1]. Under tiny shapes most values round to an end, and none is NaN.
template <class T>
class Beta : public detail::OnNormals<Beta<T>, T, 32 * sizeof(T),
                                      sizeof(T) == 4 ? PURPOSE_BETA32 : PURPOSE_BETA64, 2> {
  static_assert(std::is_floating_point_v<T>, "Beta is for float and double");

 public:
  TANDEM_FN Beta(T a, T b) : first_(a), second_(b) {
    using namespace detail;
    require(is_ordinary(a) && rank(a) <= rank(T(0x1p64)),
            "tandem::Beta: a must be positive, at most 2^64 and not subnormal");
    require(is_ordinary(b) && rank(b) <= rank(T(0x1p64)),
            "tandem::Beta: b must be positive, at most 2^64 and not subnormal");
    // Both powers are taken over the greater, so that their difference is never one of two infinities.
    const T lesser = rank(a) < rank(b) ? a : b;
    power_ = exact::div(T(1), lesser);
    first_share_ = first_.small() ? exact::div(lesser, a) : rounded::fence(T(0));
    second_share_ = second_.small() ? exact::div(lesser, b) : rounded::fence(T(0));
  }

  template <class R, class U>
  TANDEM_FN Attempt<R, detail::MaskOf<R>> judge(Pair<R> z, const U* rest) const {
    using namespace detail;
    GammaParts<R> x = first_(z.z0, rest[0]);
    GammaParts<R> y = second_(z.z1, rest[1]);
    auto missed = x.missed || y.missed;
    if (!first_.small() && !second_.small()) return {x.value * reciprocal(x.value + y.value), missed};

    // Only the ratio counts, so only the gamma that shrinks more is shrunk.
    R lead = fma(y.spare, second_share_, -(x.spare * first_share_));
    auto x_shrinks = lead < R(T(0));
    const Exp<R> shrink(-at_most(magnitude(lead) * power_, Exp<R>::REACH));
    R lesser = select(x_shrinks, x.value, y.value);
    R inverse = reciprocal(shrink.times(lesser) + select(x_shrinks, y.value, x.value));
    // Compared as bits, since a minimum of floats would flush a subnormal.
    U rough = to_bits(shrink.times(lesser * inverse));
    U one = to_bits(R(T(1)));
    R share = from_bits<T>(select(one < rough, one, rough));
    return {from_bits<T>(select(x_shrinks, to_bits(share),
                                to_bits(select(share < R(T(0.5)), R(T(1)) - share, x.value * inverse)))),
            missed};
  }

 private:
  detail::GammaProposal<detail::Rounded<T>> first_, second_;
  T power_, first_share_, second_share_;
};

}  // namespace tandem
