// From a buffer of bits to finished values: the first attempts, and then the retries.
#pragma once

#include <utility>

#include "tandem/cpu/batch.hpp"

namespace tandem::detail::cpu {

// Calls `use(unit)` for each of the units that missed.
template <class Use>
void for_each_miss(const Units& units, const Use& use) {
  for (size_t first = 0; first < units.count; first += 64) {
    for (uint64_t flags = units.misses[first / 64]; flags != 0; flags &= flags - 1)
      use(static_cast<uint16_t>(first + lowest_bit(flags)));
  }
}

// Misses that wait for their retries. One batch has too few to fill the vectors, above all in later rounds.
template <class S>
struct Misses {
  static constexpr size_t CAPACITY = !S::can_miss ? 1 : (retries_as_ziggurat<S> ? Fallbacks::CAPACITY : 512);

  Batch origin;  // `units` count from its first; its bits are gone
  size_t count = 0;
  uint16_t units[CAPACITY];      // in order
  UnitWords<S> words[CAPACITY];  // with which they missed, unless the retry is plain and ignores them
};

// What both kinds of retry share. They use up the misses.
template <class Kernels, class S, class Engine>
class RetryBase {
 public:
  RetryBase(const Kernels& kernels, const S& sampler, const Engine& parent, Misses<S>& misses)
      : kernels_(kernels), sampler_(sampler), parent_(parent), misses_(misses), batch_(misses.origin) {
    room_.streams.base = batch_.position / S::width;
  }

 protected:
  using T = typename S::value_type;

  void put(uint16_t unit, const void* value) const {
    copy_bytes(batch_.out + (unit * sizeof(T)), value, sizeof(T));
  }

  template <size_t Blocks>
  void open(const uint16_t* units, size_t count, uint32_t column) {
    for (uint32_t i = 0; i < count * Blocks; ++i)
      room_.streams.codes[i] = (units[i / Blocks] * ROW_BLOCKS) + column + (i % Blocks);
    for (size_t spare = count * Blocks; spare < align(count * Blocks, 16); ++spare)
      room_.streams.codes[spare] = 0;
    kernels_.open_fallbacks(parent_, room_.streams, count * Blocks);
  }

