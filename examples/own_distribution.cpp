// A distribution of your own, in a fill on any back end: one coordinate of a random point in a disc.
#include <cstdio>

#include "portable.hpp"

// Each try takes 64 bits. The last number names its fallback streams.
struct Semicircle : tandem::Rejection<Semicircle, float, 64, 0x53454d49> {
  static TANDEM_FN tandem::Attempt<float> map(uint64_t bits) {
    namespace exact = tandem::exact;
    const float x = exact::fma(static_cast<float>(bits >> 40), 0x1p-23F, -1);
    const float y = exact::fma(static_cast<float>(bits & 0xffffff), 0x1p-23F, -1);
    return {x, exact::fma(x, x, exact::mul(y, y)) > 1};
  }
};

int main() {
  constexpr size_t n = 1000000;
  const auto values = shared_array<float>(n);
  tandem::Rng rng(2027);
  tandem::fill(where(), values.get(), n, rng, Semicircle{});
  finish();

  double squares = 0;
  for (size_t i = 0; i < n; ++i)
    squares = tandem::exact::fma(double{values.get()[i]}, values.get()[i], squares);
  std::printf("variance %.4f, from the sum %a\n", squares / n, squares);
}
