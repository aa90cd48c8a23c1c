// A normal, given that it lies in [lo, hi]. Either bound may be infinite, and the interval may be far out in
// a tail.
//
//   tandem::fill(where, weights, n, rng, tandem::TruncatedNormal<float>(0, 0.02F, -0.04F, 0.04F));
#pragma once

#include "tandem/base/cxx20.hpp"
#include "tandem/distribution/on_normals.hpp"
#include "tandem/math/exp.hpp"

namespace tandem {
namespace detail {

// The bounds as a standard normal sees them, and as the type `T` can hold them.
template <class T, class P>
class Interval {
  using Real = RealOf<T>;
  using U = Rebind<BitsOf<Real>, P>;

 public:
  static constexpr Real FAR = 0x1p40;

  TANDEM_FN Interval(P mean, P sd, P lo, P hi)
      : a(in_sds(lo, mean, sd)),
        b(in_sds(hi, mean, sd)),
        width(in_sds(hi, lo, sd)),
        bottom(round_up<T>(within(lo, largest<Real>()))),
        top(round_down<T>(within(hi, largest<Real>()))) {}

  // Whether `hi` is the bound nearer the mean.
  TANDEM_FN MaskOf<U> mirrored() const { return sort_key(b) < sort_key(negate(a)); }
  TANDEM_FN P near() const { return select_bits(mirrored(), negate(b), a); }

  P a, b, width;  // in sds, within `FAR` of 0
  P bottom, top;

 private:
  static TANDEM_FN MaskOf<U> is_infinite(P x) { return to_bits(magnitude(x)) == U(Format<Real>::infinity); }

  static TANDEM_FN P within(P x, Real limit) {
    return select_bits(to_bits(P(limit)) < to_bits(magnitude(x)), flip_sign(P(limit), to_bits(x)), x);
  }

  // `(x - from) / sd`. No infinity enters the arithmetic, since fast math may assume that there is none.
  static TANDEM_FN P in_sds(P x, P from, P sd) {
    const P end = within(x, largest<Real>());
    const P start = within(from, largest<Real>());
    const P distance = end - start;
    P sds = distance / sd;
    if (TANDEM_RARELY(any(is_infinite(distance)))) {
      const P half_distance = fma(end, Real(0.5), start * Real(-0.5));
      sds = select_bits(is_infinite(distance), (half_distance / sd) * Real(2), sds);
    }
    return within(select_bits(is_infinite(x), x, select_bits(is_infinite(from), negate(from), sds)), FAR);
  }
};

// `origin + step * t`, kept within the bounds.
template <class T, class P>
struct Placement {
  P origin, step, bottom, top;

  template <class R>
  TANDEM_FN auto operator()(R t) const {
    const R value = fma(t, to_lanes<R>(step), to_lanes<R>(origin));
    return narrow<T>(at_most(at_least(value, to_lanes<R>(bottom)), to_lanes<R>(top)));
  }
};

// For an interval with most of the mass: a normal, if it lies in [a, b]. A float has two tries.
template <class T, class P>
class CentralNormal : public OnNormals<CentralNormal<T, P>, T, 64, PURPOSE_CENTRAL, 1> {
 public:
  CentralNormal() = default;

  TANDEM_FN CentralNormal(P mean, P sd, P lo, P hi) {
    const Interval<T, P> interval(mean, sd, lo, hi);
    a_ = interval.a;
    b_ = interval.b;
    place_ = {mean, sd, interval.bottom, interval.top};
  }

  template <class R, class U>
  TANDEM_FN auto accept(Pair<R> z, const U* /*rest*/) const {
    const R chosen = sizeof(RealOf<T>) == 8 ? z.z0 : select(outside(z.z0), z.z1, z.z0);
    return Attempt<decltype(place_(chosen)), MaskOf<R>>{place_(chosen), outside(chosen)};
  }

 private:
  template <class R>
  TANDEM_FN MaskOf<R> outside(R z) const {
    return z < to_lanes<R>(a_) || to_lanes<R>(b_) < z;
  }

  P a_, b_;
  Placement<T, P> place_;
};

// For the others: the distance `t` from the bound nearer the mean is proposed with a density of `exp(-rate *
// t)`, cut at the far bound, and thinned. A float has two tries.
template <class T, class P>
class SlopedNormal : public Rejection<SlopedNormal<T, P>, T, 128, PURPOSE_SLOPED> {
  using Real = RealOf<T>;

 public:
  using Word = BitsOf<Real>;

  SlopedNormal() = default;

  // The rate is Robert's best for one bound, unless the middle of the interval comes first.
  TANDEM_FN SlopedNormal(P mean, P sd, P lo, P hi) {
    const Interval<T, P> interval(mean, sd, lo, hi);
    const P near = interval.near();
    const P width = interval.width;
    const P peak = at_most(P(Real(2)) / (near + sqrt(fma(near, near, Real(4)))), width * Real(0.5));
    const P rate = near + peak;
    flat_ = rate * width < P(Real(0.125));
    mass_ = P(Real(1)) - Exp<P>(-at_most(rate * width, Real(64))).ordinary();
    reach_ = select_bits(flat_, width, P(Real(-1)) / rate);
    peak_ = select_bits(flat_, negate(near), peak);
    best_ = at_most(at_least(peak_, Real(0)), width);
    place_ = {select_bits(interval.mirrored(), hi, lo), select_bits(interval.mirrored(), negate(sd), sd),
              interval.bottom, interval.top};
  }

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
  template <class U, class R = Rebind<Real, U>>
  TANDEM_FN Attempt<R, MaskOf<R>> propose(U across, U height) const {
    R t = to_uniform01(across);
    if (any(!flat_)) {
      const R loss = to_lanes<R>(-mass_);
      t = select(flat_, t, LogOnePlus<R>(fma(t, loss, Real(1)), t * loss).whole());
    }
    t = t * to_lanes<R>(reach_);
    const R best = to_lanes<R>(best_);
    const R drop = (best - t) * fma(t + best, Real(0.5), to_lanes<R>(-peak_));
    return {t, Exp<R>(at_least(drop, Real(-64))).ordinary() < one_minus_uniform01(height)};
  }

