// `philox_engine` against PyTorch's own header, over random sequences of calls.
#include <ATen/core/PhiloxRNGEngine.h>

#include <cmath>
#include <cstdio>
#include <random>
#include <tandem/philox.hpp>

int main() {
  std::mt19937_64 random(1);
  const auto any = [&] {
    return random() % 2 == 0 ? random() : (~uint64_t{0} >> (32 * (random() % 2))) - (random() % 3);
  };
  at::philox_engine theirs;
  tandem::philox_engine ours;
  unsigned taken = 0;
  for (int i = 0; i < 2000000; ++i) {
    const uint64_t a = any();
    const uint64_t b = any();
    const int rounds = random() % 2 == 0 ? 10 : 1 + static_cast<int>(random() % 12);
    const auto on_both = [&](const auto& call) {
      call(theirs);
      call(ours);
    };
    bool equal = true;
    const uint64_t choice = random() % 16;
    if (choice == 0) on_both([&](auto& engine) { engine = std::decay_t<decltype(engine)>(a, b, a ^ b); });
    if (choice == 1) on_both([&](auto& engine) { engine.reset_state(a, b); });
    if (choice <= 1) taken = 0;
    if (choice == 2) on_both([&](auto& engine) { engine.set_offset(a); });
    if (choice == 3) on_both([&](auto& engine) { engine.incr(); });
    if (choice == 4) on_both([&](auto& engine) { engine.incr_n(a); });
    if (choice > 4 && choice < 8 && taken % 4 == 0)
      equal = std::abs(theirs.randn(rounds) - ours.randn(rounds)) <= 2e-6;
    if (choice >= 8) equal = theirs(rounds) == ours(rounds);
    if (choice >= 8) ++taken;
    if (!equal || theirs.get_offset() != ours.get_offset()) {
      std::printf("call %d, of kind %d, differs\n", i, static_cast<int>(choice));
      return 1;
    }
  }
}
