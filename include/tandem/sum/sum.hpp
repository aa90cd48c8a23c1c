// A sum with no rounding error, so that any order, split or device gives one value.
//
//   tandem::exact::Sum sum;
//   for (const double x : terms) sum += x;
//   sum += another_threads_sum;
//   const double total = sum.value();
#pragma once

#include "tandem/base/cxx20.hpp"
#include "tandem/base/exact.hpp"
#include "tandem/sum/digits.hpp"

namespace tandem {
namespace detail::sum {
struct Access;
}

namespace exact {

// It holds up to 2^64 terms of any size in 576 bytes. Those may be copied, and sent to another process; all
// zeros is the empty sum. It works in kernels too, but there `sum_each` and its kin are much faster.
class Sum {
 public:
  template <class T>
    requires std::is_same_v<T, float> || std::is_same_v<T, double>
  TANDEM_FN Sum& operator+=(T term) {
    make_room(1);
    // Without the fence, fast math might skip the rounding of the caller's own expression.
    detail::sum::add_term(detail::rounded::fence(term),
                          [&](unsigned i, int64_t amount) { digits_.entry[i] += amount; });
    return *this;
  }

  // An integer is added exactly too.
  template <class T>
    requires(std::is_integral_v<T> && sizeof(T) <= 8)
  TANDEM_FN Sum& operator+=(T term) {
    using Wide = std::conditional_t<std::is_signed_v<T>, int64_t, uint64_t>;
    make_room(2);
    const auto add = [&](unsigned i, int64_t amount) { digits_.entry[i] += amount; };
    detail::sum::add_shifted(static_cast<uint32_t>(term), detail::sum::BITS_BELOW_ONE, add);
    detail::sum::add_shifted(static_cast<int64_t>(Wide{term} >> 32), detail::sum::BITS_BELOW_ONE + 32, add);
    return *this;
  }

  TANDEM_FN Sum& operator+=(Sum other) {
    other.digits_.carry();
    make_room(1);
    TANDEM_ROLLED
    for (unsigned i = 0; i < detail::sum::ENTRIES; ++i) digits_.entry[i] += other.digits_.entry[i];
    return *this;
  }

  // Rounded once, to nearest, and only this can overflow. An exact 0 is +0. A NaN among the terms, or
  // infinities of both signs, give the positive, quiet NaN without a payload.
  template <class T = double>
    requires std::is_same_v<T, float> || std::is_same_v<T, double>
  TANDEM_FN T value() const {
    detail::sum::Digits copy = digits_;
    return detail::rounded::fence(detail::bit_cast<T>(copy.round<T>()));
  }

 private:
  friend detail::sum::Access;

  // A digit has room for this many amounts of 2^53.
  static constexpr uint64_t MOST_PENDING = 1000;

  TANDEM_FN void make_room(uint64_t amounts) {
    pending_ += amounts;
    if (!TANDEM_RARELY(pending_ > MOST_PENDING)) return;
    digits_.carry();
    pending_ = amounts;
  }

  detail::sum::Digits digits_{};
  uint64_t pending_ = 0;  // amounts since the last carry
};

}  // namespace exact

// For the library's own reductions, which add to the digits themselves.
struct detail::sum::Access {
  static TANDEM_FN Digits& with_room(exact::Sum& sum, uint64_t amounts) {
    sum.make_room(amounts);
    return sum.digits_;
  }

  // A kernel's groups may then fill the digits, as far as 64 bits hold.
  static TANDEM_FN void use_up_room(exact::Sum& sum) { sum.pending_ = exact::Sum::MOST_PENDING; }
  static TANDEM_FN Digits& digits(exact::Sum& sum) { return sum.digits_; }
};

}  // namespace tandem
