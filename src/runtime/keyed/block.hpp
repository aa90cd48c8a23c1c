// The elements that a keyed call writes, and the keys of their rows.
#pragma once

#include "runtime/keyed/keyed.hpp"

namespace tandem::runtime {

// `count` elements from `start` on, along each axis of an array of the shape `whole`.
struct KeyedBlock {
  explicit KeyedBlock(const KeyedCall& call);

  // Forgets the rows outside the block. That lets the CPU take short rows side by side.
  void drop_other_rows();

  std::span<const uint64_t> rows_shape() const { return std::span(whole).first(key_shape.size()); }
  ArrayView key_view() const { return {keys, Type::u32, key_shape, key_strides, keys_on_card}; }

  // Whether the host can make the call's one generator, so that a kernel need not.
  bool has_one_known_key() const { return !keys_on_card && product_of(rows_shape()) == 1; }

  bool is_whole_and_packed() const { return count == whole && is_packed(count, strides); }

  // The key of a row, counted in C order. The keys are on the host.
  Key key_of(uint64_t row) const;

  // Of the first `rank` axes.
  Slice slice(size_t rank) const;

  Shape whole, start, count;
  Slice::Steps strides;  // of the output

  const Key* keys;
  Shape key_shape;
  Slice::Steps key_strides;
  bool keys_on_card;
};

// Gives the request the block's slice, and its generator or rows.
void serve_block(const KeyedBlock& block, Request request,
                 void (*serve)(const Request&, AnyGenerator&, Unlock));

// Draws a distribution into `out`, which is laid out as `block` says.
void draw_block(Device& device, const KeyedBlock& block, DistributionId id,
                std::span<const Argument> parameters, bool excludes_last, void* out, Type type);

}  // namespace tandem::runtime
