// A number as a caller gave it. Integers stay exact up to both ends of every type, and one past them.
#pragma once

#include <optional>
#include <string>

#include "runtime/types.hpp"

namespace tandem::runtime {

__extension__ using Int128 = __int128;

class Number {
 public:
  Number() = default;
  Number(Int128 whole) : whole_(whole) {}
  template <class T>
    requires std::is_integral_v<T>
  Number(T whole) : whole_(whole) {}
  Number(double real) : real_(real), kind_(REAL) {}

  // Decimal, with any fraction and exponent, or hexadecimal after 0x. A whole number is read exactly however
  // it is written.
  static std::optional<Number> parse(std::string_view text);

  template <class Real>
  Real real() const {
    if (kind_ != INTEGER) return static_cast<Real>(real_);
    // 64 bits convert in one instruction.
    const auto narrow = static_cast<int64_t>(whole_);
    return narrow == whole_ ? static_cast<Real>(narrow) : static_cast<Real>(whole_);
  }

  // Empty if it has a fraction or is not finite. Beyond 2^100 it is held there, which no type takes.
  std::optional<Int128> whole() const {
    return kind_ == INTEGER || kind_ == WHOLE_TEXT ? whole_ : whole_of_real();
  }

  std::string text() const;

 private:
  // Text such as 1.0e20 keeps both its exact value and the nearest double.
  enum Kind : uint8_t { INTEGER, REAL, WHOLE_TEXT, FRACTIONAL_TEXT };

  std::optional<Int128> whole_of_real() const;

  Int128 whole_ = 0;
  double real_ = 0;
  Kind kind_ = INTEGER;
};

}  // namespace tandem::runtime
