// The words of an `Rng` for NumPy's `bitgen_t`, made a few thousand at a time.
#pragma once

#include "tandem/cpu.hpp"

namespace tandem::python {

// As in numpy/random/bitgen.h.
struct NumpyBitGenerator {
  void* state;
  uint64_t (*next_uint64)(void*);
  uint32_t (*next_uint32)(void*);
  double (*next_double)(void*);
  uint64_t (*next_raw)(void*);
};

class BitSource {
 public:
  void set(const Rng& rng) {
    const uint64_t position = detail::align<32>(rng.position());
    rng_ = detail::Access::make<Rng>(rng.engine(), position / (64 * PAIRS) * (64 * PAIRS));
    refill();
    next_ += position / 64 % PAIRS;
    half_left_ = false;
    if (position % 64 != 0) next_word(this);
  }

  Rng get() const {
    const auto unused = static_cast<uint64_t>((64 * (pairs_ + PAIRS - next_)) + (half_left_ ? 32 : 0));
    return detail::Access::make<Rng>(rng_.engine(), rng_.position() - unused);
  }

  void install(NumpyBitGenerator& generator) {
    generator = {this, next_pair, next_word, next_double, next_pair};
  }

 private:
  static constexpr size_t PAIRS = 1024;

  static uint32_t next_word(void* source) {
    auto& self = *static_cast<BitSource*>(source);
    self.half_left_ = !self.half_left_;
    return static_cast<uint32_t>(self.half_left_ ? self.take() : self.next_[-1] >> 32);
  }

  static uint64_t next_pair(void* source) {
    auto& self = *static_cast<BitSource*>(source);
    self.half_left_ = false;
    return self.take();
  }

  uint64_t take() {
    if (TANDEM_RARELY(next_ == pairs_ + PAIRS)) refill();
    return *next_++;
  }

  static double next_double(void* source) { return detail::unit(next_pair(source)).raw; }

  // NumPy's callers cannot take an exception, so the stream's last words lead back to its first.
  TANDEM_NOINLINE void refill() {
    const uint64_t first = rng_.position();
    detail::Backend<Cpu>::run(Cpu{1}, detail::make_plan(Standard<uint64_t>{}, rng_.engine(), first),
                              detail::Region::whole(PAIRS), detail::Store<uint64_t>{pairs_, 1}, {});
    detail::Access::move_to(rng_, first + (64 * PAIRS));
    next_ = pairs_;
  }

  Rng rng_;
  uint64_t pairs_[PAIRS];
  const uint64_t* next_ = pairs_ + PAIRS;
  bool half_left_ = false;  // of the pair before `next_`
};

}  // namespace tandem::python
