// Gumbel draws, by inversion. Both tails reach probabilities of 2^-62, so the noise is fit for an argmax over
// many logits.
//
//   tandem::fill(where, ptr, n, rng, tandem::Gumbel<float>(0, 1));
#pragma once

#include "tandem/base/cxx20.hpp"
#include "tandem/math/log.hpp"
#include "tandem/math/open_uniform01.hpp"
#include "tandem/stream/description.hpp"

namespace tandem {
namespace detail {

// `location - scale * ln(-ln u)`. The lowest bit says whether the rest are `u`'s distance from 0 or from 1.
template <class P, class T = LaneOf<P>>
class GumbelSampler : public Sampler<GumbelSampler<P>, T, 64> {
 public:
  using Word = BitsOf<T>;

  TANDEM_FN GumbelSampler(P location, P scale) : location_(location), scale_(scale) {}

  template <class U, class... Rest>
  TANDEM_FN auto map(U low, Rest... rest) const {
    using R = Rebind<T, U>;
    const R distance = to_open_uniform01(low, rest...) * T(0.5);
    const R beyond = R(T(1)) - distance;
    const auto from_zero = (low & U(1)) == U(0);
    const R log =
        LogOnePlus<R>(select(from_zero, distance, beyond), -select(from_zero, beyond, distance)).whole();
    return fma(minus_log<1>(-log), to_lanes<R>(scale_), to_lanes<R>(location_));
  }

 private:
  P location_, scale_;
};

struct GumbelDescription : Description {
  using Types = RealTypes;

  static TANDEM_FN constexpr Metadata metadata() {
    return {.name = "gumbel",
            .cpp_name = "Gumbel",
            .python_name = "gumbel",
            .summary = "Gumbel draws, with the long tail on the right.",
            .usual_type = "f64",
            .examples = "f32 1 2; f64 1 2",
            .parameters = {{"location", "loc", ParameterType::real, Constraint::finite, 0},
                           {"scale", "scale", ParameterType::real, Constraint::not_negative, 1}},
            .density = "exp(-z - exp(-z)) / scale, where z = (x - loc) / scale",
            .method = "Inversion. Both tails reach probabilities of 2^-62."};
  }

  template <class T, unsigned Form, class P>
  static TANDEM_FN GumbelSampler<P> prepare(P location, P scale) {
    return {location, scale};
  }
};

}  // namespace detail

template <detail::FloatOrDouble T>
struct Gumbel : detail::Prepared<detail::GumbelDescription, T> {
  TANDEM_FN explicit Gumbel(T location = 0, T scale = 1) : Gumbel::Prepared(location, scale) {}
};

}  // namespace tandem
