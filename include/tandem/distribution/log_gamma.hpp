// The logarithm of what `Gamma` gives from the same bits, without underflow.
//
//   tandem::fill(where, ptr, n, rng, tandem::LogGamma<float>(shape, scale));
#pragma once

#include "tandem/base/cxx20.hpp"
#include "tandem/distribution/gamma.hpp"

namespace tandem {
namespace detail {

template <class P>
class LogGammaSampler : public OnNormals<LogGammaSampler<P>, LaneOf<P>, 128, PURPOSE_GAMMA, 1> {
 public:
  TANDEM_FN LogGammaSampler(P shape, P scale)
      : proposal_(shape),
        log_scale_(-minus_log<1>(scale)),
        power_(shrinking_power(proposal_.small(), shape)) {}

  template <class R, class U>
  TANDEM_FN Attempt<R, MaskOf<R>> accept(Pair<R> z, const U* rest) const {
    const GammaParts<R> parts = proposal_(z.z0, rest[0]);
    return {fma(parts.spare, to_lanes<R>(power_), to_lanes<R>(log_scale_) - minus_log<1>(parts.value)),
            parts.missed};
  }

 private:
  GammaProposal<P> proposal_;
  P log_scale_, power_;
};

struct LogGammaDescription : Description {
  using Types = RealTypes;

  static TANDEM_FN constexpr Metadata metadata() {
    return {.name = "log_gamma",
            .cpp_name = "LogGamma",
            .python_name = "log_gamma",
            .summary = "Logarithms of gammas, which tiny shapes do not underflow.",
            .usual_type = "f64",
            .examples = "f32 0.001 1; f64 0.001 1",
            .parameters = {{"shape", "shape", ParameterType::real, Constraint::positive_normal, 1, REQUIRED},
                           {"scale", "scale", ParameterType::real, Constraint::positive_normal, 1}},
            .density = "that of ln x, for a gamma x",
            .method = "The logarithm of what the gamma gives from the same bits."};
  }

  template <class T, unsigned Form, class P>
  static TANDEM_FN LogGammaSampler<P> prepare(P shape, P scale) {
    return {shape, scale};
  }
};

}  // namespace detail

template <detail::FloatOrDouble T>
struct LogGamma : detail::Prepared<detail::LogGammaDescription, T> {
  TANDEM_FN explicit LogGamma(T shape = 1, T scale = 1) : LogGamma::Prepared(shape, scale) {}
};

}  // namespace tandem
