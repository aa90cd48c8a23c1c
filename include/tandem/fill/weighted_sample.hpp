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
  // The weights must outlive this.
  WeightedSample(std::span<const double> weights, uint64_t k) : weights_(weights), count_(k) {
    uint64_t positive = 0;
    for (const double weight : weights) {
      require(meets<Constraint::not_negative>(weight),
              "tandem: the weights (p) must be finite and not negative");
      positive += magnitude_bits(weight) != 0 ? 1 : 0;
    }
    require(k <= positive,
            "tandem: the weights (p) have fewer entries above zero than the sample has places");
  }

  // `draw(noise, count)` writes the next standard Gumbels; there is one for each weight. Only the clocks that
  // may still be among the first are kept, so memory follows `k`.
  template <class T, class Draw>
  void take(const Draw& draw, T* out) const {
    constexpr size_t piece = 4096;
    std::vector<double> noise(least(piece, weights_.size()));
    std::vector<Clock> clocks;
    double latest = 0x1p20;  // no later time is among the first
    for (size_t first = 0; first < weights_.size(); first += piece) {
      const size_t count = least(piece, weights_.size() - first);
      draw(noise.data(), count);
      for (size_t i = 0; i < count && count_ != 0; ++i) {
        const double weight = weights_[first + i];
        if (least_minus_log(weight) - noise[i] > latest || magnitude_bits(weight) == 0) continue;
        clocks.emplace_back(exact::sub(minus_log_of(weight), noise[i]), first + i);
        if (clocks.size() == (2 * count_) + 16) latest = keep_first(clocks);
      }
    }
    if (count_ == 0) return;
    keep_first(clocks);
    std::ranges::sort(clocks);
    for (uint64_t i = 0; i < count_; ++i) out[i] = static_cast<T>(clocks[i].second);
  }

 private:
  using Clock = std::pair<double, uint64_t>;  // the logarithm of its time, and its index

  // Returns the latest time that it keeps.
  double keep_first(std::vector<Clock>& clocks) const {
    std::nth_element(clocks.begin(), clocks.begin() + static_cast<std::ptrdiff_t>(count_ - 1), clocks.end());
    clocks.resize(count_);
    return clocks.back().first;
  }

  // A double's bits, read as an integer, give its logarithm to the base 2, less at most 0.09. For a subnormal
  // they give more. The margin beyond that is far above any rounding.
  static double least_minus_log(double weight) {
    constexpr double ln2 = 0.6931471805599453;
    return ((1023 - 0.1) * ln2) -
           (static_cast<double>(static_cast<int64_t>(magnitude_bits(weight))) * (ln2 * 0x1p-52));
  }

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

  std::span<const double> weights_;
  uint64_t count_;
};

}  // namespace tandem::detail
