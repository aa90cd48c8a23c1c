// An integer argument that knows whether the caller's number fits it.
//
// A plain `uint32_t` parameter would silently cut 2^32 + 10 down to 10. Where the caller's type always fits,
// the check compiles to nothing.
#pragma once

#include "tandem/base/bits.hpp"
#include "tandem/base/errors.hpp"

namespace tandem::detail {

template <class T>
class Checked {
 public:
  template <class Number,
            std::enable_if_t<std::is_convertible_v<Number, T> && !std::is_class_v<Number>, int> = 0>
  TANDEM_FN Checked(Number number) : fits_(holds(+number)), value_(fits_ ? static_cast<T>(number) : T{}) {}

  // For a class that converts to a number, such as `std::atomic` or `sycl::id`.
  TANDEM_ANY_CALLER
  template <class Number,
            std::enable_if_t<std::is_convertible_v<const Number&, T> && std::is_class_v<Number>, int> = 0>
  TANDEM_FN Checked(const Number& number)
      : Checked(static_cast<std::conditional_t<std::is_signed_v<T>, int64_t, uint64_t>>(number)) {}

  // Throws `std::invalid_argument` with this message unless the number fits.
  TANDEM_FN T get(const char* message) const {
    require(fits_, message);
    return value_;
  }

 private:
  template <class Number>
  static TANDEM_FN bool holds(Number number) {
    if constexpr (std::is_floating_point_v<Number>) {
      // A fraction is dropped, as C++ does. The limit is a power of two, so every float holds it.
      constexpr auto half_limit = (largest_of<T> / 2) + 1;
      constexpr Number limit = 2 * static_cast<Number>(half_limit);
      if constexpr (sizeof(Number) <= 8) {
        if (!is_finite(number)) return false;
      }
      return number < limit && (std::is_signed_v<T> ? number >= -limit : number > -1);
    } else {
      const auto narrowed = static_cast<T>(number);
      return static_cast<Number>(narrowed) == number && (narrowed > 0) == (number > 0);
    }
  }

  bool fits_;
  T value_;
};

}  // namespace tandem::detail
