// Prints the bits of some arguments and of their exact functions, as vectors give them. It fails if one value
// at a time gives others.
#include <cinttypes>
#include <cstdio>

#include "cpu/highway_lanes.hpp"
#include "support/exact_functions.hpp"

namespace {

using namespace tandem;

template <class T>
bool print_all() {
  using Simd = Highway<32, 16>;
  constexpr size_t lanes = 32 / sizeof(T);
  const auto print = [](T x) {
    std::printf("%0*" PRIx64 " ", int{2 * sizeof(T)}, uint64_t{std::bit_cast<detail::BitsOf<T>>(x)});
  };
  for (uint64_t first = 0; first < 1024; first += lanes) {
    T x[lanes];
    for (size_t i = 0; i < lanes; ++i) x[i] = test::exact_argument<T>(first + i);
    const auto together = test::exact_functions(Simd::load<Vec<T, lanes>>(x));
    for (size_t i = 0; i < lanes; ++i) {
      print(x[i]);
      const auto alone = test::exact_functions(x[i]);
      for (size_t k = 0; k < test::EXACT_FUNCTIONS; ++k) {
        T results[lanes];
        Simd::store<T>(results, together.of[k]);
        if (std::bit_cast<detail::BitsOf<T>>(results[i]) != std::bit_cast<detail::BitsOf<T>>(alone.of[k]))
          return false;
        print(results[i]);
      }
      std::puts("");
    }
  }
  return true;
}

}  // namespace

int main() { return print_all<float>() && print_all<double>() ? 0 : 1; }
