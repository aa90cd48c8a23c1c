// The indices of a `Batch`, as a draw hands them to the run-time layer.
#pragma once

#include <deque>

#include "output.hpp"

namespace tandem::python {

// tandem_random/_batch.py explains each member.
struct BatchIndices {
  Shape shape;
  std::vector<std::pair<nb::object, bool>> links;  // an integer or an array, and whether it is for `sub`
  nb::object keys;                                 // may be None
  bool are_walks;
  nb::object allocate;  // None unless some indices are on a card
};

// It lasts for one draw, since an array's memory and stream may change between draws.
class ViewedRows {
 public:
  // `stream` is as for a `View`.
  ViewedRows(const BatchIndices& batch, void* stream) {
    for (const auto& [index, is_sub] : batch.links) {
      if (PyLong_Check(index.ptr())) {
        links_.push_back({nb::cast<uint64_t>(index), is_sub});
      } else {
        links_.push_back({views_.emplace_back(index, false, stream).entries(), is_sub});
      }
    }
    rows_ = {batch.shape, links_, std::nullopt, batch.are_walks};
    if (!batch.keys.is_none()) rows_.keys = whole_keys(views_.emplace_back(batch.keys, false, stream));
  }

  const Rows& rows() const { return rows_; }
  const std::deque<View>& views() const { return views_; }

 private:
  // The same array with a key in place of each four words.
  static ArrayView whole_keys(View& words) {
    require(size_of(words.type) == 4 && !words.shape.empty() && words.shape.back() == 4 &&
                (words.strides.back() == 1 || words.entries().distinct_size() == 0),
            "keys must have four 32-bit words side by side");
    words.shape.pop_back();
    words.strides.pop_back();
    for (int64_t& stride : words.strides) {
      require(stride % 4 == 0, "keys must be a whole number of keys apart");
      stride /= 4;
    }
    return words.entries();
  }

  std::deque<View> views_;
  std::vector<Rows::Link> links_;
  Rows rows_;
};

}  // namespace tandem::python
