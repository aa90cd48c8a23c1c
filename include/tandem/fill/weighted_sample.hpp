// A sample by weight, without replacement. docs/streams.md defines it.
//
//   tandem::fill_weighted_sample(tandem::Cpu{}, indices, k, weights, rng);
#pragma once

#include <algorithm>
#include <span>
#include <vector>

#include "tandem/base/soft_float.hpp"
#include "tandem/distribution/gumbel.hpp"

namespace tandem::detail {

// Each index starts an exponential clock whose rate is its weight, and the first `k` to ring are taken. The
// logarithm of such a time is minus that of the weight, less a Gumbel draw.
class WeightedSample {
 public:
  WeightedSample(std::span<const double> weights, uint64_t k) : count_(k) {
    for (uint64_t i = 0; i < weights.size(); ++i) {
      require(meets<Constraint::not_negative>(weights[i]),
              "tandem: the weights (p) must be finite and not negative");
      if (ordered_bits(weights[i]) > 0) clocks_.emplace_back(minus_log_of(weights[i]), i);
    }
    require(k <= clocks_.size(),
            "tandem: the weights (p) have fewer entries above zero than the sample has places");
  }

  // `noise` has a standard Gumbel for each weight.
  template <class T>
  void take(const double* noise, T* out) {
    for (auto& [time, index] : clocks_) time = exact::sub(time, noise[index]);
    const auto end = clocks_.begin() + static_cast<std::ptrdiff_t>(count_);
    std::nth_element(clocks_.begin(), end, clocks_.end());
    std::sort(clocks_.begin(), end);
    for (uint64_t i = 0; i < count_; ++i) out[i] = static_cast<T>(clocks_[i].second);
  }

 private:
  // The logarithm takes no subnormal, so a tiny weight is first raised by 2^200, in integers.
  static double minus_log_of(double weight) {
    if (ordered_bits(weight) >= ordered_bits(0x1p-900)) return minus_log<1>(to_lane(weight)).raw;
    const Unpacked parts = unpack(weight);
    const uint64_t exponent = static_cast<uint64_t>(int64_t{parts.exponent} + 200 + Format<double>::bias +
                                                    Format<double>::fraction);
    const auto raised = from_bits<double>((exponent << Format<double>::fraction) |
                                          (parts.significand & Format<double>::fraction_mask));
    return (minus_log<1>(raised) + 138.62943611198907).raw;
  }

  uint64_t count_;
  std::vector<std::pair<double, uint64_t>> clocks_;
};

}  // namespace tandem::detail
