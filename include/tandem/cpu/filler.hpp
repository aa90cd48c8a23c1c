// One thread's part of a CPU fill: it feeds the kernels of cpu/vector_kernels.hpp a batch at a time.
#pragma once

#include "tandem/cpu/vector_kernels.hpp"
#include "tandem/distribution/uniform.hpp"
#include "tandem/stream/plan.hpp"

namespace tandem::detail::cpu {

inline constexpr size_t ROW_BYTES = ROW_BITS / 8;
inline constexpr size_t BATCH_ROWS = 64;

// Samplers whose values are the stream's bytes.
template <class S>
inline constexpr bool is_raw = false;
template <class T>
inline constexpr bool is_raw<Standard<T>> = std::is_integral_v<T> && !std::is_same_v<T, bool>;

// Maps `units` units, at most a batch, and retries those that miss. The first has its bits at `offset` of `bits`, and at
// `position` of the stream. `parent_of()` gives the parent of the fallback streams.
template <class Kernels, class S, class Parent>
TANDEM_FN void map_and_retry(const Kernels& kernels, const S& sampler, const Parent& parent_of, const unsigned char* bits,
                             size_t offset, [[maybe_unused]] uint64_t position, size_t units, unsigned char* out) {
  if constexpr (is_raw<S>) {
    copy_bytes(out, bits + (offset / 8), units * (S::width / 8));
  } else if constexpr (!S::can_miss) {
    kernels.map_units(sampler, bits, offset, units, out, nullptr);
  } else {
    uint16_t misses[(BATCH_ROWS + 1) * ROW_BITS / S::width];
    const size_t missed = kernels.map_units(sampler, bits, offset, units, out, misses);
    for (size_t first = 0; first < missed; first += Fallbacks::CAPACITY) {
      const size_t count = least(missed - first, size_t{Fallbacks::CAPACITY});
      Fallbacks streams;
      for (size_t i = 0; i < Fallbacks::CAPACITY; ++i) {
        const Wide<uint32_t> number = halves((position / S::width) + misses[first + least(i, count - 1)]);
        streams.low[i] = number.low;
        streams.high[i] = number.high;
      }
      const auto parent = parent_of();
      kernels.open_fallbacks(parent, streams, count);
      for (size_t i = 0; i < count; ++i) {
        const size_t unit = misses[first + i];
        UnitWords<S> words{};
        copy_bytes(&words, bits + ((offset + unit * S::width) / 8), S::width / 8);
        Stream<std::decay_t<decltype(parent)>> fallback(
            parent.with_key({{streams.key[0][i], streams.key[1][i], streams.key[2][i], streams.key[3][i]}}),
            Block{{streams.block[0][i], streams.block[1][i], streams.block[2][i], streams.block[3][i]}});
        const auto value = retry_unit(sampler, fallback, words.word);
        copy_bytes(out + (unit * sizeof(value)), &value, sizeof(value));
      }
    }
  }
}

// Gives `count` elements of a plan, from `index` on, in pieces of any size.
template <class Kernels, class PlanType>
class Filler {
  using S = typename PlanType::Sampler;
  using T = typename S::value_type;
  static constexpr size_t UNIT_BITS = S::width * S::values;
  static constexpr size_t UNIT_BYTES = sizeof(T) * S::values;

 public:
  TANDEM_FN Filler(const Kernels& kernels, const PlanType& plan, uint64_t index, uint64_t count)
      : kernels_(kernels), plan_(plan), position_(plan.start + (index / S::values * UNIT_BITS)) {
    const uint64_t end = plan.start + (divide_up<uint64_t>(index + count, S::values) * UNIT_BITS);
    end_row_ = ((end - 1) / ROW_BITS) + 1;
    walk_.engine = plan.engine;
    walk_.row = position_ / ROW_BITS;
    walk_.live = false;
    next_ = ROW_BITS + (position_ % ROW_BITS);
    if (index % S::values != 0) split_pair();
  }

  TANDEM_FN void fill(T* values, size_t count) {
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
    TANDEM_FN auto operator()() const { return plan.fallback; }
  };

  TANDEM_FN void split_pair() {
    if constexpr (S::values == 2) {
      fill_units(pair_, 1);
      holds_half_ = true;
    }
  }

  TANDEM_FN void fill_units(unsigned char* out, size_t units) {
    while (units != 0) {
      size_t done = 0;
      const size_t batch = least<uint64_t>(BATCH_ROWS - (walk_.row % BATCH_ROWS), end_row_ - walk_.row);
      if (is_raw<S> && next_ == end_ && units * UNIT_BYTES >= batch * ROW_BYTES) {
        const size_t rows = batch + ((units * UNIT_BYTES / ROW_BYTES - batch) / BATCH_ROWS * BATCH_ROWS);
        kernels_.write_rows(walk_, rows, out);
        done = rows * ROW_BYTES / UNIT_BYTES;
      } else if (next_ + UNIT_BITS > end_) {
        refill(batch);
      } else {
        done = ready_units(out, units);
        map_and_retry(kernels_, plan_.sampler, Parent{plan_}, buffer_, next_, position_, done, out);
        next_ += done * UNIT_BITS;
        if (!is_raw<S> && done != units && next_ + ROW_BITS > end_) refill(batch);
      }
      position_ += done * UNIT_BITS;
      units -= done;
      out += done * UNIT_BYTES;
    }
  }

