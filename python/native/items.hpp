// The memory of a list, or of a NumPy array along one axis, for a shuffle in place.
#pragma once

#include <algorithm>
#include <cstring>

#include "python.hpp"

namespace tandem::python {

// NumPy's allocator asks for huge pages, which saves a long shuffle most of its page faults.
inline nb::object scratch_array(size_t bytes) {
  const auto size = static_cast<npy_intp>(bytes);
  return checked(PyArray_SimpleNew(1, &size, NPY_BYTE));
}

inline char* bytes_of(nb::handle array) {
  return PyArray_BYTES(reinterpret_cast<PyArrayObject*>(array.ptr()));
}

// Items move as bytes. Each is there once before and once after, so no count of references changes.
struct Items {
  Items(char* first, size_t length, size_t size, npy_intp step)
      : data(first), count(length), bytes(size), stride(step) {}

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
    stride = PyArray_ITEMSIZE(array);
    bytes = static_cast<size_t>(stride);
  }

  // Up to this many, `reorder` cannot fail.
  static constexpr size_t SMALL_BYTES = 2048;

  // Calls `work(bytes)`, with a constant for the usual sizes, so that an item moves in one instruction.
  template <class Work>
  void with_size(const Work& work) const {
    switch (bytes) {
      case 1:
        return work(std::integral_constant<size_t, 1>());
      case 2:
        return work(std::integral_constant<size_t, 2>());
      case 4:
        return work(std::integral_constant<size_t, 4>());
      case 8:
        return work(std::integral_constant<size_t, 8>());
      case 16:
        return work(std::integral_constant<size_t, 16>());
      default:
        return work(bytes);
    }
  }

  // `size` is `bytes`, perhaps as a constant.
  template <class Size>
  TANDEM_INLINE void swap(size_t i, size_t j, Size size) const {
    char* a = at(i);
    char* b = at(j);
    const auto swap_next = [&](auto piece) {
      char from_a[piece];
      char from_b[piece];
      std::memcpy(from_a, a, piece);
      std::memcpy(from_b, b, piece);
      std::memcpy(std::exchange(a, a + piece), from_b, piece);
      std::memcpy(std::exchange(b, b + piece), from_a, piece);
    };
    if constexpr (std::is_integral_v<Size>) {
      for (; size >= 8; size -= 8) swap_next(std::integral_constant<size_t, 8>());
      std::swap_ranges(a, a + size, b);
    } else {
      swap_next(size);
    }
  }

  // Item `order[i]` goes to place `i`.
  template <class Order>
  void reorder(const Order& order) const {
    char small[SMALL_BYTES];
    const nb::object large = count * bytes > SMALL_BYTES ? scratch_array(count * bytes) : nb::object();
    if (count != 0) reorder_through(large.is_valid() ? bytes_of(large) : small, order);
  }

  // The same, where `before` has room for all the items. It does not need the GIL.
  template <class Order>
  void reorder_through(char* before, const Order& order) const {
    with_size([&](auto size) {
      const Items items = *this;  // so that stores cannot seem to change it
      const std::conditional_t<sizeof(Order) <= 16, Order, const Order&> places = order;
      char* const copy = before;
      if (std::cmp_equal(stride, bytes)) {
        std::memcpy(copy, data, count * bytes);
      } else {
        for (size_t i = 0; i < items.count; ++i) std::memcpy(copy + (i * size), items.at(i), size);
      }
      for (size_t i = 0; i < items.count; ++i)
        std::memcpy(items.at(i), copy + (static_cast<size_t>(places[i]) * size), size);
    });
  }

  char* at(size_t i) const { return data + (static_cast<npy_intp>(i) * stride); }

  char* data;
  size_t count;
  size_t bytes = sizeof(PyObject*);  // of each
  npy_intp stride = sizeof(PyObject*);
};

}  // namespace tandem::python
