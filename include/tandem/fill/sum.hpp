// Exact sums of many terms, with one value on every back end and on any number of threads.
//
//   tandem::sum_each(where, result, n, rng, normal, [](uint64_t, float x) { return x * x; });
//   tandem::sum_items(where, result, paths, [=](uint64_t path) { return payoff(walks(0, path)); });
//   tandem::sum_array(where, result, array, n);
//
// `result` points at an `exact::Sum` where the call runs, and is overwritten. A function returns a float or a
// double, and is called as in fill/fused.hpp. Its own arithmetic must be exact too, if the sum is to be the
// same everywhere.
#pragma once

#include "tandem/fill/slice.hpp"
#include "tandem/gpu/sum_kernel.hpp"

namespace tandem {
namespace detail {

template <class T>
inline constexpr bool is_term = std::is_same_v<T, float> || std::is_same_v<T, double>;

// Clears the result, and then runs `make()`'s kernel unless there are no terms.
template <class Where, class Make>
Done<Where> run_sum_kernel(const Where& where, exact::Sum* result, uint64_t terms, const Make& make,
                           const Wait<Where>& wait) {
  const auto clear = [&] { return BackendOf<Where>::each(where, 1, gpu::ClearSum{result}, wait); };
  if (terms == 0) return clear();
  const auto kernel = make();
  require<std::length_error>(kernel.groups() <= gpu::MOST_SUM_GROUPS,
                             "tandem: the sum has too many terms for one call");
  if constexpr (std::is_void_v<Done<Where>>) {
    clear();
    BackendOf<Where>::in_groups(where, kernel, wait);
  } else {
    return BackendOf<Where>::in_groups(where, kernel, {clear()});
  }
}

// The CPU overloads these three.
template <class Where, class Function>
Done<Where> run_item_sum(const Where& where, exact::Sum* result, uint64_t count, const Function& function,
                         const Wait<Where>& wait)
  requires BackendOf<Where>::has_tiles
{
  return run_sum_kernel(
      where, result, count, [&] { return gpu::ItemSumKernel<Function, 1>{result, count, function}; }, wait);
}

template <class Where, class T>
Done<Where> run_array_sum(const Where& where, exact::Sum* result, const T* array, uint64_t n,
                          const Wait<Where>& wait)
  requires BackendOf<Where>::has_tiles
{
  return run_sum_kernel(where, result, n, [&] { return gpu::ArraySumKernel<T>{result, n, {array}}; }, wait);
}

template <class T, class Where, class PlanType, class Function>
Done<Where> run_fill_sum(const Where& where, exact::Sum* result, const PlanType& plan, const Region& region,
                         const Function& function, const Wait<Where>& wait)
  requires BackendOf<Where>::has_tiles
{
  const auto make = [&] { return gpu::FillSumKernel<PlanType, T, Function>(result, plan, region, function); };
  return run_sum_kernel(where, result, region.size(), make, wait);
}

}  // namespace detail

// The sum of `function(i)` for every `i` below `count`.
template <class Where, class Function>
detail::Done<Where> sum_items(Where&& where, exact::Sum* result, uint64_t count, const Function& function,
                              const detail::Wait<Where>& wait = {}) {
  using namespace detail;
  check_pointer(where, result, 1);
  return run_item_sum(where, result, count, function, wait);
}

template <class Where, class T>
detail::Done<Where> sum_array(Where&& where, exact::Sum* result, const T* array, uint64_t n,
                              const detail::Wait<Where>& wait = {}) {
  using namespace detail;
  static_assert(is_term<T>, "an exact sum takes floats or doubles");
  check_pointer(where, result, 1);
  check_pointer(where, array, n);
  require(!overlap({result, sizeof(*result)}, {array, n * sizeof(T)}),
          "tandem: the result overlaps the array");
  return run_array_sum(where, result, array, n, wait);
}

// The sum of `function(index, value)` over the elements of a slice, which are never stored. `index` counts in
// the whole array, and `rng` moves past that.
template <class Where, class G, detail::Distribution D, class Function>
detail::Done<Where> sum_each(Where&& where, exact::Sum* result, const Slice& slice, G& rng,
                             const D& distribution, const Function& function,
                             const detail::Wait<Where>& wait = {}) {
  using namespace detail;
  check_pointer(where, result, 1);
  return with_sampler_at(where, distribution, slice.size(), wait, [&](const auto& sampler) {
    return consume(where, rng, sampler, slice.whole_size(), [&](const auto& plan) {
      return run_fill_sum<typename D::value_type>(where, result, plan, slice.region(), function, wait);
    });
  });
}

// The same over a fill of `n`.
template <class Where, class G, detail::Distribution D, class Function>
detail::Done<Where> sum_each(Where&& where, exact::Sum* result, uint64_t n, G& rng, const D& distribution,
                             const Function& function, const detail::Wait<Where>& wait = {}) {
  return sum_each(where, result, Slice(n, 0, n), rng, distribution, function, wait);
}

}  // namespace tandem
