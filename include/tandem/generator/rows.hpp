// Fills in which each row has a stream of its own. fill/rows.hpp has the public calls.
#pragma once

#include "tandem/generator/walk.hpp"
#include "tandem/stream/index_array.hpp"
#include "tandem/stream/parameter_arrays.hpp"
#include "tandem/stream/plan.hpp"

namespace tandem::detail {

// The way from one parent to each row's key: a chain such as `split(seeds).sub(7).split(positions)`. A kernel
// follows it for itself, so no keys are stored, and a captured graph reads the indices anew at each replay.
//
// For walks there are two links, the id and the step, and nothing is derived.
struct KeyChain {
  static constexpr unsigned MOST_LINKS = 16;
  static constexpr uint8_t NO_ARRAY = MOST_PARAMETERS;

  struct Link {
    uint64_t number;  // for all rows, unless there is an array
    uint8_t array;    // which of `arrays`
    IndexType type;
    bool is_sub;  // and else it is `split`
  };

  ParameterArrays arrays;  // laid over the rows, so its `count` is theirs
  bool starts_from_keys;   // the first array has a key for each row, in place of the parent's
  uint32_t length;
  Link links[MOST_LINKS];

  TANDEM_FN uint64_t number_at(const Link& link, const ParameterArrays::Offsets& at) const {
    if (link.array == NO_ARRAY) return link.number;
    // Indexing the offsets would put them in a kernel's memory.
    int64_t offset = 0;
    TANDEM_UNROLL
    for (unsigned k = 0; k < MOST_PARAMETERS; ++k) offset = k == link.array ? at.of[k] : offset;
    return index_at(arrays.arrays[link.array].data, link.type, offset);
  }

  TANDEM_FN Key first_key(const ParameterArrays::Offsets& at) const {
    return static_cast<const Key*>(arrays.arrays[0].data)[at.of[0]];
  }

  template <class Engine>
  TANDEM_FN Engine child(const Engine& parent, uint64_t row) const {
    const ParameterArrays::Offsets at = arrays.locate(row);
    Key key = starts_from_keys ? first_key(at) : parent.key;
    TANDEM_ROLLED
    for (uint32_t i = 0; i < length; ++i) {
      const Wide<uint32_t> number = halves(number_at(links[i], at));
      key = links[i].is_sub ? Engine::sub_key(key, number) : Engine::split_key(key, number);
    }
    return parent.with_key(key);
  }

  // `walks` has the key of `walks()`.
  template <class Engine>
  TANDEM_FN Walk<Engine> walk(const Engine& walks, uint64_t row) const {
    const ParameterArrays::Offsets at = arrays.locate(row);
    return {walks.key, number_at(links[1], at), number_at(links[0], at)};
  }

  TANDEM_FN ByteRange memory(const Link& link) const {
    return link.array == NO_ARRAY ? ByteRange{nullptr, 0} : arrays.memory(link.array, bytes_of(link.type));
  }
};

// A `Plan` for rows of `columns` elements. Indices count through all the rows, as arrays of parameters do,
// and each row has its bits from `start` of its own stream.
template <class EngineType, class S>
struct RowsPlan {
  using Engine = EngineType;
  using Sampler = S;
  static constexpr bool has_one_stream = false;

  S sampler;
  Engine engine;  // the parent
  uint64_t start, columns;
  KeyChain chain;

  TANDEM_FN const RowsPlan& resolve() const { return *this; }
  TANDEM_FN uint32_t chunk_length() const { return chunk_length_of(engine); }

  TANDEM_FN uint64_t in_stream(uint64_t index) const { return index % columns; }
  TANDEM_FN Engine engine_of(uint64_t index) const { return chain.child(engine, index / columns); }
  TANDEM_FN Engine parent_of(uint64_t index) const { return fallback_parent<S>(engine_of(index)); }
};

// The same elements, in runs that stay within a row. `region` is a block without steps, of an array whose
// last axes are a row.
TANDEM_FN Region cut_into_rows(Region region, int64_t stride, uint64_t columns) {
  if (region.length <= columns) return region;
  for (unsigned axis = region.rank++; axis > 0; --axis) region.axes[axis] = region.axes[axis - 1];
  region.axes[0] = {region.length / columns, {columns, static_cast<int64_t>(columns) * stride}};
  region.runs *= region.axes[0].count;
  region.length = columns;
  return region;
}

}  // namespace tandem::detail
