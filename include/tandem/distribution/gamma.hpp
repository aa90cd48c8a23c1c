// Gamma draws, and their logarithms, by the method of Marsaglia and Tsang.
//
//   tandem::fill(where, ptr, n, rng, tandem::Gamma<float>(shape, scale));
#pragma once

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

// The proposal for a shape, or for 1 more where that is below 1. It is accepted if an exponential passes a
// threshold. What the exponential has to spare is then another, independent of the value, so small shapes
// need no third draw.
template <class P>
class GammaProposal {
  using T = LaneOf<P>;

 public:
  GammaProposal() = default;

  TANDEM_FN explicit GammaProposal(T shape)
      : shape_(shape),
        d_(exact::add(shape, small() ? T(0.6666666666666666) : T(-0.3333333333333333))),
        c_(P(T(0.3333333333333333)) / sqrt(d_)) {}

  TANDEM_FN MaskOf<P> small() const { return shape_ < P(T(1)); }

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
    R rest = unit_complement(word);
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
  P shape_, d_, c_;
};

// The map of `Gamma`, with its terms in lanes of type `P`.
template <class Self, class P>
class GammaMap : public OnNormals<Self, LaneOf<P>, 128, PURPOSE_GAMMA, 1> {
 public:
  template <class R, class U>
  TANDEM_FN Attempt<R, MaskOf<R>> judge(Pair<R> z, const U* rest) const {
    GammaParts<R> parts = proposal_(z.z0, rest[0]);
    R value = parts.value * to_lanes<R>(scale_);
    if (!any(proposal_.small())) return {value, parts.missed};
    Exp<R> shrink(at_least(parts.spare * to_lanes<R>(power_), -Exp<R>::REACH));
    return {from_bits<LaneOf<P>>(select(proposal_.small(),
                                        to_bits(shrink.times(value, to_lanes<R>(octaves_))), to_bits(value))),
            parts.missed};
  }

 protected:
  GammaProposal<P> proposal_;
  P scale_;  // for a small shape, without its `octaves_`
  P octaves_, power_;
};

template <class T>
TANDEM_FN const char* gamma_fault(T shape, T scale) {
  static_assert(std::is_floating_point_v<T>, "gammas are float or double");
  if (!is_ordinary(shape)) return "tandem::Gamma: shape must be positive, finite and not subnormal";
  return is_ordinary(scale) ? nullptr : "tandem::Gamma: scale must be positive, finite and not subnormal";
}

}  // namespace detail

// The mean is `shape * scale`. Under tiny shapes many values round to 0; `LogGamma` keeps them.
template <class T>
class Gamma : public detail::GammaMap<Gamma<T>, detail::Rounded<T>> {
 public:
  using Parameters = detail::TypeList<T, T>;
  template <class P>
  struct InLanes : detail::GammaMap<InLanes<P>, P> {};

  TANDEM_FN explicit Gamma(T shape = 1, T scale = 1) : Gamma(detail::Unchecked{}, shape, scale) {
    detail::refuse(fault(shape, scale));
  }

  TANDEM_FN Gamma(detail::Unchecked /*tag*/, T shape, T scale) {
    using namespace detail;
    this->proposal_ = GammaProposal<Rounded<T>>(shape);
    this->scale_ = rounded::fence(scale);
    this->octaves_ = this->power_ = rounded::fence(T(0));
    if (!this->proposal_.small()) return;
    auto parts = split_exponent(this->scale_);
    this->scale_ = parts.m;
    this->octaves_ = parts.n * (T(-1) / OCTAVE<T>);
    this->power_ = exact::div(T(-1), shape);
  }

  static TANDEM_FN const char* fault(T shape, T scale) { return detail::gamma_fault(shape, scale); }
};

// The logarithm of what `Gamma` gives from the same bits, without underflow.
template <class T>
class LogGamma : public detail::OnNormals<LogGamma<T>, T, 128, PURPOSE_GAMMA, 1> {
 public:
  TANDEM_FN explicit LogGamma(T shape = 1, T scale = 1)
      : proposal_(shape),
        log_scale_((-detail::minus_log<1>(detail::Rounded<T>(detail::rounded::fence(scale)))).raw),
        power_(proposal_.small() ? exact::div(T(-1), shape) : detail::rounded::fence(T(0))) {
    detail::refuse(detail::gamma_fault(shape, scale));
  }

  template <class R, class U>
  TANDEM_FN Attempt<R, detail::MaskOf<R>> judge(Pair<R> z, const U* rest) const {
    const detail::GammaParts<R> parts = proposal_(z.z0, rest[0]);
    return {fma(parts.spare, power_, R(log_scale_) - detail::minus_log<1>(parts.value)), parts.missed};
  }

 private:
  detail::GammaProposal<detail::Rounded<T>> proposal_;
  T log_scale_, power_;
};

}  // namespace tandem
