// Random orders on the host: in vectors, and in place.
#pragma once

#include <iterator>
#include <vector>

#include "tandem/cpu/backend.hpp"
#include "tandem/fill/permutation.hpp"
#include "tandem/fill/weighted_sample.hpp"

namespace tandem {
namespace detail {
namespace cpu {

// Every entry of a permutation whose cells are numbered in 16 bits, several times as fast as one by one.
inline constexpr uint64_t LONGEST_WHOLE_ORDER = uint64_t{1} << 16;
std::vector<uint16_t> whole_order(const Feistel& network);

}  // namespace cpu

// `write(i, read(i))` for each `i` below `count`. At -O2, g++ vectorises only loops of a known length whose
// writes cannot change their reads.
template <class Read, class Write>
TANDEM_INLINE void in_sixteens(size_t count, const Read& read, const Write& write) {
  size_t first = 0;
  for (; first + 16 <= count; first += 16) {
    uint32_t values[16];
    TANDEM_UNROLL
    for (size_t i = 0; i < 16; ++i) values[i] = read(first + i);
    TANDEM_UNROLL
    for (size_t i = 0; i < 16; ++i) write(first + i, values[i]);
  }
  for (; first < count; ++first) write(first, read(first));
}

// Applies the bijection again to the few results that are `n` or more. It looks for them 16 at a time, which
// the compiler vectorises. `results` has room for that, and `n` is at most 2^31.
inline void walk_on(const Feistel& network, uint32_t* results, size_t count) {
  const auto last = static_cast<uint32_t>(network.n - 1);
  for (size_t first = 0; first < count; first += 16) {
    uint32_t signs = 0;
    for (size_t i = 0; i < 16; ++i) signs |= last - results[first + i];
    for (size_t i = first; TANDEM_RARELY(signs >> 31 != 0) && i < least(first + 16, count); ++i) {
      if (results[i] > last) results[i] = static_cast<uint32_t>(network.walk(results[i]));
    }
  }
}

// All the places must exist.
template <class PlaceOf, class Put>
void run_order(const Cpu& where, const Permutation& order, uint64_t k, const PlaceOf& place_of,
               const Put& put, NoWait wait) {
  if (order.size() <= Permutation::LISTED || order.size() > uint64_t{1} << 31) {
    return Backend<Cpu>::each(where, k, [&](uint64_t i) { put(i, order[place_of(i)]); }, wait);
  }
  const cpu::Kernels& kernels = cpu::kernels_for(where.instructions);
  const Feistel& network = order.network();
  // Below 1024 entries, the grid's lines are too short to gain.
  if (network.n >= 1024 && network.n <= cpu::LONGEST_WHOLE_ORDER && k > network.n / 2 &&
      k <= cpu::LONGEST_WHOLE_ORDER) {
    const std::vector<uint16_t> all = cpu::whole_order(network);
    const PlaceOf places = place_of;
    return in_sixteens(
        k, [&](size_t i) { return uint32_t{all[places(i)]}; },
        [&](size_t i, uint32_t index) { put(i, index); });
  }
  // A round at a time over a batch, since one place's rounds are too long a chain to overlap with the next's.
  Backend<Cpu>::in_pieces(where, k, [&](uint64_t first, uint64_t end) {
    constexpr uint32_t batch = 512;
    const uint32_t shift = network.shift;
    alignas(64) uint32_t cells[batch] = {};
    const PlaceOf places = place_of;  // so that stores cannot seem to change it
    auto* bytes = reinterpret_cast<unsigned char*>(cells);
    for (; first < end; first += batch) {
      const size_t count = least<uint64_t>(batch, end - first);
      in_sixteens(
          count, [&](size_t i) { return static_cast<uint32_t>(places(first + i)); },
          [&](size_t i, uint32_t place) {
            cells[i] = (place & ((1U << shift) - 1)) | (place >> shift << 16);
          });
      for (uint32_t i = 0; i < network.rounds; ++i)
        kernels.map_units(network.round(i), cpu::Units{bytes, 0, count, bytes, nullptr});
      for (uint32_t& cell : cells) cell = (cell & 0xffff) | (cell >> 16 << shift);
      walk_on(network, cells, count);
      in_sixteens(
          count, [&](size_t i) { return cells[i]; },
          [&](size_t i, uint32_t index) { put(first + i, index); });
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
  G moved = rng;
  WeightedSample(weights, k)
      .take([&](double* noise, size_t count) { fill(where, noise, count, moved, Gumbel<double>()); }, out);
  rng = moved;
}

}  // namespace tandem
