// A fill's values, handed to a function of yours and never stored. `rng` moves as it does for the fill.
//
//   const auto drop = [](float v, bool keep) { return keep ? v / 0.9F : 0; };
//   tandem::transform(where, x, y, n, rng, tandem::Bernoulli(0.9), drop);
//
// The function is called once an element, in any order and from many threads at once. It must be able to run
// where the fill does. What it throws on the CPU reaches the caller, with `rng` unmoved.
#pragma once

#include "tandem/fill/slice.hpp"

namespace tandem {

// Calls `function(index, value)` for the `n` elements of a fill.
template <class Where, class G, detail::Distribution D, class Function>
detail::Done<Where> for_each(Where&& where, uint64_t n, G& rng, const D& distribution,
                             const Function& function, const detail::Wait<Where>& wait = {}) {
  using namespace detail;
  const Call<typename D::value_type, Function> sink{function, 0};
  return with_sampler_at(where, distribution, n, wait, [&](const auto& sampler) {
    return consume(where, rng, sampler, n,
                   [&](const auto& plan) { return run_region(where, plan, Region::whole(n), sink, wait); });
  });
}

// The same for the elements of a slice. `index` counts in the whole array.
template <class Where, class G, detail::Distribution D, class Function>
detail::Done<Where> for_each(Where&& where, const Slice& slice, G& rng, const D& distribution,
                             const Function& function, const detail::Wait<Where>& wait = {}) {
  using namespace detail;
  const Call<typename D::value_type, Function> sink{function, 0};
  return with_sampler_at(where, distribution, slice.size(), wait, [&](const auto& sampler) {
    return consume(where, rng, sampler, slice.whole_size(),
                   [&](const auto& plan) { return run_slice(where, plan, slice.region(), sink, wait); });
  });
}

// `out[i] = function(in[i], value)`, with the wide loads and stores that `for_each` cannot make. The arrays
// are the same, or do not overlap.
template <class Where, class T, class G, detail::Distribution D, class Function>
detail::Done<Where> transform(Where&& where, const detail::type_identity_t<T>* in, T* out, uint64_t n, G& rng,
                              const D& distribution, const Function& function,
                              const detail::Wait<Where>& wait = {}) {
  using namespace detail;
  const Combine<T, typename D::value_type, Function> sink{in, out, 1, function};
  return with_sampler_at(where, distribution, n, wait, [&](const auto& sampler) {
    return consume(where, rng, sampler, n, [&](const auto& plan) {
      check_pointer(where, in, n);
      check_output(where, sampler, out, n);
      require(in == out || !overlap(in, out, n), "tandem: the two arrays overlap without being the same");
      return run_region(where, plan, Region::whole(n), sink, wait);
    });
  });
}

}  // namespace tandem
