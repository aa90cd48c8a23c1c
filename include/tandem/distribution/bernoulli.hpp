// True with probability `p`, which is right to 2^-80.
//
//   tandem::fill(where, mask, n, rng, tandem::Bernoulli(0.9));
#pragma once

#include "tandem/math/fixed_product.hpp"
#include "tandem/stream/purposes.hpp"
#include "tandem/stream/sampler.hpp"

namespace tandem {

// Compares a uniform with `p`, leading bits first: 16 from the stream, and on a tie 64 more from the
// fallback.
class Bernoulli : public Sampler<Bernoulli, bool, 16> {
 public:
  using Parameters = detail::TypeList<double>;
  static constexpr bool can_miss = true;
  static constexpr uint64_t purpose = PURPOSE_BERNOULLI;

  TANDEM_FN explicit Bernoulli(double p = 0.5) : Bernoulli(detail::Unchecked{}, p) {
    detail::refuse(fault(p));
  }

  TANDEM_FN Bernoulli(detail::Unchecked /*tag*/, double p) {
    const detail::Wide<uint64_t> digits = detail::fixed_product(uint64_t{1} << 16, p);
    head_ = static_cast<uint32_t>(digits.high);
    tail_ = digits.low;
  }

  static TANDEM_FN const char* fault(double p) {
    return detail::is_probability(p) ? nullptr : "tandem::Bernoulli: p must be from 0 to 1";
  }

  template <class U>
  TANDEM_FN Attempt<U, detail::MaskOf<U>> map(U x) const {
    using detail::shr;
    return {shr<31>(x - U(head_)), x == U(head_)};
  }

  template <class Fallback>
  TANDEM_FN bool retry(Fallback& fallback, const uint32_t* /*words*/) const {
    return fallback.template bits<64>() < tail_;
  }

 private:
  uint64_t tail_;
  uint32_t head_;
};

}  // namespace tandem
