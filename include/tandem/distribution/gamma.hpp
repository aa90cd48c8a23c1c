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
template <class T>
class GammaProposal {
 public:
  TANDEM_FN explicit GammaProposal(T shape)
      : small_(rank(shape) < rank(T(1))),
        d_(exact::add(shape, small_ ? T(0.6666666666666666) : T(-0.3333333333333333))),
        c_(exact::div(T(0.3333333333333333), exact::sqrt(d_))) {}

  TANDEM_FN bool small() const { return small_; }

  template <class R, class U>
  TANDEM_FN GammaParts<R> operator()(R z, U word) const {
    const R raw = z * c_;
    const auto possible = R(T(-1)) < raw;
    const R y = select(possible, raw, R(T(0)));
    const R x = y + T(1);
    const R beyond_cubic = fma(y * y, fma(y, T(-0.3333333333333333), T(0.5)), LogOnePlus<R>(x, y).excess());
    const R spare = fma(beyond_cubic * d_, T(3), minus_log<1>(unit_complement(word)));
    // `d x^3`, in the form that is precise for this `y`
    const R value = select(y < R(T(-0.25)), (x * x) * (x * d_), fma(y * fma(y, y + T(3), T(3)), d_, d_));
    return {value, magnitude(spare), !possible || spare < R(T(0))};
  }

 private:
  bool small_;
  T d_, c_;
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
class Gamma : public detail::OnNormals<Gamma<T>, T, 128, PURPOSE_GAMMA, 1> {
 public:
  using Parameters = detail::TypeList<T, T>;

  TANDEM_FN explicit Gamma(T shape = 1, T scale = 1) : Gamma(detail::Unchecked{}, shape, scale) {
    detail::refuse(fault(shape, scale));
  }

  TANDEM_FN Gamma(detail::Unchecked /*tag*/, T shape, T scale)
      : proposal_(shape), scale_(detail::rounded::fence(scale)) {
    if (!proposal_.small()) return;
    const auto parts = detail::split_exponent(detail::Rounded<T>(scale_));
    scale_ = parts.m.raw;
    octaves_ = (parts.n * (T(-2) * T{detail::UNIT_SPACING<T>})).raw;
    power_ = exact::div(T(-1), shape);
  }

  static TANDEM_FN const char* fault(T shape, T scale) { return detail::gamma_fault(shape, scale); }

  template <class R, class U>
  TANDEM_FN Attempt<R, detail::MaskOf<R>> judge(Pair<R> z, const U* rest) const {
    using namespace detail;
    const GammaParts<R> parts = proposal_(z.z0, rest[0]);
    const R value = parts.value * scale_;
    if (!proposal_.small()) return {value, parts.missed};
    return {Exp<R>(at_least(parts.spare * power_, -Exp<R>::REACH)).times(value, octaves_), parts.missed};
  }

 private:
  detail::GammaProposal<T> proposal_;
  T scale_;  // for a small shape, without its `octaves_`
  T octaves_ = 0;
  T power_ = 0;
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
  detail::GammaProposal<T> proposal_;
  T log_scale_, power_;
};

}  // namespace tandem
