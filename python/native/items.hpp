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

  explicit Items(nb::handle list)
      : Items(reinterpret_cast<char*>(PySequence_Fast_ITEMS(list.ptr())), nb::len(list), sizeof(PyObject*),
              sizeof(PyObject*)) {}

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

  // `copy` has room for all the items. These two do not need the GIL.
  void copy_to(char* copy) const {
    if (std::cmp_equal(stride, bytes)) {
      std::memcpy(copy, data, count * bytes);
      return;
    }
    with_size([copy, items = *this](auto size) {
      for (size_t i = 0; i < items.count; ++i) std::memcpy(copy + (i * size), items.at(i), size);
    });
  }

  // Item `order[i]` of a copy goes to place `i`. The captures are values, so that stores cannot seem to
  // change them.
  template <class Order>
  void take(const char* copy, const Order& order) const {
    with_size([copy, order, items = *this](auto size) {
      for (size_t i = 0; i < items.count; ++i)
        std::memcpy(items.at(i), copy + (static_cast<size_t>(order[i]) * size), size);
    });
  }

  Items part(size_t first, size_t length) const { return {at(first), length, bytes, stride}; }

  char* at(size_t i) const { return data + (static_cast<npy_intp>(i) * stride); }

  char* data;
  size_t count;
  size_t bytes;  // of each
  npy_intp stride;
};

}  // namespace tandem::python
