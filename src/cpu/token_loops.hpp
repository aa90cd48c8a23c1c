// The loops of `categorical`. Only loops.cpp includes them.
#pragma once

#include "loop_table.hpp"

namespace tandem::detail::cpu {
namespace {  // NOLINT(cert-dcl59-cpp, misc-anonymous-namespace-in-header): each instruction set has its own

using namespace categorical;

// A type of this file's own keeps each `Row` to it.
struct OneThread : Alone {};

template <class T>
[[gnu::flatten]] int64_t draw_row(const Job& job, uint64_t index, const Options& options, const Key& bits,
                                  const TokenWorkspace& workspace) {
  const Cells<T> cells = {static_cast<typename Levels<T>::Level*>(workspace.levels), MOST_TOKENS,
                          workspace.leads, workspace.bounds};
  return Row<T, OneThread>({}, job.row<T>(index), cells, bits).draw(options);
}

template <class T>
using ForEachRow = T[ROWS_AT_ONCE];

// A lane for each row. Scores are rounded to floats here, so a row whose best two are close is not decided.
class ShortRows {
 public:
  TANDEM_FN ShortRows(const Key* bits, size_t count) {
    for (size_t r = 0; r < ROWS_AT_ONCE; ++r) {
      for (size_t k = 0; k < 4; ++k) keys_[k][r] = bits[least(r, count - 1)].w[k];
      best_[r] = second_[r] = -1000;
    }
  }

  // `gaps[token][row]` is as `Temperature::gap` gives it.
  void race(const ForEachRow<float>* gaps, uint32_t tokens) {
    ForEachRow<uint32_t> leads[4];
    ForEachRow<uint32_t> fines[4];
    ForEachRow<uint32_t> words[4];
    ForEachRow<float> leasts;
    make_words(0, leads);
    make_words(FINE_WORDS, fines);
    for (uint32_t token = 0; token < tokens; ++token) {
      const uint32_t block = token / BLOCK_TOKENS;
      if (token % 4 == 0) make_words(TOKEN_WORDS + token, words);
      if (token % BLOCK_TOKENS == 0) {
        for (size_t r = 0; r < ROWS_AT_ONCE; ++r)
          leasts[r] = least_exponential(leads[block][r], fines[block][r]).raw;
      }
      ForEachRow<float> exponentials;
      for (size_t r = 0; r < ROWS_AT_ONCE; ++r) {
        const Rounded<float> own = own_exponential(words[token % 4][r]);
        const bool holds = holder_of(leads[block][r]) == token % BLOCK_TOKENS;
        exponentials[r] = (select_bits(holds, Rounded<float>(0), own) + leasts[r]).raw;
      }
      for (size_t r = 0; r < ROWS_AT_ONCE; ++r) {
        const float score = gaps[token][r] + (static_cast<float>(noise_from(exponentials[r])) * NOISE_UNIT);
        winners_[r] = score > best_[r] ? token : winners_[r];
        second_[r] = greatest(second_[r], least(score, best_[r]));
        best_[r] = greatest(score, best_[r]);
      }
    }
  }

  TANDEM_FN int64_t token(size_t row) const {
    return best_[row] - second_[row] > 0x1p-12F ? winners_[row] : NO_TOKEN;
  }

 private:
  void make_words(uint32_t first, ForEachRow<uint32_t>* __restrict words) const {
    for (size_t r = 0; r < ROWS_AT_ONCE; ++r) {
      const Block four = four_words({{keys_[0][r], keys_[1][r], keys_[2][r], keys_[3][r]}}, first);
      TANDEM_UNROLL
      for (size_t k = 0; k < 4; ++k) words[k][r] = four.w[k];
    }
  }

  ForEachRow<uint32_t> keys_[4];
  ForEachRow<float> best_, second_;
  ForEachRow<uint32_t> winners_ = {};
};

template <class T>
void draw_short_rows(const Job& job, uint64_t first, size_t count, const Key* bits, int64_t* tokens) {
  ForEachRow<float> gaps[SHORT_ROW_TOKENS];
  ForEachRow<bool> is_plain;
  Temperature temperature(1);
  uint64_t last_given = bit_cast<uint64_t>(1.0);
  for (size_t r = 0; r < ROWS_AT_ONCE; ++r) {
    const uint64_t index = job.locate(first + least(r, count - 1)).index;
    const RowOfLogits<T> row = job.row<T>(index);
    const double given = job.temperature_of(index);
    BitsOf<T> top = 0;
    for (uint32_t token = 0; token < row.tokens; ++token) top = greatest(top, row.level(token));
    is_plain[r] = top != 0 && top < Levels<T>::FIRST_BAD && Options::is_valid(0, given) && given > 0x1p-1022;
    if (is_plain[r] && bit_cast<uint64_t>(given) != last_given) {
      temperature = Temperature(Options::shortened(given));
      last_given = bit_cast<uint64_t>(given);
    }
    for (uint32_t token = 0; token < row.tokens; ++token)
      gaps[token][r] = temperature.gap(Levels<T>::logit(row.level(token)), Levels<T>::logit(top)).raw;
  }
  ShortRows rows(bits, count);
  rows.race(gaps, job.categories);
  for (size_t r = 0; r < count; ++r) tokens[r] = is_plain[r] ? rows.token(r) : NO_TOKEN;
}

template <class T>
constexpr TokenKernel kernel_for = {draw_row<T>, draw_short_rows<T>};

}  // namespace

}  // namespace tandem::detail::cpu
