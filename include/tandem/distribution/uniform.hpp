// Uniform draws.
//
//   tandem::fill(where, ptr, n, rng, tandem::Uniform<float>(-1, 1));
#pragma once

#include "tandem/math/uniform01.hpp"
#include "tandem/stream/description.hpp"

namespace tandem {

// What `fill` gives without a distribution: any value of bool or an integer type, or a float on [0, 1) that
// is a multiple of 2^-8 (bfloat16), 2^-11 (half), 2^-24 (float) or 2^-53 (double).
template <class T>
struct Standard : Sampler<Standard<T>, T, std::is_same_v<T, bool> ? 1 : 8 * sizeof(T)> {
  static_assert(std::is_arithmetic_v<T> || detail::is_short_float<T>, "tandem cannot fill this type");
  static_assert(sizeof(T) <= 8, "tandem cannot fill this type");
  static constexpr bool is_light = true;

  template <class U>
  TANDEM_FN auto map(U x) const {
    using namespace detail;
    if constexpr (std::is_floating_point_v<T>) {
      return to_uniform01(x);
    } else if constexpr (std::is_same_v<T, half>) {
      // Scaled by 2^-112, a float has the half's exponent field.
      return shr<13>(to_bits(to_real<float>(shr<5>(x)) * 0x1p-123F));
    } else if constexpr (std::is_same_v<T, bfloat16>) {
      return shr<16>(to_bits(to_real<float>(shr<8>(x)) * 0x1p-8F));
    } else {
      return x;
    }
  }
};

namespace detail {

template <class T, class P>
class UniformSampler : public Sampler<UniformSampler<T, P>, T, 8 * sizeof(RealOf<T>)> {
 public:
  static constexpr bool is_light = true;

  TANDEM_FN UniformSampler(P a, P b)
      : low_(a),
        span_(b - a),
        bottom_(round_up<T>(a)),
        top_(round_down<T>(select_bits(sort_key(a) < sort_key(b), next_below(b), b))) {}

  TANDEM_FN bool has_values() const { return !(sort_key(top_) < sort_key(bottom_)); }

  template <class U>
  TANDEM_FN auto map(U x) const {
    using R = Rebind<RealOf<T>, U>;
    const R value = at_most(fma(to_uniform01(x), to_lanes<R>(span_), to_lanes<R>(low_)), to_lanes<R>(top_));
    return narrow<T>(is_short_float<T> ? at_least(value, to_lanes<R>(bottom_)) : value);
  }

 private:
  P low_, span_, bottom_, top_;
};

struct StandardDescription : Description {
  using Types = TypeList<bool, uint8_t, uint16_t, uint32_t, uint64_t, std::int8_t, std::int16_t, int32_t,
                         int64_t, half, bfloat16, float, double>;

  static TANDEM_FN constexpr Metadata metadata() {
    return {/*name=*/"standard",
            /*cpp_name=*/"Standard",
            /*python_name=*/nullptr,
            /*summary=*/"Any value of an integer type, or floats on [0, 1).",
            /*usual_type=*/"u64",
            /*examples=*/"bool; u8; u16; u32; u64; f16; bf16; f32; f64",
            /*parameters=*/{},
            /*density=*/"uniform over the type; for floats, over [0, 1)",
            /*method=*/"The stream's own bits. A float takes the top 8, 11, 24 or 53 as a fraction."};
  }

  // Integers of one width share their kernels.
  template <class T, unsigned Form>
  static TANDEM_FN Standard<std::conditional_t<is_integer<T>, BitsOf<T>, T>> prepare() {
    return {};
  }
};

// The same for floats alone.
struct UnitDescription : StandardDescription {
  using Types = FloatTypes;

  static TANDEM_FN constexpr Metadata metadata() {
    return {/*name=*/"unit",
            /*cpp_name=*/"Standard",
            /*python_name=*/"random",
            /*summary=*/"Floats on [0, 1).",
            /*usual_type=*/"f64",
            /*examples=*/"f32",
            /*parameters=*/{},
            /*density=*/"1 on [0, 1)",
            /*method=*/"The top 8, 11, 24 or 53 bits of a draw, as a fraction."};
  }
};

struct UniformDescription : Description {
  using Types = FloatTypes;

  static TANDEM_FN constexpr Metadata metadata() {
    return {
        /*name=*/"uniform",
        /*cpp_name=*/"Uniform",
        /*python_name=*/"uniform",
        /*summary=*/"Floats on [low, high).",
        /*usual_type=*/"f64",
        /*examples=*/"f16 -1 2; bf16 -1 2; f32 -1 2; f64 -1 2",
        /*parameters=*/
        {{"a", "low", ParameterType::real, Constraint::finite, 0},
         {"b", "high", ParameterType::real, Constraint::finite, 1}},
        /*density=*/"1 / (high - low) on [low, high)",
        /*method=*/"A standard uniform, scaled.",
        /*limits=*/"The type must hold both bounds, and their difference must be finite and not negative."};
  }

  template <class T>
  static TANDEM_FN const char* cross_check(RealOf<T> a, RealOf<T> b) {
    if (ordered_bits(a) > ordered_bits(b)) return "a must not exceed b (low must not exceed high)";
    if (!is_finite(exact::sub(b, a))) return "b - a (high - low) must be finite";
    if constexpr (is_short_float<T>) {
      if (!rounds_to_finite<T>(a) || !rounds_to_finite<T>(b))
        return "the output type cannot hold a bound this large";
      if (!prepare<T, 0>(to_lane(a), to_lane(b)).has_values())
        return "the output type has no value within the bounds";
    }
    return nullptr;
  }

  template <class T, unsigned Form, class P>
  static TANDEM_FN UniformSampler<T, P> prepare(P a, P b) {
    return {a, b};
  }
};

}  // namespace detail

// `fma(u, b - a, a)` on [a, b): where that rounds to `b`, the next value below. With `a == b` it gives `a`. A
// half or bfloat16 is the float, rounded to the nearest value within the bounds.
template <class T>
struct Uniform : detail::Prepared<detail::UniformDescription, T> {
  static_assert(std::is_floating_point_v<detail::RealOf<T>>, "Uniform is for floats; see UniformInt");

  TANDEM_FN explicit Uniform(detail::RealOf<T> a = 0, detail::RealOf<T> b = 1) : Uniform::Prepared(a, b) {}
};

}  // namespace tandem
