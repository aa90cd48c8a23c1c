// Random orders. With the same generator and `n`, all of these give one order, that of `Permutation(n, rng)`.
//
//   tandem::fill_permutation(where, indices, n, rng);
#pragma once

#include "tandem/distribution/bounded.hpp"
#include "tandem/distribution/permutation.hpp"
#include "tandem/fill/fill.hpp"
#include "tandem/stream/index_array.hpp"

namespace tandem {
namespace detail {

// Calls `put(i, order[place_of(i)])` for each `i` below `k`. Back ends may overload it.
template <class Where, class PlaceOf, class Put>
Done<Where> run_order(const Where& where, const Permutation& order, uint64_t k, const PlaceOf& place_of,
                      const Put& put, const Wait<Where>& wait) {
  return k == 0 ? BackendOf<Where>::nothing(where, wait)
                : BackendOf<Where>::each(where, k, OnePlace<Put, PlaceOf>{order, place_of, put}, wait);
}

// A call, so that it is compiled once for each generator, and not for each back end and output type too.
template <class G>
TANDEM_NOINLINE Permutation draw_order(uint64_t n, G& rng) {
  return {n, rng};
}

// Calls `launch(order)`, then moves the generator.
template <class Where, class G, class Launch>
auto consume_order(const Where& where, uint64_t n, G& rng, const Launch& launch) {
  checked_span(layout_of<Standard<uint64_t>>(), rng.position(), Permutation::LISTED);
  G moved = rng;
  const Permutation order = draw_order(n, moved);
  BackendOf<Where>::check(where);
  return on_success([&] { return launch(order); }, [&] { rng = moved; });
}

}  // namespace detail

// `k` of `0 .. n - 1` without replacement: the first `k` places of the permutation. Time and memory follow
// `k`.
template <class Where, class T, class G>
detail::Done<Where> fill_sample(Where&& where, T* out, uint64_t k, uint64_t n, G& rng,
                                const detail::Wait<Where>& wait = {}) {
  using namespace detail;
  static_assert(is_index<T>, "indices are integers of 32 or 64 bits");
  return consume_order(where, n, rng, [&](const Permutation& order) {
    require(k <= n, "tandem: k must not exceed n");
    require(n == 0 || n - 1 <= largest_of<T>, "tandem: n is too large for the output type");
    check_pointer(where, out, k);
    return run_order(where, order, k, PlacesFrom{}, PutIndex<T>{out}, wait);
  });
}

template <class Where, class T, class G>
detail::Done<Where> fill_permutation(Where&& where, T* out, uint64_t n, G& rng,
                                     const detail::Wait<Where>& wait = {}) {
  return fill_sample(where, out, n, n, rng, wait);
}

// `out[i] = in[order[i]]`. The arrays must not overlap.
template <class Where, class T, class G>
detail::Done<Where> fill_shuffled(Where&& where, const detail::type_identity_t<T>* in, T* out, uint64_t n,
                                  G& rng, const detail::Wait<Where>& wait = {}) {
  using namespace detail;
  return consume_order(where, n, rng, [&](const Permutation& order) {
    check_pointer(where, in, n);
    check_pointer(where, out, n);
    require(!overlap(in, out, n), "tandem: the two arrays overlap; on the CPU, `shuffle` works in place");
    return run_order(where, order, n, PlacesFrom{}, PutEntry<T>{in, out}, wait);
  });
}

}  // namespace tandem
