// Distributions that own a table where their fills run. Copies share it; the last one frees it, after waiting
// for the device.
//
//   const tandem::WeightedChoice words(where, weights);
//   tandem::fill(where, indices, n, rng, words);
#pragma once

#include <span>
#include <vector>

#include "tandem/distribution/choice.hpp"
#include "tandem/fill/backend.hpp"
#include "tandem/stream/description.hpp"

namespace tandem {

// `Choice` among `m` weights on the host. It converts to a `ChoiceTable`, unless it is a temporary.
class WeightedChoice : public Choice, public detail::OwnsTable {
 public:
  template <class Where>
  WeightedChoice(const Where& where, const double* weights, size_t m, detail::Checked<uint32_t> first = 0U)
      : Choice(ChoiceTable{}) {
    using detail::require;
    require(m != 0 && m <= 0xffffffff && weights != nullptr,
            "tandem::WeightedChoice: there must be from 1 to 2^32 - 1 weights");
    const size_t bytes = m * (sizeof(uint64_t) + sizeof(uint32_t));
    const std::shared_ptr<void> arrays(::operator new(bytes),
                                       [](void* memory) { ::operator delete(memory); });
    auto* const cut = static_cast<uint64_t*>(arrays.get());
    ChoiceTable table{};
    require(choice_build(table, weights, m, cut, reinterpret_cast<uint32_t*>(cut + m)),
            "tandem::WeightedChoice: weights must be finite, not negative and not all zero");
    memory_ = detail::BackendOf<Where>::is_host(where) ? arrays
                                                       : detail::BackendOf<Where>::upload(where, cut, bytes);
    table.cut = static_cast<const uint64_t*>(memory_.get());
    table.alias = reinterpret_cast<const uint32_t*>(table.cut + m);
    static_cast<Choice&>(*this) = Choice(table, first);
  }

  template <class Where>
  WeightedChoice(const Where& where, const std::vector<double>& weights)
      : WeightedChoice(where, weights.data(), weights.size()) {}

  // There are no moves, which would leave a table without its owner.
  WeightedChoice(const WeightedChoice&) = default;
  WeightedChoice& operator=(const WeightedChoice&) = default;
  ~WeightedChoice() = default;

  const ChoiceTable& entries() const& { return Choice::entries(); }
  operator const ChoiceTable&() const& { return entries(); }

  // These would dangle, since the table ends with its owner. Keep the owner in a variable.
  void entries() const&& = delete;
  operator const ChoiceTable&() const&& = delete;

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
    using detail::ordered_bits;
    detail::require(ordered_bits(mean) >= 0 && ordered_bits(mean) <= ordered_bits(1e9),
                    "tandem::PoissonTable: mean must be from 0 to 10^9");
    const auto mode = static_cast<uint32_t>(mean);
    std::vector<double> below;
    for (double mass = 1; below.size() < mode;) {
      mass = exact::div(exact::mul(mass, static_cast<double>(mode - below.size())), mean);
      if (ordered_bits(mass) < ordered_bits(0x1p-64)) break;
      below.push_back(mass);
    }
    Masses all = {{below.rbegin(), below.rend()}, static_cast<uint32_t>(mode - below.size())};
    for (double mass = 1; ordered_bits(mass) >= ordered_bits(0x1p-64);) {
      all.weights.push_back(mass);
      mass = exact::div(exact::mul(mass, mean), static_cast<double>(all.first + all.weights.size()));
    }
    return all;
  }
};

namespace detail {

// The base of the descriptions whose `build` gives a `WeightedChoice`.
struct TableDescription : Description {
  using Types = TypeList<uint32_t, int32_t>;
  static constexpr bool builds_table = true;

  // It only names the sampler's type.
  template <class T, unsigned Form, class P>
  static Choice prepare(P parameter);
};

struct ChoiceDescription : TableDescription {
  static TANDEM_FN constexpr Metadata metadata() {
    return {.name = "choice",
            .cpp_name = "WeightedChoice",
            .python_name = nullptr,
            .summary = "Indices by weight.",
            .usual_type = "u32",
            .examples = "u32 1 2 0 4.5 3",
            .parameters = {{"weights", "p", ParameterType::weights, Constraint::not_negative, 1, REQUIRED}},
            .density = "proportional to the weight of k",
            .method = "Walker's alias table, in integers.",
            .limits = "There are 1 to 2^32 - 1 weights, and not all are 0."};
  }

  template <class Where>
  static WeightedChoice build(const Where& where, std::span<const double> weights) {
    return {where, weights.data(), weights.size()};
  }
};

struct PoissonTableDescription : TableDescription {
  static TANDEM_FN constexpr Metadata metadata() {
    return {.name = "poisson_table",
            .cpp_name = "PoissonTable",
            .python_name = nullptr,
            .summary = "Poisson counts, from a table.",
            .usual_type = "u32",
            .examples = "u32 10; u32 100",
            .parameters = {{"mean", "lam", ParameterType::float64, Constraint::not_negative, 1, REQUIRED}},
            .density = "lam^k exp(-lam) / k!",
            .method = "A choice by weight. It is several times as fast as `poisson`, with other values.",
            .limits = "`lam` is at most 10^9."};
  }

  template <class Where>
  static WeightedChoice build(const Where& where, std::span<const double> mean) {
    return PoissonTable(where, mean[0]);
  }
};

}  // namespace detail
}  // namespace tandem
