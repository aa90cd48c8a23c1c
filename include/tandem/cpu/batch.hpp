// From a buffer of bits to finished values: the first attempts, and then the retries.
#pragma once

#include "tandem/cpu/vector_kernels.hpp"

namespace tandem::detail::cpu {

inline constexpr size_t ROW_BYTES = ROW_BITS / 8;
inline constexpr size_t BATCH_ROWS = 64;

inline constexpr size_t BATCH_BITS = (BATCH_ROWS + 1) * ROW_BITS;

// Units with at most `BATCH_BITS` bits.
struct Batch : Units {
  uint64_t position;  // of the first in the stream
  uint64_t index;     // and of its first element in the fill
};

template <class S>
UnitWords<S> words_of(const unsigned char* bits, size_t unit) {
  constexpr size_t bytes = S::width * S::values / 8;
  UnitWords<S> words{};
  copy_bytes(&words, bits + (unit * bytes), bytes);
  return words;
}

// As the kernels' `map_units`, for any sampler.
template <class Kernels, class S>
void map_any(const Kernels& kernels, const S& sampler, const Units& units, const Indices& /*indices*/) {
  kernels.map_units(sampler, units);
}

template <class Kernels, class D, class T, unsigned Form, size_t... I>
void map_any(const Kernels& kernels,
             const ElementSampler<D, T, Form, std::index_sequence<I...>>&
                 sampler,  // NOLINT(readability-named-parameter)
             const Units& units, const Indices& indices) {
  using S = ElementSampler<D, T, Form>;
  constexpr size_t unit_bytes = sizeof(T) * S::values;
  if constexpr (Kernels::parameters_checked) {
    VariedFor<D, T, Form> varied;
    for (size_t first = 0; first < units.count; first += varied.CAPACITY) {
      const size_t count = least(units.count - first, size_t{varied.CAPACITY});
      (gather_entries<ParameterOf<D, T, I>>(sampler.parameters(), I, indices, first, count, S::values,
                                            varied.entries[I]),
       ...);
      kernels.map_units(
          varied, Units{units.bits, units.offset + (first * S::width * S::values), count,
                        units.out + (first * unit_bytes), units.misses + (S::can_miss ? first / 64 : 0)});
    }
  } else {
    for (size_t i = 0; i < units.count; ++i) {
      const Unit<S> unit =
          first_attempt(sampler, sampler.table(InPlace{}),
                        words_of<S>(units.bits + (units.offset / 8), i).word, indices.of(i, S::values));
      copy_bytes(units.out + (i * unit_bytes), unit.value, unit_bytes);
      if constexpr (S::can_miss) units.misses[i / 64] |= uint64_t{unit.missed} << (i % 64);
    }
  }
}

// Finishes the units of a batch that missed.
template <class Kernels, class S, class Engine>
class Retrier {
  using T = typename S::value_type;
  static constexpr size_t MOST_MISSES = BATCH_BITS / S::width;
  // A round gives each stream a block, or the two that a unit needs, and makes all the attempts that those
  // hold.
  static constexpr size_t BLOCKS = divide_up(S::width, BLOCK_BITS);
  static constexpr size_t TRIES = divide_up(BLOCK_BITS, S::width);
  static constexpr size_t GROUP = Fallbacks::CAPACITY / BLOCKS;

 public:
  Retrier(const Kernels& kernels, const S& sampler, const Engine& parent, const Batch& batch)
      : kernels_(kernels), sampler_(sampler), parent_(parent), batch_(batch) {
    room_.streams.base = batch.position / S::width;
  }

  // Plain rejections go on in vectors, as far as the first row of their fallback streams, and so do the
  // ziggurat's wedges. The rest go one by one.
  TANDEM_NOINLINE void finish() {
    for (size_t first = 0; first < batch_.count; first += 64) {
      for (uint64_t flags = batch_.misses[first / 64]; flags != 0; flags &= flags - 1) {
        const auto unit = static_cast<uint16_t>(first + lowest_bit(flags));
        if constexpr (retries_as_ziggurat<S>) {
          afresh_[afresh_count_++] = unit;
        } else {
          sort(unit, first_words(unit));
        }
      }
    }
    if constexpr (retries_as_ziggurat<S>) {
      for (size_t i = 0; i < afresh_count_; i += GROUP)
        settle_wedges(afresh_ + i, least(afresh_count_ - i, GROUP));
    } else {
      attempt_afresh();
    }
    for (size_t i = 0; i < alone_count_; i += GROUP) retry_singly(alone_ + i, least(alone_count_ - i, GROUP));
  }

 private:
  void attempt_afresh() {
    for (uint32_t column = 0; afresh_count_ != 0 && column < ROW_BLOCKS; column += BLOCKS) {
      const size_t tried = afresh_count_;
      afresh_count_ = 0;
      for (size_t i = 0; i < tried; i += GROUP) attempt(column, afresh_ + i, least(tried - i, GROUP));
    }
    for (size_t i = 0; i < afresh_count_; ++i) alone_[alone_count_++] = afresh_[i];
  }

