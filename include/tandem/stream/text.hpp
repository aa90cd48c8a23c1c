// Purposes from text, as in `rng.sub("h.0.attn")`.
//
// The hash is Yann Collet's XXH64 with the seed 0. docs/streams.md defines it.
#pragma once

#include "tandem/base/bits.hpp"
#include "tandem/base/errors.hpp"

namespace tandem {
namespace detail {

// The bytes of a string that ends with a zero, or of anything with `data()` and `size()`. It owns nothing.
class Text {
  template <class Char>
  static constexpr bool is_letter = sizeof(Char) == 1 && !std::is_class_v<Char>;

 public:
  template <class Char, std::enable_if_t<is_letter<Char>, int> = 0>
  TANDEM_FN Text(const Char* letters, size_t size)
      : bytes_(reinterpret_cast<const unsigned char*>(letters)), size_(size) {
    if (!require(letters != nullptr || size == 0, "tandem: the purpose's text is null")) size_ = 0;
  }

  template <class Char, std::enable_if_t<is_letter<Char>, int> = 0>
  TANDEM_FN Text(const Char* letters) : Text(letters, letters == nullptr ? 1 : length_of(letters)) {}

  TANDEM_ANY_CALLER
  template <class String, std::enable_if_t<sizeof(*std::declval<const String&>().data()) == 1, int> = 0>
  TANDEM_FN Text(const String& string) : Text(string.data(), string.size()) {}

  TANDEM_FN size_t size() const { return size_; }

  // `count` bytes from `first` on, as a number with the first byte lowest.
  TANDEM_FN uint64_t read(size_t first, unsigned count) const {
    uint64_t number = 0;
    for (unsigned i = 0; i < count; ++i) number |= uint64_t{bytes_[first + i]} << (8 * i);
    return number;
  }

 private:
  template <class Char>
  static TANDEM_FN size_t length_of(const Char* letters) {
    size_t length = 0;
    while (letters[length] != Char{}) ++length;
    return length;
  }

  const unsigned char* bytes_;
  size_t size_;
};

class Xxh64 {
 public:
  static TANDEM_HOST_DEVICE uint64_t of(const Text& text) {
    size_t at = text.size() / 32 * 32;
    uint64_t hash = (at == 0 ? P5 : stripes(text)) + text.size();
    for (; text.size() - at >= 8; at += 8) hash = (rotate(hash ^ round(0, text.read(at, 8)), 27) * P1) + P4;
    for (; text.size() - at >= 4; at += 4) hash = (rotate(hash ^ (text.read(at, 4) * P1), 23) * P2) + P3;
    for (; at < text.size(); ++at) hash = rotate(hash ^ (text.read(at, 1) * P5), 11) * P1;
    hash = (hash ^ (hash >> 33)) * P2;
    hash = (hash ^ (hash >> 29)) * P3;
    return hash ^ (hash >> 32);
  }

 private:
  static constexpr uint64_t P1 = 0x9e3779b185ebca87, P2 = 0xc2b2ae3d27d4eb4f, P3 = 0x165667b19e3779f9,
                            P4 = 0x85ebca77c2b2ae63, P5 = 0x27d4eb2f165667c5;

  static TANDEM_FN uint64_t rotate(uint64_t x, int by) { return (x << by) | (x >> (64 - by)); }
  static TANDEM_FN uint64_t round(uint64_t sum, uint64_t word) { return rotate(sum + (word * P2), 31) * P1; }

  // The whole stripes of 32 bytes go into four sums, a word into each.
  static TANDEM_FN uint64_t stripes(const Text& text) {
    uint64_t sums[4] = {P1 + P2, P2, 0, 0 - P1};
    for (size_t word = 0; word < text.size() / 32 * 4; ++word)
      sums[word % 4] = round(sums[word % 4], text.read(8 * word, 8));
    uint64_t hash = rotate(sums[0], 1) + rotate(sums[1], 7) + rotate(sums[2], 12) + rotate(sums[3], 18);
    for (const uint64_t sum : sums) hash = ((hash ^ round(0, sum)) * P1) + P4;
    return hash;
  }
};

}  // namespace detail

// The number that `sub(text)` passes to `sub`. Its top bit is set, so no small number names the same child.
TANDEM_FN uint64_t text_purpose(const detail::Text& text) {
  return detail::Xxh64::of(text) | (uint64_t{1} << 63);
}

}  // namespace tandem
