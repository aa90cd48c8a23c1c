// Generators and distributions chosen at run time.
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <typeinfo>
#include <variant>
#include <vector>

#include "runtime/types.hpp"
#include "tandem/core.hpp"
#include "tandem/engine/any_engine.hpp"
#include "tandem/fill/entries.hpp"
#include "tandem/generator/rows.hpp"
#include "tandem/gpu/strip_layout.hpp"
#include "tandem/gpu/tile_layout.hpp"
#include "tandem/philox.hpp"
#include "tandem/stream/any_source.hpp"

namespace tandem {

struct Cpu;

namespace detail::cpu {
class ShortFill;
struct Kernels;
struct RowsSampler;
}  // namespace detail::cpu

namespace runtime {

using AnyGenerator = std::variant<Rng, Philox>;

inline uint64_t position_of(const AnyGenerator& rng) {
  return std::visit([](const auto& each) { return each.position(); }, rng);
}

inline void move_to(AnyGenerator& rng, uint64_t position) {
  std::visit([&](auto& each) { detail::Access::move_to(each, position); }, rng);
}

inline detail::AnyEngine engine_of(const AnyGenerator& rng) {
  return std::visit([](const auto& each) { return detail::AnyEngine(each.engine()); }, rng);
}

// A stream for each row, ready to run.
struct RowStreams {
  detail::KeyChain chain;
  uint64_t columns;
  bool are_walks;
};

// What the run-time layer knows of one type of sampler. Each function takes an object of that type first.
struct SamplerKind {
  const std::type_info& type;
  size_t bytes;
  detail::BitLayout layout;
  bool can_miss;
  uint64_t purpose;
  detail::gpu::StripShape strip_shape;
  detail::gpu::TileShape tile_shape;
  unsigned array_count;

  void (*check)(const void* sampler, uint64_t n);
  detail::ByteRange (*array)(const void* sampler, unsigned which);

  // One unit alone, for samplers whose elements share their parameters. `attempt` returns whether it missed.
  bool (*attempt)(const void* sampler, const void* words, void* values);
  void (*retry)(const void* sampler, detail::AnySource& fallback, const void* words, uint64_t index,
                void* value);

  // Null in a build without the CPU back end.
  void (*store)(const Cpu& where, const void* sampler, const detail::AnyEngine& engine, uint64_t start,
                const detail::Region& region, void* out, int64_t stride);
  void (*store_short)(const detail::cpu::ShortFill& bits, const detail::cpu::Kernels& kernels,
                      const void* sampler, void* out, size_t n);
  detail::cpu::RowsSampler (*for_rows)();
};

// A type of sink, with one type of sampler.
struct SinkKind {
  const std::type_info& type;
  size_t bytes;
  detail::gpu::StripShape strip_shape;
};

struct AnySink {
  const SinkKind& kind;
  const void* object;
};

class Device;
struct Variant;

// The bits of each parameter, in its own type.
using Scalars = std::array<uint64_t, detail::MOST_PARAMETERS>;

// A sampler that is ready to run.
struct AnyDistribution {
  // Arrays that mix two forms start with `lead` elements of the first. The others take `rest` bits.
  struct Mix {
    uint64_t lead, rest;
  };

  Type type = Type::f64;
  const SamplerKind* kind = nullptr;
  const Variant* per_element = nullptr;  // if the sampler has arrays of parameters
  std::optional<Mix> mix;
  std::vector<std::shared_ptr<const void>> memory;  // what the sampler points at, unless that is the caller's
  alignas(8) unsigned char sampler[sizeof(detail::ParameterArrays)];

  const detail::ParameterArrays& arrays() const {
    return *reinterpret_cast<const detail::ParameterArrays*>(sampler);
  }

  // The distribution of element `index` alone.
  AnyDistribution element(uint64_t index) const;

  // Writes the next unit of a stream: one value, or a pair.
  void draw_unit(detail::AnySource& stream, const detail::AnyEngine& engine, uint64_t position,
                 void* values) const;

  // The same for a walk, which is its own fallback, in two halves.
  using RawUnit = std::array<uint64_t, 4>;
  RawUnit draw_words(detail::AnySource& source) const;
  void finish_unit(detail::AnySource& walk, const RawUnit& words, void* values) const;
};

// One distribution in one output type.
struct Variant {
  const detail::Metadata* metadata;
  Type type;
  std::array<Type, detail::MOST_PARAMETERS> parameter_types;

  // Either of these is set. Both throw for bad parameters.
  void (*prepare)(const Scalars& parameters, AnyDistribution& result);
  void (*build)(Device& device, std::span<const double> parameters, AnyDistribution& result);

  // For arrays of parameters: the sampler of each form, and the checks.
  std::array<const SamplerKind*, 2> forms;
  const detail::EntryRules* rules;
};

// A distribution is numbered by its place in the catalogue.
using DistributionId = size_t;

size_t distribution_count();
const detail::Metadata& metadata_of(DistributionId id);
Type usual_type(DistributionId id);
bool gives(DistributionId id, Type type);

// These throw `std::invalid_argument` for a name or a type that does not exist.
DistributionId distribution_named(std::string_view name);
const Variant& variant_of(DistributionId id, Type type);

// Such as "shape [scale=1]".
std::string describe_parameters(const detail::Metadata& metadata);

// Throws if there are too many, or one that has no default is left out.
void check_parameter_count(const detail::Metadata& metadata, size_t given);

// A line for each distribution, with its parameters.
std::string describe_distributions();

// Each description's examples, as `parse_distribution` reads them.
std::vector<std::string> examples();

}  // namespace runtime
}  // namespace tandem