  // `words_of(i)` are those with which `units[i]` first missed.
  template <class WordsOf>
  void retry_singly(const uint16_t* units, size_t count, const WordsOf& words_of) {
    open<1>(units, count, 0);
    for (size_t i = 0; i < count; ++i) {
      Stream<Engine> fallback(parent_.with_key(room_.streams.keys[i]), room_.streams.blocks[i]);
      const T value = retry_unit(sampler_, fallback, words_of(i).word, batch_.index + units[i]);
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
  Misses<S>& misses_;
  const Batch& batch_;
};

template <class Kernels, class S, class Engine>
class Retrier : RetryBase<Kernels, S, Engine> {
  using Base = RetryBase<Kernels, S, Engine>;
  using Base::batch_, Base::kernels_, Base::misses_, Base::put, Base::room_, Base::sampler_;
  using T = typename S::value_type;
  // A round gives each stream a block, or the two that a unit needs, and makes all the attempts that those
  // hold.
  static constexpr size_t BLOCKS = divide_up(S::width, BLOCK_BITS);
  static constexpr size_t TRIES = divide_up(BLOCK_BITS, S::width);
  static constexpr size_t GROUP = Fallbacks::CAPACITY / BLOCKS;

 public:
  using Base::Base;

  // Plain rejections go on in vectors, as far as the first row of their fallback streams. The rest go one by
  // one.
  TANDEM_NOINLINE void finish() {
    if constexpr (retries_plainly<S>) {
      afresh_count_ = misses_.count;
      copy_bytes(afresh_, misses_.units, afresh_count_ * sizeof(uint16_t));
    } else {
      for (size_t i = 0; i < misses_.count; ++i) sort(misses_.units[i], misses_.words[i]);
    }
    attempt_afresh();
    for (size_t i = 0; i < alone_count_; i += GROUP)
      this->retry_singly(alone_ + i, least(alone_count_ - i, GROUP),
                         [&](size_t k) { return first_words(alone_[i + k]); });
    misses_.count = 0;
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

  UnitWords<S> first_words(uint16_t unit) const {
    if constexpr (retries_plainly<S>) return {};
    // By halving, without a branch that could be mispredicted.
    size_t place = 0;
    for (size_t left = misses_.count; left > 1; left -= left / 2)
      place += misses_.units[place + (left / 2)] <= unit ? left / 2 : 0;
    return misses_.words[place];
  }

  void sort(uint16_t unit, const UnitWords<S>& missed) {
    if (sampler_.starts_afresh(missed.word)) {
      afresh_[afresh_count_++] = unit;
    } else {
      alone_[alone_count_++] = unit;
    }
  }

  void attempt(uint32_t column, const uint16_t* units, size_t count) {
    this->template open<BLOCKS>(units, count, column);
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

  uint16_t afresh_[Misses<S>::CAPACITY], alone_[Misses<S>::CAPACITY];
  size_t afresh_count_ = 0, alone_count_ = 0;
};

// For the double normal's misses.
template <class Kernels, class S, class Engine>
class WedgeRetrier : RetryBase<Kernels, S, Engine> {
  using Base = RetryBase<Kernels, S, Engine>;
  using Base::batch_, Base::kernels_, Base::misses_, Base::room_;

 public:
  using Base::Base;

  // A fallback's first word tests the wedge, and its second is the next try. Half the tests fail, so nothing
  // branches on them. Only the tail, and a second miss, remain, and go one by one.
  TANDEM_NOINLINE void finish() {
    const size_t count = std::exchange(misses_.count, 0);
    this->template open<1>(misses_.units, count, 0);
    constexpr size_t room = Misses<S>::CAPACITY + (OVERREAD_BYTES / 8);
    alignas(64) uint64_t pairs[room][2];
    alignas(64) uint64_t next[room];
    alignas(64) uint64_t stands[Misses<S>::CAPACITY];
    for (size_t i = 0; i < count; ++i) {
      pairs[i][0] = misses_.words[i].word[0];
      pairs[i][1] = bits_at<64>(room_.streams.blocks[i], 0);
      next[i] = bits_at<64>(room_.streams.blocks[i], 64);
    }
    const auto bytes = [](void* array) { return static_cast<unsigned char*>(array); };
    kernels_.map_units(WedgeTest{}, Units{bytes(pairs), 0, count, bytes(stands), nullptr});
    alignas(64) uint64_t values[Misses<S>::CAPACITY];
    uint64_t misses = 0;
    map_any(kernels_, this->sampler_, Units{bytes(next), 0, count, bytes(values), &misses},
            Indices{batch_.index, misses_.units});
    size_t left = 0;
    for (size_t i = 0; i < count; ++i) {
      const uint16_t unit = misses_.units[i];
      uint64_t first = 0;
      copy_bytes(&first, batch_.out + (unit * sizeof(first)), sizeof(first));
      const uint64_t kept = 0 - stands[i];
      const uint64_t value = (first & kept) | (values[i] & ~kept);
      this->put(unit, &value);
      misses_.units[left] = unit;
      misses_.words[left] = {{pairs[i][0]}};
      left += pairs[i][0] % ZIGGURAT_LAYERS == 0 ? 1 : (misses >> i) & ~kept & 1;
    }
    if (left != 0) this->retry_singly(misses_.units, left, [&](size_t i) { return misses_.words[i]; });
  }
};

// Maps batches that follow one another, in the stream and in the output. The values are final after `finish`.
// `parent_of()` gives the parent of the fallback streams.
template <class Kernels, class S, class Parent>
class Mapper {
 public:
  Mapper(const Kernels& kernels, const S& sampler, const Parent& parent_of)
      : kernels_(kernels), sampler_(sampler), parent_of_(parent_of) {}

  // The batch needs no `misses`.
  void map(Batch batch) {
    if constexpr (is_raw<S>) {
      copy_bytes(batch.out, batch.bits + (batch.offset / 8), batch.count * (S::width / 8));
    } else {
      uint64_t misses[S::can_miss ? divide_up<size_t>(BATCH_BITS / S::width, 64) : 1];
      misses[0] = 0;  // by itself, since the loop becomes a call
      for (size_t i = 1; S::can_miss && 64 * i < batch.count; ++i) misses[i] = 0;
      batch.misses = misses;
      map_any(kernels_, sampler_, batch, Indices{batch.index});
      if constexpr (S::can_miss) add_misses(batch);
    }
  }

  void finish() {
    if constexpr (S::can_miss) {
      using Retries = std::conditional_t<retries_as_ziggurat<S>, WedgeRetrier<Kernels, S, Engine>,
                                         Retrier<Kernels, S, Engine>>;
      if (misses_.count != 0) Retries(kernels_, sampler_, parent_of_(), misses_).finish();
    }
  }

 private:
  using Engine = decltype(std::declval<const Parent&>()());

  void add_misses(const Batch& batch) {
    if (misses_.count != 0 && batch.index + batch.count - misses_.origin.index > UINT16_MAX) finish();
    if (misses_.count == 0) misses_.origin = batch;
    const unsigned char* bits = batch.bits + (batch.offset / 8);
    uint64_t first = batch.index - misses_.origin.index;
    size_t count = misses_.count;
    for_each_miss(batch, [&](uint16_t unit) {
      if (TANDEM_RARELY(count == Misses<S>::CAPACITY)) {
        misses_.count = std::exchange(count, 0);
        finish();
        misses_.origin = batch;
        first = 0;
      }
      misses_.units[count] = static_cast<uint16_t>(first + unit);
      if constexpr (!retries_plainly<S>) misses_.words[count] = words_of<S>(bits, unit);
      ++count;
    });
    misses_.count = count;
  }

  const Kernels& kernels_;
  const S& sampler_;
  Parent parent_of_;
  Misses<S> misses_;
};

}  // namespace tandem::detail::cpu
