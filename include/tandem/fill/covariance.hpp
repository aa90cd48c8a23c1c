// The lower triangular factor of a covariance, in a fixed order of exactly rounded operations.
// docs/streams.md defines it.
#pragma once

#include <span>
#include <stdexcept>
#include <vector>

#include "tandem/base/lanes.hpp"

namespace tandem {

// A covariance is not symmetric, or not positive semidefinite.
struct InvalidCovariance : std::invalid_argument {
  using std::invalid_argument::invalid_argument;
};

namespace detail {

// Cholesky's method is stable without pivots as long as it succeeds, and its factor changes smoothly with the
// matrix. A singular matrix needs pivots, and rotations then bring the factor back to a triangle.
class CovarianceFactor {
  using D = Rounded<double>;

 public:
  // `cov` has `n` rows of `n` finite entries.
  CovarianceFactor(std::span<const double> cov, size_t n, double tolerance)
      : cov_(cov), n_(n), tolerance_(tolerance), floor_(D(static_cast<double>(n)) * 0x1p-50) {
    for (size_t i = 0; i < n; ++i) {
      for (size_t j = 0; j < i; ++j) check(D(cov[(i * n) + j]) - cov[(j * n) + i], i, j);
    }
    if (eliminate(false)) return;
    eliminate(true);
    for (size_t i = 0; i < n; ++i) {
      for (size_t j = 0; j <= i; ++j) check(rest_[(i * n) + j], i, j);
    }
    rotate_to_triangle();
  }

  // `column <= row`.
  double at(size_t row, size_t column) const {
    return column < rank_ ? columns_[(column * n_) + row].raw : 0;
  }

 private:
  D variance(size_t i) const { return magnitude(D(cov_[(i * n_) + i])); }

  void check(D error, size_t i, size_t j) const {
    if (to_bits(magnitude(error)) == 0 || ordered_bits(tolerance_) >= ordered_bits(0x1p1000)) return;
    const D allowed = ((sqrt(variance(i)) * sqrt(variance(j))) + 1.0) * tolerance_;
    if (to_bits(magnitude(allowed)) < to_bits(magnitude(error)))
      throw InvalidCovariance(
          "tandem::MultivariateNormal: the covariance is not symmetric positive-semidefinite");
  }

  D left(size_t i) const { return rest_[(i * n_) + i]; }

  // Whether more than rounding is left of a row's variance.
  bool can_pivot(size_t i) const { return is_positive(left(i).raw) && floor_ < left(i) / variance(i); }

  // The greatest, since the errors of a smaller pivot would grow in the other rows. It is `n` if there is
  // none.
  size_t best_pivot() const {
    size_t best = n_;
    for (size_t i = 0; i < n_; ++i) {
      if (can_pivot(i) && (best == n_ || left(best) < left(i))) best = i;
    }
    return best;
  }

  // Takes off one column after another, until what is left is rounding. It returns whether there are `n`.
  bool eliminate(bool with_pivots) {
    rest_.assign(n_ * n_, 0.0);
    for (size_t i = 0; i < n_; ++i) {
      for (size_t j = 0; j <= i; ++j) {
        const D entry = cov_[(i * n_) + j];
        rest_[(i * n_) + j] = entry + ((D(cov_[(j * n_) + i]) * 0.5) - (entry * 0.5));
      }
    }
    columns_.assign(n_ * n_, 0.0);
    for (rank_ = 0; rank_ < n_; ++rank_) {
      const size_t pivot = with_pivots ? best_pivot() : rank_;
      if (pivot == n_ || !can_pivot(pivot)) return false;
      take_column(pivot, with_pivots);
    }
    return true;
  }

  void take_column(size_t pivot, bool with_pivots) {
    const size_t first = with_pivots ? 0 : pivot;  // the rows before it are done
    D* column = &columns_[rank_ * n_];
    const D root = sqrt(left(pivot));
    const auto entry = [&](size_t i) -> D& { return rest_[(greatest(i, pivot) * n_) + least(i, pivot)]; };
    for (size_t i = first; i < n_; ++i) {
      // A column cannot explain more than is left of a row. Only rounding, or a bad matrix, meets this bound.
      const D bound = sqrt(at_least(left(i), opaque_zero<D>()) + (floor_ * variance(i)));
      column[i] = i == pivot ? root : at_most(at_least(entry(i) / root, negate(bound)), bound);
    }
    for (size_t i = first; i < n_; ++i) {
      D* row = &rest_[i * n_];
      const D factor = column[i];
      for (size_t j = first; j <= i; ++j) row[j] = row[j] - (factor * column[j]);
    }
    // What rounding leaves of the pivot's row must not reach later columns.
    for (size_t i = first; i < n_; ++i) {
      if (with_pivots) check(entry(i), i, pivot);
      entry(i) = 0.0;
    }
  }

  // Rotating two columns leaves the covariance as it is. Row `i` is gathered into column `i`.
  void rotate_to_triangle() {
    for (size_t i = 0; i < rank_; ++i) {
      D* kept = &columns_[i * n_];
      for (size_t other = i + 1; other < rank_; ++other) {
        D* cleared = &columns_[other * n_];
        if (to_bits(magnitude(cleared[i])) == 0) continue;
        const D size = at_least(magnitude(kept[i]), magnitude(cleared[i]));
        const D x = kept[i] / size;
        const D y = cleared[i] / size;
        const D length = sqrt((x * x) + (y * y));
        const D cosine = x / length;
        const D sine = y / length;
        for (size_t row = i; row < n_; ++row) {
          const D before = kept[row];
          kept[row] = (cosine * before) + (sine * cleared[row]);
          cleared[row] = (cosine * cleared[row]) - (sine * before);
        }
      }
    }
  }

  std::span<const double> cov_;
  size_t n_;
  double tolerance_;
  D floor_;
  size_t rank_ = 0;
  std::vector<D> rest_;     // the lower triangle of what the columns so far leave
  std::vector<D> columns_;  // one after another
};

}  // namespace detail
}  // namespace tandem
