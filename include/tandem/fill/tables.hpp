// Distributions that own a table where their fills run. Copies share it; the last one frees it, after waiting
// for the device.
//
//   const tandem::WeightedChoice words(where, weights);
//   tandem::fill(where, indices, n, rng, words);
#pragma once

#include <vector>

#include "tandem/distribution/choice.hpp"
#include "tandem/fill/backend.hpp"

namespace tandem {

// `Choice` among `m` weights on the host. It also passes for a `ChoiceTable`.
class WeightedChoice : public Choice {
 public:
  template <class Where>
  WeightedChoice(const Where& where, const double* weights, size_t m, uint32_t first = 0)
      : Choice(ChoiceTable{}) {
    using detail::require;
    require(m != 0 && m <= 0xffffffff && weights != nullptr,
            "tandem::WeightedChoice: there must be from 1 to 2^32 - 1 weights");
    std::vector<uint64_t> arrays(m + detail::divide_up<size_t>(m, 2));
    std::vector<uint32_t> alias(m);
    ChoiceTable table{};
    require(choice_build(table, weights, m, arrays.data(), alias.data()),
            "tandem::WeightedChoice: weights must be finite, not negative and not all zero");
    detail::copy_bytes(arrays.data() + m, alias.data(), m * sizeof(uint32_t));
    memory_ = detail::BackendOf<Where>::upload(where, arrays.data(), arrays.size() * sizeof(uint64_t));
    table.cut = static_cast<const uint64_t*>(memory_.get());
    table.alias = reinterpret_cast<const uint32_t*>(table.cut + m);
    static_cast<Choice&>(*this) = Choice(table, first);
  }

  template <class Where>
  WeightedChoice(const Where& where, const std::vector<double>& weights)
      : WeightedChoice(where, weights.data(), weights.size()) {}

  operator const ChoiceTable&() const& { return entries(); }

 private:
  std::shared_ptr<const void> memory_;
};

// Poisson counts as `uint32_t`, by weighted choice among all counts with a mass above 2^-64 of the greatest.
// It is several times as fast as `Poisson`, with other values. `mean` is at most 10^9.
class PoissonTable : public WeightedChoice {
 public:
  template <class Where>
  PoissonTable(const Where& where, double mean) : PoissonTable(where, masses(mean)) {}

 private:
  struct Masses {
    std::vector<double> weights;
    uint32_t first;
  };

  template <class Where>
  PoissonTable(const Where& where, const Masses& masses)
      : WeightedChoice(where, masses.weights.data(), masses.weights.size(), masses.first) {}

  static Masses masses(double mean) {
    using detail::rank;
    detail::require(rank(mean) >= 0 && rank(mean) <= rank(1e9),
                    "tandem::PoissonTable: mean must be from 0 to 10^9");
    const auto mode = static_cast<uint32_t>(mean);
    std::vector<double> below;
    for (double mass = 1; below.size() < mode;) {
      mass = exact::div(exact::mul(mass, static_cast<double>(mode - below.size())), mean);
      if (rank(mass) < rank(0x1p-64)) break;
      below.push_back(mass);
    }
    Masses all = {{below.rbegin(), below.rend()}, static_cast<uint32_t>(mode - below.size())};
    for (double mass = 1; rank(mass) >= rank(0x1p-64);) {
      all.weights.push_back(mass);
      mass = exact::div(exact::mul(mass, mean), static_cast<double>(all.first + all.weights.size()));
    }
    return all;
  }
};

}  // namespace tandem
