// The bodies of a device's exact sums.
//
// Each thread adds its terms to a `Window` in registers, and the rare ones that do not fit to its group's
// digits. The group then adds its digits to the result. All those additions are of integers, so atomics in
// any order give one value. A `Team` here also has `atomic_add(pointer, amount)`, for local and global
// memory.
#pragma once

#include "tandem/gpu/tile_kernel.hpp"
#include "tandem/sum/sum.hpp"
#include "tandem/sum/window.hpp"

namespace tandem::detail::gpu {

// It runs first.
struct ClearSum {
  exact::Sum* result;

  TANDEM_FN void operator()(uint64_t /*item*/) const {
    *result = {};
    sum::Access::use_up_room(*result);
  }
};

inline constexpr unsigned SUM_THREADS = TILE_THREADS;

// Each group adds less than 2^33 to a digit of the result.
inline constexpr uint64_t MOST_SUM_GROUPS = uint64_t{1} << 29;

struct SumMemory {
  sum::Digits digits;
  int64_t parts[2 * sum::Window::BINS][SUM_THREADS];
};

// One thread's part of a group's sum.
template <class Team>
class GroupSum {
 public:
  TANDEM_FN GroupSum(const Team& team, SumMemory& memory) : team_(team), memory_(memory) {
    if (team.thread() < sum::ENTRIES) memory.digits.entry[team.thread()] = 0;
    team.sync_group();
  }

  template <class T>
  TANDEM_FN void add(T term) {
    if (TANDEM_RARELY(!sum::Window::fits(term) || window_.is_full())) {
      // In halves, so that all the group's terms together cannot overflow a digit.
      sum::add_term(term, [&](unsigned i, int64_t amount) {
        team_.atomic_add(&memory_.digits.entry[i], amount & 0xffffffff);
        if (amount >> 32 != 0) team_.atomic_add(&memory_.digits.entry[i + 1], amount >> 32);
      });
      return;
    }
    window_.add(static_cast<double>(term));
  }

  TANDEM_FN void finish(exact::Sum* result) const {
    const unsigned thread = team_.thread();
    TANDEM_UNROLL
    for (size_t bin = 0; bin < sum::Window::BINS; ++bin) {
      memory_.parts[2 * bin][thread] = window_.count(bin) & 0xffffffff;
      memory_.parts[(2 * bin) + 1][thread] = window_.count(bin) >> 32;
    }
    TANDEM_ROLLED
    for (unsigned half = SUM_THREADS / 2; half != 0; half /= 2) {
      team_.sync_group();
      for (auto& part : memory_.parts) {
        if (thread < half) part[thread] += part[thread + half];
      }
    }
    int64_t* entries = memory_.digits.entry;
    for (size_t bin = 0; thread == 0 && bin < sum::Window::BINS; ++bin) {
      sum::Window::add_count(bin, memory_.parts[2 * bin][0], memory_.parts[(2 * bin) + 1][0],
                             [&](unsigned i, int64_t amount) { entries[i] += amount; });
    }
    team_.sync_group();
    if (thread >= sum::ENTRIES) return;
    // One step of carrying, side by side. It leaves most digits 0, also in a negative sum.
    const int64_t amount = (entries[thread] & 0xffffffff) +
                           (thread != 0 && thread < sum::DIGITS ? entries[thread - 1] >> 32 : 0);
    if (amount != 0) team_.atomic_add(&sum::Access::digits(*result).entry[thread], amount);
  }

 private:
  const Team& team_;
  SumMemory& memory_;
  sum::Window window_;
};

// The sum of `function(i)` for each `i` below `count`. A thread computes `Batch` terms before it adds them,
// so that their loads overlap.
template <class Function, unsigned Batch>
struct ItemSumKernel {
  static constexpr unsigned THREADS = SUM_THREADS;
  using LocalMemory = SumMemory;

  exact::Sum* result;
  uint64_t count;
  Function function;

  // Of each thread. There are enough groups to keep a large card busy, where the count allows.
  TANDEM_FN uint64_t batches() const {
    return least<uint64_t>(divide_up<uint64_t>(count, uint64_t{8192} * THREADS * Batch),
                           sum::Window::MOST_TERMS / Batch);
  }
  TANDEM_FN uint64_t groups() const { return divide_up(count, batches() * Batch * THREADS); }

  template <class Team>
  TANDEM_FN void operator()(const Team& team, SumMemory& memory) const {
    GroupSum<Team> total(team, memory);
    const uint64_t share = batches() * Batch * THREADS;
    const uint64_t end = least(count, (team.group() + 1) * share);
    TANDEM_ROLLED
    for (uint64_t first = (team.group() * share) + team.thread(); first < end;
         first += uint64_t{Batch} * THREADS) {
      decltype(function(first)) terms[Batch];
      TANDEM_UNROLL
      for (uint64_t k = 0; k < Batch; ++k)
        terms[k] = first + (k * THREADS) < end ? function(first + (k * THREADS)) : 0;
      TANDEM_UNROLL
      for (const auto term : terms) total.add(rounded::fence(term));
    }
    total.finish(result);
  }
};

template <class T>
struct EntryOfArray {
  const T* array;

  TANDEM_FN T operator()(uint64_t i) const { return array[i]; }
};

template <class T>
using ArraySumKernel = ItemSumKernel<EntryOfArray<T>, 8>;

// The sum of `function(index, value)` over a fill, which is made by tiles.
template <class PlanType, class T, class Function>
class FillSumKernel {
  // The tiles' sink gets its thread's sum only in the kernel.
  template <class Total>
  struct AddTerm {
    const Function* function;
    Total* total;

    TANDEM_ANY_CALLER
    TANDEM_FN void operator()(uint64_t index, T value) const {
      total->add(rounded::fence((*function)(index, value)));
    }
  };

  using Tiles = TileKernel<PlanType, Call<T, AddTerm<void>>>;

 public:
  static constexpr unsigned THREADS = SUM_THREADS;

  struct LocalMemory {
    typename Tiles::LocalMemory tiles;
    SumMemory sum;
  };

#ifndef __CUDACC_RTC__
  FillSumKernel(exact::Sum* result, const PlanType& plan, const Region& region, const Function& function)
      : result_(result), function_(function), tiles_(plan, region, {}) {}

  uint64_t groups() const { return tiles_.groups(); }
#endif

  template <class Team>
  TANDEM_FN void operator()(const Team& team, LocalMemory& memory) const {
    GroupSum<Team> total(team, memory.sum);
    tiles_.run(team, memory.tiles, Call<T, AddTerm<GroupSum<Team>>>{{&function_, &total}, 0});
    total.finish(result_);
  }

 private:
  exact::Sum* result_;
  Function function_;
  Tiles tiles_;
};

}  // namespace tandem::detail::gpu
