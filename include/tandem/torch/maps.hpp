// From Philox's words to the values of PyTorch's CUDA kernels. Each map takes one `Word` an element.
#pragma once

#include "tandem/base/errors.hpp"
#include "tandem/base/half.hpp"
#include "tandem/math/uniform01.hpp"
#include "tandem/stream/unit.hpp"

namespace tandem::detail::torch {

// cuRAND's uniforms, on (0, 1].
TANDEM_FN Rounded<float> uniform(uint32_t word) {
  return fma(Rounded<float>(static_cast<float>(word)), 0x1p-32F, 0x1p-33F);
}

TANDEM_FN Rounded<double> uniform(uint64_t words) {
  return fma(to_real<double>((words & 0xffffffff) ^ (words >> 32 << 21)), 0x1p-53, 0x1p-54);
}

template <class T>
using WordOf = std::conditional_t<std::is_same_v<T, double>, uint64_t, uint32_t>;

template <class T>
class UniformMap {
  using Real = RealOf<T>;

 public:
  using Word = WordOf<T>;

  UniformMap(double lo, double hi)
      : low_(rounded::fence(held(lo))),
        high_(held(hi)),
        span_(rounded::fence(held(exact::sub(high_, low_)))) {
    require(is_finite(lo) && is_finite(low_),
            "tandem::torch_uniform: lo must be finite in the tensor's type");
    require(is_finite(hi) && is_finite(high_),
            "tandem::torch_uniform: hi must be finite in the tensor's type");
    require(ordered_bits(lo) <= ordered_bits(hi), "tandem::torch_uniform: lo must not exceed hi");
    require(is_finite(span_), "tandem::torch_uniform: hi - lo must be finite in the tensor's type");
    low_value_ = T(low_);
    high_value_ = T(high_);
  }

  TANDEM_FN T operator()(Word word) const {
    const T value = to_value<T>(narrow<T>(fma(uniform(word), span_, low_)));
    const auto bits = bit_cast<BitsOf<T>>(value);
    const auto top = bit_cast<BitsOf<T>>(high_value_);
    const bool both_zero = static_cast<BitsOf<T>>((bits | top) << 1) == 0;
    return bits == top || both_zero ? low_value_ : value;
  }

 private:
  static Real held(double x) { return T(rounded::fence(static_cast<Real>(x))); }

  Real low_, high_, span_;
  T low_value_, high_value_;
};

// A whole number as a value of any type that holds it.
template <class T, class Integer>
TANDEM_FN T whole(Integer x) {
  if constexpr (is_short_float<T>) {
    return T(static_cast<float>(x));
  } else {
    return static_cast<T>(x);
  }
}

template <class T, class WordType>
class IntegerMap {
 public:
  using Word = WordType;

  IntegerMap(int64_t lo, uint64_t range)
      : low_(lo), range_(static_cast<Word>(range)), inverse_(~Word{0} / range_) {}

  TANDEM_FN T operator()(Word word) const {
    if constexpr (sizeof(Word) == 8) word = (word << 32) | (word >> 32);
    const Word rest = word - (mul_wide(word, inverse_).high * range_);  // the quotient is at most 1 short
    return whole<T>(
        static_cast<int64_t>(static_cast<uint64_t>(low_) + (rest < range_ ? rest : rest - range_)));
  }

 private:
  int64_t low_;
  Word range_, inverse_;
};

// Whether `T` holds every whole number from `lo` to `last`.
template <class T>
bool holds_range(int64_t lo, int64_t last) {
  if constexpr (std::is_integral_v<T>) {
    const auto most = static_cast<int64_t>(
        std::is_same_v<T, bool> ? 1 : least<uint64_t>(largest_of<T>, largest_of<int64_t>));
    return last <= most && lo >= (std::is_signed_v<T> ? -most - 1 : 0);
  } else {
    constexpr int digits = std::is_same_v<T, half>       ? 11
                           : std::is_same_v<T, bfloat16> ? 8
                                                         : Format<RealOf<T>>::fraction + 1;
    return last <= int64_t{1} << digits && lo >= -(int64_t{1} << digits);
  }
}

template <class T, class WordType = WordOf<T>>
class BernoulliMap {
 public:
  using Word = WordType;

  explicit BernoulliMap(double p)
      : p_(bit_cast<Word>(static_cast<RealFor<Word>>(p)) & ~Format<RealFor<Word>>::sign) {}

  // `limit` is the bits of the least uniform that gives 0.
  BernoulliMap(Unchecked /*tag*/, Word limit) : p_(limit) {}

  TANDEM_FN T operator()(Word word) const { return to_bits(uniform(word)) < p_ ? whole<T>(1) : whole<T>(0); }

 private:
  Word p_;
};

}  // namespace tandem::detail::torch
