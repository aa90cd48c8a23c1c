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
    rng_ = detail::Access::make<Rng>(rng.engine(), position / (32 * WORDS) * (32 * WORDS));
    refill();
    next_ = position / 32 % WORDS;
  }

  Rng get() const {
    return detail::Access::make<Rng>(rng_.engine(), rng_.position() - (32 * (WORDS - next_)));
  }

  void install(NumpyBitGenerator& generator) {
    generator = {this, next<uint64_t>, next<uint32_t>, next_double, next<uint64_t>};
  }

 private:
  static constexpr size_t WORDS = 2048;

  template <class Word>
  static Word next(void* source) {
    constexpr size_t size = sizeof(Word) / 4;
    auto& self = *static_cast<BitSource*>(source);
    size_t at = detail::align<size>(self.next_);
    if (TANDEM_RARELY(at == WORDS)) {
      self.refill();
      at = 0;
    }
    self.next_ = at + size;
    Word word = 0;
    detail::copy_bytes(&word, self.words_ + at, sizeof(word));
    return word;
  }

  static double next_double(void* source) { return detail::unit(next<uint64_t>(source)).raw; }

  // NumPy's callers cannot take an exception, so the stream's last words lead back to its first.
  TANDEM_NOINLINE void refill() {
    const uint64_t first = rng_.position();
    detail::Backend<Cpu>::run(Cpu{1}, detail::make_plan(Standard<uint32_t>{}, rng_.engine(), first),
                              detail::Region::whole(WORDS), detail::Store<uint32_t>{words_, 1}, {});
    detail::Access::move_to(rng_, first + (32 * WORDS));
  }

  Rng rng_;
  size_t next_ = WORDS;
  uint32_t words_[WORDS];
};

}  // namespace tandem::python
