// Draws from a triangular density, by inversion.
//
//   tandem::fill(where, ptr, n, rng, tandem::Triangular<float>(left, mode, right));
#pragma once

#include "tandem/distribution/by_inversion.hpp"

namespace tandem {
namespace detail {

// A value is `sqrt(u * share) * width` from an end, where `share` is the part of the width on that side of
// the mode.
template <class P, class T = LaneOf<P>>
class TriangularSampler : public ByInversion<TriangularSampler<P>, T> {
 public:
  TANDEM_FN TriangularSampler(P left, P mode, P right) : left_(left), right_(right) {
    // The width is kept times a power of two, so that it neither overflows nor is subnormal.
    const P size = at_least(magnitude(left), magnitude(right));
    const P factor = select_bits(size < P(T(0x1p-60)), P(T(0x1p26)), P(T(0.5)));
    width_ = (right * factor) - (left * factor);
    left_share_ = ((mode * factor) - (left * factor)) / width_;
    const P restore = P(T(1)) / (factor * factor);
    left_area_ = left_share_ * restore;
    right_area_ = (((right * factor) - (mode * factor)) / width_) * restore;
  }

  template <class R, class U>
  TANDEM_FN R at(Fractions<R> f, U /*word*/) const {
    auto is_left = f.u < to_lanes<R>(left_share_);
    R reach = root(select_bits(is_left, f.u * to_lanes<R>(left_area_), f.v * to_lanes<R>(right_area_)));
    R value = fma(select_bits(is_left, reach, negate(reach)), to_lanes<R>(width_),
                  select_bits(is_left, to_lanes<R>(left_), to_lanes<R>(right_)));
    return at_most(at_least(value, to_lanes<R>(left_)), to_lanes<R>(right_));
  }

 private:
  P left_, right_, width_, left_share_, left_area_, right_area_;
};

struct TriangularDescription : Description {
  using Types = RealTypes;

  static TANDEM_FN constexpr Metadata metadata() {
    return {.name = "triangular",
            .cpp_name = "Triangular",
            .python_name = "triangular",
            .summary = "Draws from `left` to `right`, whose density peaks at `mode`.",
            .usual_type = "f64",
            .examples = "f32 -1 0.5 3; f64 -1 0.5 3",
            .parameters = {{"left", "left", ParameterType::real, Constraint::finite, 0, REQUIRED},
                           {"mode", "mode", ParameterType::real, Constraint::finite, 0.5, REQUIRED},
                           {"right", "right", ParameterType::real, Constraint::finite, 1, REQUIRED}},
            .density = "a triangle over [left, right], with its top at mode",
            .method = "Inversion.",
            .limits = "`left <= mode <= right`, and `left < right`."};
  }

  template <class T>
  static TANDEM_FN const char* cross_check(T left, T mode, T right) {
    if (ordered_bits(left) > ordered_bits(mode)) return "left must not exceed mode";
    if (ordered_bits(mode) > ordered_bits(right)) return "mode must not exceed right";
    return ordered_bits(left) == ordered_bits(right) ? "left must be less than right" : nullptr;
  }

  template <class T, unsigned Form, class P>
  static TANDEM_FN TriangularSampler<P> prepare(P left, P mode, P right) {
    return {left, mode, right};
  }
};

}  // namespace detail

template <detail::FloatOrDouble T>
struct Triangular : detail::Prepared<detail::TriangularDescription, T> {
  TANDEM_FN Triangular(T left, T mode, T right) : Triangular::Prepared(left, mode, right) {}
};

}  // namespace tandem
