// Logits, the options of a row, and the order of tokens' scores. docs/streams.md defines them.
#pragma once

#include "tandem/base/half.hpp"
#include "tandem/categorical/noise.hpp"
#include "tandem/stream/unit.hpp"

namespace tandem::detail::categorical {

// A logit's *level* is an integer that orders as the logit does, under any compiler flags. Minus infinity has
// the level 0, both zeros have one level, and infinity and every NaN are above all the finite logits.
template <class T>
struct Levels {
  using Bits = BitsOf<T>;
  using Level = WordFor<8 * sizeof(T)>;

  static constexpr int FRACTION = std::is_same_v<T, half> ? 10
                                  : sizeof(T) == 2        ? 7
                                                          : Format<RealOf<T>>::fraction;
  static constexpr auto SIGN = static_cast<Bits>(Bits{1} << ((8 * sizeof(T)) - 1));
  static constexpr auto ZERO = static_cast<Bits>((SIGN - 1) >> FRACTION << FRACTION);  // the bits of infinity
  static constexpr Level FIRST_BAD = 2 * Level{ZERO};

  static TANDEM_FN Bits of(Bits logit) {
    // Above the sign bit, this is `ZERO` less the magnitude.
    const auto negative = static_cast<Bits>(ZERO + SIGN - logit);
    return static_cast<std::make_signed_t<Bits>>(logit) < 0 ? negative : static_cast<Bits>(ZERO + logit);
  }

  static TANDEM_FN double logit(Level level) {
    const auto bits = static_cast<Bits>(level < ZERO ? ZERO + SIGN - level : level - ZERO);
    return static_cast<RealOf<T>>(bit_cast<T>(bits));
  }
};

inline constexpr unsigned OPTION_COUNT = 4;

struct Options {
  double temperature, top_k, top_p, min_p;

  static TANDEM_FN bool is_valid(unsigned k, double x) {
    if (!is_finite(x) || (magnitude_bits(x) != 0 && bit_cast<int64_t>(x) < 0)) return false;
    if (k == 1) return x >= 0x1p52 || x == static_cast<double>(static_cast<int64_t>(x));
    return k == 0 || x <= 1;
  }

  // In the order of the members, or `OPTION_COUNT` if all are valid.
  TANDEM_FN unsigned first_invalid() const {
    if (!is_valid(0, temperature)) return 0;
    if (!is_valid(1, top_k)) return 1;
    if (!is_valid(2, top_p)) return 2;
    return is_valid(3, min_p) ? OPTION_COUNT : 3;
  }

  // An option keeps a float's 24 bits, so that it means the same as a number and in an array of floats.
  static TANDEM_FN double shortened(double x) {
    constexpr uint64_t dropped = (1 << 29) - 1;
    const uint64_t bits = magnitude_bits(x);
    return bit_cast<double>(least(bits + (dropped / 2) + ((bits >> 29) & 1), Format<double>::infinity - 1) &
                            ~dropped);
  }
};

// A token's score is `logit / temperature + noise`, which is never rounded.
struct Score {
  double logit;
  int32_t noise;
  uint32_t token;
};

// A positive temperature. Powers of two keep everything within the range of a double.
class Temperature {
  using R = Rounded<double>;

 public:
  Temperature() = default;

  TANDEM_FN explicit Temperature(double shortened)
      : shrink_(shortened > 0x1p512 ? 0x1p-64 : 1),
        grow_(shortened < 0x1p-512 ? 0x1p64 : 1),
        value_(shrink_ * shortened),
        inverse_(R(1) / (value_ * grow_)) {}

  // `(logit - top) / temperature`, held above -200.
  TANDEM_FN Rounded<float> gap(double logit, double top) const {
    const R scaled = (shrink_ * logit - shrink_ * top) * grow_ * inverse_;
    return static_cast<float>(at_least(scaled, -200.0).raw);
  }

  // It compares the logits' difference with the temperature times the noises'. That product is exact. Where
  // the rounded difference equals it, the rounding error decides, and then the lower index.
  TANDEM_FN bool beats(const Score& a, const Score& b) const {
    const R x = shrink_ * a.logit;
    const R y = -(shrink_ * b.logit);
    const R difference = x + y;
    const R ahead = difference * (1.0 / NOISE_UNIT);
    const R behind = value_ * static_cast<double>(b.noise - a.noise);
    if (!TANDEM_RARELY(sort_key(ahead) == sort_key(behind))) return sort_key(behind) < sort_key(ahead);
    const R y_part = difference - x;
    const R error = (x - (difference - y_part)) + (y - y_part);
    return magnitude_bits(error.raw) == 0 ? a.token < b.token : to_bits(error) >> 63 == 0;
  }

 private:
  R shrink_, grow_, value_, inverse_;
};

// A token's probability beside the likeliest's, which is 2^39. So 2^24 of them sum without overflow.
TANDEM_FN uint64_t weight_of(Rounded<float> gap) {
  const Rounded<double> scaled = double{Exp<Rounded<float>>(at_least(gap, -30.0F)).ordinary().raw};
  return to_bits(fma(scaled, 0x1p39, 0x1p52)) - to_bits(Rounded<double>(0x1p52));
}

}  // namespace tandem::detail::categorical
