// Every entry of a `Permutation` of middling length, several times as fast as one by one.
//
// A Feistel round adds to a cell's column an amount that depends on its row alone, so it rotates each row of
// the grid. Then it rotates each column in the same way. A table of results therefore goes through a round
// with one hash for each line, and two transpositions that read each line from its own offset.
#pragma once

#include <algorithm>
#include <cstring>
#include <vector>

#include "tandem/cpu/shuffle.hpp"

namespace tandem::detail::cpu {

class WholeOrder {
 public:
  // What it has computed. It lasts until the next `compute`.
  struct Entries {
    size_t operator[](size_t place) const {
      size_t entry = cells[place];
      while (TANDEM_RARELY(entry >= n)) entry = cells[entry];
      return entry;
    }

    const uint16_t* cells;
    size_t n;
  };

  // Fresh memory for each order would cost more in page faults than the order itself, so a thread keeps one.
  // It holds up to 540 KB.
  static WholeOrder& of_this_thread() {
    static thread_local WholeOrder order;
    return order;
  }

  // For orders that are longer than `Permutation::LISTED`, and no longer than `LONGEST_WHOLE_ORDER`.
  Entries compute(const Feistel& network) {
    const uint32_t columns = network.last_column() + 1;
    by_row_.resize(network.rows, columns);
    by_column_.resize(columns, network.rows);
    number_cells(columns);
    // The table holds where the rounds after this one take each cell, so they go from last to first.
    for (uint32_t i = network.rounds; i-- > 0;) {
      find_offsets(network.round(i));
      transpose(by_column_, by_row_);
      if (i != 0) transpose(by_row_, by_column_);
    }
    uint16_t* const result = by_column_.line(0);
    for (size_t row = 0; row < network.rows; ++row)
      std::memcpy(result + (row * columns), by_row_.rotated(row), columns * sizeof(uint16_t));
    return {result, network.n};
  }

 private:
  static constexpr size_t SIDE = 8;
  using Vector = uint16_t __attribute__((vector_size(2 * SIDE)));

  // Each line is there twice over, so that a rotated one has no break. There is room for whole vectors.
  struct Lines {
    void resize(size_t line_count, size_t line_length) {
      count = line_count;
      length = line_length;
      pitch = (2 * align(length, SIDE)) + SIDE;
      std::ranges::fill(offsets, 0);  // the spare lines are read too
      cells.resize(align(count, SIDE) * pitch);
    }

    uint16_t* line(size_t i) { return cells.data() + (i * pitch); }
    const uint16_t* rotated(size_t i) { return line(i) + offsets[i]; }

    // The end of a line's last vector lands on the start of its copy, so callers go from last to first.
    static void store_twice(uint16_t* to, size_t length, Vector values) {
      std::memcpy(to, &values, sizeof(values));
      std::memcpy(to + length, &values, sizeof(values));
    }

    size_t count = 0, length = 0, pitch = 0;
    std::vector<uint16_t> cells;
    uint16_t offsets[256] = {};
  };

  void number_cells(uint32_t columns) {
    for (size_t row = align(by_row_.count, SIDE); row != 0;) {
      row -= SIDE;
      Vector cells =
          (Vector{0, 1, 2, 3, 4, 5, 6, 7} + static_cast<uint16_t>(row)) * static_cast<uint16_t>(columns);
      for (size_t column = 0; column < columns; ++column, cells += 1)
        Lines::store_twice(by_column_.line(column) + row, by_column_.length, cells);
    }
  }

  // Column 0 shows how far a round turns each row. Row 0 passes through every column, and shows the same of
  // those.
  void find_offsets(const FeistelRound round) {
    for (uint32_t row = 0; row < round.rows; ++row)
      by_row_.offsets[row] = static_cast<uint16_t>(round.apply(Wide<uint32_t>{0, row}).low);
    for (uint32_t column = 0; column <= round.last_column; ++column) {
      const Wide<uint32_t> cell = round.apply(Wide<uint32_t>{column, 0});
      by_column_.offsets[cell.low] = static_cast<uint16_t>(cell.high);
    }
  }

  static void transpose(Lines& from, Lines& to) {
    const size_t length = to.length;
    const size_t pitch = to.pitch;
    const size_t count = to.count;
    for (size_t first = align(length, SIDE); first != 0;) {
      first -= SIDE;
      const uint16_t* lines[SIDE];
      TANDEM_UNROLL
      for (size_t i = 0; i < SIDE; ++i) lines[i] = from.rotated(first + i);
      uint16_t* target = to.line(0) + first;
      for (size_t place = 0; place < count; place += SIDE) {
        Vector square[SIDE];
        TANDEM_UNROLL
        for (size_t i = 0; i < SIDE; ++i) std::memcpy(&square[i], lines[i] + place, sizeof(Vector));
        interleave(square);
        interleave(square);
        interleave(square);
        TANDEM_UNROLL
        for (size_t i = 0; i < SIDE; ++i, target += pitch) Lines::store_twice(target, length, square[i]);
      }
    }
  }

  // Three of these transpose a square.
  static TANDEM_INLINE void interleave(Vector (&square)[SIDE]) {
    Vector mixed[SIDE];
    TANDEM_UNROLL
    for (size_t i = 0; i < SIDE / 2; ++i) {
      mixed[2 * i] = __builtin_shufflevector(square[i], square[i + (SIDE / 2)], 0, 8, 1, 9, 2, 10, 3, 11);
      mixed[(2 * i) + 1] =
          __builtin_shufflevector(square[i], square[i + (SIDE / 2)], 4, 12, 5, 13, 6, 14, 7, 15);
    }
    TANDEM_UNROLL
    for (size_t i = 0; i < SIDE; ++i) square[i] = mixed[i];
  }

  Lines by_row_, by_column_;
};

}  // namespace tandem::detail::cpu
