// True with probability `p`, which is right to 2^-80.
//
//   tandem::fill(where, mask, n, rng, tandem::Bernoulli(0.9));
#pragma once

#include "tandem/base/cxx20.hpp"
#include "tandem/math/fixed_product.hpp"
#include "tandem/math/whole_part.hpp"
#include "tandem/stream/description.hpp"
#include "tandem/stream/purposes.hpp"

namespace tandem {
namespace detail {

// Compares a uniform with `p`, leading bits first: 16 from the stream, and on a tie 64 more from the
// fallback.
template <class P>
class BernoulliSampler : public Sampler<BernoulliSampler<P>, bool, 16> {
 public:
  static constexpr bool can_miss = true;
  static constexpr uint64_t purpose = PURPOSE_BERNOULLI;

  // Only a retry reads the tail, so with parameters per element a compiler drops its long product.
  TANDEM_FN explicit BernoulliSampler(P p)
      : tail_(fixed_product(Rebind<uint64_t, P>(1 << 16), p).low),
        head_(resize<uint32_t>(floor_of_small(p * 0x1p16))) {}

  template <class U>
  TANDEM_FN Attempt<U, MaskOf<U>> map(U x) const {
    return {shr<31>(x - U(head_)), x == U(head_)};
  }

  template <class Fallback>
  TANDEM_FN bool retry(Fallback& fallback, const uint32_t* /*words*/) const {
    return fallback.template bits<64>() < tail_;
  }

 private:
  Rebind<uint64_t, P> tail_;
  Rebind<uint32_t, P> head_;
};

struct BernoulliDescription : Description {
  using Types = TypeList<bool, uint8_t>;

  static TANDEM_FN constexpr Metadata metadata() {
    return {.name = "bernoulli",
            .cpp_name = "Bernoulli",
            .python_name = "bernoulli",
            .summary = "True with probability `p`.",
            .usual_type = "bool",
            .examples = "bool 0.3",
            .parameters = {{"p", "p", ParameterType::float64, Constraint::probability, 0.5}},
            .density = "p for true, and 1 - p for false",
            .method = "A comparison of 16 bits, and of 64 more on a tie, so it is right to 2^-80."};
  }

  template <class T, unsigned Form, class P>
  static TANDEM_FN BernoulliSampler<P> prepare(P p) {
    return BernoulliSampler<P>(p);
  }
};

}  // namespace detail

struct Bernoulli : detail::Prepared<detail::BernoulliDescription, bool> {
  TANDEM_FN explicit Bernoulli(double p = 0.5) : Prepared(p) {}
};

}  // namespace tandem
