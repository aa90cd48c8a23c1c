// A Python array's memory, without a copy.
#pragma once

#include <dlpack/dlpack.h>

#include "python.hpp"

namespace tandem::python {

// Empty for a type that the library does not have, or one in the other byte order.
std::optional<Type> type_of(PyArray_Descr* dtype);

// A mask would be ignored, so this throws for an array that has masked entries.
void check_unmasked(nb::handle array);

class View {
 public:
  // From NumPy, the buffer protocol or DLPack. Throws unless the array can be used, and written if `writing`.
  // An array on a card whose own stream is not known is made ready for `stream`.
  View(nb::handle array, bool writing, void* stream = nullptr);

  // Of a tensor that the caller has just made, on which nothing can be wrong and nothing depends yet.
  struct NewTensor {};
  View(nb::handle tensor, NewTensor /*tag*/);

  View(const View&) = delete;
  View& operator=(const View&) = delete;
  ~View() = default;

  bool on_host() const { return ordinal < 0; }
  ArrayView entries() const { return {data, type, shape, strides, !on_host()}; }

  // Tells the array's library that its values have changed.
  void mark_written() const;

  void* data = nullptr;
  Type type = Type::f64;
  Shape shape;
  Slice::Steps strides;             // in elements
  int ordinal = -1;                 // of its card
  std::optional<void*> own_stream;  // the one that its library is on now

 private:
  void from_numpy(PyArrayObject* array, bool writing);
  bool from_buffer(nb::handle array, bool writing);
  bool from_exchange(nb::handle array);
  void from_capsule(nb::handle array, bool writing, void* stream);
  void from_tensor(const DLTensor& tensor);

  nb::object owner_;   // keeps the memory
  nb::handle tensor_;  // if it is PyTorch's
};

}  // namespace tandem::python
