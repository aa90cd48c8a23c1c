// From a buffer of bits to finished values: the first attempts, and then the retries.
#pragma once

#include "tandem/cpu/vector_kernels.hpp"
#include "tandem/distribution/uniform.hpp"

namespace tandem::detail::cpu {

inline constexpr size_t ROW_BYTES = ROW_BITS / 8;
inline constexpr size_t BATCH_ROWS = 64;

// Samplers whose values are the stream's bytes.
template <class S>
inline constexpr bool is_raw = false;
template <class T>
inline constexpr bool is_raw<Standard<T>> = std::is_integral_v<T> && !std::is_same_v<T, bool>;

// Consecutive units, with at most `BATCH_ROWS + 1` rows of bits.
struct Batch {
  const unsigned char* bits;
  size_t offset;      // of the first unit in `bits`
  uint64_t position;  // and in the stream
  uint64_t index;     // of its first element in the fill
  size_t units;
  unsigned char* out;
};

template <class S>
UnitWords<S> words_of(const unsigned char* bits, size_t offset, size_t unit) {
  constexpr size_t bytes = S::width * S::values / 8;
  UnitWords<S> words{};
  copy_bytes(&words, bits + (offset / 8) + (unit * bytes), bytes);
  return words;
}

// Finishes the units of a batch that missed.
template <class Kernels, class S, class Engine>
class Retrier {
  using T = typename S::value_type;
  static constexpr size_t GROUP = Fallbacks::CAPACITY;
  static constexpr size_t UNIT_BYTES = S::width / 8;

 public:
  static constexpr size_t MOST_MISSES = (BATCH_ROWS + 1) * ROW_BITS / S::width;

  Retrier(const Kernels& kernels, const S& sampler, const Engine& parent, const Batch& batch)
      : kernels_(kernels), sampler_(sampler), parent_(parent), batch_(batch) {}

  // Plain rejections go on in vectors, as far as the first row of their fallback streams. The rest go one by
  // one.
  TANDEM_NOINLINE void finish(uint16_t* units, size_t count) {
    size_t afresh = 0;
    for (size_t i = 0; i < count; ++i) {
      sort(units[i], words_of<S>(batch_.bits, batch_.offset, units[i]), units, afresh);
    }
    if constexpr (!S::per_element) {
      for (uint32_t at = 0; afresh != 0 && at < ROW_BITS; at += S::width) {
        const size_t tried = afresh;
        afresh = 0;
        for (size_t i = 0; i < tried; i += GROUP)
          attempt(at, units + i, least(tried - i, GROUP), units, afresh);
      }
    }
    for (size_t i = 0; i < afresh; ++i) alone_[alone_count_++] = units[i];
    for (size_t i = 0; i < alone_count_; i += GROUP) retry_singly(alone_ + i, least(alone_count_ - i, GROUP));
  }

 private:
  void sort(uint16_t unit, const UnitWords<S>& missed, uint16_t* afresh, size_t& count) {
    if (sampler_.starts_afresh(missed.word)) {
      afresh[count++] = unit;
    } else {
      alone_[alone_count_++] = unit;
    }
  }

  void open(const uint16_t* units, size_t count, uint32_t column) {
    for (size_t i = 0; i < count; ++i) {
      const Wide<uint32_t> number = halves((batch_.position / S::width) + units[i]);
      streams_.low[i] = number.low;
      streams_.high[i] = number.high;
    }
    kernels_.open_fallbacks(parent_, streams_, count, column);
  }

  Block block(size_t i) const {
    return {{streams_.block[0][i], streams_.block[1][i], streams_.block[2][i], streams_.block[3][i]}};
  }

  // Maps the bits at `at` of each unit's fallback stream.
  void attempt(uint32_t at, const uint16_t* units, size_t count, uint16_t* afresh, size_t& afresh_count) {
    constexpr size_t part = least(UNIT_BYTES, sizeof(Block));
    alignas(64) unsigned char bits[(GROUP * UNIT_BYTES) + OVERREAD_BYTES] = {};
    for (uint32_t done = 0; done < UNIT_BYTES; done += part) {
      open(units, count, (at + (8 * done)) / BLOCK_BITS);
      for (size_t i = 0; i < count; ++i) {
        const Block words = block(i);
        copy_bytes(bits + (i * UNIT_BYTES) + done,
                   reinterpret_cast<const unsigned char*>(&words) + (at % BLOCK_BITS / 8), part);
      }
    }
    alignas(64) unsigned char values[GROUP * sizeof(T)];
    uint16_t misses[GROUP];
    const size_t missed = kernels_.map_units(sampler_, bits, 0, count, values, misses);
    for (size_t i = 0; i < count; ++i)
      copy_bytes(batch_.out + (units[i] * sizeof(T)), values + (i * sizeof(T)), sizeof(T));
    for (size_t i = 0; i < missed; ++i)
      sort(units[misses[i]], words_of<S>(bits, 0, misses[i]), afresh, afresh_count);
  }

  void retry_singly(const uint16_t* units, size_t count) {
    open(units, count, 0);
    for (size_t i = 0; i < count; ++i) {
      const Key key = {{streams_.key[0][i], streams_.key[1][i], streams_.key[2][i], streams_.key[3][i]}};
      Stream<Engine> fallback(parent_.with_key(key), block(i));
      const T value = retry_unit(sampler_, fallback, words_of<S>(batch_.bits, batch_.offset, units[i]).word,
                                 batch_.index + units[i]);
      copy_bytes(batch_.out + (units[i] * sizeof(T)), &value, sizeof(T));
    }
  }

  const Kernels& kernels_;
  const S& sampler_;
  Engine parent_;
  const Batch& batch_;
  Fallbacks streams_{};
  uint16_t alone_[MOST_MISSES];
  size_t alone_count_ = 0;
};

// As the kernels' `map_units`, for a sampler with parameters per element.
template <class S>
size_t map_singly(const S& sampler, const Batch& batch, uint16_t* misses) {
  size_t missed = 0;
  for (size_t i = 0; i < batch.units; ++i) {
    const Unit<S> unit =
        first_attempt(sampler, sampler.table(InPlace{}), words_of<S>(batch.bits, batch.offset, i).word,
                      batch.index + (i * S::values));
    copy_bytes(batch.out + (i * sizeof(unit.value)), unit.value, sizeof(unit.value));
    if (unit.missed) misses[missed++] = static_cast<uint16_t>(i);
  }
  return missed;
}

// `parent_of()` gives the parent of the fallback streams.
template <class Kernels, class S, class Parent>
void map_and_retry(const Kernels& kernels, const S& sampler, const Parent& parent_of, const Batch& batch) {
  if constexpr (is_raw<S>) {
    copy_bytes(batch.out, batch.bits + (batch.offset / 8), batch.units * (S::width / 8));
  } else {
    using Retry = Retrier<Kernels, S, decltype(parent_of())>;
    uint16_t misses[S::can_miss ? (BATCH_ROWS + 1) * ROW_BITS / S::width : 1];
    [[maybe_unused]] size_t missed = 0;
    if constexpr (S::per_element) {
      missed = map_singly(sampler, batch, misses);
    } else {
      missed = kernels.map_units(sampler, batch.bits, batch.offset, batch.units, batch.out, misses);
    }
    if constexpr (S::can_miss) {
      if (missed != 0) Retry(kernels, sampler, parent_of(), batch).finish(misses, missed);
    }
  }
}

}  // namespace tandem::detail::cpu
