// The distributions whose elements are vectors. Each keeps tables where its fills run, which its copies
// share.
//
//   const tandem::Dirichlet<float> shares(where, {0.5, 2, 8});
//   tandem::fill(where, out, n, rng, shares);   // n vectors, one after another
//
// With a `length`, a parameter may have a set of entries for each vector of the fill, one after another.
#pragma once

#include <optional>

#include "tandem/distribution/per_element.hpp"
#include "tandem/fill/vector_tables.hpp"

namespace tandem {
namespace detail {

struct VectorTag {};

template <class D>
concept VectorDistribution = std::is_base_of_v<VectorTag, D>;

// How many sets these entries are, where a set has `axes` axes of this length.
inline uint64_t count_sets(const Metadata& metadata, unsigned k, uint64_t entries, uint64_t length) {
  for (unsigned axis = 0; axis < metadata.parameters[k].axes; ++axis) {
    if (length == 0 && entries == 0) return 1;
    if (length == 0 || entries % length != 0) {
      throw std::invalid_argument(std::string("tandem::") + metadata.cpp_name + ": " +
                                  metadata.parameters[k].name + " does not fit vectors of length " +
                                  std::to_string(length));
    }
    entries /= length;
  }
  return entries;
}

template <class D, class T>
class VectorBase : public VectorTag {
 public:
  using value_type = T;
  using Law = typename D::template Law<T>;

  // The components of a vector.
  uint64_t length() const { return owned_.terms.length; }

  // For a fill of `n` vectors.
  const VectorTerms& terms(uint64_t n) const {
    const ParameterArrays& sets = owned_.terms.sets;
    require(sets.rank == 0 || n <= sets.count,
            "tandem: the fill has more vectors than the parameters have sets");
    return owned_.terms;
  }

  // The distribution of the raw values of `n` vectors.
  auto raw([[maybe_unused]] uint64_t n) const {
    if constexpr (std::is_same_v<typename D::Raw, D>) {
      const ParameterArrays::Array& table = owned_.terms.sets.arrays[0];
      ParameterArrays arrays{.arrays = {{table.data, 0, {}}}};
      arrays.add_axis(length(), {1});
      arrays.add_axis(n, {table.strides[0]});
      return ElementSampler<D, T, 0>(arrays);
    } else {
      return Described<typename D::Raw, T>::make();
    }
  }

 protected:
  template <class Where>
  VectorBase(const Where& where, uint64_t length, const std::array<Entries, MOST_PARAMETERS>& entries)
      : owned_(upload_terms<D, T>(where, {length, entries, lay_out(length, entries)})) {}

 private:
  static ParameterArrays lay_out(uint64_t length, const std::array<Entries, MOST_PARAMETERS>& entries) {
    uint64_t vectors = 1;
    int64_t strides[MOST_PARAMETERS] = {};
    for (unsigned k = 0; k < parameter_count<D>; ++k) {
      const uint64_t sets =
          count_sets(D::metadata(), k, entries[k].reals.size() + entries[k].counts.size(), length);
      if (sets == 1) continue;
      require_of<D>(vectors == 1 || vectors == sets, "the parameters have different numbers of sets");
      vectors = sets;
      strides[k] = 1;
    }
    ParameterArrays sets;
    sets.add_axis(vectors, strides);
    return sets;
  }

  OwnedTerms owned_;
};

// One count for all vectors, or one for each.
class Counts {
 public:
  template <class Number>
    requires std::is_arithmetic_v<Number>
  Counts(Number count)
      : counts_{Checked<uint64_t>(count).get("tandem: a count must be from 0 to 2^64 - 1")} {}
  Counts(std::vector<uint64_t> counts) : counts_(std::move(counts)) {}

  Entries entries() const { return {{}, counts_}; }

 private:
  std::vector<uint64_t> counts_;
};

template <class T>
concept Integer64 = is_integer<T> && sizeof(T) == 8;

using Length = std::optional<uint64_t>;

}  // namespace detail

template <detail::FloatOrDouble T>
struct Dirichlet : detail::VectorBase<detail::DirichletDescription, T> {
  template <class Where>
  Dirichlet(const Where& where, const std::vector<double>& alpha, detail::Length length = {})
      : Dirichlet::VectorBase(where, length.value_or(alpha.size()), {{{alpha, {}}}}) {}
};

// `cov` has its rows one after another. It throws `InvalidCovariance` if an entry is further from a
// semidefinite matrix's than `tol` allows.
template <detail::FloatOrDouble T>
struct MultivariateNormal : detail::VectorBase<detail::MultivariateNormalDescription, T> {
  template <class Where>
  MultivariateNormal(const Where& where, const std::vector<double>& mean, const std::vector<double>& cov,
                     detail::Length length = {}, double tol = 1e-8)
      : MultivariateNormal::VectorBase(where, length.value_or(mean.size()),
                                       {{{mean, {}}, {cov, {}}, {{&tol, 1}, {}}}}) {}
};

template <detail::Integer64 T>
struct Multinomial : detail::VectorBase<detail::MultinomialDescription, T> {
  template <class Where>
  Multinomial(const Where& where, const detail::Counts& trials, const std::vector<double>& p,
              detail::Length length = {})
      : Multinomial::VectorBase(where, length.value_or(p.size()), {{trials.entries(), {p, {}}}}) {}
};

template <detail::Integer64 T>
struct MultivariateHypergeometric : detail::VectorBase<detail::MultivariateHypergeometricDescription, T> {
  template <class Where>
  MultivariateHypergeometric(const Where& where, const std::vector<uint64_t>& colors,
                             const detail::Counts& sample, detail::Length length = {})
      : MultivariateHypergeometric::VectorBase(where, length.value_or(colors.size()),
                                               {{{{}, colors}, sample.entries()}}) {}
};

}  // namespace tandem
