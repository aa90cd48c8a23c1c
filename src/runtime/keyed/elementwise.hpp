// Dropout and stochastic rounding of one entry, given its noise. docs/streams.md defines both.
#pragma once

#include "tandem/base/half.hpp"

namespace tandem::runtime {

template <class T>
inline constexpr unsigned fraction_bits = std::is_same_v<T, half> ? 10 : 7;

// The encoding of infinity in a type of two bytes.
template <class T>
inline constexpr uint32_t short_infinity = 0x7fffU >> fraction_bits<T> << fraction_bits<T>;

template <class T>
struct Dropout {
  using Real = detail::RealOf<T>;

  Real factor;

  // A NaN that is kept keeps its bits, since processors differ in what a product makes of them.
  TANDEM_FN T operator()(T x, bool keep) const {
    using Bits = detail::BitsOf<T>;
    const Real wide = widen(x);
    const Bits product = detail::bit_cast<Bits>(narrow(wide * factor));
    // NOLINTNEXTLINE(misc-redundant-expression): a test of the bits would take a GPU's busiest pipe
    const Bits kept = wide != wide ? detail::bit_cast<Bits>(x) : product;
    return detail::bit_cast<T>(keep ? kept : Bits{0});
  }

 private:
  static TANDEM_FN Real widen(T x) {
#ifdef TANDEM_ON_PTX
    // One instruction, which differs from the library's conversion only in a NaN's bits.
    if constexpr (std::is_same_v<T, half>) return detail::ptx::widen_half(x.bits);
#endif
    return x;
  }

  static TANDEM_FN auto narrow(Real x) {
    if constexpr (detail::is_short_float<T>) {
      return static_cast<uint16_t>(detail::narrow<T>(detail::Rounded<float>(x)));
    } else {
      return x;
    }
  }
};

// Encodings of magnitudes count upwards, subnormals included. So `x` is written as an encoding of `T` with 32
// more bits of fraction, and the noise is added to those: it carries as often as the fraction says.
template <class T>
struct RoundStochastic {
  template <class Wide>
  TANDEM_FN T operator()(Wide x, uint32_t noise) const {
    using F = detail::Format<Wide>;
    constexpr uint32_t infinity = short_infinity<T>;
    const auto magnitude = detail::magnitude_bits(x);
    const uint64_t exact = with_fraction<F>(magnitude);
    const uint32_t addend = exact > uint64_t{infinity - 1} << 32 ? 1U << 31 : noise;
    const uint32_t rounded = detail::least(static_cast<uint32_t>((exact + addend) >> 32), infinity);
    const auto sign = static_cast<uint32_t>(detail::bit_cast<typename F::Bits>(x) >> (F::total - 1)) << 15;
    return detail::bit_cast<T>(static_cast<uint16_t>(sign | (magnitude > F::infinity ? 0x7fff : rounded)));
  }

 private:
  template <class F, class Bits>
  static TANDEM_FN uint64_t with_fraction(Bits magnitude) {
    using detail::least;
    // `F`'s exponent field at the least normal number of `T`. Each binade below that loses one more bit.
    constexpr Bits least_normal = F::bias - (short_infinity<T> >> fraction_bits<T> >> 1) + 1;
    const Bits exponent = least(detail::greatest<Bits>(magnitude >> F::fraction, 1), least_normal);
    const uint64_t rebiased = magnitude - ((exponent - 1) << F::fraction);
    const Bits lost = F::fraction - fraction_bits<T> + least_normal - exponent;
    return F::total == 32 ? rebiased << 32 >> least<Bits>(lost, 63) : rebiased >> least<Bits>(lost - 32, 63);
  }
};

}  // namespace tandem::runtime
