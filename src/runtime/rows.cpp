#include "runtime/rows.hpp"

#include "tandem/fill/rows.hpp"

namespace tandem::runtime {

using namespace detail;

namespace {

IndexType index_type_for(std::optional<Type> type) {
  if (type == Type::u32 || type == Type::i32) return type == Type::u32 ? IndexType::u32 : IndexType::i32;
  if (type == Type::u64 || type == Type::i64) return type == Type::u64 ? IndexType::u64 : IndexType::i64;
  throw TypeMismatch("tandem: indices must be integers of 32 or 64 bits" +
                     (type ? ", not " + std::string(TYPES[static_cast<size_t>(*type)].numpy_name) : ""));
}

}  // namespace

KeyChain make_chain(Device& device, const Rows& rows, std::vector<std::shared_ptr<const void>>& copies) {
  const char* too_long = "tandem: rows come from at most 16 calls of split and sub, and 4 arrays of indices";
  require<std::length_error>(rows.links.size() <= KeyChain::MOST_LINKS, too_long);
  KeyChain chain{};
  const ArrayView* views[MOST_PARAMETERS] = {};
  size_t entry_bytes[MOST_PARAMETERS] = {};
  uint8_t count = 0;
  const auto take = [&](const ArrayView& view, size_t bytes) {
    require<std::length_error>(count < MOST_PARAMETERS, too_long);
    require(!view.on_device || !device.is_host(),
            "tandem: the indices are on a device, so out must be on that device too");
    check_broadcast(view, rows.shape);
    chain.arrays.arrays[count].data = view.data;
    views[count] = &view;
    entry_bytes[count] = bytes;
    return count++;
  };
  chain.starts_from_keys = rows.keys.has_value();
  if (rows.keys) take(*rows.keys, sizeof(Key));
  for (const Rows::Link& link : rows.links) {
    KeyChain::Link& own = chain.links[chain.length++] = {0, KeyChain::NO_ARRAY, IndexType::u64, link.is_sub};
    if (const auto* view = std::get_if<ArrayView>(&link.index)) {
      own.type = index_type_for(view->type);
      own.array = take(*view, bytes_of(own.type));
    } else {
      own.number = std::get<uint64_t>(link.index);
    }
  }

  require<std::length_error>(add_axes(views, rows.shape, chain.arrays),
                             "tandem: arrays of indices have at most 8 separate axes");

  for (const KeyChain::Link& link : std::span(chain.links, chain.length)) {
    if (link.array != KeyChain::NO_ARRAY && !views[link.array]->on_device)
      refuse_negative_indices(chain, link);
  }
  for (unsigned k = 0; k < count && !device.is_host(); ++k) {
    if (views[k]->on_device) continue;
    const ByteRange memory = chain.arrays.memory(k, entry_bytes[k]);
    copies.push_back(device.upload(memory.first, memory.bytes));
    chain.arrays.arrays[k].data =
        static_cast<const char*>(copies.back().get()) +
        (static_cast<const char*>(views[k]->data) - static_cast<const char*>(memory.first));
  }
  return chain;
}

}  // namespace tandem::runtime