  template <class R, class Mask>
  TANDEM_FN auto finish(const Attempt<R, Mask>& t) const {
    return Attempt<decltype(place_(t.value)), Mask>{place_(t.value), t.missed};
  }

  MaskOf<P> flat_;  // the rate is 0
  P mass_;          // of the uncut proposal, up to the far bound
  P reach_;         // the width if flat, and else `-1 / rate`
  P peak_;          // where the normal is greatest against the proposal
  P best_;          // the nearest `t` to that
  Placement<T, P> place_;
};

struct TruncatedNormalDescription : Description {
  using Types = FloatTypes;
  template <class T>
  static constexpr unsigned forms = 2;

  static TANDEM_FN constexpr Metadata metadata() {
    return {
        .name = "truncated_normal",
        .cpp_name = "TruncatedNormal",
        .python_name = "truncated_normal",
        .summary =
            "Normals, given that they lie in [low, high]. The bounds are values, not multiples of `scale`.",
        .usual_type = "f64",
        .examples =
            "f16 0 1 -2 2; f16 0 1 0.1 0.7; bf16 0 0.02 -0.04 0.04; bf16 0 1 -9 -1; "
            "f32 0 1 -2 2; f32 0 1 -1 1; f32 1 2 7 inf; f64 0 1 -2 2; f64 0 1 -1 1; f64 1 2 -inf -5",
        .parameters = {{"mean", "loc", ParameterType::real, Constraint::finite, 0, REQUIRED},
                       {"sd", "scale", ParameterType::real, Constraint::positive_normal, 1, REQUIRED},
                       {"lo", "low", ParameterType::real, Constraint::none, -2, REQUIRED},
                       {"hi", "high", ParameterType::real, Constraint::none, 2, REQUIRED}},
        .density = "proportional to the normal's, from low to high",
        .method = "Rejection from normals near the middle, and elsewhere from exponentials or uniforms.",
        .limits =
            "`low < high`. The bounds may be infinite, and must come within 2^40 standard deviations of the "
            "mean."};
  }

  template <class T, class Real>
  static TANDEM_FN const char* cross_check(Real mean, Real sd, Real lo, Real hi) {
    if (is_nan(lo) || is_nan(hi) || ordered_bits(lo) >= ordered_bits(hi)) return "lo must be below hi";
    const auto interval = interval_of<T>(mean, sd, lo, hi);
    if (sort_key(interval.top) < sort_key(interval.bottom))
      return "the output type has no value from lo to hi";
    if (ordered_bits(interval.near().raw) >= ordered_bits(Real{interval.FAR}))
      return "lo and hi must come within 2^40 sd of the mean";
    if constexpr (is_short_float<T>) {
      if (overflows<T>(mean, sd, lo, hi) || overflows<T>(negated(mean), sd, negated(hi), negated(lo)))
        return "the output type cannot hold values this large";
    }
    return nullptr;
  }

  template <class T, class Real>
  static TANDEM_FN bool use_second(Real mean, Real sd, Real lo, Real hi) {
    const auto interval = interval_of<T>(mean, sd, lo, hi);
    return ordered_bits(interval.near().raw) > ordered_bits(Real(-0.5)) ||
           ordered_bits(interval.width.raw) < ordered_bits(Real(2.5));
  }

  template <class T, unsigned Form, class P>
  static TANDEM_FN std::conditional_t<Form == 0, CentralNormal<T, P>, SlopedNormal<T, P>> prepare(P mean,
                                                                                                  P sd, P lo,
                                                                                                  P hi) {
    return {mean, sd, lo, hi};
  }

 private:
  template <class T, class Real>
  static TANDEM_FN Interval<T, Rounded<Real>> interval_of(Real mean, Real sd, Real lo, Real hi) {
    return {to_lane(mean), to_lane(sd), to_lane(lo), to_lane(hi)};
  }

  // Whether values would pile up on the type's largest. A far bound alone is harmless: values end within 6 sd
  // of the mean, or of the near bound.
  template <class T>
  static TANDEM_FN bool overflows(float mean, float sd, float lo, float hi) {
    const float reach = exact::fma(sd, 6, ordered_bits(lo) > ordered_bits(mean) ? lo : mean);
    return ordered_bits(hi) > 0 && !rounds_to_finite<T>(hi) && ordered_bits(reach) > 0 &&
           !rounds_to_finite<T>(reach);
  }
};

}  // namespace detail

// `mean` and `sd` are those of the normal before truncation. A half or bfloat16 is the float, rounded to the
// nearest value within the bounds.
template <class T>
struct TruncatedNormal : detail::Prepared<detail::TruncatedNormalDescription, T> {
  using Real = detail::RealOf<T>;
  static_assert(std::is_floating_point_v<Real>, "TruncatedNormal is for floats");

  TANDEM_FN TruncatedNormal(Real mean, Real sd, Real lo, Real hi)
      : TruncatedNormal::Prepared(mean, sd, lo, hi) {}
};

}  // namespace tandem
