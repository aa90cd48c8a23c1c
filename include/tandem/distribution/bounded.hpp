// Bounded integers without bias, by Lemire's multiplication.
//
//   tandem::fill(where, ptr, n, rng, tandem::UniformInt<int>(1, 6));
#pragma once

#include "tandem/stream/purposes.hpp"
#include "tandem/stream/rejection.hpp"

namespace tandem {
namespace detail {

inline constexpr uint64_t NARROW_RANGE_LIMIT = uint64_t{1} << 32;

// `2^w mod range`: a draw is discarded if the low half of its product with the range is less.
template <class Word>
TANDEM_FN Word rejection_threshold(Word range) {
  return range == 0 ? 0 : (Word{0} - range) % range;
}

// Draws from `source` until a draw is accepted. The threshold is below the range, so it is rarely needed.
template <class Word, class Source>
TANDEM_FN Word draw_below(Source& source, Word range) {
  for (;;) {
    const Wide<Word> product = mul_wide(source.template bits<8 * sizeof(Word)>(), range);
    if (!TANDEM_RARELY(product.low < range) || product.low >= rejection_threshold(range)) return product.high;
  }
}

// `low` plus a value below `range`, from `Width` bits. `whole` stands for a range of 2^Width.
template <class T, unsigned Width>
class Bounded
    : public Rejection<Bounded<T, Width>, T, Width, Width == 32 ? PURPOSE_BELOW32 : PURPOSE_BELOW64> {
  using Draw = WordFor<Width>;
  using Sum = WordFor<(sizeof(T) == 8 ? 64 : Width)>;

 public:
  static constexpr bool aligns_when_empty = false;
  static constexpr bool is_light = true;

  Bounded() = default;

  TANDEM_FN Bounded(T low, uint64_t range, bool whole, bool fits_type = true)
      : low_(static_cast<Sum>(low)),
        range_(static_cast<Draw>(range)),
        threshold_(rejection_threshold(range_)),
        whole_(whole ? ~Draw{0} : 0),
        fits_type_(fits_type) {}

  TANDEM_FN void check(uint64_t /*n*/) const {
    require(fits_type_, "tandem: range is too large for the output type");
  }

  template <class U>
  TANDEM_FN Attempt<Like<Sum, U>, MaskOf<U>> map(U x) const {
    const Wide<U> product = mul_wide_by(x, range_);
    return {resize<Sum>(product.high | (x & U(whole_))) + Like<Sum, U>(low_), product.low < U(threshold_)};
  }

  TANDEM_FN bool misses_rarely() const { return threshold_ >> (Width - 8) == 0; }
  TANDEM_FN Draw threshold() const { return threshold_; }

 private:
  Sum low_;
  Draw range_, threshold_, whole_;
  bool fits_type_;
};

template <class T>
using BoundedEither = Either<Bounded<BitsOf<T>, 32>, Bounded<BitsOf<T>, 64>, T>;

template <class T>
inline constexpr bool is_integer = std::is_integral_v<T> && !std::is_same_v<T, bool> && sizeof(T) <= 8;

}  // namespace detail

// What `fill_below` gives: integers on [0, range), from 32 bits each up to a range of 2^32 and from 64
// beyond. Range 0 gives 0. A range that `T` cannot hold is refused where it is used.
template <class T>
struct Below : detail::BoundedEither<T> {
  static_assert(detail::is_integer<T> && std::is_unsigned_v<T>, "Below is for unsigned integers");

  TANDEM_FN explicit Below(uint64_t range) : detail::BoundedEither<T>{} {
    const bool fits_type = range == 0 || range - 1 <= static_cast<T>(~T{0});
    this->use_second = range > detail::NARROW_RANGE_LIMIT;
    if (this->use_second) {
      this->second = {0, range, false, fits_type};
    } else {
      this->first = {0, range, range == detail::NARROW_RANGE_LIMIT, fits_type};
    }
  }
};

// Integers on [lo, hi], both ends included. It takes 64 bits where 32 would miss more than once in 1024.
template <class T>
struct UniformInt : detail::BoundedEither<T> {
  static_assert(detail::is_integer<T>, "UniformInt is for integers");

  TANDEM_FN UniformInt(T lo, T hi) : detail::BoundedEither<T>{} {
    detail::require(lo <= hi, "tandem::UniformInt: lo must not exceed hi");
    const uint64_t largest =
        static_cast<detail::BitsOf<T>>(static_cast<uint64_t>(hi) - static_cast<uint64_t>(lo));
    const uint64_t range = largest + 1;
    const auto low = static_cast<detail::BitsOf<T>>(lo);
    if (largest < detail::NARROW_RANGE_LIMIT) this->first = {low, range, range == detail::NARROW_RANGE_LIMIT};
    this->use_second = largest >= detail::NARROW_RANGE_LIMIT || this->first.threshold() > (1U << 22);
    if (this->use_second) this->second = {low, range, range == 0};
  }
};

}  // namespace tandem
