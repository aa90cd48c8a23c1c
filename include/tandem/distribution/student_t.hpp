// Student's t, by Bailey's polar method, which needs no rejection.
//
//   tandem::fill(where, ptr, n, rng, tandem::StudentT<float>(df));
#pragma once

#include "tandem/base/cxx20.hpp"
#include "tandem/math/exp.hpp"
#include "tandem/math/fractions.hpp"
#include "tandem/stream/description.hpp"

namespace tandem {
namespace detail {

// A pair of t's with one denominator has the length `sqrt(df (exp(2 w) - 1))`, where `w` is an exponential
// over `df`. The value is that length times the sine of a uniform angle.
template <class P, class T = LaneOf<P>>
class StudentTSampler : public Sampler<StudentTSampler<P>, T, 16 * sizeof(T)> {
 public:
  using Word = BitsOf<T>;

  // Beyond these bounds the law is the same, to the type's precision: infinite, or normal.
  TANDEM_FN explicit StudentTSampler(P df)
      : df_(at_most(at_least(df, T(sizeof(T) == 4 ? 0x1p-100 : 0x1p-900)), T(0x1p80))),
        power_(P(T(1)) / df_),
        root_df_(sqrt(df_)) {}

  template <class U>
  TANDEM_FN auto map(U length, U angle) const {
    using R = Rebind<T, U>;
    R w = at_most(exponential_at(to_fractions(length)) * to_lanes<R>(power_), Exp<R>::REACH);
    R sine = sine_at(to_fractions(angle));
    const Exp<R> growth(w);
    R grown = growth.minus_one();
    R size = root((grown * to_lanes<R>(df_)) * (grown + T(2))) * sine;
    // Here the 1 no longer counts, and the square might overflow.
    auto is_far = R(T(20)) < w;
    if (TANDEM_RARELY(any(is_far)))
      size = select_bits(is_far, growth.times(sine * to_lanes<R>(root_df_)), size);
    return with_sign_from(angle, size);
  }

 private:
  P df_, power_, root_df_;
};

struct StudentTDescription : Description {
  using Types = RealTypes;

  static TANDEM_FN constexpr Metadata metadata() {
    return {.name = "student_t",
            .cpp_name = "StudentT",
            .python_name = "standard_t",
            .summary = "Student's t with `df` degrees of freedom.",
            .usual_type = "f64",
            .examples = "f32 0.25; f32 5; f64 0.25; f64 5",
            .parameters = {{"df", "df", ParameterType::real, Constraint::positive, 1, REQUIRED}},
            .density = "proportional to (1 + x^2 / df)^(-(df + 1) / 2)",
            .method = "Bailey's polar method, without rejection."};
  }

  template <class T, unsigned Form, class P>
  static TANDEM_FN StudentTSampler<P> prepare(P df) {
    return StudentTSampler<P>(df);
  }
};

}  // namespace detail

template <detail::FloatOrDouble T>
struct StudentT : detail::Prepared<detail::StudentTDescription, T> {
  TANDEM_FN explicit StudentT(T df) : StudentT::Prepared(df) {}
};

}  // namespace tandem
