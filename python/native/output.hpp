// Where a call's values go: the caller's `out`, a new NumPy array, or one Python number.
#pragma once

#include "view.hpp"

namespace tandem::python {

// A shape that needs no allocation, which would show in the time of a short draw.
class Extents {
 public:
  Extents() = default;
  explicit Extents(std::span<const uint64_t> shape) : rank_(shape.size()) {
    std::ranges::copy(shape, extents_.begin());
  }

  // From a `size`: an integer or a sequence of them. It stays unset for None.
  explicit Extents(nb::handle size);

  bool is_set() const { return rank_.has_value(); }
  std::span<const uint64_t> get() const { return {extents_.data(), rank_.value_or(0)}; }

 private:
  void append(nb::handle extent, nb::handle size);

  std::array<uint64_t, NPY_MAXDIMS> extents_;
  std::optional<size_t> rank_;
};

// From a type of NumPy, CuPy or PyTorch, or its name.
Type type_from(nb::handle dtype);

class Output {
 public:
  // It views `out` unless that is None. `open` comes next.
  Output(nb::handle out, const std::shared_ptr<Device>& host);

  // Checks `out` against the shape and type that were asked for, or makes a new array. Without a shape that
  // is a number.
  void open(const Extents& shape, nb::handle dtype, Type usual);

  // A single value is then a scalar of NumPy's, and not a Python number.
  void give_numpy_scalar() { as_numpy_scalar_ = true; }

  const View* view() const { return view_ ? &*view_ : nullptr; }
  Device& device() const { return *device_; }

  // A card's stream is that of the array's library. Where it is not known, the call waits.
  void* stream() const { return view_ ? view_->own_stream.value_or(nullptr) : nullptr; }
  bool waits() const { return view_ && !view_->on_host() && !view_->own_stream; }

  void* data() const { return data_; }
  Type type() const { return type_; }
  std::span<const uint64_t> shape() const { return shape_; }
  uint64_t size() const;
  bool is_contiguous() const;

  // All its elements, in C order.
  Slice as_slice() const;

  // `block` laid into this array, whose shape is `count` less some axes of length 1.
  Slice lay(const Slice& block, const Shape& count) const;

  // Runs `write`, and returns what the call gives.
  template <class Write>
  nb::object written_by(const Write& write) {
    try {
      write();
    } catch (const nb::python_error&) {
      if (view_) view_->mark_written();  // it was interrupted half way
      throw;
    }
    return result();
  }

 private:
  nb::object result();

  std::optional<View> view_;
  std::shared_ptr<Device> card_;
  Device* device_;
  nb::object array_;
  void* data_ = nullptr;
  Type type_ = Type::f64;
  std::span<const uint64_t> shape_;
  uint64_t number_ = 0;
  bool as_numpy_scalar_ = false;
};

}  // namespace tandem::python
