// Angles from von Mises' law, by the rejection method of Best and Fisher.
//
//   tandem::fill(where, ptr, n, rng, tandem::VonMises<float>(mu, kappa));
#pragma once

#include "tandem/base/cxx20.hpp"
#include "tandem/math/angle.hpp"
#include "tandem/math/exp.hpp"
#include "tandem/math/fractions.hpp"
#include "tandem/stream/description.hpp"
#include "tandem/stream/purposes.hpp"
#include "tandem/stream/rejection.hpp"

namespace tandem {
namespace detail {

// The proposal is a wrapped Cauchy: `t`, the tangent of half the angle, is a Cauchy times `narrowing_`. It is
// accepted with the probability `w exp(1 - w)`, where `w = least_ + 2 kappa t^2 / (1 + t^2)`. In this form
// nothing cancels, so one method serves every `kappa`.
template <class P, class T = LaneOf<P>>
class VonMisesSampler
    : public Rejection<VonMisesSampler<P>, T, 16 * sizeof(T), PURPOSE_RETRY<16 * sizeof(T)>> {
 public:
  using Word = BitsOf<T>;

  TANDEM_FN VonMisesSampler(P mu, P kappa) : mu_(principal_angle(mu)) {
    const P held = at_most(kappa, T(0x1p60));
    least_ = (P(T(0.25)) / (sqrt(fma(held, held, T(0.25))) + held)) + T(0.5);
    const P half = least_ * T(0.5);
    narrowing_ = sqrt(half) / sqrt(half + kappa);
    slope_ = least_ * (held / (half + held));  // `2 kappa narrowing_^2`
  }

  template <class U>
  TANDEM_FN Attempt<Rebind<T, U>, MaskOf<U>> map(U angle, U level) const {
    using R = Rebind<T, U>;
    Quotient<R> cauchy = cotangent_at(to_fractions(angle));
    R rise = cauchy.top * to_lanes<R>(narrowing_);
    R share = (cauchy.top * cauchy.top) * reciprocal(fma(rise, rise, cauchy.bottom * cauchy.bottom));
    R w = at_most(fma(share, to_lanes<R>(slope_), to_lanes<R>(least_)), T(64));
    R value = fma(with_sign_from(angle, angle_of(rise, cauchy.bottom)), T(2), to_lanes<R>(mu_));
    return {wrap_once(value), w * Exp<R>(R(T(1)) - w).ordinary() < to_fractions(level).u};
  }

 private:
  P mu_, least_, narrowing_, slope_;
};

struct VonMisesDescription : Description {
  using Types = RealTypes;

  static TANDEM_FN constexpr Metadata metadata() {
    return {.name = "von_mises",
            .cpp_name = "VonMises",
            .python_name = "vonmises",
            .summary = "Angles from -pi to pi, gathered around `mu`.",
            .usual_type = "f64",
            .examples = "f32 1 4; f64 1 4",
            .parameters = {{"mu", "mu", ParameterType::real, Constraint::finite, 0, REQUIRED},
                           {"kappa", "kappa", ParameterType::real, Constraint::not_negative, 1, REQUIRED}},
            .density = "proportional to exp(kappa cos(x - mu))",
            .method = "Best and Fisher's rejection from a wrapped Cauchy, at every `kappa`."};
  }

  template <class T, unsigned Form, class P>
  static TANDEM_FN VonMisesSampler<P> prepare(P mu, P kappa) {
    return {mu, kappa};
  }
};

}  // namespace detail

template <detail::FloatOrDouble T>
struct VonMises : detail::Prepared<detail::VonMisesDescription, T> {
  TANDEM_FN VonMises(T mu, T kappa) : VonMises::Prepared(mu, kappa) {}
};

}  // namespace tandem