  // A fallback's first word tests the wedge, and its second is the next try. Only the tail, and a second
  // miss, remain. Half the tests fail, so nothing branches on them.
  void settle_wedges(const uint16_t* units, size_t count) {
    open<1>(units, count, 0);
    constexpr size_t room = GROUP + (OVERREAD_BYTES / 8);
    alignas(64) uint64_t pairs[room][2];
    alignas(64) uint64_t next[room];
    alignas(64) uint64_t stands[GROUP];
    for (size_t i = 0; i < count; ++i) {
      pairs[i][0] = first_words(units[i]).word[0];
      pairs[i][1] = bits_at<64>(room_.streams.blocks[i], 0);
      next[i] = bits_at<64>(room_.streams.blocks[i], 64);
    }
    const auto bytes = [](void* array) { return static_cast<unsigned char*>(array); };
    kernels_.map_units(WedgeTest{}, Units{bytes(pairs), 0, count, bytes(stands), nullptr});
    alignas(64) uint64_t values[GROUP];
    uint64_t misses = 0;
    map_any(kernels_, sampler_, Units{bytes(next), 0, count, bytes(values), &misses},
            Indices{batch_.index, units});
    for (size_t i = 0; i < count; ++i) {
      uint64_t first = 0;
      copy_bytes(&first, batch_.out + (units[i] * sizeof(T)), sizeof(T));
      const uint64_t kept = 0 - stands[i];
      const uint64_t value = (first & kept) | (values[i] & ~kept);
      put(units[i], &value);
      alone_[alone_count_] = units[i];
      alone_count_ += pairs[i][0] % ZIGGURAT_LAYERS == 0 ? 1 : (misses >> i) & ~kept & 1;
    }
  }

  UnitWords<S> first_words(uint16_t unit) const {
    return words_of<S>(batch_.bits + (batch_.offset / 8), unit);
  }

  void put(uint16_t unit, const void* value) const {
    copy_bytes(batch_.out + (unit * sizeof(T)), value, sizeof(T));
  }

  void sort(uint16_t unit, const UnitWords<S>& missed) {
    if (sampler_.starts_afresh(missed.word)) {
      afresh_[afresh_count_++] = unit;
    } else {
      alone_[alone_count_++] = unit;
    }
  }

  template <size_t Blocks>
  void open(const uint16_t* units, size_t count, uint32_t column) {
    for (uint32_t i = 0; i < count * Blocks; ++i)
      room_.streams.codes[i] = (units[i / Blocks] * ROW_BLOCKS) + column + (i % Blocks);
    for (size_t spare = count * Blocks; spare < align(count * Blocks, 16); ++spare)
      room_.streams.codes[spare] = 0;
    kernels_.open_fallbacks(parent_, room_.streams, count * Blocks);
  }

  void attempt(uint32_t column, const uint16_t* units, size_t count) {
    open<BLOCKS>(units, count, column);
    const auto* bits = reinterpret_cast<const unsigned char*>(&room_) + offsetof(Fallbacks, blocks);
    alignas(64) unsigned char values[GROUP * TRIES * sizeof(T)];
    uint64_t misses[divide_up<size_t>(GROUP * TRIES, 64)] = {};
    map_any(kernels_, sampler_, Units{bits, 0, count * TRIES, values, misses},
            Indices{batch_.index, units, TRIES});
    for (size_t i = 0; i < count; ++i) {
      const uint16_t unit = units[i];
      const uint64_t missed = misses[i * TRIES / 64] >> (i * TRIES % 64);
      // The first try that hit or that needs more than another try, or else the last.
      size_t last = lowest_bit(~missed | (uint64_t{1} << (TRIES - 1)));
      if constexpr (!retries_plainly<S>) {
        size_t early = 0;
        while (early < last && sampler_.starts_afresh(words_of<S>(bits, (i * TRIES) + early).word)) ++early;
        last = early;
      }
      put(unit, values + (((i * TRIES) + last) * sizeof(T)));
      if constexpr (retries_plainly<S>) {
        afresh_[afresh_count_] = unit;
        afresh_count_ += (missed >> last) & 1;
      } else if (((missed >> last) & 1) != 0) {
        sort(unit, words_of<S>(bits, (i * TRIES) + last));
      }
    }
  }

  void retry_singly(const uint16_t* units, size_t count) {
    open<1>(units, count, 0);
    for (size_t i = 0; i < count; ++i) {
      Stream<Engine> fallback(parent_.with_key(room_.streams.keys[i]), room_.streams.blocks[i]);
      const T value = retry_unit(sampler_, fallback, first_words(units[i]).word, batch_.index + units[i]);
      put(units[i], &value);
    }
  }

  struct {
    Fallbacks streams;
    unsigned char overread[OVERREAD_BYTES];
  } room_;
  const Kernels& kernels_;
  const S& sampler_;
  Engine parent_;
  const Batch& batch_;
  uint16_t afresh_[MOST_MISSES], alone_[MOST_MISSES];
  size_t afresh_count_ = 0, alone_count_ = 0;
};

// `parent_of()` gives the parent of the fallback streams. The batch needs no `misses`.
template <class Kernels, class S, class Parent>
void map_and_retry(const Kernels& kernels, const S& sampler, const Parent& parent_of, Batch batch) {
  if constexpr (is_raw<S>) {
    copy_bytes(batch.out, batch.bits + (batch.offset / 8), batch.count * (S::width / 8));
  } else {
    uint64_t misses[S::can_miss ? divide_up<size_t>(BATCH_BITS / S::width, 64) : 1];
    misses[0] = 0;  // by itself, since the loop becomes a call
    for (size_t i = 1; S::can_miss && 64 * i < batch.count; ++i) misses[i] = 0;
    batch.misses = misses;
    map_any(kernels, sampler, batch, Indices{batch.index});
    if constexpr (S::can_miss) {
      uint64_t missed = 0;
      for (size_t i = 0; 64 * i < batch.count; ++i) missed |= misses[i];
      if (missed != 0)
        Retrier<Kernels, S, decltype(parent_of())>(kernels, sampler, parent_of(), batch).finish();
    }
  }
}

}  // namespace tandem::detail::cpu
