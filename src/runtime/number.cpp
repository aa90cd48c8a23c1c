#include "runtime/number.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>

namespace tandem::runtime {
namespace {

constexpr Int128 BEYOND_EVERY_TYPE = Int128{1} << 100;

template <class T, class... Base>
bool read_all(std::string_view text, T& value, Base... base) {
  const auto [end, error] =
      std::from_chars(std::to_address(text.begin()), std::to_address(text.end()), value, base...);
  return error == std::errc() && end == std::to_address(text.end());
}

// The value of digits, with an optional point and exponent, if it is whole. `text` is known to read as a
// finite double.
std::optional<Int128> exact_magnitude(std::string_view text) {
  const size_t mark = std::min(text.find_first_of("eE"), text.size());
  int64_t exponent = 0;
  if (mark != text.size()) read_all(text.substr(mark + (text[mark + 1] == '+' ? 2 : 1)), exponent);
  std::string digits(text.substr(0, mark));
  if (const size_t point = digits.find('.'); point != std::string::npos) {
    digits.erase(point, 1);
    exponent -= static_cast<int64_t>(digits.size() - point);
  }
  for (; digits.ends_with('0'); digits.pop_back()) ++exponent;
  if (digits.empty()) return 0;
  if (exponent < 0) return std::nullopt;
  digits.append(static_cast<size_t>(exponent), '0');
  Int128 whole = 0;
  for (const char digit : digits) whole = std::min((10 * whole) + (digit - '0'), BEYOND_EVERY_TYPE);
  return whole;
}

}  // namespace

std::optional<Number> Number::parse(std::string_view text) {
  const bool negative = text.starts_with('-');
  if (negative || text.starts_with('+')) text.remove_prefix(1);
  if (text.starts_with('-')) return std::nullopt;
  const bool hexadecimal = text.starts_with("0x") || text.starts_with("0X");
  if (uint64_t whole = 0; read_all(text.substr(hexadecimal ? 2 : 0), whole, hexadecimal ? 16 : 10))
    return Number(negative ? -Int128{whole} : Int128{whole});
  double real = 0;
  if (!read_all(text, real)) return std::nullopt;
  Number number(negative ? -real : real);
  if (!detail::is_finite(real)) return number;
  const std::optional<Int128> exact = exact_magnitude(text);
  number.kind_ = exact ? WHOLE_TEXT : FRACTIONAL_TEXT;
  number.whole_ = exact.value_or(0) * (negative ? -1 : 1);
  return number;
}

std::optional<Int128> Number::whole_of_real() const {
  if (kind_ == FRACTIONAL_TEXT || !detail::is_finite(real_) || real_ != std::trunc(real_))
    return std::nullopt;
  return static_cast<Int128>(std::clamp(real_, -0x1p100, 0x1p100));
}

std::string Number::text() const {
  if (kind_ == INTEGER && whole_ >= INT64_MIN && whole_ <= UINT64_MAX)
    return whole_ < 0 ? std::to_string(static_cast<int64_t>(whole_))
                      : std::to_string(static_cast<uint64_t>(whole_));
  char digits[32];
  return {digits, std::to_chars(digits, digits + sizeof(digits), real<double>()).ptr};
}

}  // namespace tandem::runtime
