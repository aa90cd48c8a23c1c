// Beta draws, as `x / (x + y)` of two gammas.
//
//   tandem::fill(where, ptr, n, rng, tandem::Beta<float>(a, b));
#pragma once

#include "tandem/base/cxx20.hpp"
#include "tandem/distribution/gamma.hpp"

namespace tandem {
namespace detail {

template <class P, class T = LaneOf<P>>
class BetaSampler : public OnNormals<BetaSampler<P>, T, 32 * sizeof(T),
                                     sizeof(T) == 4 ? PURPOSE_BETA32 : PURPOSE_BETA64, 2> {
 public:
  TANDEM_FN BetaSampler(P a, P b) : first_(a), second_(b) {
    // A small shape's gamma shrinks by `exp(-spare / shape)`. Both powers `1 / shape` are taken as shares of
    // the greater, so that the difference of the two exponents is never that of two infinities.
    const P lesser = select_bits(a < b, a, b);
    power_ = P(T(1)) / at_least(lesser, static_cast<T>(sizeof(T) == 4 ? 0x1p-126 : 0x1p-1022));
    first_share_ = select_bits(first_.small(), lesser / a, opaque_zero<P>());
    second_share_ = select_bits(second_.small(), lesser / b, opaque_zero<P>());
  }

  template <class R, class U>
  TANDEM_FN Attempt<R, MaskOf<R>> accept(Pair<R> z, const U* rest) const {
    GammaParts<R> x = first_(z.z0, rest[0]);
    GammaParts<R> y = second_(z.z1, rest[1]);
    auto missed = x.missed || y.missed;
    const MaskOf<P> shrinks = first_.small() || second_.small();
    if (!any(shrinks)) return {plain_ratio(x, y), missed};
    R value = shrunk_ratio(x, y);
    if (any(!shrinks)) value = select_bits(shrinks, value, plain_ratio(x, y));
    return {value, missed};
  }

 private:
  template <class R>
  static TANDEM_FN R plain_ratio(GammaParts<R> x, GammaParts<R> y) {
    return x.value * reciprocal(x.value + y.value);
  }

  // Only the ratio counts, so only the gamma that shrinks more is shrunk.
  template <class R>
  TANDEM_FN R shrunk_ratio(GammaParts<R> x, GammaParts<R> y) const {
    R lead = fma(y.spare, to_lanes<R>(second_share_), -(x.spare * to_lanes<R>(first_share_)));
    auto x_shrinks = lead < R(T(0));
    const Exp<R> shrink(-at_most(magnitude(lead) * to_lanes<R>(power_), Exp<R>::REACH));
    R lesser = select(x_shrinks, x.value, y.value);
    R inverse = reciprocal(shrink.times(lesser) + select(x_shrinks, y.value, x.value));
    // Compared as bits, since a minimum of floats would flush a subnormal.
    auto rough = to_bits(shrink.times(lesser * inverse));
    auto one = to_bits(R(T(1)));
    R share = from_bits<T>(select(one < rough, one, rough));
    return select_bits(x_shrinks, share, select(share < R(T(0.5)), R(T(1)) - share, x.value * inverse));
  }

  GammaProposal<P> first_, second_;
  P power_, first_share_, second_share_;
};

struct BetaDescription : Description {
  using Types = RealTypes;

  static TANDEM_FN constexpr Metadata metadata() {
    return {.name = "beta",
            .cpp_name = "Beta",
            .python_name = "beta",
            .summary = "Betas on [0, 1].",
            .usual_type = "f64",
            .examples = "f32 2 3; f32 0.5 0.5; f64 2 3; f64 0.5 0.5",
            .parameters = {{"a", "a", ParameterType::real, Constraint::positive, 1, REQUIRED},
                           {"b", "b", ParameterType::real, Constraint::positive, 1, REQUIRED}},
            .density = "proportional to x^(a - 1) (1 - x)^(b - 1), for x from 0 to 1",
            .method = "`x / (x + y)` of two gammas, in logarithms where either may underflow.",
            .limits = "`a` and `b` are at most 2^64."};
  }

  template <class T>
  static TANDEM_FN const char* cross_check(T a, T b) {
    if (ordered_bits(a) > ordered_bits(T(0x1p64))) return "a must be at most 2^64";
    return ordered_bits(b) > ordered_bits(T(0x1p64)) ? "b must be at most 2^64" : nullptr;
  }

  template <class T, unsigned Form, class P>
  static TANDEM_FN BetaSampler<P> prepare(P a, P b) {
    return {a, b};
  }
};

}  // namespace detail

// On [0, 1]. Under tiny shapes most values round to an end, and none is NaN.
template <detail::FloatOrDouble T>
struct Beta : detail::Prepared<detail::BetaDescription, T> {
  TANDEM_FN Beta(T a, T b) : Beta::Prepared(a, b) {}
};

}  // namespace tandem
