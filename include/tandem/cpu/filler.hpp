// One thread's part of a CPU fill: it feeds the kernels of cpu/vector_kernels.hpp a batch at a time.
#pragma once

#include "tandem/cpu/retries.hpp"
#include "tandem/stream/plan.hpp"

namespace tandem::detail::cpu {

// Gives consecutive elements of a plan, in pieces of any size.
template <class Kernels, class PlanType>
class Filler {
  using S = typename PlanType::Sampler;
  using T = typename S::value_type;
  static constexpr size_t UNIT_BITS = S::width * S::values;
  static constexpr size_t UNIT_BYTES = sizeof(T) * S::values;

 public:
  Filler(const Kernels& kernels, const PlanType& plan) : kernels_(kernels), plan_(plan) {
    walk_.row = 0;
    walk_.pending = {};
    walk_.live = false;
  }

  // What later calls of `fill` copy as they go, as far as they get.
  PendingStores& pending() { return walk_.pending; }

  // Gets ready to give `count` elements from `index` on. Just ahead of the last ones it walks on, rather than
  // seek.
  void start(uint64_t index, uint64_t count) {
    constexpr uint64_t near_rows = 16;
    const uint64_t position = plan_.start + (index / S::values * UNIT_BITS);
    const uint64_t row = position / ROW_BITS;
    end_row_ =
        ((plan_.start + (divide_up<uint64_t>(index + count, S::values) * UNIT_BITS) - 1) / ROW_BITS) + 1;
    if (walk_.live && position >= position_ && row < walk_.row + near_rows) {
      end_row_ = greatest(end_row_, walk_.row + (2 * near_rows));
      while (row >= walk_.row) refill(batch_rows());
      next_ = end_ - ((walk_.row * ROW_BITS) - position);
    } else {
      walk_.row = row;
      walk_.live = false;
      end_ = ROW_BITS;
      next_ = ROW_BITS + (position % ROW_BITS);
    }
    position_ = position;
    holds_half_ = false;
    if (index % S::values != 0) split_pair();
  }

  void fill(T* values, size_t count) {
    auto* out = reinterpret_cast<unsigned char*>(values);
    if (S::values == 2 && holds_half_ && count != 0) {
      copy_bytes(out, pair_ + sizeof(T), sizeof(T));
      holds_half_ = false;
      out += sizeof(T);
      --count;
    }
    fill_units(out, count / S::values);
    if (count % S::values != 0) {
      split_pair();
      copy_bytes(out + ((count - 1) * sizeof(T)), pair_, sizeof(T));
    }
  }

 private:
  struct Parent {
    const PlanType& plan;
    auto operator()() const { return plan.fallback; }
  };

  size_t batch_rows() const {
    return least<uint64_t>(BATCH_ROWS - (walk_.row % BATCH_ROWS), end_row_ - walk_.row);
  }

  void split_pair() {
    if constexpr (S::values == 2) {
      fill_units(pair_, 1);
      holds_half_ = true;
    }
  }

  TANDEM_NOINLINE void fill_units(unsigned char* out, size_t units) {
    Mapper mapper(kernels_, plan_.sampler, Parent{plan_});
    while (units != 0) {
      size_t done = 0;
      const size_t batch = batch_rows();
      if (is_raw<S> && next_ == end_ && units * UNIT_BYTES >= batch * ROW_BYTES) {
        const size_t rows = batch + (((units * UNIT_BYTES / ROW_BYTES) - batch) / BATCH_ROWS * BATCH_ROWS);
        kernels_.write_rows(plan_.engine, walk_, rows, out);
        done = rows * ROW_BYTES / UNIT_BYTES;
      } else if (next_ + UNIT_BITS > end_) {
        refill(batch);
      } else {
        done = ready_units(out, units);
        mapper.map(Batch{{buffer_, next_, done, out, nullptr},
                         position_,
                         plan_.first_index + ((position_ - plan_.start) / S::width)});
        next_ += done * UNIT_BITS;
        if (!is_raw<S> && done != units && next_ + ROW_BITS > end_) refill(batch);
      }
      position_ += done * UNIT_BITS;
      units -= done;
      out += done * UNIT_BYTES;
    }
    mapper.finish();
  }

  // How many units to map now. Pieces end on a cache line of the output, so that later ones start on one.
  size_t ready_units(const unsigned char* out, size_t wanted) const {
    const size_t ready = (end_ - next_) / UNIT_BITS;
    if (ready >= wanted) return wanted;
    if (is_raw<S>) return ready;
    constexpr size_t line = least<size_t>(64 / UNIT_BYTES, ROW_BITS / UNIT_BITS / 2);
    const size_t past = reinterpret_cast<uintptr_t>(out) / UNIT_BYTES % line;
    if (past != 0) return least(ready, line - past);
    return ready < line ? ready : ready / line * line;
  }

  // Keeps the last row, which may have bits left, and adds `rows` more.
  void refill(size_t rows) {
    if (end_ != ROW_BITS) copy_bytes(buffer_, buffer_ + (end_ / 8) - ROW_BYTES, ROW_BYTES);
    next_ -= end_ - ROW_BITS;
    kernels_.write_rows(plan_.engine, walk_, rows, buffer_ + ROW_BYTES);
    end_ = (rows + 1) * ROW_BITS;
  }

  alignas(64) unsigned char buffer_[(BATCH_BITS / 8) + OVERREAD_BYTES];
  RowWalk walk_;
  const Kernels& kernels_;
  const PlanType& plan_;
  uint64_t position_ = 0;  // in the stream, of the next unit
  uint64_t end_row_ = 0;
  size_t next_ = 0;  // in the buffer, in bits
  size_t end_ = ROW_BITS;
  unsigned char pair_[UNIT_BYTES];
  bool holds_half_ = false;  // the second value of `pair_` comes next
};

}  // namespace tandem::detail::cpu
