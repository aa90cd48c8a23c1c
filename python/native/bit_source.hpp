// The words of a generator, made a few thousand at a time, for NumPy's `bitgen_t` and for short shuffles.
#pragma once

#include <numpy/random/bitgen.h>

#include "python.hpp"

namespace tandem::python {

// The first word that is taken comes from the generator's position. From then on this object runs ahead of
// the generator, which costs nothing for each word, until `hand_back` brings the generator up to date.
class BitSource {
 public:
  explicit BitSource(AnyGenerator& rng) : rng_(rng) {}
  BitSource(const BitSource&) = delete;
  BitSource& operator=(const BitSource&) = delete;
  ~BitSource() = default;

  // `handle` points to a `BitSource`, or to an owner of one, which may be empty until a word is taken.
  template <class Handle>
  static bitgen_t interface(Handle* handle) {
    constexpr auto next_word = [](void* erased) {
      return of(static_cast<Handle*>(erased)).template take<uint32_t>();
    };
    constexpr auto next_pair = [](void* erased) {
      return of(static_cast<Handle*>(erased)).template take<uint64_t>();
    };
    constexpr auto next_double = [](void* erased) {
      return detail::plain_uniform01(of(static_cast<Handle*>(erased)).template take<uint64_t>());
    };
    return {handle, next_pair, next_word, next_double, next_pair};
  }

  // Moves the generator past the words that were taken, and returns whether there were any.
  bool hand_back() {
    if (!is_ahead_) return false;
    move_to(rng_, first_ + (32 * next_));
    next_ = WORDS;
    is_ahead_ = false;
    return true;
  }

  // For when the generator has another key or chunk length.
  void discard_buffer() { is_filled_ = false; }

  // Takes one word or more. `put_back` returns the last of them that were not used.
  std::span<const uint32_t> take_many() {
    const size_t at = next_ == WORDS ? find_words(32) : next_;
    next_ = WORDS;
    return std::span(words_).subspan(at);
  }
  void put_back(size_t count) { next_ -= count; }

 private:
  static constexpr size_t WORDS = 2048;
  static constexpr uint64_t BITS = 32 * WORDS;

  static BitSource& of(BitSource* source) { return *source; }
  static BitSource& of(std::unique_ptr<BitSource>* owner) { return **owner; }

  template <class T>
  T take() {
    constexpr size_t words = sizeof(T) / 4;
    size_t at = (next_ + words - 1) / words * words;
    if (TANDEM_RARELY(at == WORDS)) at = find_words(32 * words);
    next_ = at + words;
    T value;
    detail::copy_bytes(&value, words_ + at, sizeof(T));
    return value;
  }

  // Makes the buffer hold the next draw of `width` bits, and returns its index. NumPy's callers cannot take
  // an exception, so the stream's last words lead back to its first.
  TANDEM_NOINLINE size_t find_words(unsigned width) {
    const uint64_t position = is_ahead_ ? first_ + BITS : detail::align(position_of(rng_), width);
    const uint64_t first = position / BITS * BITS;
    if (!is_filled_ || first != first_) {
      is_filled_ = false;  // a fork() may catch the buffer half written
      fill_from(first);
      first_ = first;
      is_filled_ = true;
    }
    is_ahead_ = true;
    return position % BITS / 32;
  }

  void fill_from(uint64_t first) {
    AnyGenerator rng = rng_;
    move_to(rng, first);
    // No fill may reach 2^64 bits, so the very last word is drawn alone.
    const size_t filled = first + BITS == 0 ? WORDS - 1 : WORDS;
    filler_->device->fill(words_, filled, rng, filler_->words);
    if (filled != WORDS) words_[filled] = std::visit([](auto& each) { return each.urand(); }, rng);
  }

  struct Filler {
    std::shared_ptr<Device> device = cpu_device(1);
    AnyDistribution words = prepare({*device, distribution_named("standard"), Type::u32, {}});
  };

  // It is never freed, since a thread may use it while the process ends.
  static const Filler* shared_filler() {
    static const auto* const filler = new Filler;
    return filler;
  }

  AnyGenerator& rng_;
  const Filler* filler_ = shared_filler();
  size_t next_ = WORDS;  // the index in the buffer
  uint64_t first_ = 0;   // the position of the buffer's first word
  bool is_filled_ = false;
  bool is_ahead_ = false;
  alignas(64) uint32_t words_[WORDS];
};

}  // namespace tandem::python
