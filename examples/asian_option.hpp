// The payoff of an Asian call option, which depends on a price's average along its whole path.
#pragma once

#include <memory>
#include <tandem/core.hpp>
#include <tandem/exact.hpp>
#include <tandem/fill/all.hpp>
#include <vector>

struct AsianOption {
  static constexpr int STEPS = 64;
  static constexpr float START = 100, STRIKE = 100;

  // Of the price's logarithm in one step, for a year at 5% interest and 20% volatility.
  static constexpr float DRIFT = 0.03F / STEPS, SPREAD = 0.025F;

  tandem::Walks<tandem::Tandem8x32> walks;
  uint64_t first_path;

  // `next()` gives the factors by which the price grows in two steps.
  template <class Next>
  static TANDEM_FN float payoff(const Next& next) {
    namespace exact = tandem::exact;
    float price = START;
    float total = 0;
    for (int step = 0; step < STEPS; step += 2) {
      const auto [first, second] = next();
      const float between = exact::mul(price, first);
      price = exact::mul(between, second);
      total = exact::add(total, exact::add(between, price));
    }
    const float gain = exact::fma(total, 1.0F / STEPS, -STRIKE);
    return gain > 0 ? gain : 0;
  }

  struct Growth {
    float first, second;
  };

  // A GPU gives each path a thread, which stores nothing.
  TANDEM_FN float operator()(uint64_t path) const {
    namespace exact = tandem::exact;
    auto walk = walks(0, first_path + path);
    return payoff([&] {
      const auto [a, b] = walk.normalf2();
      return Growth{exact::exp(exact::fma(a, SPREAD, DRIFT)), exact::exp(exact::fma(b, SPREAD, DRIFT))};
    });
  }

  // A CPU needs many paths at once to fill its vectors. A fill of the same walks has the same growths, so the
  // sum is the same too.
  template <class Cpu>
  tandem::exact::Sum sum_in_batches(const Cpu& where, uint64_t paths) const {
    constexpr uint64_t batch = 8192;
    std::vector<uint64_t> ids(batch);
    const auto growths = std::make_unique_for_overwrite<float[]>(batch * STEPS);
    tandem::exact::Sum total;
    for (uint64_t done = 0; done < paths; done += batch) {
      const uint64_t count = std::min(batch, paths - done);
      for (uint64_t i = 0; i < count; ++i) ids[i] = first_path + done + i;
      tandem::fill_walks(where, growths.get(), ids.data(), count, STEPS, walks, 0,
                         tandem::LogNormal<float>(DRIFT, SPREAD));
      tandem::exact::Sum part;
      tandem::sum_items(where, &part, count, [&](uint64_t path) {
        const float* row = &growths[path * STEPS];
        return payoff([&] { return row += 2, Growth{row[-2], row[-1]}; });
      });
      total += part;
    }
    return total;
  }
};
