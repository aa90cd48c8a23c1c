// A user's loop in `exact::`, beside the same operations with each result forced through memory. Some
// operands are plain products or constants, which a compiler would like to fuse or fold.
#include <tandem/core.hpp>

namespace {

namespace exact = tandem::exact;

constexpr int COUNT = 1024;

template <class T>
[[gnu::noinline]] void update(T* __restrict out, const T* __restrict x, const T* __restrict y) {
  for (int i = 0; i < COUNT; ++i) {  // the loop under test
    const T sum = exact::add(x[i] * x[i], exact::mul(x[i], y[i]));
    const T product = exact::fma(sum, y[i], 0);
    out[i] = exact::sub(exact::fma(y[i] * y[i], 1, sum), x[i]) + product;
  }
}

template <class T>
T stored(T x) {
  const volatile T copy = x;
  return copy;
}

template <class T>
bool agrees() {
  T x[COUNT];
  T y[COUNT];
  T got[COUNT];
  tandem::Rng rng(1);
  for (int i = 0; i < COUNT; ++i) {
    x[i] = static_cast<T>(rng.normal());
    y[i] = static_cast<T>(rng.normal());
  }
  update(got, x, y);
  for (int i = 0; i < COUNT; ++i) {
    const T sum = stored(stored(x[i] * x[i]) + stored(x[i] * y[i]));
    if (got[i] != stored(stored(stored(stored(y[i] * y[i]) + sum) - x[i]) + stored(sum * y[i]))) return false;
  }
  return true;
}

}  // namespace

int main() { return agrees<float>() && agrees<double>() ? 0 : 1; }
