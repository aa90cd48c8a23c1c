// Noncentral F draws. They need double arithmetic where they run.
//
//   tandem::fill(where, ptr, n, rng, tandem::NoncentralF<float>(dfnum, dfden, nonc));
#pragma once

#include "tandem/distribution/gamma_quotient.hpp"
#include "tandem/distribution/noncentral_gamma.hpp"
#include "tandem/math/to_float.hpp"

namespace tandem {
namespace detail {

template <class T, class P>
class NoncentralFSampler : public OnNormals<NoncentralFSampler<T, P>, T, 256, PURPOSE_RETRY<256>, 2, double> {
 public:
  TANDEM_FN NoncentralFSampler(P dfnum, P dfden, P nonc)
      : quotient_(dfnum, dfden),
        top_(quotient_.top_shape(), P(0.0) < P(1.0)),
        bottom_(quotient_.bottom_shape()),
        // Where the quotient holds `dfnum` down, `nonc / dfnum` must stay.
        general_(quotient_.top_shape(),
                 (nonc * 0.5) * (P(MOST_DF<double>) / at_least(dfnum, MOST_DF<double>))) {
    quotient_.prepare_logs(dfnum, dfden, top_.small());
  }

  template <class R, class U>
  TANDEM_FN Attempt<Rebind<T, R>, MaskOf<R>> accept(Pair<R> z, const U* rest) const {
    GammaParts<R> x = top_(z.z0, rest[0]);
    GammaParts<R> y = bottom_(z.z1, rest[1]);
    NoncentralParts<R> top = general_(x, swap_halves(rest[0]), swap_halves(rest[1]));
    // A central gamma goes to the quotient in its parts, since it may have underflowed.
    x.value = select_bits(top.is_shifted, top.whole, x.value);
    x.spare = select_bits(top.is_shifted, opaque_zero<R>(), x.spare);
    return {round_to<T>(quotient_(x, y)), x.missed || y.missed};
  }

 private:
  GammaQuotient<P> quotient_;
  GammaProposal<P> top_, bottom_;
  NoncentralGamma<P> general_;
};

struct NoncentralFDescription : Description {
  using Types = RealTypes;

  static TANDEM_FN constexpr Metadata metadata() {
    return {.name = "noncentral_f",
            .cpp_name = "NoncentralF",
            .python_name = "noncentral_f",
            .summary = "Noncentral F draws.",
            .usual_type = "f64",
            .examples = "f32 5 10 2; f64 0.5 1 2; f64 5 10 2",
            .parameters = {{"dfnum", "dfnum", ParameterType::float64, Constraint::positive, 1, REQUIRED},
                           {"dfden", "dfden", ParameterType::float64, Constraint::positive, 1, REQUIRED},
                           {"nonc", "nonc", ParameterType::float64, Constraint::not_negative, 0, REQUIRED}},
            .density = "that of (X / dfnum) / (Y / dfden), for a noncentral chi-square X and a central one Y",
            .method = "That quotient, in logarithms."};
  }

  template <class T, unsigned Form, class P>
  static TANDEM_FN NoncentralFSampler<T, P> prepare(P dfnum, P dfden, P nonc) {
    return {dfnum, dfden, nonc};
  }
};

}  // namespace detail

// A float is the double, rounded.
template <detail::FloatOrDouble T>
struct NoncentralF : detail::Prepared<detail::NoncentralFDescription, T> {
  TANDEM_FN NoncentralF(double dfnum, double dfden, double nonc)
      : NoncentralF::Prepared(dfnum, dfden, nonc) {}
};

}  // namespace tandem
