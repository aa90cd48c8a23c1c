// Exact sums on the host. Terms wait in a buffer, which the library adds in vectors.
#pragma once

#include <mutex>

#include "tandem/cpu/backend.hpp"
#include "tandem/fill/sum.hpp"

namespace tandem::detail {
namespace cpu {

void add_terms(InstructionSet instructions, exact::Sum& sum, const float* terms, size_t count);
void add_terms(InstructionSet instructions, exact::Sum& sum, const double* terms, size_t count);

// The sum of all the tasks' parts.
class SharedSum {
 public:
  void add(const exact::Sum& part) {
    const std::scoped_lock lock(mutex_);
    sum_ += part;
  }

  const exact::Sum& get() const { return sum_; }

 private:
  std::mutex mutex_;
  exact::Sum sum_;
};

inline constexpr size_t BUFFERED_TERMS = 512;

// Adds `term(i)` for each `i` from `first` to `end`.
template <class Term>
void add_items(const Cpu& where, exact::Sum& sum, uint64_t first, uint64_t end, const Term& term) {
  using T = std::decay_t<decltype(term(first))>;
  static_assert(is_term<T>, "an exact sum takes floats or doubles");
  alignas(64) T terms[BUFFERED_TERMS];
  for (; first < end; first += BUFFERED_TERMS) {
    const size_t count = least<uint64_t>(BUFFERED_TERMS, end - first);
    for (size_t i = 0; i < count; ++i) terms[i] = term(first + i);
    add_terms(where.instructions, sum, terms, count);
  }
}

// Calls `work(sum, first, end)` for pieces of `[0, count)`.
template <class Work>
exact::Sum sum_of_pieces(const Cpu& where, uint64_t count, uint64_t piece, const Work& work) {
  kernels_for(where.instructions);
  SharedSum total;
  const auto task = [&](uint64_t number) {
    exact::Sum part;
    work(part, number * piece, least(count, (number + 1) * piece));
    total.add(part);
  };
  run_tasks_if_many(where, divide_up(count, piece), task);
  return total.get();
}

}  // namespace cpu

template <class Function>
void run_item_sum(const Cpu& where, exact::Sum* result, uint64_t count, const Function& function,
                  NoWait /*wait*/) {
  *result = cpu::sum_of_pieces(where, count, 4096, [&](exact::Sum& sum, uint64_t first, uint64_t end) {
    cpu::add_items(where, sum, first, end, function);
  });
}

template <class T>
void run_array_sum(const Cpu& where, exact::Sum* result, const T* array, uint64_t n, NoWait /*wait*/) {
  constexpr uint64_t piece = 1 << 18;
  // Merging the pieces' sums would take longer than adding a short array.
  if (n <= piece) {
    cpu::add_terms(where.instructions, *result = {}, array, n);
    return;
  }
  *result = cpu::sum_of_pieces(where, n, piece, [&](exact::Sum& sum, uint64_t first, uint64_t end) {
    cpu::add_terms(where.instructions, sum, array + first, end - first);
  });
}

template <class T, class PlanType, class Function>
void run_fill_sum(const Cpu& where, exact::Sum* result, const PlanType& plan, const Region& region,
                  const Function& function, NoWait /*wait*/) {
  using S = typename PlanType::Sampler;
  using E = cpu::Erased<S>;
  if constexpr (S::per_element) cpu::validate(where, plan.sampler, region);
  const cpu::Kernels& kernels = cpu::kernels_for(where.instructions);
  const cpu::ErasedPlan<E> erased = {cpu::erase<E>(plan.sampler), plan.engine, plan.fallback, plan.start};
  cpu::SharedSum total;
  const auto work = [&](const cpu::Share& share) {
    exact::Sum part;
    cpu::Filler<cpu::Kernels, cpu::ErasedPlan<E>> filler(kernels, erased);
    alignas(64) typename E::value_type values[cpu::BUFFERED_TERMS];
    for (uint64_t number = share.first_run; number < share.end_run; ++number) {
      const uint64_t first = region.run(number).index + share.first;
      filler.start(first, share.count);
      for (uint64_t done = 0; done < share.count; done += cpu::BUFFERED_TERMS) {
        const size_t count = least<uint64_t>(cpu::BUFFERED_TERMS, share.count - done);
        filler.fill(values, count);
        cpu::add_items(where, part, 0, count,
                       [&](uint64_t i) { return function(first + done + i, static_cast<T>(values[i])); });
      }
    }
    total.add(part);
  };
  if (region.size() != 0) cpu::share_out(where, region, cpu::StreamShape::of(erased), std::cref(work));
  *result = total.get();
}

}  // namespace tandem::detail
