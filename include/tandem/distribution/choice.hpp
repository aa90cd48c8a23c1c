// Weighted choice by an alias table, in integers: one 64-bit draw an index, and no retry.
//
//   tandem::ChoiceTable table;
//   tandem::choice_build(table, weights, m, cut, alias);
//   uint32_t index = rng.choice(table);
#pragma once

#include "tandem/base/in_range.hpp"
#include "tandem/base/soft_float.hpp"
#include "tandem/stream/sampler.hpp"

namespace tandem {

// Owns nothing. The arrays have `m` entries, and must be readable where the table is used.
struct ChoiceTable {
  uint64_t capacity;
  const uint64_t* cut;
  const uint32_t* alias;
  uint32_t m;
};

namespace detail {

// A base of the distributions that own their table. A `Choice` must not be made from a temporary one.
struct OwnsTable {};

template <class D>
using IfOwnsTable = std::enable_if_t<std::is_base_of_v<OwnsTable, D>>;

}  // namespace detail

// What `fill_choice` gives. An empty table is refused where it is used.
class Choice : public Sampler<Choice, uint32_t, 64> {
 public:
  // A word of the guide has a column's `cut / capacity` in its top 20 bits, and its alias in the rest.
  static constexpr unsigned GUIDE_WORDS = 4096;
  static constexpr unsigned table_bytes = 4 * GUIDE_WORDS;

  // Gives `first` plus the index.
  TANDEM_FN explicit Choice(const ChoiceTable& table, detail::Checked<uint32_t> first = 0U)
      : table_(table),
        first_(first.get("tandem::Choice: first must fit uint32_t")),
        guided_(table.m <= GUIDE_WORDS ? table.m : 0),
        inverse_capacity_(
            detail::reciprocal_in_range<detail::Rounded<float>>(static_cast<float>(table.capacity | 1)).raw) {
    detail::require(table.m == 0 || table.m - 1 <= ~first_,
                    "tandem::Choice: first plus the last index must fit uint32_t");
  }

  // These would dangle, since the table ends with its owner. Keep the owner in a variable.
  template <class Owner, class = detail::IfOwnsTable<Owner>>
  Choice(const Owner&&) = delete;
  template <class Owner, class = detail::IfOwnsTable<Owner>>
  Choice& operator=(const Owner&&) = delete;

  TANDEM_FN const ChoiceTable& entries() const { return table_; }
  TANDEM_FN detail::ByteRange array(unsigned which) const {
    return which == 0 ? detail::ByteRange{table_.cut, uint64_t{8} * table_.m}
                      : detail::ByteRange{table_.alias, uint64_t{4} * table_.m};
  }

  TANDEM_FN void check(uint64_t /*n*/) const {
    detail::require(table_.m != 0 && table_.capacity != 0 && table_.cut != nullptr && table_.alias != nullptr,
                    "tandem: the choice table is empty");
  }

  template <class Place>
  TANDEM_FN auto table(Place&& place) const {
    return place.guide(*this);
  }

  template <class U>
  TANDEM_FN U map(U x) const {
    return map(table_, x);
  }

  template <class U>
  TANDEM_FN U map(const ChoiceTable& table, U x) const {
    using namespace detail;
    // `m` has 32 bits, so two products make the 128-bit one.
    const U bottom = mul_halves(x, U(table.m));
    const U top = mul_halves(shr<32>(x), U(table.m)) + shr<32>(bottom);
    const U column = shr<32>(top);
    const U height = mul_wide(shl<32>(top) | (bottom & U(0xffffffff)), U(table.capacity)).high;
    return select(height < lookup(table.cut, column), column, lookup(table.alias, column)) + U(first_);
  }

  TANDEM_FN uint32_t guide_size() const { return detail::greatest(guided_, 1U); }

  TANDEM_FN uint32_t guide_word(uint32_t i) const {
    const float share =
        static_cast<float>(table_.cut[i]) * inverse_capacity_ * 0x1p20F;  // any rounding will do
    return (static_cast<uint32_t>(detail::least(share, 0x1p20F - 1)) * GUIDE_WORDS) + table_.alias[i];
  }

