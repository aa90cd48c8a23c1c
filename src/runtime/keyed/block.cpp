#include "runtime/keyed/block.hpp"

namespace tandem::runtime {

using detail::require;

KeyedBlock::KeyedBlock(const KeyedCall& call)
    : whole(call.out.shape.begin(), call.out.shape.end()),
      start(whole.size(), 0),
      count(whole),
      strides(call.out.strides.begin(), call.out.strides.end()),
      keys(static_cast<const Key*>(call.keys.data)),
      keys_on_card(call.keys.on_device) {
  require(call.whole.size() <= whole.size() && call.start.size() == call.whole.size(),
          "tandem: a block needs a start for each axis of its whole array");
  std::ranges::copy_backward(call.whole, whole.end());
  std::ranges::copy_backward(call.start, start.end());
  for (size_t i = 0; i < whole.size(); ++i) {
    require(start[i] <= whole[i] && count[i] <= whole[i] - start[i],
            "tandem: the block reaches outside its whole array");
  }

  const std::span<const uint64_t> words = call.keys.shape;
  if ((call.keys.type != Type::u32 && call.keys.type != Type::i32) || words.empty() || words.back() != 4)
    throw TypeMismatch("tandem: a key has four 32-bit words along its last axis");
  require(is_packed(words, call.keys.strides), "tandem: the keys must be contiguous");
  require(!keys_on_card || call.card != nullptr,
          "tandem: the key is on a card, so the result must be there too");
  key_shape.assign(words.begin(), words.end() - 1);
  key_strides = packed_strides(key_shape);
  require(key_shape.size() <= whole.size(), "tandem: the keys have more axes than the result");
  check_broadcast(key_view(), rows_shape());
}

void KeyedBlock::drop_other_rows() {
  for (size_t i = 0; i < key_shape.size(); ++i) {
    if (key_shape[i] != 1) {
      keys += static_cast<int64_t>(start[i]) * key_strides[i];
      key_shape[i] = count[i];
    }
    whole[i] = count[i];
    start[i] = 0;
  }
}

Key KeyedBlock::key_of(uint64_t row) const {
  const Key* key = keys;
  for (size_t i = key_shape.size(); i-- > 0; row /= whole[i])
    key += key_shape[i] == 1 ? 0 : static_cast<int64_t>(row % whole[i]) * key_strides[i];
  return *key;
}

Slice KeyedBlock::slice(size_t rank) const {
  return block_of(std::span(whole).first(rank), start, count, strides);
}

void draw_block(Device& device, const KeyedBlock& block, DistributionId id,
                std::span<const Argument> parameters, bool excludes_last, void* out, Type type) {
  const Request request = {.device = device,
                           .distribution = id,
                           .type = type,
                           .parameters = parameters,
                           .excludes_last = excludes_last,
                           .out = out,
                           .shape = block.whole};
  serve_block(block, request, draw);
}

void serve_block(const KeyedBlock& block, Request request,
                 void (*serve)(const Request&, AnyGenerator&, Unlock)) {
  // A slice takes longer to lay out than a short draw takes.
  std::optional<Slice> slice;
  if (!block.is_whole_and_packed()) request.slice = &slice.emplace(block.slice(request.shape.size()));

  AnyGenerator rng = Rng::from_key(block.has_one_known_key() ? *block.keys : Key{});
  const Rows rows = {block.rows_shape(), {}, block.key_view()};
  if (!block.has_one_known_key()) request.rows = &rows;
  serve(request, rng, nullptr);
}

}  // namespace tandem::runtime
