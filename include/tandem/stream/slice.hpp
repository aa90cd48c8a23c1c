// A strided block of an array that is filled in C order.
//
//   tandem::Slice(n, first, count)                               // a range
//   tandem::Slice({rows, columns}, {0, 512}, {rows, 256})        // 256 columns from column 512
//   tandem::Slice(shape, start, count, step).into({1, rows})     // with steps, into a transposed output
#pragma once

#include <algorithm>
#include <initializer_list>
#include <vector>

#include "tandem/base/cxx20.hpp"
#include "tandem/base/errors.hpp"
#include "tandem/stream/region.hpp"

namespace tandem {

class Slice {
 public:
  using Sizes = std::vector<uint64_t>;
  using Steps = std::vector<int64_t>;

  // Along axis `i`: `count[i]` indices from `start[i]`, `step[i]` apart. Steps may be negative; without any,
  // all are 1.
  Slice(const Sizes& shape, const Sizes& start, const Sizes& count, const Steps& step = {})
      : rank_(shape.size()) {
    using detail::require;
    require(rank_ <= detail::Region::MOST_AXES, "tandem::Slice: shape has more than 8 dimensions");
    require(start.size() == rank_ && count.size() == rank_ && (step.empty() || step.size() == rank_),
            "tandem::Slice: start, count and step need one entry for each dimension of shape");
    for (size_t i = rank_; i-- > 0;) add_axis(i, shape[i], start[i], count[i], step.empty() ? 1 : step[i]);
    lay_out();
  }

  // Without this, lists of one entry would mean a range as well as a block.
  Slice(std::initializer_list<uint64_t> shape, std::initializer_list<uint64_t> start,
        std::initializer_list<uint64_t> count)
      : Slice(shape, start, count, {}) {}

  // `count` of `n` elements, from `first` on.
  Slice(uint64_t n, uint64_t first, uint64_t count) : rank_(1) {
    add_axis(0, n, first, count, 1);
    lay_out();
  }

  // The output's strides, in elements, in place of C order without gaps. They may be negative, but not
  // overlap.
  Slice into(const Steps& strides) const {
    detail::require(strides.size() == rank_,
                    "tandem::Slice: strides needs one entry for each dimension of shape");
    Slice strided = *this;
    for (size_t i = 0; i < rank_; ++i) strided.axes_[i].step.offset = strides[i];
    if (size_ != 0) strided.refuse_overlap();
    strided.lay_out();
    return strided;
  }

  uint64_t size() const { return size_; }
  uint64_t whole_size() const { return whole_size_; }

  const detail::Region& region() const { return region_; }
  int64_t run_stride() const { return run_stride_; }

  // The output's lowest offset, and how many elements there are from there to its highest.
  std::pair<int64_t, uint64_t> extent() const {
    if (size() == 0) return {0, 0};
    std::pair<int64_t, uint64_t> extent = {0, 1};
    for (size_t i = 0; i < rank_; ++i) {
      const int64_t reach = static_cast<int64_t>(axes_[i].count - 1) * axes_[i].step.offset;
      extent = {extent.first + std::min<int64_t>(reach, 0), extent.second + detail::distance(reach)};
    }
    return extent;
  }

 private:
  using Axis = detail::Region::Axis;

  // From the last axis to the first.
  void add_axis(size_t i, uint64_t extent, uint64_t start, uint64_t count, int64_t step) {
    using detail::require;
    require(step != 0, "tandem::Slice: a step is 0");
    const uint64_t room = step > 0 ? extent - 1 - start : start;
    require(count == 0 ? start <= extent : start < extent && count - 1 <= room / detail::distance(step),
            "tandem::Slice: start, count and step reach outside shape");
    require<std::length_error>(extent == 0 || whole_size_ <= ~uint64_t{0} / extent,
                               "tandem::Slice: shape has 2^64 elements or more");
    axes_[i] = {count, {static_cast<uint64_t>(step) * whole_size_, static_cast<int64_t>(size_)}};
    backwards_[i] = step < 0;
    first_ += start * whole_size_;
    whole_size_ *= extent;
    size_ *= count;
  }

  void refuse_overlap() const {
    std::vector<Axis> sorted(axes_, axes_ + rank_);
    std::ranges::sort(sorted, [](const Axis& a, const Axis& b) {
      return detail::distance(a.step.offset) < detail::distance(b.step.offset);
    });
    uint64_t reach = 0;
    for (const Axis& axis : sorted) {
      if (axis.count == 1) continue;
      const uint64_t stride = detail::distance(axis.step.offset);
      detail::require(stride > reach, "tandem::Slice: the output's strides overlap");
      detail::require(stride <= (uint64_t{INT64_MAX} - reach) / (axis.count - 1),
                      "tandem::Slice: the output's strides are too large");
      reach += stride * (axis.count - 1);
    }
  }

  // Turns each axis forwards, and joins those that continue one another. The fastest is the run, if it has no
  // gaps.
  void lay_out() {
    region_ = {{first_, 0}, size_ == 0 ? 0U : 1U, 1, 0, {}};
    run_stride_ = 1;
    for (size_t i = rank_; size_ != 0 && i-- > 0;) {
      Axis axis = axes_[i];
      if (axis.count == 1) continue;
      if (backwards_[i]) {
        region_.first.index += (axis.count - 1) * axis.step.index;
        region_.first.offset += static_cast<int64_t>(axis.count - 1) * axis.step.offset;
        axis.step = {0 - axis.step.index, -axis.step.offset};
      }
      const bool continues = region_.rank == 0 && axis.step.index == region_.length;
      if (continues && region_.length == 1) run_stride_ = axis.step.offset;
      if (continues && axis.step.offset == run_stride_ * static_cast<int64_t>(region_.length)) {
        region_.length *= axis.count;
      } else {
        region_.axes[region_.rank++] = axis;
        region_.runs *= axis.count;
      }
    }
  }

  size_t rank_;
  Axis axes_[detail::Region::MOST_AXES]{};
  bool backwards_[detail::Region::MOST_AXES]{};
  uint64_t first_ = 0, size_ = 1, whole_size_ = 1;
  detail::Region region_{};
  int64_t run_stride_ = 1;
};

}  // namespace tandem
