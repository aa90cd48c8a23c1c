// Wald, or inverse Gaussian, draws, by the method of Michael, Schucany and Haas.
//
//   tandem::fill(where, ptr, n, rng, tandem::Wald<float>(mean, scale));
#pragma once

#include "tandem/base/cxx20.hpp"
#include "tandem/distribution/on_normals.hpp"
#include "tandem/math/fractions.hpp"

namespace tandem {
namespace detail {

// The square of a normal has two roots, `mean / q` and `mean q`, and a uniform picks one.
template <class P, class T = LaneOf<P>>
class WaldRoots {
 public:
  // A greater ratio changes the law only by events that are too rare to draw.
  TANDEM_FN WaldRoots(P mean, P scale) : ratio_(mean / scale) {
    constexpr T most = sizeof(T) == 4 ? 0x1p80 : 0x1p200;
    const auto is_held = to_bits(P(most)) < to_bits(ratio_);
    mean_ = select_bits(is_held, scale * most, mean);
    ratio_ = select_bits(is_held, P(most), ratio_);
  }

  template <class R, class U>
  TANDEM_FN R pick(R half_square, U side) const {
    R w = half_square * to_lanes<R>(ratio_);
    R held = at_most(w, T(0x1p56));  // from there on the root is `w` itself
    R q = (w + T(1)) + at_least(sqrt(held * (held + T(2))), w);
    auto is_greater = to_fractions(side).u * (q + T(1)) < R(T(1));
    return to_lanes<R>(mean_) * select_bits(is_greater, q, reciprocal(q));
  }

 private:
  P ratio_, mean_;
};

template <class P, class T = LaneOf<P>>
struct WaldSampler : OnNormals<WaldSampler<P>, T, 128, PURPOSE_RETRY<128>, 1>, WaldRoots<P> {
  using WaldRoots<P>::WaldRoots;

  template <class R, class U>
  TANDEM_FN Attempt<R, MaskOf<R>> accept(Pair<R> z, const U* rest) const {
    return {this->pick((z.z0 * z.z0) * 0.5, rest[0]), U(0) < U(0)};
  }
};

// The heavy tail comes from normals near 0, where the float ones are coarse. So this makes the square from a
// length and an angle that are both precise there.
template <class P>
struct WaldSampler<P, float> : Sampler<WaldSampler<P>, float, 128>, WaldRoots<P> {
  using Word = uint32_t;
  using WaldRoots<P>::WaldRoots;

  template <class U>
  TANDEM_FN auto map(U length, U angle, U side, U /*unused*/) const {
    auto sine = sine_at(to_fractions(angle));
    return this->pick(exponential_at(to_fractions(length)) * (sine * sine), side);
  }
};

struct WaldDescription : Description {
  using Types = RealTypes;

  static TANDEM_FN constexpr Metadata metadata() {
    return {.name = "wald",
            .cpp_name = "Wald",
            .python_name = "wald",
            .summary = "Wald, or inverse Gaussian, draws.",
            .usual_type = "f64",
            .examples = "f32 3 2; f64 3 2",
            .parameters = {{"mean", "mean", ParameterType::real, Constraint::positive, 1, REQUIRED},
                           {"scale", "scale", ParameterType::real, Constraint::positive, 1, REQUIRED}},
            .density = "sqrt(scale / (2 pi x^3)) exp(-scale (x - mean)^2 / (2 mean^2 x)), for x > 0",
            .method = "The two roots of Michael, Schucany and Haas."};
  }

  template <class T, unsigned Form, class P>
  static TANDEM_FN WaldSampler<P> prepare(P mean, P scale) {
    return {mean, scale};
  }
};

}  // namespace detail

template <detail::FloatOrDouble T>
struct Wald : detail::Prepared<detail::WaldDescription, T> {
  TANDEM_FN Wald(T mean, T scale) : Wald::Prepared(mean, scale) {}
};

}  // namespace tandem
