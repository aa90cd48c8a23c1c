// The payoff of an Asian call option, which depends on a price's average along its whole path.
#pragma once

#include <tandem/core.hpp>
#include <tandem/exact.hpp>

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

  TANDEM_FN float operator()(uint64_t path) const {
    namespace exact = tandem::exact;
    auto walk = walks(0, first_path + path);
    return payoff([&] {
      const auto [a, b] = walk.normalf2();
      return Growth{exact::exp(exact::fma(a, SPREAD, DRIFT)), exact::exp(exact::fma(b, SPREAD, DRIFT))};
    });
  }
};
