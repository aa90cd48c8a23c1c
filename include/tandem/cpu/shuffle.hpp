// Random orders on the host: in vectors, and in place.
#pragma once

#include <iterator>
#include <vector>

#include "tandem/cpu/backend.hpp"
#include "tandem/fill/permutation.hpp"
#include "tandem/fill/weighted_sample.hpp"

namespace tandem {
namespace detail {

// All the places must exist.
template <class PlaceOf, class Put>
void run_order(const Cpu& where, const Permutation& order, uint64_t k, const PlaceOf& place_of,
               const Put& put, NoWait wait) {
  if (order.size() <= Permutation::LISTED || order.size() > uint64_t{1} << 31) {
    return Backend<Cpu>::each(where, k, [&](uint64_t i) { put(i, order[place_of(i)]); }, wait);
  }
  const cpu::Kernels& kernels = cpu::kernels_for(where.instructions);
  const Feistel& network = order.network();
  // A round at a time over a batch, since one place's rounds are too long a chain to overlap with the next's.
  Backend<Cpu>::in_pieces(where, k, [&](uint64_t first, uint64_t end) {
    constexpr uint32_t batch = 512;
    const uint32_t shift = network.shift;
    alignas(64) uint32_t cells[batch] = {};
    const PlaceOf places = place_of;  // so that stores cannot seem to change it
    auto* bytes = reinterpret_cast<unsigned char*>(cells);
    for (; first < end; first += batch) {
      const size_t count = least<uint64_t>(batch, end - first);
      for (size_t i = 0; i < count; ++i) {
        const auto place = static_cast<uint32_t>(places(first + i));
        cells[i] = (place & ((1U << shift) - 1)) | (place >> shift << 16);
      }
      for (uint32_t i = 0; i < network.rounds; ++i)
        kernels.map_units(network.round(i), cpu::Units{bytes, 0, count, bytes, nullptr});
      for (uint32_t& cell : cells) cell = (cell & 0xffff) | (cell >> 16 << shift);
      for (size_t i = 0; i < count; ++i)
        put(first + i, TANDEM_RARELY(cells[i] >= order.size()) ? network.walk(cells[i]) : cells[i]);
    }
  });
}

}  // namespace detail

// Leaves in `data` what `fill_shuffled` would write. It moves the elements through a temporary array.
template <class T, class G>
  requires std::is_nothrow_move_assignable_v<T> &&
           (std::is_nothrow_move_constructible_v<T> || std::is_copy_constructible_v<T>)
void shuffle(const Cpu& where, T* data, uint64_t n, G& rng) {
  detail::consume_order(where, n, rng, [&](const Permutation& order) {
    detail::check_pointer(where, data, n);
    using Taken =
        std::conditional_t<std::is_nothrow_move_constructible_v<T>, std::move_iterator<T*>, const T*>;
    std::vector<T> before(Taken{data}, Taken{data + n});
    // Stopping half way would lose elements, so nothing polls.
    detail::run_order(Cpu{where.threads, where.instructions}, order, n, detail::PlacesFrom{},
                      [&](uint64_t place, uint64_t index) { data[place] = std::move(before[index]); }, {});
  });
}

template <class T, class G>
void shuffle(const Cpu& /*where*/, T* /*data*/, uint64_t /*n*/, G& /*rng*/) {
  static_assert(
      sizeof(T) == 0,
      "tandem::shuffle would lose elements if a move threw; make the type's moves noexcept, or copy the "
      "elements with fill_shuffled");
}

// `k` different indices of `weights`. Each is chosen by weight among those that are left. It takes 64 bits a
// weight.
template <detail::Integer T, class G>
void fill_weighted_sample(const Cpu& where, T* out, uint64_t k, std::span<const double> weights, G& rng) {
  using namespace detail;
  require(weights.empty() || weights.size() - 1 <= largest_of<T>,
          "tandem: there are too many weights for the output type");
  check_pointer(where, out, k);
  WeightedSample sample(weights, k);
  std::vector<double> noise(weights.size());
  fill(where, noise.data(), noise.size(), rng, Gumbel<double>());
  sample.take(noise.data(), out);
}

}  // namespace tandem
