// Bounded integers without bias, by Lemire's multiplication.
//
//   tandem::fill(where, ptr, n, rng, tandem::UniformInt<int>(1, 6));
#pragma once

#include "tandem/stream/description.hpp"
#include "tandem/stream/purposes.hpp"
#include "tandem/stream/rejection.hpp"

namespace tandem {
namespace detail {

inline constexpr uint64_t NARROW_RANGE_LIMIT = uint64_t{1} << 32;

// `2^w mod range`: a draw is discarded if the low half of its product with the range is less.
template <class U>
TANDEM_FN U rejection_threshold(U range) {
  return remainder_of(U(0) - range, select(range == U(0), U(1), range));
}

// Draws from `source` until a draw is accepted. The threshold is below the range, so it is rarely needed.
template <class Word, class Source>
TANDEM_FN Word draw_below(Source& source, Word range) {
  for (;;) {
    const Wide<Word> product = mul_wide(source.template bits<8 * sizeof(Word)>(), range);
    if (!TANDEM_RARELY(product.low < range) || product.low >= rejection_threshold(range)) return product.high;
  }
}

// `low` plus a value below `range`, from `Width` bits. `P` is `uint64_t`, or lanes of it.
template <class T, unsigned Width, class P = uint64_t>
class Bounded
    : public Rejection<Bounded<T, Width, P>, T, Width, Width == 32 ? PURPOSE_BELOW32 : PURPOSE_BELOW64> {
  using Draw = WordFor<Width>;
  using Sum = WordFor<(sizeof(T) == 8 ? 64 : Width)>;
  static constexpr bool shared = std::is_same_v<P, uint64_t>;

 public:
  static constexpr bool aligns_when_empty = false;
  static constexpr bool is_light = true;

  Bounded() = default;

  // `whole` stands for a range of 2^Width.
  TANDEM_FN Bounded(P low, P range, MaskOf<P> whole)
      : low_(resize<Sum>(low)),
        range_(resize<Draw>(range)),
        whole_(resize<Draw>(select(whole, P(~uint64_t{0}), P(0)))) {
    if constexpr (shared) threshold_ = rejection_threshold(range_);
  }

  // `fill_below` reports a count that is too large before a range that is, so `Below` defers this.
  TANDEM_FN void refuse_at_use() { fits_type_ = false; }
  TANDEM_FN void check(uint64_t /*n*/) const {
    require(fits_type_, "tandem: range is too large for the output type");
  }

  template <class U>
  TANDEM_FN Attempt<Rebind<Sum, U>, MaskOf<U>> map(U x) const {
    if constexpr (shared) {
      const Wide<U> product = mul_wide_by(x, range_);
      return {value_of(x, product), product.low < U(threshold_)};
    } else {
      // No vector instruction gives a remainder, but the threshold is below the range, so it is rarely
      // needed.
      const Wide<U> product = mul_wide(x, range_);
      MaskOf<U> missed = product.low < range_;
      if (TANDEM_RARELY(any(missed))) missed = product.low < rejection_threshold(range_);
      return {value_of(x, product), missed};
    }
  }

  TANDEM_FN bool misses_rarely() const { return threshold_ >> (Width - 8) == 0; }

 private:
  template <class U>
  TANDEM_FN Rebind<Sum, U> value_of(U x, Wide<U> product) const {
    return resize<Sum>(product.high | (x & U(whole_))) + Rebind<Sum, U>(low_);
  }

  Rebind<Sum, P> low_;
  Rebind<Draw, P> range_, whole_;
  Draw threshold_ = 0;
  bool fits_type_ = true;
};

template <class T, unsigned Form, class P>
using BoundedForm = Bounded<BitsOf<T>, Form == 0 ? 32 : 64, P>;

struct BelowDescription : Description {
  using Types = TypeList<uint8_t, uint16_t, uint32_t, uint64_t, std::int8_t, std::int16_t, int32_t, int64_t>;
  template <class T>
  static constexpr unsigned forms = sizeof(T) == 8 ? 2 : 1;

  static TANDEM_FN constexpr Metadata metadata() {
    return {/*name=*/"below",
            /*cpp_name=*/"Below",
            /*python_name=*/nullptr,
            /*summary=*/"Integers on [0, range).",
            /*usual_type=*/"u64",
            /*examples=*/
            "u32 6; u32 1000; u32 1000000; u32 100000000; u32 1000000000; u32 3000000000; "
            "u64 1000; u64 10000000000000000000",
            /*parameters=*/{{"range", "range", ParameterType::uint64, Constraint::none, 1, REQUIRED}},
            /*density=*/"the same for each integer below the range",
            /*method=*/
            "Lemire's multiplication, with rejection. It is slow where the range is a large part of 2^32 or "
            "2^64."};
  }

