// Gamma draws, and their logarithms, by the method of Marsaglia and Tsang.
//
//   tandem::fill(where, ptr, n, rng, tandem::Gamma<float>(shape, scale));
#pragma once

#include "tandem/base/cxx20.hpp"
#include "tandem/distribution/on_normals.hpp"
#include "tandem/math/exp.hpp"

namespace tandem {
namespace detail {

// A gamma is `value * exp(-spare / shape)` for a shape below 1, and else `value`.
template <class R>
struct GammaParts {
  R value, spare;
  MaskOf<R> missed;
};

// `-1 / shape` for a small shape, and else 0.
template <class P>
TANDEM_FN P shrinking_power(MaskOf<P> is_small, P shape) {
  return select_bits(is_small, P(LaneOf<P>(-1)) / shape, opaque_zero<P>());
}

// The proposal for a shape, or for 1 more where that is below 1. It is accepted if an exponential passes a
// threshold. What the exponential has to spare is then another, independent of the value, so small shapes
// need no third draw.
template <class P>
class GammaProposal {
  using T = LaneOf<P>;

 public:
  GammaProposal() = default;

  TANDEM_FN explicit GammaProposal(P shape)
      : boost_(select(shape < P(T(1)), P(T(0.6666666666666666)), P(T(-0.3333333333333333)))),
        d_(shape + boost_),
        c_(P(T(0.3333333333333333)) / sqrt(d_)) {}

  TANDEM_FN MaskOf<P> small() const { return P(T(0)) < boost_; }

  // Only a small shape needs its `spare`; others may get 1.
  template <class R, class U>
  TANDEM_FN GammaParts<R> operator()(R z, U word) const {
    R d = to_lanes<R>(d_);
    R raw = z * to_lanes<R>(c_);
    auto possible = R(T(-1)) < raw;
    R y = select(possible, raw, R(T(0)));
    R x = y + T(1);
    // `d x^3`, in the form that is precise for this `y`
    R value = select(y < R(T(-0.25)), (x * x) * (x * d), fma(y * fma(y, y + T(3), T(3)), d, d));
    R rest = one_minus_uniform01(word);
    R square = y * y;
    if (!any(small())) {
      // Bounds nearly always tell the sign of `spare`. `margin` is several times its error below.
      // With `u = 1 - rest`, the exponential is from `u` to `u / rest`. The threshold is `w` times the mean
      // of `1 / (1 + y s)` under the density `4 s^3` on [0, 1], which by convexity is from `1 / (1 + 0.8 y)`
      // to `0.2 + 0.8 / x`.
      constexpr T margin = 0x1p-13;
      R w = (square * square) * to_lanes<R>(d_ * T(0.75));
      auto hits = w * fma(y, T(0.2), T(1)) < (R(T(1) - margin) - rest) * x;
      auto misses = (R(T(1) + margin) - rest) * fma(y, T(0.8), T(1)) < w * rest;
      if (!TANDEM_RARELY(any(!(hits || misses)))) return {value, T(1), !possible || misses};
    }
    R beyond_cubic = fma(square, fma(y, T(-0.3333333333333333), T(0.5)), LogOnePlus<R>(x, y).excess());
    R spare = fma(beyond_cubic * d, T(3), minus_log<1>(rest));
    return {value, magnitude(spare), !possible || spare < R(T(0))};
  }

 private:
  P boost_, d_, c_;
};

template <class P, class T = LaneOf<P>>
class GammaSampler : public OnNormals<GammaSampler<P>, T, 128, PURPOSE_GAMMA, 1> {
 public:
  TANDEM_FN GammaSampler(P shape, P scale) {
    // A shape or a scale of 0 gives 0. So does a subnormal shape, under which any other value is rarer than
    // 2^-100.
    using U = decltype(to_bits(shape));
    const auto vanishes =
        to_bits(magnitude(shape)) < U(Format<T>::fraction_mask + 1) || to_bits(magnitude(scale)) == U(0);
    proposal_ = GammaProposal<P>(select_bits(vanishes, P(T(1)), shape));
    scale_ = select_bits(vanishes, opaque_zero<P>(), scale);
    octaves_ = power_ = opaque_zero<P>();
    if (!any(proposal_.small())) return;
    const LogParts<P> parts = split_exponent(scale_);
    scale_ = select_bits(proposal_.small(), parts.m, scale_);
    octaves_ = select_bits(proposal_.small(), parts.n * (T(-1) / OCTAVE<T>), octaves_);
    power_ = shrinking_power(proposal_.small(), shape);
  }

  template <class R, class U>
  TANDEM_FN Attempt<R, MaskOf<R>> accept(Pair<R> z, const U* rest) const {
    GammaParts<R> parts = proposal_(z.z0, rest[0]);
    R value = parts.value * to_lanes<R>(scale_);
    if (!any(proposal_.small())) return {value, parts.missed};
    Exp<R> shrink(at_least(parts.spare * to_lanes<R>(power_), -Exp<R>::REACH));
    return {select_bits(proposal_.small(), shrink.times(value, to_lanes<R>(octaves_)), value), parts.missed};
  }

 private:
  GammaProposal<P> proposal_;
  P scale_;  // for a small shape, without its `octaves_`
  P octaves_, power_;
};

struct GammaDescription : Description {
  using Types = RealTypes;

  static TANDEM_FN constexpr Metadata metadata() {
    return {.name = "gamma",
            .cpp_name = "Gamma",
            .python_name = "gamma",
            .summary = "Gammas with mean `shape * scale`.",
            .usual_type = "f64",
            .examples = "f32 0.3 2; f32 2.5 1; f32 100 1; f64 0.3 2; f64 2.5 1; f64 100 1",
            .parameters = {{"shape", "shape", ParameterType::real, Constraint::without_sign, 1, REQUIRED},
                           {"scale", "scale", ParameterType::real, Constraint::zero_or_normal, 1}},
            .density = "x^(shape - 1) exp(-x / scale) / (Gamma(shape) scale^shape), for x >= 0",
            .method = "Marsaglia and Tsang's rejection. A shape or a scale of 0 gives 0."};
  }

  template <class T, unsigned Form, class P>
  static TANDEM_FN GammaSampler<P> prepare(P shape, P scale) {
    return {shape, scale};
  }
};

}  // namespace detail

// The mean is `shape * scale`. Under tiny shapes many values round to 0; `LogGamma` keeps them.
template <detail::FloatOrDouble T>
struct Gamma : detail::Prepared<detail::GammaDescription, T> {
  TANDEM_FN explicit Gamma(T shape = 1, T scale = 1) : Gamma::Prepared(shape, scale) {}
};

}  // namespace tandem
