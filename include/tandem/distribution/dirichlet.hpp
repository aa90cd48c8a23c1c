// Dirichlet vectors: gammas over their sum. fill/vector_distributions.hpp has the public class.
#pragma once

#include "tandem/distribution/gamma.hpp"
#include "tandem/math/whole_range.hpp"
#include "tandem/stream/vectors.hpp"

namespace tandem::detail {

// Under tiny shapes every gamma of a vector may underflow. So a raw value is either positive, and is the
// gamma times `SCALE`, which keeps a sum finite; or it is negative, and is the logarithm of a tiny gamma
// times `LOG_SCALE`, which keeps that finite.
template <class T>
struct DirichletCode {
  static constexpr T SCALE = 0x1p-40;
  static constexpr T LOG_SCALE = 0x1p-60;
  static constexpr T LEAST_LOG = -32;
};

template <class P, class T = LaneOf<P>>
class DirichletSampler : public OnNormals<DirichletSampler<P>, T, 128, PURPOSE_GAMMA, 1> {
  using Code = DirichletCode<T>;

 public:
  TANDEM_FN explicit DirichletSampler(P alpha) : alpha_(alpha), proposal_(alpha) {}

  template <class R, class U>
  TANDEM_FN Attempt<R, MaskOf<R>> accept(Pair<R> z, const U* rest) const {
    GammaParts<R> parts = proposal_(z.z0, rest[0]);
    R raw = parts.value * Code::SCALE;
    if (!any(proposal_.small())) return {raw, parts.missed};
    const auto is_none = is_zero(alpha_);
    const P power = P(-Code::LOG_SCALE) / select_bits(proposal_.small() && !is_none, alpha_, P(T(1)));
    R log = parts.spare * to_lanes<R>(power);
    constexpr T least = Code::LEAST_LOG * Code::LOG_SCALE;
    R small = Exp<R>(at_least(log, least) * (1 / Code::LOG_SCALE)).ordinary() * raw;
    auto is_tiny = log < R(least);
    if (any(is_tiny))
      small = select_bits(is_tiny, fma(minus_log<1>(parts.value), -Code::LOG_SCALE, log), small);
    small = select_bits(is_none, R(-largest<T>()), small);
    return {select_bits(proposal_.small(), small, raw), parts.missed};
  }

 private:
  P alpha_;
  GammaProposal<P> proposal_;
};

template <class T>
struct DirichletLaw {
  using value_type = T;
  static constexpr unsigned vectors = 4;

  template <class Vector, class R = typename Vector::Lanes>
  static TANDEM_FN void finish(const Vector& v) {
    auto has_logs = R(T(1)) < R(T(0));
    R total = sum(v, has_logs);
    if (any(has_logs)) {
      divide_by_greatest(v, has_logs);
      total = sum(v, has_logs);
    }
    // The sum is 0 only if every shape is.
    R inverse = reciprocal(at_least(total, T(0x1p-120)));
    for (uint64_t j = 0; j < v.length; ++j) v.set(j, v.get(j) * inverse);
  }

 private:
  using Code = DirichletCode<T>;

  // In blocks of 32 and of 1024, so that a long sum keeps its precision.
  template <class Vector, class R = typename Vector::Lanes>
  static TANDEM_FN R sum(const Vector& v, MaskOf<R>& has_logs) {
    R total = opaque_zero<R>();
    for (uint64_t j = 0; j < v.length;) {
      R outer = opaque_zero<R>();
      for (const uint64_t end = least(j + 1024, v.length); j < end;) {
        R inner = opaque_zero<R>();
        for (const uint64_t stop = least(j + 32, end); j < stop; ++j) {
          R raw = v.get(j);
          has_logs = has_logs || raw < R(T(0));
          inner = inner + raw;
        }
        outer = outer + inner;
      }
      total = total + outer;
    }
    return total;
  }

  template <class Vector, class R = typename Vector::Lanes>
  static TANDEM_FN void divide_by_greatest(const Vector& v, MaskOf<R> has_logs) {
    R greatest = -largest<T>() / 2;
    for (uint64_t j = 0; j < v.length; ++j) greatest = at_least(greatest, v.get(j));
    auto is_plain = R(T(0)) < greatest;
    R plain = select_bits(is_plain, greatest, R(T(1)));
    R inverse = reciprocal(plain);
    R top = select_bits(is_plain, minus_log<1>(plain * (1 / Code::SCALE)) * -Code::LOG_SCALE, greatest);
    for (uint64_t j = 0; j < v.length; ++j) {
      R raw = v.get(j);
      auto is_log = raw < R(T(0));
      R log = at_least(select_bits(is_log, raw, top) - top, -Exp<R>::REACH * Code::LOG_SCALE);
      R share = select_bits(is_log, exponential_of(log * (1 / Code::LOG_SCALE)), raw * inverse);
      v.set(j, select_bits(has_logs, share, raw));
    }
  }
};

struct DirichletDescription : VectorDescription {
  using Types = RealTypes;
  using Raw = DirichletDescription;
  template <class T>
  using Law = DirichletLaw<T>;

  static TANDEM_FN constexpr Metadata metadata() {
    return {.name = "dirichlet",
            .cpp_name = "Dirichlet",
            .python_name = "dirichlet",
            .summary = "Vectors of shares that sum to 1. A component whose `alpha` is 0 is 0.",
            .usual_type = "f64",
            .examples = "f32 0.001,0.01,0; f32 0.5,2,8; f64 0.001,0.01,0; f64 0.5,2,8",
            .parameters = {{"alpha", "alpha", ParameterType::real, Constraint::not_negative, 1, REQUIRED, 1}},
            .density = "proportional to the product of x[j]^(alpha[j] - 1)",
            .method = "Gammas over their sum, in logarithms where they would underflow."};
  }

  template <class T, unsigned Form, class P>
  static TANDEM_FN DirichletSampler<P> prepare(P alpha) {
    return DirichletSampler<P>(alpha);
  }
};

}  // namespace tandem::detail
