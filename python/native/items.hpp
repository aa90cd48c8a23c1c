// The memory of a list, or of a NumPy array of one axis, for a shuffle in place.
#pragma once

#include <cstring>

#include "python.hpp"

namespace tandem::python {

// Items move as bytes. Each is there once before and once after, so no count of references changes.
struct Items {
  explicit Items(nb::handle items) {
    if (PyList_CheckExact(items.ptr())) {
      data = reinterpret_cast<char*>(PySequence_Fast_ITEMS(items.ptr()));
      count = nb::len(items);
      return;
    }
    auto* array = reinterpret_cast<PyArrayObject*>(items.ptr());
    require(PyArray_CheckExact(items.ptr()) && PyArray_NDIM(array) == 1 && PyArray_ISCARRAY(array),
            "x must be a list, or a writable array without gaps");
    data = PyArray_BYTES(array);
    count = static_cast<size_t>(PyArray_DIM(array, 0));
    bytes = static_cast<size_t>(PyArray_ITEMSIZE(array));
  }

  // Up to this many, `reorder` cannot fail.
  static constexpr npy_intp SMALL_BYTES = 2048;

  // Item `order[i]` goes to place `i`.
  template <class Order>
  void reorder(const Order& order) const {
    const auto size = static_cast<npy_intp>(count * bytes);
    if (size == 0) return;
    char small[SMALL_BYTES];
    char* before = small;
    nb::object large;
    if (size > SMALL_BYTES) {
      // NumPy's allocator asks for huge pages, which saves a long shuffle most of its page faults.
      large = checked(PyArray_SimpleNew(1, &size, NPY_BYTE));
      before = PyArray_BYTES(reinterpret_cast<PyArrayObject*>(large.ptr()));
    }
    std::memcpy(before, data, count * bytes);
    const auto gather = [to = data, n = count, before, &order](auto each) {
      for (size_t i = 0; i < n; ++i)
        std::memcpy(to + (i * each), before + (static_cast<size_t>(order[i]) * each), each);
    };
    if (bytes == 8) {
      gather(std::integral_constant<size_t, 8>());
    } else if (bytes == 4) {
      gather(std::integral_constant<size_t, 4>());
    } else {
      gather(bytes);
    }
  }

  char* data;
  size_t count;
  size_t bytes = sizeof(PyObject*);  // of each
};

}  // namespace tandem::python
