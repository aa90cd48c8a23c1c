// Normal draws. Floats come in pairs and end at 5.77 standard deviations; doubles come from a ziggurat.
//
//   tandem::fill(where, ptr, n, rng, tandem::Normal<float>(mean, sd));
#pragma once

#include "tandem/distribution/exponential.hpp"
#include "tandem/distribution/ziggurat_table.hpp"
#include "tandem/math/circle.hpp"
#include "tandem/stream/purposes.hpp"

namespace tandem {

// What `fill_normal` gives.
template <class T>
struct StandardNormal;

template <>
struct StandardNormal<float> : Sampler<StandardNormal<float>, float, 32, 2> {
  static constexpr bool aligns_when_empty = false;

  template <class U>
  static TANDEM_FN Pair<detail::Rebind<float, U>> map(U a, U b) {
    using namespace detail;
    return on_circle(sqrt_in_range(minus_log<2>(one_minus_uniform01(a))), b);
  }
};

template <>
struct StandardNormal<double> : Sampler<StandardNormal<double>, double, 64> {
  static constexpr bool can_miss = true;
  static constexpr bool is_from_ziggurat = true;  // see cpu/wedges.hpp
  static constexpr uint64_t purpose = PURPOSE_NORMAL64;
  static constexpr unsigned table_bytes = detail::ZIGGURAT_LAYERS * sizeof(detail::TableRow);
  static TANDEM_FN bool misses_rarely() { return true; }

  template <class Place>
  static TANDEM_FN const detail::TableRow* table(Place&& place) {
    return place(detail::ziggurat_layers(), detail::ZIGGURAT_LAYERS);
  }

  template <class U>
  static TANDEM_FN Attempt<detail::Rebind<double, U>, detail::MaskOf<U>> map(const detail::TableRow* layers,
                                                                             U r) {
    using namespace detail;
    const Pair<U> layer = lookup_row(layers, r & U(ZIGGURAT_LAYERS - 1));
    const auto across = top_bits(r);
    return {flip_sign(across * from_bits<double>(layer.z0), shl<53>(r)),
            from_bits<double>(layer.z1) < across};
  }

  // The height that `draw` picks between the floor and the ceiling of the layer of `r`.
  template <class U>
  static TANDEM_FN detail::Rebind<double, U> height_in_wedge(U r, U draw) {
    using namespace detail;
    const U layer = r & U(ZIGGURAT_LAYERS - 1);
    const auto floor = from_bits<double>(lookup(ziggurat_heights(), layer));
    const auto ceiling = from_bits<double>(lookup(ziggurat_heights() + 1, layer));
    return floor + (to_uniform01(draw) * (ceiling - floor));
  }

  template <class Fallback>
  static TANDEM_FN double retry(Fallback& fallback, const uint64_t* words) {
    using namespace detail;
    uint64_t r = words[0];
    using R = Rounded<double>;
    // One loop with one draw in it, since each place that draws holds a copy of the engine.
    enum { WEDGE, TAIL_X, TAIL_Y, AGAIN } need = r % ZIGGURAT_LAYERS == 0 ? TAIL_X : WEDGE;
    R x = map(ziggurat_layers(), r).value;
    for (;;) {
      const uint64_t draw = fallback.template bits<64>();
      if (need == AGAIN) {
        r = draw;
        auto attempt = map(ziggurat_layers(), r);
        x = attempt.value;
        if (!attempt.missed) return x.raw;
        need = r % ZIGGURAT_LAYERS == 0 ? TAIL_X : WEDGE;
        continue;
      }
      const R log = minus_log<2>(need == WEDGE ? height_in_wedge(r, draw) : one_minus_uniform01(draw));
      const R edge = from_bits<double>(uint64_t{ZIGGURAT_EDGE_BITS});
      if (need == TAIL_X) {
        x = (log * 0.5) / edge;
        need = TAIL_Y;
      } else if (need == TAIL_Y) {
        if (!(log < x * x)) return flip_sign(edge + x, shl<53>(r)).raw;
        need = TAIL_X;
      } else {
        if (x * x < log) return x.raw;
        need = AGAIN;
      }
    }
  }
};

namespace detail {

// A sampler that passes each standard normal through `Self::shape`. Elements have the standard normals' bits,
// pairs and fallback streams.
template <class Self, class T, class Real = RealOf<T>>
struct FromNormal : Sampler<Self, T, StandardNormal<Real>::width, StandardNormal<Real>::values> {
  using Source = StandardNormal<Real>;
  static constexpr bool can_miss = Source::can_miss;
  static constexpr bool is_from_ziggurat = can_miss;
  static constexpr bool aligns_when_empty = Source::aligns_when_empty;
  static constexpr unsigned table_bytes = Source::table_bytes;
  static constexpr uint64_t purpose = PURPOSE_NORMAL64;
  static TANDEM_FN bool misses_rarely() { return true; }

