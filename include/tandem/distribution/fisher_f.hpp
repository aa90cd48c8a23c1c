// Draws from the F distribution: the quotient of two gammas, each over its mean.
//
//   tandem::fill(where, ptr, n, rng, tandem::FisherF<float>(dfnum, dfden));
#pragma once

#include "tandem/distribution/gamma_quotient.hpp"

namespace tandem {
namespace detail {

template <class P, class T = LaneOf<P>>
class FisherFSampler
    : public OnNormals<FisherFSampler<P>, T, 32 * sizeof(T), PURPOSE_RETRY<32 * sizeof(T)>, 2> {
 public:
  TANDEM_FN FisherFSampler(P dfnum, P dfden)
      : quotient_(dfnum, dfden),
        top_(quotient_.top_shape()),
        bottom_(quotient_.bottom_shape()),
        ratio_(quotient_.bottom_shape() / quotient_.top_shape()) {
    if (any(has_small())) quotient_.prepare_logs(dfnum, dfden, top_.small());
  }

  template <class R, class U>
  TANDEM_FN Attempt<R, MaskOf<R>> accept(Pair<R> z, const U* rest) const {
    GammaParts<R> x = top_(z.z0, rest[0]);
    GammaParts<R> y = bottom_(z.z1, rest[1]);
    R value = (x.value * reciprocal(y.value)) * to_lanes<R>(ratio_);
    if (any(has_small())) value = select_bits(has_small(), quotient_(x, y), value);
    return {value, x.missed || y.missed};
  }

 private:
  TANDEM_FN MaskOf<P> has_small() const { return top_.small() || bottom_.small(); }

  GammaQuotient<P> quotient_;
  GammaProposal<P> top_, bottom_;
  P ratio_;
};

struct FisherFDescription : Description {
  using Types = RealTypes;

  static TANDEM_FN constexpr Metadata metadata() {
    return {.name = "fisher_f",
            .cpp_name = "FisherF",
            .python_name = "f",
            .summary = "Draws from the F distribution.",
            .usual_type = "f64",
            .examples = "f32 0.5 3; f32 5 10; f64 0.5 3; f64 5 10",
            .parameters = {{"dfnum", "dfnum", ParameterType::real, Constraint::positive, 1, REQUIRED},
                           {"dfden", "dfden", ParameterType::real, Constraint::positive, 1, REQUIRED}},
            .density =
                "proportional to x^(dfnum / 2 - 1) (1 + x dfnum / dfden)^(-(dfnum + dfden) / 2), for x >= 0",
            .method = "The quotient of two gammas, in logarithms where either may underflow."};
  }

  template <class T, unsigned Form, class P>
  static TANDEM_FN FisherFSampler<P> prepare(P dfnum, P dfden) {
    return {dfnum, dfden};
  }
};

}  // namespace detail

template <detail::FloatOrDouble T>
struct FisherF : detail::Prepared<detail::FisherFDescription, T> {
  TANDEM_FN FisherF(T dfnum, T dfden) : FisherF::Prepared(dfnum, dfden) {}
};

}  // namespace tandem
