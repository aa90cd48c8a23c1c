// The part of a request that gives each row a stream of its own.
#pragma once

#include "runtime/argument.hpp"
#include "runtime/device.hpp"

namespace tandem::runtime {

// As a binding hands it over. The generator is the rows' parent, and its position is theirs.
struct Rows {
  struct Link {
    std::variant<uint64_t, ArrayView>
        index;  // a number, or integers of 32 or 64 bits that broadcast to the rows' shape
    bool is_sub = false;
  };

  std::span<const uint64_t> shape;  // the leading axes of the request's shape
  std::span<const Link> links;      // as in `KeyChain`
  // In place of the parent's key. Its entries are whole keys.
  std::optional<ArrayView> keys = std::nullopt;
  bool are_walks = false;
};

// Checks the indices wherever the host can see them, and puts them where the device reads them. `copies`
// keeps what that needs.
detail::KeyChain make_chain(Device& device, const Rows& rows,
                            std::vector<std::shared_ptr<const void>>& copies);

}  // namespace tandem::runtime
