// A random order of `0 .. n - 1` in which any place can be computed alone. docs/streams.md defines it.
//
//   tandem::Permutation order(n, rng);
//   uint64_t third = order[2];
#pragma once

#include "tandem/base/cxx20.hpp"
#include "tandem/stream/sampler.hpp"

namespace tandem {
namespace detail {

// One round of a Feistel network on a grid: it adds to the column, and then to the row. As a sampler it maps
// cells of 16 bits each way, so that the CPU back end has it in vectors.
struct FeistelRound : Sampler<FeistelRound, uint32_t, 32> {
  Key key;
  uint32_t last_column, rows;

  TANDEM_FN FeistelRound(const Key& round_key, uint32_t column_mask, uint32_t row_count)
      : key(round_key), last_column(column_mask), rows(row_count) {}

  template <class U>
  TANDEM_FN Wide<U> apply(Wide<U> cell) const {
    U column = (cell.low + hash(cell.high, key.w[0], key.w[1])) & U(last_column);
    U row = cell.high + mul_wide(hash(column, key.w[2], key.w[3]), U(rows)).high;
    return {column, select(row < U(rows), row, row - U(rows))};
  }

  template <class U>
  TANDEM_FN U map(U x) const {
    Wide<U> cell = apply(Wide<U>{x, shr<16>(x)});
    return cell.low | shl<16>(cell.high);
  }

 private:
  template <class U>
  static TANDEM_FN U hash(U x, uint32_t first_key, uint32_t second_key) {
    x = (x ^ U(first_key)) * U(0x9e3779b1);
    x = (x ^ shr<16>(x) ^ U(second_key)) * U(0x85ebca6b);
    return x ^ shr<16>(x);
  }
};

// A keyed bijection of `[0, rows * 2^shift)`, which has `[0, n)` in it.
struct Feistel {
  static constexpr unsigned MOST_ROUNDS = 10;

  uint64_t n = 0;
  uint32_t shift = 0, rows = 0, rounds = 0;
  Key keys[MOST_ROUNDS]{};

  template <class G>
  TANDEM_FN void draw(uint64_t places, G& rng) {
    n = places;
    shift = static_cast<uint32_t>(bit_length(n - 1) + 1) / 2;
    rows = static_cast<uint32_t>((n - 1) >> shift) + 1;
    // Each round cuts the bias of a pair of places by the size of a half, so small halves need more.
    rounds = least(greatest(1 + divide_up(32U, shift - 1), 4U), unsigned{MOST_ROUNDS});
    for (uint32_t i = 0; i < rounds; ++i) keys[i] = {{rng.urand(), rng.urand(), rng.urand(), rng.urand()}};
  }

  TANDEM_FN uint32_t last_column() const { return ~0U >> (32 - shift); }
  TANDEM_FN FeistelRound round(uint32_t i) const { return {keys[i], last_column(), rows}; }

  // Applies the bijection until the result is below `n`.
  TANDEM_FN uint64_t walk(uint64_t x) const {
    do {
      Wide<uint32_t> cell = {static_cast<uint32_t>(x), static_cast<uint32_t>(x >> shift)};
      for (uint32_t i = 0; i < rounds; ++i) cell = round(i).apply(cell);
      x = (uint64_t{cell.high} << shift) | cell.low;
    } while (TANDEM_RARELY(x >= n));
    return x;
  }
};

}  // namespace detail

class Permutation {
 public:
  // Up to this many are shuffled outright, so that all orders are exactly as likely.
  static constexpr uint64_t LISTED = 256;

  // Draws from `rng`. `n` is at most 2^62.
  template <class G>
  TANDEM_FN Permutation(uint64_t n, G& rng) : n_(n) {
    if (!detail::require<std::length_error>(n <= uint64_t{1} << 62,
                                            "tandem: a permutation has at most 2^62 places"))
      n_ = 0;
    if (n_ > LISTED) {
      network_.draw(n_, rng);
      return;
    }
    for (uint32_t i = 1; i < n_; ++i) {
      const uint32_t j = rng.urand(i + 1);
      list_[i] = list_[j];
      list_[j] = static_cast<uint8_t>(i);
    }
  }

  TANDEM_FN uint64_t size() const { return n_; }
  TANDEM_FN uint64_t operator[](uint64_t i) const { return n_ > LISTED ? network_.walk(i) : list_[i]; }
  TANDEM_FN const detail::Feistel& network() const { return network_; }

 private:
  uint64_t n_;
  detail::Feistel network_;
  uint8_t list_[LISTED]{};
};

// The kernel of the fills that store a permutation, and the two ways to store a place.
namespace detail {

template <class T>
struct PutIndex {
  T* out;
  TANDEM_FN void operator()(uint64_t place, uint64_t index) const { out[place] = static_cast<T>(index); }
};

template <class T>
struct PutEntry {
  const T* in;
  T* out;
  TANDEM_FN void operator()(uint64_t place, uint64_t index) const { out[place] = in[index]; }
};

// Which place of the permutation item `i` takes.
struct PlacesFrom {
  uint64_t first = 0;
  int64_t step = 1;
  TANDEM_FN uint64_t operator()(uint64_t i) const { return first + (i * static_cast<uint64_t>(step)); }
};

// A negative entry counts from the end.
template <class Index>
struct PlacesAt {
  const Index* array;
  uint64_t n;

  TANDEM_FN uint64_t operator()(uint64_t i) const {
    const auto place = static_cast<uint64_t>(array[i]);
    return std::is_signed_v<Index> ? place + (n & (0 - (place >> 63))) : place;
  }
};

// A kernel cannot refuse a place that does not exist, so that gives all ones.
template <class Put, class PlaceOf>
struct OnePlace {
  Permutation order;
  PlaceOf place_of;
  Put put;

  TANDEM_FN void operator()(uint64_t i) const {
    const uint64_t place = place_of(i);
    put(i, place < order.size() ? order[place] : ~uint64_t{0});
  }
};

}  // namespace detail
}  // namespace tandem