  // How many units to map now. Pieces end on a cache line of the output, so that later ones start on one.
  TANDEM_FN size_t ready_units(const unsigned char* out, size_t wanted) const {
    const size_t ready = (end_ - next_) / UNIT_BITS;
    if (ready >= wanted) return wanted;
    if (is_raw<S>) return ready;
    constexpr size_t line = least<size_t>(64 / UNIT_BYTES, ROW_BITS / UNIT_BITS / 2);
    const size_t past = reinterpret_cast<uintptr_t>(out) / UNIT_BYTES % line;
    if (past != 0) return least(ready, line - past);
    return ready < line ? ready : ready / line * line;
  }

  // Keeps the last row, which may have bits left, and adds `rows` more.
  TANDEM_FN void refill(size_t rows) {
    if (end_ != ROW_BITS) copy_bytes(buffer_, buffer_ + (end_ / 8) - ROW_BYTES, ROW_BYTES);
    next_ -= end_ - ROW_BITS;
    kernels_.write_rows(walk_, rows, buffer_ + ROW_BYTES);
    end_ = (rows + 1) * ROW_BITS;
  }

  alignas(64) unsigned char buffer_[((BATCH_ROWS + 1) * ROW_BYTES) + OVERREAD_BYTES];
  RowWalk<typename PlanType::Engine> walk_;
  const Kernels& kernels_;
  const PlanType& plan_;
  uint64_t position_;  // in the stream, of the next unit
  uint64_t end_row_;
  size_t next_;  // in the buffer, in bits
  size_t end_ = ROW_BITS;
  unsigned char pair_[UNIT_BYTES];
  bool holds_half_ = false;  // the second value of `pair_` comes next
};

// A thread's share of a region: whole short runs, or a piece of a long one.
class Tasks {
 public:
  // Tasks of about `rows` rows of the stream.
  template <class PlanType, class Region>
  Tasks(const PlanType& plan, const Region& region, uint64_t rows)
      : runs_(region.runs()), length_(region.length) {
    // Four groups, so that seeking to the start of a task is a small part of it.
    piece_ = greatest<uint64_t>(rows, uint64_t{4} * plan.chunk_length()) * (ROW_BITS / PlanType::Sampler::width);
    pieces_per_run_ = divide_up(length_, piece_);
    runs_per_task_ = greatest<uint64_t>(piece_ / (length_ + (BATCH_ROWS * ROW_BITS / PlanType::Sampler::width)), 1);
  }

  uint64_t count() const { return divide_up(runs_, runs_per_task_) * pieces_per_run_; }

  // Calls `work(run, first, count)` for the parts of runs in a task.
  template <class Region, class Work>
  TANDEM_FN void for_parts(const Region& region, uint64_t task, const Work& work) const {
    const uint64_t first_run = task / pieces_per_run_ * runs_per_task_;
    const uint64_t first = task % pieces_per_run_ * piece_;
    for (uint64_t run = first_run; run < least(first_run + runs_per_task_, runs_); ++run) {
      work(region.run(run), first, least(piece_, length_ - first));
    }
  }

 private:
  uint64_t runs_, length_;
  uint64_t piece_, pieces_per_run_, runs_per_task_;
};

// Hands elements `first` to `first + count` of a run to a sink.
template <class Kernels, class PlanType, class Sink>
TANDEM_FN void fill_part(const Kernels& kernels, const PlanType& plan, const Sink& whole_sink, const Run& run, uint64_t first,
                         uint64_t count) {
  using T = typename PlanType::Sampler::value_type;
  Filler<Kernels, PlanType> filler(kernels, plan, run.index + first, count);
  const auto sink = whole_sink.for_run(run).from(static_cast<int64_t>(first));
  if constexpr (is_store<SinkForRun<Sink>>) {
    filler.fill(sink.out, count);
  } else {
    constexpr size_t capacity = 4096 / sizeof(T);
    alignas(64) T values[capacity];
    for (uint64_t done = 0; done < count; done += capacity) {
      const size_t size = least<uint64_t>(capacity, count - done);
      filler.fill(values, size);
      for (size_t i = 0; i < size; ++i) sink.put(static_cast<int64_t>(done + i), values[i]);
    }
  }
}

}  // namespace tandem::detail::cpu
