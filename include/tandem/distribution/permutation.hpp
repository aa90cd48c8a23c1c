// A random order of `0 .. n - 1` in which any place can be computed alone. docs/streams.md defines it.
//
//   tandem::Permutation order(n, rng);
//   uint64_t third = order[2];
#pragma once

#include "tandem/stream/sampler.hpp"

namespace tandem {
namespace detail {

// A keyed bijection of `[0, rows * 2^shift)`: a Feistel network that adds to the row and to the column in
// turn. As a sampler it maps indices below 2^32, so that the CPU back end has it in vectors; one past `n` is
// a miss.
class Feistel : public Sampler<Feistel, uint32_t, 32> {
 public:
  static constexpr bool can_miss = true;
  static constexpr unsigned MOST_ROUNDS = 10;

  Feistel() = default;

  template <class G>
  TANDEM_FN Feistel(uint64_t n, G& rng)
      : n_(n),
        shift_(static_cast<uint32_t>(bit_length(n - 1) + 1) / 2),
        rows_(static_cast<uint32_t>((n - 1) >> shift_) + 1),
        // Each round cuts the bias of a pair of places by the size of a half, so small halves need more.
        rounds_(least(greatest(1 + divide_up(32U, shift_ - 1), 4U), unsigned{MOST_ROUNDS})) {
    for (uint32_t i = 0; i < rounds_; ++i) keys_[i] = {{rng.urand(), rng.urand(), rng.urand(), rng.urand()}};
  }

  // Applies the bijection until the result is below `n`.
  TANDEM_FN uint64_t walk(uint64_t x) const {
    do {
      const Wide<uint32_t> cell =
          scramble(static_cast<uint32_t>(x) & last_column(), static_cast<uint32_t>(x >> shift_));
      x = (uint64_t{cell.high} << shift_) | cell.low;
    } while (TANDEM_RARELY(x >= n_));
    return x;
  }

  // For `n` up to 2^31.
  template <class U>
  TANDEM_FN Attempt<U, MaskOf<U>> map(U x) const {
    const Wide<U> cell = scramble(x & U(last_column()), mul_wide(x, U(1U << (32 - shift_))).high);
    const U result = (cell.high * U(1U << shift_)) | cell.low;
    return {result, !(result < U(static_cast<uint32_t>(n_)))};
  }

 private:
  TANDEM_FN uint32_t last_column() const { return ~0U >> (32 - shift_); }

  template <class U>
  static TANDEM_FN U hash(U x, uint32_t first_key, uint32_t second_key) {
    x = (x ^ U(first_key)) * U(0x9e3779b1);
    x = (x ^ shr<16>(x) ^ U(second_key)) * U(0x85ebca6b);
    return x ^ shr<16>(x);
  }

  template <class U>
  TANDEM_FN Wide<U> scramble(U column, U row) const {
    for (uint32_t i = 0; i < rounds_; ++i) {
      const uint32_t* key = keys_[i].w;
      column = (column + hash(row, key[0], key[1])) & U(last_column());
      row = row + mul_wide(hash(column, key[2], key[3]), U(rows_)).high;
      row = select(row < U(rows_), row, row - U(rows_));
    }
    return {column, row};
  }

  uint64_t n_ = 0;
  uint32_t shift_ = 0, rows_ = 0, rounds_ = 0;
  Key keys_[MOST_ROUNDS]{};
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
      network_ = detail::Feistel(n_, rng);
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

}  // namespace tandem
