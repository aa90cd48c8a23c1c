// Each shard of a weight matrix is made alone, in place, and together they are the matrix that one fill
// gives.
#include <cstdio>
#include <cstring>

#include "portable.hpp"

int main() {
  constexpr uint64_t rows = 512;
  constexpr uint64_t columns = 1001;
  constexpr uint64_t shards = 7;
  const tandem::TruncatedNormal<tandem::bfloat16> init(0, 0.02F, -0.04F, 0.04F);
  const tandem::Rng layer = tandem::Rng(2027).split(3);

  const auto pieced = shared_array<tandem::bfloat16>(rows * columns);
  for (uint64_t shard = 0; shard < shards; ++shard) {
    constexpr uint64_t width = columns / shards;
    tandem::Rng rng = layer;  // every rank starts from the same state
    const tandem::Slice mine({rows, columns}, {0, shard * width}, {rows, width});
    tandem::fill_slice(where(), pieced.get() + (shard * width), mine.into({columns, 1}), rng, init);
  }

  const auto whole = shared_array<tandem::bfloat16>(rows * columns);
  tandem::Rng rng = layer;
  tandem::fill(where(), whole.get(), rows * columns, rng, init);
  finish();
  const bool equal = std::memcmp(pieced.get(), whole.get(), 2 * rows * columns) == 0;
  std::printf("the shards %s the whole; the last weight is %04x\n", equal ? "equal" : "differ from",
              whole.get()[(rows * columns) - 1].bits);
  return equal ? 0 : 1;
}
