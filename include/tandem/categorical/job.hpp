// A call of `categorical` as every back end takes it: where each row has its logits, options, bits and token.
#pragma once

#include "tandem/categorical/row.hpp"
#include "tandem/engine/tandem8x32.hpp"
#include "tandem/generator/rows.hpp"
#include "tandem/stream/position.hpp"

namespace tandem::detail::categorical {

inline constexpr BitLayout TOKEN_BITS = {BLOCK_BITS, 1, false};

enum class OptionType : uint8_t { f64, f32, i32, i64 };

// It knows no types but the options', so that the host's loops are compiled once.
struct Job {
  int64_t* out;
  Region region;  // of the tokens
  int64_t out_stride;

  // Both are laid over the whole array of tokens. The first array of `logits` finds each row's first.
  ParameterArrays logits, options;
  int64_t logit_stride;
  uint32_t categories;
  OptionType option_types[OPTION_COUNT];

  // As in a `RowsPlan`. For one stream, the chain is empty and `columns` is the whole array's size.
  Key key;
  uint32_t log_chunk_length;
  bool is_philox;
  uint64_t start, columns;
  KeyChain chain;

  TANDEM_FN void draw_from(const Key& parent, uint32_t log_length, bool philox, uint64_t first_bit) {
    key = parent;
    log_chunk_length = log_length;
    is_philox = philox;
    start = first_bit;
  }

  // The index of token `i` of the region in the whole array, and its offset in the output.
  TANDEM_FN Run locate(uint64_t i) const {
    const uint64_t number = region.runs == 1 ? 0 : i / region.length;
    const Run run = region.run(number);
    const uint64_t along = i - (number * region.length);
    return {run.index + along, run.offset + (static_cast<int64_t>(along) * out_stride)};
  }

  template <class T>
  TANDEM_FN RowOfLogits<T> row(uint64_t index) const {
    return {static_cast<const BitsOf<T>*>(logits.arrays[0].data) + logits.locate(index).of[0], logit_stride,
            categories};
  }

  TANDEM_FN Options options_of(uint64_t index) const {
    const ParameterArrays::Offsets at = options.locate(index);
    return {option(0, at), option(1, at), option(2, at), option(3, at)};
  }

  TANDEM_FN double temperature_of(uint64_t index) const { return option(0, options.locate(index)); }

  TANDEM_FN Key bits_of(uint64_t index) const {
    const uint64_t stream = index / columns;
    const uint64_t position = start + ((index - (stream * columns)) * BLOCK_BITS);
    return is_philox ? block_at(chain.child(Philox4x32{key}, stream), position)
                     : block_at(chain.child(Tandem8x32{key, log_chunk_length}, stream), position);
  }

  // All of a team's threads call it, and the first writes the token.
  template <class T, class Team>
  TANDEM_FN void draw(const Team& team, uint64_t i, const Cells<T>& cells) const {
    const Run place = locate(i);
    const Options own = options_of(place.index);
    const int64_t token =
        own.first_invalid() < OPTION_COUNT
            ? NO_TOKEN
            : Row<T, Team>(team, row<T>(place.index), cells, bits_of(place.index)).draw(own);
    if (team.thread() == 0) out[place.offset] = token;
  }

 private:
  TANDEM_FN double option(unsigned k, const ParameterArrays::Offsets& at) const {
    if (option_types[k] == OptionType::f64) return options.entry<double>(k, at);
    if (option_types[k] == OptionType::f32) return options.entry<float>(k, at);
    return option_types[k] == OptionType::i32 ? options.entry<int32_t>(k, at)
                                              : static_cast<double>(options.entry<int64_t>(k, at));
  }
};

}  // namespace tandem::detail::categorical
