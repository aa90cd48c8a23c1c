// Where each element of a fill finds its parameters: in arrays that are broadcast by their strides, never
// expanded.
#pragma once

#include "tandem/base/cxx20.hpp"
#include "tandem/stream/description.hpp"
#include "tandem/stream/region.hpp"

namespace tandem::detail {

// It knows no types, so that one copy of the host's loops serves every distribution.
struct ParameterArrays {
  static constexpr unsigned MOST_AXES = Region::MOST_AXES;

  struct Array {
    const void* data;  // null if all elements share a value
    uint64_t shared;   // the bits of that value; or else what to add to each entry, if they are integers
    int64_t strides[MOST_AXES];
  };

  // The fill's shape, fastest axis first, with the axes joined that continue one another in every array.
  uint64_t count = 1;
  uint32_t rank = 0;
  uint64_t extents[MOST_AXES] = {};
  Array arrays[MOST_PARAMETERS] = {};

  // Adds the next slower axis, with each array's stride along it, in entries. Returns false if there is no
  // room.
  TANDEM_FN bool add_axis(uint64_t extent, const int64_t (&strides)[MOST_PARAMETERS]) {
    require<std::length_error>(extent == 0 || count <= ~uint64_t{0} / extent,
                               "tandem: the shape has 2^64 elements or more");
    count *= extent;
    if (extent == 1) return true;
    const unsigned last = rank == 0 ? 0 : rank - 1;
    bool continues = rank != 0;
    for (unsigned k = 0; continues && k < MOST_PARAMETERS; ++k)
      continues =
          static_cast<uint64_t>(strides[k]) == static_cast<uint64_t>(arrays[k].strides[last]) * extents[last];
    if (continues) {
      extents[last] *= extent;
      return true;
    }
    if (rank == MOST_AXES) return false;
    for (unsigned k = 0; k < MOST_PARAMETERS; ++k) arrays[k].strides[rank] = strides[k];
    extents[rank++] = extent;
    return true;
  }

  // The same without the axes along which nothing changes, so that it has each combination of entries once.
  TANDEM_FN ParameterArrays distinct() const {
    ParameterArrays fewer;
    fewer.count = least<uint64_t>(count, 1);
    for (unsigned k = 0; k < MOST_PARAMETERS; ++k) fewer.arrays[k] = {arrays[k].data, arrays[k].shared, {}};
    for (unsigned axis = 0; axis < rank; ++axis) {
      int64_t strides[MOST_PARAMETERS];
      bool changes = false;
      for (unsigned k = 0; k < MOST_PARAMETERS; ++k) {
        strides[k] = arrays[k].strides[axis];
        changes = changes || strides[k] != 0;
      }
      if (changes) fewer.add_axis(extents[axis], strides);
    }
    return fewer;
  }

  // The memory of array `k`, whose entries have `size` bytes.
  TANDEM_FN ByteRange memory(unsigned k, size_t size) const {
    if (arrays[k].data == nullptr || count == 0) return {nullptr, 0};
    int64_t lowest = 0;
    int64_t highest = 0;
    for (unsigned axis = 0; axis < rank; ++axis) {
      const auto reach =
          static_cast<int64_t>(static_cast<uint64_t>(arrays[k].strides[axis]) * (extents[axis] - 1));
      (reach < 0 ? lowest : highest) += reach;
    }
    return {static_cast<const char*>(arrays[k].data) + (lowest * static_cast<int64_t>(size)),
            static_cast<uint64_t>(highest - lowest + 1) * size};
  }

  struct Offsets {
    int64_t of[MOST_PARAMETERS];
  };

  // Where element `index` is in each array.
  TANDEM_FN Offsets locate(uint64_t index) const {
    Offsets offsets{};
    if (rank <= 1) {
      TANDEM_UNROLL
      for (unsigned k = 0; k < MOST_PARAMETERS; ++k)
        offsets.of[k] = static_cast<int64_t>(index) * arrays[k].strides[0];
      return offsets;
    }
    TANDEM_ROLLED
    for (unsigned axis = 0; axis < rank; ++axis) {
      const uint64_t rest = axis + 1 < rank ? index / extents[axis] : 0;
      const auto along = static_cast<int64_t>(index - (rest * extents[axis]));
      TANDEM_UNROLL
      for (unsigned k = 0; k < MOST_PARAMETERS; ++k) offsets.of[k] += along * arrays[k].strides[axis];
      index = rest;
    }
    return offsets;
  }

  template <class P>
  static TANDEM_FN P with_addend(P stored, [[maybe_unused]] uint64_t addend) {
    if constexpr (is_integer<P>) return static_cast<P>(static_cast<uint64_t>(stored) + addend);
    return stored;
  }

  template <class P>
  TANDEM_FN P entry(unsigned k, const Offsets& offsets) const {
    const Array& array = arrays[k];
    return array.data != nullptr ? with_addend(static_cast<const P*>(array.data)[offsets.of[k]], array.shared)
                                 : bit_cast<P>(static_cast<BitsOf<P>>(array.shared));
  }

#ifndef __CUDACC_RTC__
  // Copies the entries of array `k` for `n` elements from `first` on, each converted to a `Lane`.
  template <class P, class Lane>
  TANDEM_NOINLINE void gather(unsigned k, uint64_t first, size_t n, Lane* out) const {
    const Array& array = arrays[k];
    if (array.data == nullptr || rank == 0) {
      const auto value = static_cast<Lane>(entry<P>(k, Offsets{}));
      for (size_t i = 0; i < n; ++i) out[i] = value;
      return;
    }
    // Like an odometer, so that short rows cost no division.
    uint64_t along[MOST_AXES] = {};
    int64_t offset = 0;
    for (unsigned axis = 0; axis < rank; ++axis) {
      const uint64_t rest = axis + 1 < rank ? first / extents[axis] : 0;
      along[axis] = first - (rest * extents[axis]);
      offset += static_cast<int64_t>(along[axis]) * array.strides[axis];
      first = rest;
    }
    const uint64_t addend = array.shared;
    for (const int64_t stride = array.strides[0]; n != 0;) {
      const size_t length = least<uint64_t>(n, extents[0] - along[0]);
      const P* row = static_cast<const P*>(array.data) + offset;
      if (stride == 1 && sizeof(P) == sizeof(Lane) && length > 8 && addend == 0) {
        copy_bytes(out, row, length * sizeof(P));
      } else {
        for (size_t i = 0; i < length; ++i)
          out[i] = static_cast<Lane>(with_addend(row[static_cast<int64_t>(i) * stride], addend));
      }
      out += length;
      n -= length;
      offset -= static_cast<int64_t>(along[0]) * stride;
      along[0] = 0;
      for (unsigned axis = 1; axis < rank; ++axis) {
        offset += array.strides[axis];
        if (++along[axis] < extents[axis]) break;
        offset -= static_cast<int64_t>(along[axis]) * array.strides[axis];
        along[axis] = 0;
      }
    }
  }
#endif
};

}  // namespace tandem::detail