  template <class T>
  static TANDEM_FN const char* cross_check(uint64_t range) {
    return range == 0 || range - 1 <= largest_of<T> ? nullptr : "range is too large for the output type";
  }

  template <class T>
  static TANDEM_FN bool use_second(uint64_t range) {
    return range > NARROW_RANGE_LIMIT;
  }

  template <class T, unsigned Form, class P>
  static TANDEM_FN BoundedForm<T, Form, P> prepare(P range) {
    return {P(0), range, range == P(NARROW_RANGE_LIMIT)};
  }
};

struct UniformIntDescription : Description {
  using Types =
      TypeList<bool, uint8_t, uint16_t, uint32_t, uint64_t, std::int8_t, std::int16_t, int32_t, int64_t>;
  template <class T>
  static constexpr unsigned forms = sizeof(T) >= 4 ? 2 : 1;

  static TANDEM_FN constexpr Metadata metadata() {
    return {/*name=*/"uniform_int",
            /*cpp_name=*/"UniformInt",
            /*python_name=*/nullptr,
            /*summary=*/"Integers from `lo` to `hi`, both included.",
            /*usual_type=*/"i64",
            /*examples=*/"u8 0 99; i16 -300 300; i32 -7 2999999; u32 5 3000000000",
            /*parameters=*/
            {{"lo", "low", ParameterType::output, Constraint::none, 0, REQUIRED},
             {"hi", "high", ParameterType::output, Constraint::none, 1, REQUIRED}},
            /*density=*/"the same for each integer from lo to hi",
            /*method=*/"Lemire's multiplication, with rejection, so there is no bias.",
            /*limits=*/"`lo <= hi`."};
  }

  template <class T>
  static TANDEM_FN const char* cross_check(T lo, T hi) {
    return lo <= hi ? nullptr
                    : "lo must not exceed hi (low must be below high, or equal to it with endpoint)";
  }

  // It takes 64 bits where 32 would miss more than once in 1024. The threshold is below the range, so a small
  // range needs no division.
  template <class T>
  static TANDEM_FN bool use_second(T lo, T hi) {
    constexpr uint32_t most_misses = 1U << 22;
    const uint64_t span = to_lane(hi) - to_lane(lo);
    return span >= NARROW_RANGE_LIMIT ||
           (span > most_misses && rejection_threshold(static_cast<uint32_t>(span + 1)) > most_misses);
  }

  template <class T, unsigned Form, class P>
  static TANDEM_FN BoundedForm<T, Form, P> prepare(P lo, P hi) {
    const P range = hi - lo + P(1);
    return {lo, range, range == P(Form == 0 ? NARROW_RANGE_LIMIT : 0)};
  }
};

}  // namespace detail

// What `fill_below` gives: integers on [0, range), from 32 bits each up to a range of 2^32 and from 64
// beyond. Range 0 gives 0. A range that `T` cannot hold is refused where it is used.
template <class T>
struct Below : detail::Prepared<detail::BelowDescription, T> {
  static_assert(detail::is_integer<T> && std::is_unsigned_v<T>, "Below is for unsigned integers");

  TANDEM_FN explicit Below(detail::Checked<uint64_t> range)
      : Below(detail::Unchecked{}, range.get("tandem: range must be from 0 to 2^64 - 1")) {}

 private:
  TANDEM_FN Below(detail::Unchecked tag, uint64_t range) : Below::Prepared(tag, range) {
    if constexpr (sizeof(T) < 8) {
      if (!detail::Described<detail::BelowDescription, T>::is_valid(range)) this->sampler.refuse_at_use();
    }
  }
};

// Integers on [lo, hi], both ends included.
template <class T>
struct UniformInt : detail::Prepared<detail::UniformIntDescription, T> {
  static_assert(detail::is_integer<T>, "UniformInt is for integers");

  TANDEM_FN UniformInt(detail::Checked<T> lo, detail::Checked<T> hi)
      : UniformInt::Prepared(lo.get("tandem::UniformInt: lo is out of range for the output type"),
                             hi.get("tandem::UniformInt: hi is out of range for the output type")) {}
};

}  // namespace tandem
