// Normal vectors with a mean and a covariance. fill/vector_distributions.hpp has the public class.
#pragma once

#include "tandem/distribution/normal.hpp"
#include "tandem/stream/vectors.hpp"

namespace tandem::detail {

// The raw values are standard normals. Table 0 has the mean, and table 1 the rows of a lower triangular
// factor of the covariance. Going from the last row to the first, no row needs a value that has been
// replaced.
template <class T>
struct MultivariateNormalLaw {
  using value_type = T;
  static constexpr unsigned vectors = 4;

  template <class Vector, class R = typename Vector::Lanes>
  static TANDEM_FN void finish(const Vector& v) {
    for (uint64_t i = v.length; i-- > 0;) {
      const uint64_t row = i * (i + 1) / 2;
      R sum = v.get(0) * v.template term<T>(1, row);
      for (uint64_t j = 1; j <= i; ++j) sum = fma(v.get(j), v.template term<T>(1, row + j), sum);
      v.set(i, sum + v.template term<T>(0, i));
    }
  }
};

struct MultivariateNormalDescription : VectorDescription {
  using Types = RealTypes;
  using Raw = StandardNormalDescription;
  template <class T>
  using Law = MultivariateNormalLaw<T>;
  static constexpr uint64_t most_length = 8192;

  static TANDEM_FN constexpr Metadata metadata() {
    return {
        .name = "multivariate_normal",
        .cpp_name = "MultivariateNormal",
        .python_name = "multivariate_normal",
        .summary = "Normal vectors with this mean and covariance, which may be singular.",
        .usual_type = "f64",
        .examples =
            "f32 1,2,3 4,1,0,1,2,-1,0,-1,3; f64 1,2,3 4,1,0,1,2,-1,0,-1,3; f64 0,0,5 1,1,2,1,1,2,2,2,13",
        .parameters = {{"mean", "mean", ParameterType::float64, Constraint::finite, 0, REQUIRED, 1},
                       {"cov", "cov", ParameterType::float64, Constraint::finite, 1, REQUIRED, 2},
                       {"tol", "tol", ParameterType::float64, Constraint::not_negative, 1e-8}},
        .density = "proportional to exp(-(x - mean)' cov^-1 (x - mean) / 2)",
        .method = "Standard normals times a triangular factor of `cov`, which is the same everywhere.",
        .limits = "`cov` is symmetric and positive semidefinite within `tol`, and has at most 8192 rows."};
  }
};

}  // namespace tandem::detail
