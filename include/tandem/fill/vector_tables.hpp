// From the parameters of a distribution of vectors to the tables that its law reads, on the host.
#pragma once

#include <array>

#include "tandem/distribution/dirichlet.hpp"
#include "tandem/distribution/multivariate_normal.hpp"
#include "tandem/distribution/vector_counts.hpp"
#include "tandem/fill/backend.hpp"
#include "tandem/fill/covariance.hpp"

namespace tandem::detail {

// A parameter's sets, one after another. Its type says which of the two it has.
struct Entries {
  std::span<const double> reals;
  std::span<const uint64_t> counts;
};

struct VectorParameters {
  uint64_t length;
  std::array<Entries, MOST_PARAMETERS> entries;
  ParameterArrays sets;  // its strides count sets, and it points at nothing
};

// Table `k` has a set for each set of parameter `k`.
template <class T>
struct Tables {
  std::array<std::vector<T>, MOST_TABLES> entries;
  std::array<uint64_t, MOST_TABLES> set_sizes;
};

template <class D, size_t K>
void check_entries(const VectorParameters& given) {
  for (const double entry : given.entries[K].reals) {
    if (!meets<D::metadata().parameters[K].constraint>(entry)) throw_invalid(D::metadata(), K, nullptr);
  }
}

template <class D>
void require_of(bool holds, const char* cause) {
  if (!holds) throw_invalid(D::metadata(), MOST_PARAMETERS, cause);
}

template <class D, class T>
T narrowed(double entry) {
  const auto narrow = rounded::fence(static_cast<T>(entry));
  require_of<D>(is_finite(narrow), "a parameter is too large for the output type");
  return narrow;
}

template <class T, class D = DirichletDescription>
Tables<T> make_tables(DirichletDescription /*law*/, const VectorParameters& given) {
  check_entries<D, 0>(given);
  Tables<T> tables{{}, {given.length, 0}};
  for (const double alpha : given.entries[0].reals) {
    tables.entries[0].push_back(static_cast<T>(alpha));
    require_of<D>(survives_rounding(alpha, tables.entries[0].back()),
                  "alpha is out of range for the output type");
  }
  return tables;
}

template <class T, class D = MultivariateNormalDescription>
Tables<T> make_tables(MultivariateNormalDescription /*law*/, const VectorParameters& given) {
  const uint64_t n = given.length;
  check_entries<D, 0>(given);
  check_entries<D, 1>(given);
  check_entries<D, 2>(given);
  require_of<D>(given.entries[2].reals.size() == 1, "tol must be one number");
  Tables<T> tables{{}, {n, n * (n + 1) / 2}};
  for (const double mean : given.entries[0].reals) tables.entries[0].push_back(narrowed<D, T>(mean));
  for (auto rest = given.entries[1].reals; !rest.empty(); rest = rest.subspan(n * n)) {
    const CovarianceFactor factor(rest, n, given.entries[2].reals[0]);
    for (size_t i = 0; i < n; ++i) {
      for (size_t j = 0; j <= i; ++j) tables.entries[1].push_back(narrowed<D, T>(factor.at(i, j)));
    }
  }
  return tables;
}

// The sums run from the last component to the first, so that nothing cancels.
inline void write_chances(std::span<const double> p, uint64_t* chances) {
  using D = Rounded<double>;
  const D slack = 0x1p-16;
  D head = 0.0;
  for (const double each : p.first(p.size() - 1)) head = head + each;
  require_of<MultinomialDescription>(
      !(slack < head - 1.0), "sum(pvals[:-1]) > 1.0, so the probabilities (p) leave nothing for the last");
  D later =
      magnitude((head + p.back()) - 1.0) < slack ? magnitude(D(p.back())) : at_least(D(1.0) - head, 0.0);
  for (size_t j = p.size() - 1; j-- > 0;) {
    const D own = magnitude(D(p[j]));
    const D both = own + later;
    if (to_bits(both) != 0)
      chances[j] = to_bits(to_bits(later) < to_bits(own) ? negate(later / both) : own / both);
    later = both;
  }
}

template <class T, class D = MultinomialDescription>
Tables<uint64_t> make_tables(MultinomialDescription /*law*/, const VectorParameters& given) {
  const std::span trials = given.entries[0].counts;
  const std::span p = given.entries[1].reals;
  require_of<D>(given.length != 0, "the probabilities (p) must have at least one entry");
  check_entries<D, 1>(given);
  for (const uint64_t each : trials)
    require_of<D>(each <= largest_of<T>, "trials is too large for the output type");
  Tables<uint64_t> tables{{std::vector(trials.begin(), trials.end()), std::vector<uint64_t>(p.size())},
                          {1, given.length}};
  for (size_t first = 0; first < p.size(); first += given.length)
    write_chances(p.subspan(first, given.length), &tables.entries[1][first]);
  return tables;
}

template <class T, class D = MultivariateHypergeometricDescription>
Tables<uint64_t> make_tables(MultivariateHypergeometricDescription /*law*/, const VectorParameters& given) {
  const std::span colors = given.entries[0].counts;
  const std::span samples = given.entries[1].counts;
  std::vector<uint64_t> from_here(colors.size());
  for (size_t i = colors.size(); i-- > 0;) {
    from_here[i] = least(colors[i], MOST_ITEMS) + ((i + 1) % given.length == 0 ? 0 : from_here[i + 1]);
    require_of<D>(from_here[i] < MOST_ITEMS, "the sum of colors must be below 10^9");
  }
  const ParameterArrays pairs = given.sets.distinct();
  for (uint64_t i = 0; i < pairs.count; ++i) {
    const ParameterArrays::Offsets at = pairs.locate(i);
    const uint64_t items = given.length == 0 ? 0 : from_here[static_cast<uint64_t>(at.of[0]) * given.length];
    require_of<D>(samples[static_cast<size_t>(at.of[1])] <= items,
                  "sample (nsample) must not exceed the sum of colors");
  }
  return {{std::move(from_here), std::vector(samples.begin(), samples.end())}, {given.length, 1}};
}

// The terms of a law where its fills run, and their owners.
struct OwnedTerms {
  VectorTerms terms;
  std::array<std::shared_ptr<const void>, MOST_TABLES> memory;
};

inline void check_length(const Metadata& metadata, uint64_t length, uint64_t most) {
  if (length > most)
    throw std::length_error(std::string("tandem::") + metadata.cpp_name + ": a vector has at most " +
                            std::to_string(most) + " components");
}

template <class D, class T, class Where>
OwnedTerms upload_terms(const Where& where, const VectorParameters& given) {
  check_length(D::metadata(), given.length, D::most_length);
  const auto tables = make_tables<T>(D{}, given);
  OwnedTerms owned{{given.length, {}, given.sets}, {}};
  for (unsigned k = 0; k < MOST_TABLES; ++k) {
    ParameterArrays::Array& array = owned.terms.sets.arrays[k];
    owned.terms.set_sizes[k] = tables.set_sizes[k];
    for (int64_t& stride : array.strides) stride *= static_cast<int64_t>(tables.set_sizes[k]);
    if (tables.entries[k].empty()) continue;
    owned.memory[k] =
        BackendOf<Where>::upload(where, tables.entries[k].data(), tables.entries[k].size() * sizeof(T));
    array.data = owned.memory[k].get();
  }
  return owned;
}

}  // namespace tandem::detail
