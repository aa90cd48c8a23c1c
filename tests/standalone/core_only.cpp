// Uses the headers that need no back end. It must compile without a warning under every compiler.
#include <tandem/core.hpp>
#include <tandem/distributions.hpp>
#include <tandem/philox.hpp>
#include <tandem/state_io.hpp>

int main() {
  tandem::Rng rng(42);
  auto walk = tandem::Philox(1).walks()(2, 3);
  const double sum =
      rng.normal() + rng.drand(1, 2) + tandem::Gamma<double>(2)(walk) + tandem::Poisson<int>(3)(rng);
  const bool known = rng.key().w[0] == 0x421d21eb && tandem::Philox4_32()() == 0x64a3e0f6;
  return known && sum > -10 && rng.below(uint64_t{1} << 40) < uint64_t{1} << 40 ? 0 : 1;
}
