// Generators and distributions chosen at run time. The program, the Python package, the tests and the
// benchmarks share this layer, so that each back end's kernels are compiled once.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "dynamic/types.hpp"
#include "tandem/catalogue.hpp"
#include "tandem/philox.hpp"

namespace tandem::dynamic {

using AnyGenerator = std::variant<Rng, Philox>;

inline uint64_t position_of(const AnyGenerator& rng) {
  return std::visit([](const auto& each) { return each.position(); }, rng);
}

template <class... Types>
std::variant<Types...> variant_of(detail::TypeList<Types...> list);

using AnySampler = decltype(variant_of(
    detail::Join<
        detail::TypeList<Standard<uint8_t>, Standard<uint16_t>, Standard<uint32_t>, Standard<uint64_t>>,
        detail::Catalogue,
        detail::TypeList<PerElement<Uniform<float>>, PerElement<Uniform<double>>, PerElement<Normal<float>>,
                         PerElement<Normal<double>>, PerElement<Gamma<float>>, PerElement<Gamma<double>>,
                         PerElement<Exponential<float>::ByMean>, PerElement<Exponential<double>::ByMean>,
                         PerElement<Bernoulli>, PerElement<Poisson<int64_t>>,
                         PerElement<Binomial<int64_t>>>>{}));

struct AnyDistribution {
  Type type;
  AnySampler sampler;
  std::shared_ptr<const void> table;  // owns what `sampler` points at
};

// An entry for each element, of the type that `PerElement` takes.
struct Array {
  const void* data;
  uint64_t count;
};

using Parameter = std::variant<double, int64_t, uint64_t, Array>;

// Reads an integer exactly, and anything else as a double.
Parameter parse_parameter(const std::string& text);

class Device;

// `describe_distributions` lists the names. Throws `std::invalid_argument` with the cause.
AnyDistribution make_distribution(Device& device, std::string_view name, Type type,
                                  const std::vector<Parameter>& parameters);

// The same from words, such as "gamma f32 2.5 1".
AnyDistribution parse_distribution(Device& device, const std::string& words);

// A line for each, with its parameters.
std::string describe_distributions();

// The type of an array that `make_distribution` takes as parameter `place`, with an entry for each element.
// Most distributions take none.
std::optional<Type> array_type(std::string_view name, size_t place, Type output);

// The type that a distribution gives unless asked for another.
Type usual_type(std::string_view name);

}  // namespace tandem::dynamic