  template <class Place>
  static TANDEM_FN auto table(Place&& place) {
    return Source::table(place);
  }

  template <class U>
  TANDEM_FN auto map(U a, U b) const {
    const auto z = Source::map(a, b);
    return Pair<decltype(self().shape(z.z0))>{self().shape(z.z0), self().shape(z.z1)};
  }

  template <class U>
  TANDEM_FN auto map(const TableRow* layers, U r) const {
    auto attempt = Source::map(layers, r);
    attempt.value = self().shape(attempt.value);
    return attempt;
  }

  template <class Fallback>
  TANDEM_FN T retry(Fallback& fallback, const uint64_t* words) const {
    return self().shape(Rounded<Real>(Source::retry(fallback, words))).raw;
  }

 private:
  TANDEM_FN const Self& self() const { return static_cast<const Self&>(*this); }
};

template <class T, class P = Rounded<RealOf<T>>>
class NormalSampler : public FromNormal<NormalSampler<T, P>, T> {
  using Real = RealOf<T>;

 public:
  // Adding -0.0 changes nothing, where adding 0.0 would turn a `z` of -0.0 into 0.0.
  TANDEM_FN NormalSampler(P mean, P sd) : sd_(sd) {
    using U = decltype(to_bits(mean));
    const auto standard = to_bits(magnitude(mean)) == U(0) && to_bits(sd) == to_bits(P(Real(1)));
    mean_ = select_bits(standard, negate(opaque_zero<P>()), mean);
  }

  template <class R>
  TANDEM_FN auto shape(R z) const {
    return narrow<T>(fma(z, to_lanes<R>(sd_), to_lanes<R>(mean_)));
  }

 private:
  P mean_, sd_;
};

struct StandardNormalDescription : Description {
  using Types = FloatTypes;

  static TANDEM_FN constexpr Metadata metadata() {
    return {/*name=*/"standard_normal",
            /*cpp_name=*/"StandardNormal",
            /*python_name=*/"standard_normal",
            /*summary=*/"Normals with mean 0 and standard deviation 1.",
            /*usual_type=*/"f64",
            /*examples=*/"f32; f64",
            /*parameters=*/{},
            /*density=*/"exp(-x^2 / 2) / sqrt(2 pi)",
            /*method=*/
            "A ziggurat in double. Floats come in pairs, by Box and Muller's method, and end at 5.77."};
  }

  template <class T, unsigned Form>
  static TANDEM_FN std::conditional_t<is_short_float<T>, NormalSampler<T>, StandardNormal<T>> prepare() {
    return StandardNormal<T>();
  }
};

struct NormalDescription : Description {
  using Types = FloatTypes;

  static TANDEM_FN constexpr Metadata metadata() {
    return {/*name=*/"normal",
            /*cpp_name=*/"Normal",
            /*python_name=*/"normal",
            /*summary=*/"Normals with mean `loc` and standard deviation `scale`.",
            /*usual_type=*/"f64",
            /*examples=*/"f16 1.5 3; bf16 0 0.02; f32 1.5 3; f64 1.5 3",
            /*parameters=*/
            {{"mean", "loc", ParameterType::real, Constraint::finite, 0},
             {"sd", "scale", ParameterType::real, Constraint::not_negative, 1}},
            /*density=*/"exp(-z^2 / 2) / (scale sqrt(2 pi)), where z = (x - loc) / scale",
            /*method=*/"A standard normal, scaled."};
  }

  template <class T, unsigned Form, class P>
  static TANDEM_FN NormalSampler<T, P> prepare(P mean, P sd) {
    return {mean, sd};
  }
};

}  // namespace detail

// `fma(sd, z, mean)`. `Normal(0, 1)` is `z` itself, -0.0 included. A half or bfloat16 is the float, rounded.
template <class T>
struct Normal : detail::Prepared<detail::NormalDescription, T> {
  static_assert(std::is_floating_point_v<detail::RealOf<T>>, "Normal is for floats");

  TANDEM_FN explicit Normal(detail::RealOf<T> mean = 0, detail::RealOf<T> sd = 1)
      : Normal::Prepared(mean, sd) {}
};

// For half and bfloat16.
template <class T>
struct StandardNormal : detail::NormalSampler<T> {
  static_assert(detail::is_short_float<T>, "StandardNormal is for floats");

  TANDEM_FN StandardNormal()
      : detail::NormalSampler<T>(detail::prepare<detail::NormalDescription, T>(0.0F, 1.0F)) {}
};

}  // namespace tandem
