// The first words of one related stream after another: what a parallel program consumes, as one sequence for
// a battery.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "tandem/core.hpp"

namespace tandem::cli {

template <class G>
class Family {
 public:
  // `seed` gives the generator of a seed that is so much greater than the parent's.
  Family(const G& parent, std::string kind, uint64_t words, std::function<G(uint64_t)> seed)
      : parent_(parent),
        fallbacks_(parent.sub(PURPOSE_NORMAL64)),
        walks_(parent.walks()),
        kind_(std::move(kind)),
        words_(words),
        seed_(std::move(seed)) {}

  // Writes whole members: `count`, rounded up to a multiple of the words of each.
  void fill(uint64_t* out, size_t count) {
    constexpr uint64_t side = 1 << 16;  // of a grid of steps and ids, and of a fork
    const size_t members = detail::divide_up<size_t>(count, words_);
    const auto take = [&](const auto& member) {
      for (size_t i = 0; i < members; ++i) {
        auto rng = member(next_++);
        for (uint64_t k = 0; k < words_; ++k) *out++ = rng.urand64();
      }
    };
    if (kind_ == "split") take([&](uint64_t i) { return parent_.split(i); });
    if (kind_ == "sub") take([&](uint64_t i) { return parent_.sub(i); });
    if (kind_ == "layers") take([&](uint64_t i) { return parent_.sub("layer." + std::to_string(i)); });
    if (kind_ == "seeds") take(seed_);
    if (kind_ == "fallbacks") take([&](uint64_t i) { return fallbacks_.split(i); });
    if (kind_ == "ids") take([&](uint64_t i) { return walks_(i / side, i % side); });
    if (kind_ == "steps") take([&](uint64_t i) { return walks_(i % side, i / side); });
    if (kind_ != "fork") return;
    children_.resize(side);
    take([&](uint64_t i) {
      if (i % side == 0) parent_.fork(children_.data(), side);
      return children_[i % side];
    });
  }

 private:
  G parent_, fallbacks_;
  Walks<typename G::Engine> walks_;
  std::string kind_;
  uint64_t words_;
  std::function<G(uint64_t)> seed_;
  std::vector<G> children_;
  uint64_t next_ = 0;
};

}  // namespace tandem::cli
