// The words of an `Rng` for NumPy's `bitgen_t`, made a few thousand at a time.
#pragma once

#include <numpy/random/bitgen.h>

#include "python.hpp"

namespace tandem::python {

class BitSource {
 public:
  void set(const Rng& rng) {
    const uint64_t position = detail::align(rng.position(), 32);
    rng_ = detail::Access::make<Rng>(rng.engine(), position / (64 * PAIRS) * (64 * PAIRS));
    refill();
    next_ = position / 32 % (2 * PAIRS);
  }

  Rng get() const {
    return detail::Access::make<Rng>(rng_.engine(), rng_.position() - (32 * ((2 * PAIRS) - next_)));
  }

  void install(bitgen_t& generator) { generator = {this, next_pair, next_word, next_double, next_pair}; }

 private:
  static constexpr size_t PAIRS = 1024;

  static uint32_t next_word(void* source) { return static_cast<BitSource*>(source)->take<uint32_t>(); }
  static uint64_t next_pair(void* source) { return static_cast<BitSource*>(source)->take<uint64_t>(); }

  template <class T>
  T take() {
    constexpr size_t words = sizeof(T) / 4;
    size_t at = (next_ + words - 1) / words * words;
    if (TANDEM_RARELY(at == 2 * PAIRS)) {
      refill();
      at = 0;
    }
    next_ = at + words;
    T value;
    detail::copy_bytes(&value, reinterpret_cast<const char*>(pairs_) + (4 * at), sizeof(T));
    return value;
  }

  static double next_double(void* source) { return detail::plain_uniform01(next_pair(source)); }

  // NumPy's callers cannot take an exception, so the stream's last words lead back to its first.
  TANDEM_NOINLINE void refill() {
    const uint64_t first = rng_.position();
    // No fill may reach 2^64 bits, so the very last words are drawn alone.
    const size_t filled = first + (64 * PAIRS) == 0 ? PAIRS - 1 : PAIRS;
    AnyGenerator rng = rng_;
    device_->fill(pairs_, filled, rng, words_);
    if (filled != PAIRS) pairs_[filled] = std::get<Rng>(rng).urand64();
    detail::Access::move_to(rng_, first + (64 * PAIRS));
  }

  std::shared_ptr<Device> device_ = cpu_device(1);
  AnyDistribution words_ = prepare({*device_, distribution_named("standard"), Type::u64, {}});
  Rng rng_;
  uint64_t pairs_[PAIRS];
  size_t next_ = 2 * PAIRS;  // in words
};

}  // namespace tandem::python
