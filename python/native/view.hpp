// A Python array's memory, without a copy.
#pragma once

#include <nanobind/nanobind.h>

#include "dlpack.hpp"
#include "dynamic/device.hpp"

namespace tandem::python {

namespace nb = nanobind;
using namespace dynamic;

class View {
 public:
  // Through the buffer protocol or DLPack. Throws unless the array can be used, and written if `writable`.
  View(nb::handle array, bool writable);
  View(const View&) = delete;
  View& operator=(const View&) = delete;
  ~View() = default;

  uint64_t size() const;
  bool is_contiguous() const;
  bool on_host() const { return ordinal_ < 0; }

  // The card that holds the array, on its owner's current stream. Null for the host.
  std::shared_ptr<Device> card() const;

  // Waits for the card if the owner's stream is not known.
  void finish(Device& device) const;

  // `whole` laid into this array, whose shape is that of the slice less its axes of length 1.
  Slice lay(const Slice& whole, const Slice::Sizes& count) const;

  // All of this array's elements, in C order.
  Slice as_slice() const;

  void* data = nullptr;
  Type type = Type::f64;
  Slice::Sizes shape;
  Slice::Steps strides;  // in elements

 private:
  void from_buffer(nb::handle array, bool writable);
  void from_exchange(nb::handle array, const dlpack::Exchange& exchange, bool writable);
  void from_capsule(nb::handle array, bool writable);
  void from_tensor(const dlpack::Tensor& tensor);

  struct Buffer : Py_buffer {
    ~Buffer() { PyBuffer_Release(this); }
  } buffer_{};
  nb::object capsule_;
  int ordinal_ = -1;
  void* stream_ = nullptr;
  bool knows_stream_ = true;
};

}  // namespace tandem::python
