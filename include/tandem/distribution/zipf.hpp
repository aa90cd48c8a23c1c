// Zipf counts, by the rejection-inversion of Hoermann and Derflinger. They need double arithmetic where they
// run.
//
//   tandem::fill(where, ptr, n, rng, tandem::Zipf<uint64_t>(a));
#pragma once

#include "tandem/base/cxx20.hpp"
#include "tandem/math/exp.hpp"
#include "tandem/math/fractions.hpp"
#include "tandem/math/whole_part.hpp"
#include "tandem/stream/description.hpp"
#include "tandem/stream/purposes.hpp"
#include "tandem/stream/rejection.hpp"

namespace tandem {
namespace detail {

// The hat is the mass 1 at the count 1, and from 3/2 on the curve `x^-a`. That is convex, so the area beside
// each count `k` is a little more than `k^-a`. A point in the surplus, at the left edge, is a miss.
template <class T, class P>
class ZipfSampler : public Rejection<ZipfSampler<T, P>, T, 64, PURPOSE_RETRY<64>> {
 public:
  // From 128 on every count is 1.
  TANDEM_FN ZipfSampler(P a, uint64_t most) : most_(most), c_(at_most(a, 128.0) - 1.0), power_(P(-1.0) / c_) {
    const Rounded<double> end = (Rounded<double>(static_cast<double>(most)) + 0.5) / 1.5;
    const Exp<P> beyond(at_least(c_ * to_lanes<P>(minus_log<1>(end)), -600.0));
    beyond_ = beyond.ordinary();
    within_ = -beyond.minus_one();
    constexpr double log_start = 0.4054651081081644;
    stretch_ = fma(Exp<P>(c_ * log_start).ordinary(), c_ / within_, 1.0);
    surplus_ = ((c_ + 1.0) * (c_ + 2.0)) * (1.0 / 24);
  }

  template <class U>
  TANDEM_FN Attempt<U, MaskOf<U>> map(U word) const {
    using R = Rebind<double, U>;
    R place = to_fractions(word).u * to_lanes<R>(stretch_);
    auto on_curve = place < R(1.0);
    place = select_bits(on_curve, place, R(0.5));
    R within = to_lanes<R>(within_);
    R log = LogOnePlus<R>(fma(place, within, to_lanes<R>(beyond_)), (place - 1.0) * within).whole();
    R point = fma(Exp<R>(log * to_lanes<R>(power_)).ordinary(), 1.5, 0.5);  // `x + 1/2`
    point = select_bits(on_curve, point, R(1.5));
    U count = count_at(point, word);
    auto missed = U(most_) < count || !(point < R(0x1p64));

    // The surplus is narrower than `a (a + 1) / (24 k^2)`, which from 2^26 on is lost in rounding.
    R k = real_of_small(count & U((1U << 26) - 1));
    auto is_doubtful = on_curve && point < R(0x1p26) && (point - k) * (k * k) < to_lanes<R>(surplus_);
    if (TANDEM_RARELY(any(is_doubtful)))
      missed = missed || (is_doubtful && is_surplus(select_bits(is_doubtful, point, R(2.5)),
                                                    select_bits(is_doubtful, k, R(2.0))));
    return {count, missed};
  }

 private:
  // Whether the area from the point to `k + 1/2` is more than `k^-a`. Both are taken times `c k^c`.
  template <class R>
  TANDEM_FN MaskOf<R> is_surplus(R point, R k) const {
    R step = reciprocal(k);
    return step * to_lanes<R>(c_) < rise_at(((point - k) - 0.5) * step) - rise_at(step * 0.5);
  }

  // `(1 + y)^-c - 1`.
  template <class R>
  TANDEM_FN R rise_at(R y) const {
    return Exp<R>(-LogOnePlus<R>(y + 1.0, y).whole() * to_lanes<R>(c_)).minus_one();
  }

  uint64_t most_;
  P c_, power_;
  P beyond_, within_;  // the shares of the curve's area beyond the type's end, and before it
  P stretch_;          // the hat's area over the curve's
  P surplus_;
};

struct ZipfDescription : Description {
  using Types = CountTypes;

  static TANDEM_FN constexpr Metadata metadata() {
    return {.name = "zipf",
            .cpp_name = "Zipf",
            .python_name = "zipf",
            .summary = "Zipf counts from 1 on, given that their type can hold them.",
            .usual_type = "i64",
            .examples = "u32 2; i32 1.01; i64 2; i64 1.01",
            .parameters = {{"a", "a", ParameterType::float64, Constraint::finite, 2, REQUIRED}},
            .density = "proportional to k^-a, for k >= 1",
            .method = "The rejection-inversion of Hoermann and Derflinger.",
            .limits = "`a > 1`."};
  }

  static constexpr bool reads_sign = true;

  template <class T>
  static TANDEM_FN const char* cross_check(double a) {
    return ordered_bits(a) > ordered_bits(1.0) ? nullptr : "a must be greater than 1";
  }

  template <class T, unsigned Form, class P>
  static TANDEM_FN ZipfSampler<BitsOf<T>, P> prepare(P a) {
    return {a, largest_of<T>};
  }
};

}  // namespace detail

template <detail::Integer T>
struct Zipf : detail::Prepared<detail::ZipfDescription, T> {
  TANDEM_FN explicit Zipf(double a) : Zipf::Prepared(a) {}
};

}  // namespace tandem
