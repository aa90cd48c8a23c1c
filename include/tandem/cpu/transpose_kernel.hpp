// The loop that copies a matrix into its transpose, for any kind of vector. src/cpu/tiles.cpp calls it.
#pragma once

#include "tandem/cpu/one_lane.hpp"

namespace tandem::detail::cpu {

// Element `(row, column)` goes from `from[row * from_stride + column]` to
// `to[row * row_stride + column * column_stride]`. The strides are in elements.
struct Transposition {
  const unsigned char* from;
  unsigned char* to;
  size_t rows, columns;
  int64_t from_stride, row_stride, column_stride;
};

template <class Simd, class T>
class Transposer {
  // Narrow elements travel together in a word, and part when they are stored.
  using Word = UnsignedOfSize<greatest<size_t>(sizeof(T), 4)>;
  static constexpr int64_t SIZE = sizeof(T);
  static constexpr size_t LANES = lane_count<Simd, sizeof(Word)>;
  static constexpr size_t BLOCK_WORDS = 16 / sizeof(Word);
  using V = typename Simd::template Vec<Word, LANES>;

 public:
  static TANDEM_FN void run(const Transposition& shared) {
    const Transposition t = shared;  // so that stores cannot seem to change it
    if constexpr (LANES > 1) {
      if (t.row_stride == 1 && t.rows >= LANES) {
        if (t.columns * SIZE >= 64) return in_vectors<4>(t);
        if (t.columns * SIZE >= 16) return in_vectors<1>(t);
      }
    }
    one_by_one(t);
  }

 private:
  // A few columns at a time, so that their lines of the output stay in the cache from one row to the next.
  static TANDEM_FN void one_by_one(const Transposition& t) {
    const int64_t step = t.column_stride * SIZE;
    const size_t strip = -64 < step && step < 64 ? 256 : 8;
    for (size_t first = 0; first < t.columns; first += strip) {
      const size_t count = least(strip, t.columns - first);
      for (size_t row = 0; row < t.rows; ++row) {
        const unsigned char* from = source(t, row, first);
        unsigned char* to = target(t, row, first);
        size_t done = 0;
        for (; done + 4 <= count; done += 4, from += 4 * SIZE, to += 4 * step) {
          TANDEM_UNROLL
          for (int64_t i = 0; i < 4; ++i) copy_bytes(to + (i * step), from + (i * SIZE), SIZE);
        }
        for (; done < count; ++done, from += SIZE, to += step) copy_bytes(to, from, SIZE);
      }
    }
  }

  // Takes `Blocks` times 16 bytes from each of `LANES` rows at once. The last step along each axis overlaps
  // the one before it.
  template <size_t Blocks>
  static TANDEM_FN void in_vectors(const Transposition& t) {
    constexpr size_t width = 16 * Blocks / SIZE;
    for (size_t column = 0; column < t.columns; column += width) {
      for (size_t row = 0; row < t.rows; row += LANES)
        copy_patch<Blocks>(t, least(row, t.rows - LANES), least(column, t.columns - width));
    }
  }

  template <size_t Blocks>
  static TANDEM_FN void copy_patch(const Transposition& t, size_t row, size_t column) {
    // Row by row, since rows that are a power of two apart push one another out of the cache.
    V blocks[Blocks][BLOCK_WORDS];
    TANDEM_UNROLL
    for (size_t k = 0; k < BLOCK_WORDS; ++k) {
      TANDEM_UNROLL
      for (size_t i = 0; i < Blocks; ++i)
        blocks[i][k] = Simd::template load_blocks<V>(source(t, row + k, column) + (16 * i),
                                                     BLOCK_WORDS * static_cast<size_t>(t.from_stride * SIZE));
    }
    unsigned char* to = target(t, row, column);
    const int64_t step = t.column_stride * SIZE;
    TANDEM_UNROLL
    for (const auto& block : blocks) {
      if constexpr (BLOCK_WORDS == 2) {
        const Pair<V> columns = Simd::swap_pairs(block[0], block[1]);
        store_columns(to, step, columns.z0);
        store_columns(to, step, columns.z1);
      } else {
        const Words<V> columns = transpose<Simd>(Words<V>{{block[0], block[1], block[2], block[3]}});
        TANDEM_UNROLL
        for (const V& words : columns.w) store_columns(to, step, words);
      }
    }
  }

  static TANDEM_FN void store_columns(unsigned char*& to, int64_t step, V words) {
    TANDEM_UNROLL
    for (size_t i = 0; i < sizeof(Word) / SIZE; ++i, to += step) {
      // No processor foresees stores that are each in another page.
      __builtin_prefetch(to + (AHEAD * step), 1, 2);
      Simd::template store<T>(to, words);
      if constexpr (SIZE < 4) words = shr<8 * SIZE>(words);
    }
  }

  static constexpr int64_t AHEAD = 64 / SIZE;

  static TANDEM_FN const unsigned char* source(const Transposition& t, size_t row, size_t column) {
    return t.from + (((static_cast<int64_t>(row) * t.from_stride) + static_cast<int64_t>(column)) * SIZE);
  }

  static TANDEM_FN unsigned char* target(const Transposition& t, size_t row, size_t column) {
    return t.to +
           (((static_cast<int64_t>(row) * t.row_stride) + (static_cast<int64_t>(column) * t.column_stride)) *
            SIZE);
  }
};

}  // namespace tandem::detail::cpu
