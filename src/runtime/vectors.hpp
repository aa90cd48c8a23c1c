// The part of the run-time layer for distributions whose elements are vectors.
#pragma once

#include "runtime/request.hpp"
#include "tandem/fill/vector_tables.hpp"

namespace tandem::runtime {

// What the run-time layer knows of one law.
struct VectorKind {
  const char* raw_name;
  uint64_t most_length;

  // Null if the parameters are those of the raw values, and the law has no tables.
  detail::OwnedTerms (*upload)(Device& device, const detail::VectorParameters& given);

  const std::type_info& kernel;  // a `FinishVector`
  void (*finish_on_host)(const void* array, uint64_t first, uint64_t end);
  void (*finish_on_cpu)(const Cpu& where, const detail::VectorArray& array);  // null without that back end
};

struct VectorShape {
  uint64_t length;
  Shape sets;  // what the parameters' leading axes broadcast to
};

// Throws unless the parameters have their axes, and agree on the length.
VectorShape vector_shape(DistributionId id, std::span<const Argument> arguments);

// As `draw`, which calls it.
void draw_vectors(const Request& request, AnyGenerator& rng, Unlock unlock);

}  // namespace tandem::runtime
