// How a region is shared among threads, and one thread's work.
#pragma once

#include "tandem/cpu/filler.hpp"

namespace tandem::detail::cpu {

// Elements `first` to `first + count` of some runs.
struct Share {
  uint64_t first_run, end_run;
  uint64_t first, count;
};

// What a task's size depends on.
struct StreamShape {
  uint64_t per_row;  // elements
  uint32_t chunk_length;

  template <class PlanType>
  static StreamShape of(const PlanType& plan) {
    return {ROW_BITS / PlanType::Sampler::width, plan.chunk_length()};
  }
};

// A task is whole short runs, or a piece of a long one.
class Tasks {
 public:
  // Tasks of about `rows` rows of the stream.
  Tasks(StreamShape shape, const Region& region, uint64_t rows) : runs_(region.runs), length_(region.length) {
    // Four groups, so that seeking to the start of a task is a small part of it.
    piece_ = greatest<uint64_t>(rows, uint64_t{4} * shape.chunk_length) * shape.per_row;
    pieces_per_run_ = divide_up(length_, piece_);
    runs_per_task_ = greatest<uint64_t>(piece_ / (length_ + (4 * shape.per_row)), 1);
  }

  uint64_t count() const { return divide_up(runs_, runs_per_task_) * pieces_per_run_; }

  Share share(uint64_t task) const {
    const uint64_t first_run = task / pieces_per_run_ * runs_per_task_;
    const uint64_t first = task % pieces_per_run_ * piece_;
    return {first_run, least(first_run + runs_per_task_, runs_), first, least(piece_, length_ - first)};
  }

 private:
  uint64_t runs_, length_;
  uint64_t piece_, pieces_per_run_, runs_per_task_;
};

template <class Kernels, class PlanType, class Sink>
void fill_share(const Kernels& kernels, const PlanType& plan, const Region& region, const Sink& whole_sink,
                const Share& share) {
  using T = typename PlanType::Sampler::value_type;
  constexpr size_t capacity = 4096 / sizeof(T);
  alignas(64) T buffer[capacity];
  Filler<Kernels, PlanType> filler(kernels, plan);
  for (uint64_t number = share.first_run; number < share.end_run; ++number) {
    const Run run = region.run(number);
    const auto sink = whole_sink.for_run(run).from(static_cast<int64_t>(share.first));
    T* direct = nullptr;
    if constexpr (is_store<SinkForRun<Sink>>) direct = sink.dense() ? sink.out : nullptr;
    filler.start(run.index + share.first, share.count);
    for (uint64_t done = 0; done < share.count; done += capacity) {
      const size_t size = direct != nullptr ? share.count : least<uint64_t>(capacity, share.count - done);
      filler.fill(direct != nullptr ? direct : buffer, size);
      if (direct != nullptr) break;
      for (size_t i = 0; i < size; ++i) sink.put(static_cast<int64_t>(done + i), buffer[i]);
    }
  }
}

}  // namespace tandem::detail::cpu
