// Noncentral chi-square draws. They need double arithmetic where they run.
//
//   tandem::fill(where, ptr, n, rng, tandem::NoncentralChiSquare<float>(df, nonc));
#pragma once

#include "tandem/distribution/noncentral_gamma.hpp"
#include "tandem/math/to_float.hpp"

namespace tandem {
namespace detail {

template <class T, class P>
class NoncentralChiSquareSampler
    : public OnNormals<NoncentralChiSquareSampler<T, P>, T, 256, PURPOSE_RETRY<256>, 2, double> {
 public:
  // From 3 degrees of freedom on, one of them takes all the noncentrality, and the rest are a plain gamma.
  TANDEM_FN NoncentralChiSquareSampler(P df, P nonc) : df_(df), root_(sqrt(magnitude(nonc))) {
    const P shape = at_least(df * 0.5, LEAST_SHAPE<double>);
    gamma_ = GammaProposal<P>(select_bits(has_few(), shape, shape - 0.5), has_few());
    general_ = NoncentralGamma<P, 2>(shape, nonc * 0.5);
  }

  template <class R, class U>
  TANDEM_FN Attempt<Rebind<T, R>, MaskOf<R>> accept(Pair<R> z, const U* rest) const {
    GammaParts<R> parts = gamma_(z.z0, rest[0]);
    R shifted = z.z1 + to_lanes<R>(root_);
    R value = fma(shifted, shifted, parts.value * 2.0);
    if (any(has_few()))
      value = select_bits(has_few(), general_(parts, rest[1], swap_halves(rest[1])).whole, value);
    return {round_to<T>(value), parts.missed};
  }

 private:
  TANDEM_FN MaskOf<P> has_few() const { return df_ < P(3.0); }

  P df_, root_;
  GammaProposal<P> gamma_;
  NoncentralGamma<P, 2> general_;
};

struct NoncentralChiSquareDescription : Description {
  using Types = RealTypes;

  static TANDEM_FN constexpr Metadata metadata() {
    return {.name = "noncentral_chi_square",
            .cpp_name = "NoncentralChiSquare",
            .python_name = "noncentral_chisquare",
            .summary = "Noncentral chi-square draws, with the mean `df + nonc`.",
            .usual_type = "f64",
            .examples = "f32 0.5 2; f32 5 2; f64 0.5 2; f64 5 2",
            .parameters = {{"df", "df", ParameterType::float64, Constraint::positive, 1, REQUIRED},
                           {"nonc", "nonc", ParameterType::float64, Constraint::not_negative, 0, REQUIRED}},
            .density =
                "that of a chi-square with df + 2 k degrees of freedom, where k is Poisson with the mean "
                "nonc / 2",
            .method =
                "A gamma and a shifted normal. Below 3 degrees of freedom, the first arrival of the Poisson "
                "process decides whether there is a shift."};
  }

  template <class T, unsigned Form, class P>
  static TANDEM_FN NoncentralChiSquareSampler<T, P> prepare(P df, P nonc) {
    return {df, nonc};
  }
};

}  // namespace detail

// A float is the double, rounded.
template <detail::FloatOrDouble T>
struct NoncentralChiSquare : detail::Prepared<detail::NoncentralChiSquareDescription, T> {
  TANDEM_FN NoncentralChiSquare(double df, double nonc) : NoncentralChiSquare::Prepared(df, nonc) {}
};

}  // namespace tandem
