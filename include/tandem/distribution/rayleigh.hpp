// Rayleigh draws: the length of a pair of normals.
//
//   tandem::fill(where, ptr, n, rng, tandem::Rayleigh<float>(scale));
#pragma once

#include "tandem/distribution/by_inversion.hpp"

namespace tandem {
namespace detail {

template <class P, class T = LaneOf<P>>
class RayleighSampler : public ByInversion<RayleighSampler<P>, T> {
 public:
  TANDEM_FN explicit RayleighSampler(P scale) : scale_(magnitude(scale)) {}

  template <class R, class U>
  TANDEM_FN R at(Fractions<R> f, U /*word*/) const {
    return root(exponential_at(f) * T(2)) * to_lanes<R>(scale_);
  }

  // In double; see cpu/map_kernel.hpp.
  static constexpr bool has_halves = sizeof(T) == 8;

  template <class U>
  static TANDEM_FN auto first_half(U word) {
    return reduce_for_log(to_fractions(word).u);
  }

  template <class R>
  TANDEM_FN R second_half(Pair<R> reduced) const {
    return sqrt(minus_log_of_reduced<2>(reduced.z0, reduced.z1)) * to_lanes<R>(scale_);
  }

 private:
  P scale_;
};

struct RayleighDescription : Description {
  using Types = RealTypes;

  static TANDEM_FN constexpr Metadata metadata() {
    return {.name = "rayleigh",
            .cpp_name = "Rayleigh",
            .python_name = "rayleigh",
            .summary = "Rayleigh draws, whose mode is `scale`.",
            .usual_type = "f64",
            .examples = "f32 2; f64 2",
            .parameters = {{"scale", "scale", ParameterType::real, Constraint::not_negative, 1}},
            .density = "x exp(-x^2 / (2 scale^2)) / scale^2, for x >= 0",
            .method = "Inversion."};
  }

  template <class T, unsigned Form, class P>
  static TANDEM_FN RayleighSampler<P> prepare(P scale) {
    return RayleighSampler<P>(scale);
  }
};

}  // namespace detail

template <detail::FloatOrDouble T>
struct Rayleigh : detail::Prepared<detail::RayleighDescription, T> {
  TANDEM_FN explicit Rayleigh(T scale = 1) : Rayleigh::Prepared(scale) {}
};

}  // namespace tandem
