// A normal, given that it lies in [lo, hi]. Either bound may be infinite, and the interval may be far out in
// a tail.
//
//   tandem::fill(where, weights, n, rng, tandem::TruncatedNormal<float>(0, 0.02F, -0.04F, 0.04F));
#pragma once

#include "tandem/distribution/on_normals.hpp"
#include "tandem/math/exp.hpp"

namespace tandem {
namespace detail {

// `origin + step * t`, kept within the bounds as the type `T` can hold them.
template <class T>
struct Placement {
  RealOf<T> origin, step, bottom, top;

  template <class R>
  TANDEM_FN auto operator()(R t) const {
    return narrow<T>(at_most(at_least(fma(t, step, origin), bottom), top));
  }
};

// For an interval with most of the mass: a normal, if it lies in [a, b]. A float has two tries.
template <class T>
struct CentralNormal : OnNormals<CentralNormal<T>, T, 64, PURPOSE_CENTRAL, 1> {
  RealOf<T> a, b;
  Placement<T> place;

  template <class R, class U>
  TANDEM_FN auto judge(Pair<R> z, const U* /*rest*/) const {
    const R chosen = sizeof(a) == 8 ? z.z0 : select(outside(z.z0), z.z1, z.z0);
    return Attempt<decltype(place(chosen)), MaskOf<R>>{place(chosen), outside(chosen)};
  }

  template <class R>
  TANDEM_FN MaskOf<R> outside(R z) const {
    return z < R(a) || R(b) < z;
  }
};

// For the others: the distance `t` from the bound nearer the mean is proposed with a density of `exp(-rate *
// t)`, cut at the far bound, and thinned. A float has two tries.
template <class T>
struct SlopedNormal : Rejection<SlopedNormal<T>, T, 128, PURPOSE_SLOPED> {
  using Real = RealOf<T>;
  using Word = BitsOf<Real>;

  bool flat;   // the rate is 0
  Real mass;   // of the uncut proposal, up to the far bound
  Real reach;  // the width if flat, and else `-1 / rate`
  Real peak;   // where the normal is greatest against the proposal
  Real best;   // the nearest `t` to that
  Placement<T> place;

  template <class U>
  TANDEM_FN auto map(U across, U height) const {
    return finish(propose(across, height));
  }

  template <class U>
  TANDEM_FN auto map(U across, U height, U next_across, U next_height) const {
    const auto first = propose(across, height);
    const auto next = propose(next_across, next_height);
    return finish(
        decltype(first){select(first.missed, next.value, first.value), first.missed && next.missed});
  }

 private:
  template <class U, class R = Like<Real, U>>
  TANDEM_FN Attempt<R, MaskOf<R>> propose(U across, U height) const {
    R t = unit(across);
    if (!flat) t = LogOnePlus<R>(fma(t, -mass, Real(1)), t * -mass).whole();
    t = t * reach;
    const R drop = (R(best) - t) * fma(t + best, Real(0.5), -peak);
    return {t, Exp<R>(at_least(drop, -64)).ordinary() < unit_complement(height)};
  }

  template <class R, class Mask>
  TANDEM_FN auto finish(const Attempt<R, Mask>& t) const {
    return Attempt<decltype(place(t.value)), Mask>{place(t.value), t.missed};
  }
};

}  // namespace detail

// `mean` and `sd` are those of the normal before truncation. A half or bfloat16 is the float, rounded to the
// nearest value within the bounds.
template <class T>
class TruncatedNormal : public Either<detail::CentralNormal<T>, detail::SlopedNormal<T>> {
  using Real = detail::RealOf<T>;
  using R = detail::Rounded<Real>;

 public:
  TANDEM_FN TruncatedNormal(Real mean, Real sd, Real lo, Real hi) : TruncatedNormal::Either{} {
    using namespace detail;
    require(is_finite(mean), "tandem::TruncatedNormal: mean must be finite");
    require(is_ordinary(sd), "tandem::TruncatedNormal: sd must be positive, finite and not subnormal");
    require(!is_nan(lo) && !is_nan(hi) && rank(lo) < rank(hi),
            "tandem::TruncatedNormal: lo must be below hi");
    const Real bottom = round_up<T>(within(lo, largest<Real>()));
    const Real top = round_down<T>(within(hi, largest<Real>()));
    require(rank(bottom) <= rank(top), "tandem::TruncatedNormal: the output type has no value from lo to hi");

    const Real a = in_sds(lo, mean, sd);
    const Real b = in_sds(hi, mean, sd);
    const Real width = in_sds(hi, lo, sd);
    const bool mirrored = rank(b) < -rank(a);
    const Real near = mirrored ? negated(b) : a;
    const bool ok = require(rank(near) < rank(FAR),
                            "tandem::TruncatedNormal: lo and hi must come within 2^40 sd of the mean");
    this->use_second = rank(near) > rank(Real(-0.5)) || rank(width) < rank(Real(2.5));
    this->first.a = a;
    this->first.b = b;
    this->first.place = {rounded::fence(mean), rounded::fence(sd), bottom, top};
    this->second.place = {rounded::fence(mirrored ? hi : lo), rounded::fence(mirrored ? negated(sd) : sd),
                          bottom, top};
    if (this->use_second && ok) slope(near, width);
  }

 private:
  static constexpr Real FAR = 0x1p40;

  static TANDEM_FN Real within(Real x, Real limit) {
    if (detail::magnitude_bits(x) <= detail::magnitude_bits(limit)) return x;
    return detail::rank(x) < 0 ? detail::negated(limit) : limit;
  }

  // `(x - from) / sd`, within `FAR`.
  static TANDEM_FN Real in_sds(Real x, Real from, Real sd) {
    using namespace detail;
    if (!is_finite(x)) return within(x, FAR);
    if (!is_finite(from)) return within(negated(from), FAR);
    const Real whole = exact::sub(x, from);
    if (is_finite(whole)) return within(exact::div(whole, sd), FAR);
    return within(exact::mul(exact::div(exact::fma(x, 0.5F, exact::mul(from, -0.5F)), sd), 2), FAR);
  }

  // Robert's best rate for one bound, unless the middle of the interval comes first.
  TANDEM_FN void slope(R near, R width) {
    using namespace detail;
    auto& sloped = this->second;
    const R peak = at_most(R(2) / (near + sqrt(fma(near, near, Real(4)))), (width * Real(0.5)).raw);
    const R rate = near + peak;
    sloped.flat = rate * width < R(Real(0.125));
    sloped.mass = (R(1) - Exp<R>(-at_most(rate * width, 64)).ordinary()).raw;
    sloped.reach = sloped.flat ? width.raw : (R(-1) / rate).raw;
    sloped.peak = sloped.flat ? negated(near.raw) : peak.raw;
    sloped.best = at_most(at_least(R(sloped.peak), 0), width.raw).raw;
  }
};

}  // namespace tandem
