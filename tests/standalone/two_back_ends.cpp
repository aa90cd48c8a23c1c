// The CPU back end in one file with another, as a program that replays a GPU's run has them.
#include <tandem/cpu.hpp>
#include <tandem/torch_replay.hpp>

#include "../../examples/portable.hpp"

namespace {

struct Halved : tandem::Sampler<Halved, uint32_t, 32> {
  static TANDEM_FN uint32_t map(uint32_t bits) { return bits / 2; }
};

template <class Where>
std::vector<uint32_t> values(Where&& on) {
  constexpr size_t n = 5000;
  const auto out = shared_array<uint32_t>(4 * n);
  tandem::Rng rng(1);
  tandem::TorchReplay replay(1, 0, 256);
  tandem::fill(on, out.get(), n, rng, Halved{});
  tandem::fill_slice(on, out.get() + n, tandem::Slice(2 * n, 7, n), rng, tandem::Below<uint32_t>(3000000000));
  tandem::fill_permutation(on, out.get() + (2 * n), n, rng);
  tandem::torch_randint(on, out.get() + (3 * n), n, replay, 0, 1000);
  finish();
  return {out.get(), out.get() + (4 * n)};
}

}  // namespace

int main() { return values(where()) == values(tandem::Cpu{}) ? 0 : 1; }