  TANDEM_FN uint32_t map(detail::Guide guide, uint64_t x) const {
    using namespace detail;
    constexpr uint32_t doubt = 4 * GUIDE_WORDS;
    // The low word of `x` adds less than `m` to this. Without a guide it is 0, and never sure.
    const Wide<uint32_t> top = mul_wide(halves(x).high, guided_);
    const uint32_t word = guide.words[top.high];
    if (TANDEM_RARELY(top.low - word + doubt < 2 * doubt || top.low >= 0 - guided_))
      return static_cast<uint32_t>(map(table_, x));
    return (top.low < word ? top.high : word % GUIDE_WORDS) + first_;
  }

 private:
  ChoiceTable table_;
  uint32_t first_;
  uint32_t guided_;  // `m`, or 0 if a guide cannot hold that many
  float inverse_capacity_;
};

#ifndef __CUDACC_RTC__
namespace detail {

// `ceil(weight * 2^scale)`, which is below 2^64.
inline uint64_t choice_mass(double weight, int scale) {
  if (magnitude_bits(weight) == 0) return 0;
  const Unpacked parts = unpack(weight);
  const int shift = parts.exponent + scale;
  if (shift >= 0) return parts.significand << shift;
  return shift <= -64 ? 1 : ((parts.significand - 1) >> -shift) + 1;
}

// Tops up each entry that is short of `capacity` from one that is not. Which entries are short is as good as
// random, so they are found by masks of 64, and not by a branch for each.
inline void pair_with_donors(uint64_t* cut, uint32_t* alias, size_t m, uint64_t capacity) {
  const auto mask_from = [&](size_t first, bool is_short) {
    uint64_t mask = 0;
    for (size_t i = least<size_t>(first + 64, m); i-- > first;)
      mask = (2 * mask) + ((cut[i] < capacity) == is_short ? 1 : 0);
    return mask;
  };
  size_t donors_first = 0;
  uint64_t donors = mask_from(0, false);
  // The total is `m * capacity`, so while an entry is short there is a donor.
  const auto find_donor = [&] {
    while (donors == 0) donors = mask_from(donors_first += 64, false);
    return donors_first + lowest_bit(donors);
  };
  for (size_t first = 0; first < m; first += 64) {
    for (uint64_t shorts = mask_from(first, true); shorts != 0;) {
      const size_t i = first + lowest_bit(shorts);
      shorts &= shorts - 1;
      for (size_t served = i;;) {
        const size_t donor = find_donor();
        alias[served] = static_cast<uint32_t>(donor);
        cut[donor] -= capacity - cut[served];
        const uint64_t is_spent = cut[donor] < capacity ? 1 : 0;
        donors &= donors - is_spent;
        if (donor > i) {
          // It waits for its turn.
          shorts |= (donor - first < 64 ? is_spent : 0) << (donor % 64);
          break;
        }
        if (is_spent == 0) break;
        served = donor;
      }
    }
  }
}

}  // namespace detail

// Fills `cut` and `alias`, of `m` entries each, and points `table` at them. Returns false, and changes
// nothing, unless there are 1 to 2^32 - 1 weights, all finite, none negative and not all zero.
inline bool choice_build(ChoiceTable& table, const double* weights, size_t m, uint64_t* cut,
                         uint32_t* alias) {
  using namespace detail;
  if (m == 0 || m > 0xffffffff || weights == nullptr || cut == nullptr || alias == nullptr) return false;
  size_t heaviest = 0;
  for (size_t i = 0; i < m; ++i) {
    if (!is_finite(weights[i]) || ordered_bits(weights[i]) < 0) return false;
    if (ordered_bits(weights[i]) > ordered_bits(weights[heaviest])) heaviest = i;
  }
  if (ordered_bits(weights[heaviest]) == 0) return false;

  int scale = 63 - bit_length(m) - (unpack(weights[heaviest]).exponent + Format<double>::fraction);
  uint64_t total = 0;
  for (size_t i = 0; i < m; ++i) total += choice_mass(weights[i], scale);
  scale += 63 - bit_length(total);

  total = 0;
  size_t largest = 0;
  for (size_t i = 0; i < m; ++i) {
    cut[i] = choice_mass(weights[i], scale);
    alias[i] = static_cast<uint32_t>(i);
    total += cut[i];
    if (cut[i] > cut[largest]) largest = i;
  }
  const auto capacity = divide_up<uint64_t>(total, m);
  cut[largest] += (capacity * m) - total;

  pair_with_donors(cut, alias, m, capacity);
  table = {capacity, cut, alias, static_cast<uint32_t>(m)};
  return true;
}
#endif

}  // namespace tandem
