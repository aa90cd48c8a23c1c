// The kernels of the keyed calls that are not fills, for keys on a card.
#pragma once

#include "tandem/core.hpp"
#include "tandem/distribution/permutation.hpp"
#include "tandem/generator/rows.hpp"

namespace tandem::runtime {

// An item for each child.
struct ChildKeys {
  Key* out;
  detail::KeyChain chain;

  TANDEM_FN void operator()(uint64_t row) const { out[row] = chain.child(Tandem8x32{}, row).key; }
};

// The first `k` places of `per_key` successive permutations of `n`, for each key. Each thread draws the
// permutations for itself, so it takes enough places to repay that.
template <class T>
struct KeyedSamples {
  static constexpr uint64_t PLACES = 64;

  T* out;
  const Key* keys;
  uint64_t per_key, k, n;

  TANDEM_FN uint64_t threads_per_key() const { return detail::divide_up(k, PLACES); }

  TANDEM_FN void operator()(uint64_t item) const {
    const uint64_t threads = threads_per_key();
    const uint64_t key = item / threads;
    Rng rng = Rng::from_key(keys[key]);
    for (uint64_t sample = key * per_key; sample < (key + 1) * per_key; ++sample) {
      const Permutation order(n, rng);
      for (uint64_t place = item % threads; place < k; place += threads)
        out[(sample * k) + place] = static_cast<T>(order[place]);
    }
  }
};

}  // namespace tandem::runtime
