// Prints a hash for every distribution, drawn inline and filled. The tests build it with many compilers and
// flags, for each back end, and compare. The last line is a control: unfenced arithmetic, which some flags
// must change.
#include <cinttypes>
#include <cstdio>
#include <cstdlib>
#include <thread>

#include "../../examples/portable.hpp"
#include "../support/exact_functions.hpp"
#include "../support/model.hpp"

namespace {

using namespace tandem;

constexpr size_t N = 20001;

template <class T>
uint64_t hash_of(const T* values, size_t n) {
  uint64_t hash = 0;
  for (size_t i = 0; i < n; ++i)
    hash = (hash ^ (hash >> 31) ^ detail::bit_cast<detail::BitsOf<T>>(values[i])) * 0x9e3779b97f4a7c15;
  return hash;
}

template <class T, class Kernel>
struct WithOutput {
  T* out;
  Kernel kernel;

  TANDEM_FN void operator()(size_t i) const { kernel(out, i); }
};

// Runs `kernel(values, i)` for each item, where the back end runs. `values` has `count` entries.
template <class T, class Kernel>
void compute(T* values, [[maybe_unused]] size_t count, size_t items, const Kernel kernel) {
#ifdef TANDEM_OPENMP_OFFLOAD
#pragma omp target teams distribute parallel for map(from : values[ : count]) firstprivate(kernel)
  for (size_t i = 0; i < items; ++i) kernel(values, i);
#else
  parallel_for(items, WithOutput<T, Kernel>{values, kernel});
  finish();
#endif
}

// The distribution is made where it is used, so that the compiler can fold its parameters.
template <class Make, class T>
struct DrawInline {
  TANDEM_FN void operator()(T* out, size_t i) const {
    Rng rng = Rng(1).split(i);
    const auto distribution = Make::make();
    for (size_t k = 0; k < 200; ++k) out[(200 * i) + k] = distribution(rng);
  }
};

template <class Make>
void print(const char* name) {
  using T = typename decltype(Make::make())::value_type;
  const auto values = shared_array<T>(N);
  compute(values.get(), N - 1, N / 200, DrawInline<Make, T>{});
  const uint64_t drawn = hash_of(values.get(), N - 1);
  Rng rng(2);
  fill(where(), values.get(), N, rng, Make::make());
  finish();
  std::printf("%016" PRIx64 " %016" PRIx64 " %s\n", drawn, hash_of(values.get(), N), name);
}

// clang-format off
#define DISTRIBUTIONS(X) \
  X(A, Standard<half>()) X(B, Uniform<float>(-1, 2)) X(C, Uniform<double>(0.1, 0.3)) X(D, UniformInt<int>(-5, 1500000000)) \
  X(E, Normal<float>(1.5F, 3)) X(F, Normal<double>(1.5, 3)) X(G, Normal<half>(0, 0.01F)) X(H, Exponential<float>(3)) \
  X(I, Exponential<double>(3)) X(J, OpenUniform<float>()) X(K, OpenUniform<double>()) X(L, Gumbel<float>(0, 2)) \
  X(M, Gumbel<double>(1, 2)) X(O, Bernoulli(0.3)) X(P, LogNormal<float>(0, 30)) X(Q, LogNormal<double>(0, 300)) \
  X(R, TruncatedNormal<bfloat16>(0, 0.02F, -0.04F, 0.04F)) X(S, TruncatedNormal<float>(0, 1, 0, 3)) \
  X(T, TruncatedNormal<double>(1, 3, -20, -7)) X(U, Gamma<float>(0.01F, 3)) X(V, Gamma<double>(0.001, 1)) X(W, Gamma<double>(2.5, 3)) \
  X(Y, LogGamma<float>(1, 1)) X(Z, Beta<float>(0.01F, 3)) X(AA, Beta<double>(2, 3)) X(AB, Poisson<int>(7.3)) \
  X(AC, Poisson<int64_t>(1e16)) X(AD, Binomial<int>(20, 0.7)) X(AE, Binomial<int>(1000, 0.3)) \
  X(BE, StandardCauchy<float>()) X(BF, Laplace<float>(0, 2)) X(BG, Logistic<double>(0, 1)) \
  X(BH, Rayleigh<float>(2)) X(BI, Weibull<float>(0.02F)) X(BJ, Pareto<double>(0.005)) X(BK, Power<float>(0.03F)) \
  X(BL, Triangular<float>(0, 0, 3)) X(BO, Geometric<int64_t>(1e-18))
// clang-format on

#define DEFINE(Name, ...)                                \
  struct Make##Name {                                    \
    static TANDEM_FN auto make() { return __VA_ARGS__; } \
  };
DISTRIBUTIONS(DEFINE)

template <class T>
struct ApplyExact {
  TANDEM_FN void operator()(T* out, size_t i) const {
    const auto results = test::exact_functions(detail::Rounded<T>(test::exact_argument<T>(i)));
    for (size_t k = 0; k < test::EXACT_FUNCTIONS; ++k)
      out[(i * test::EXACT_FUNCTIONS) + k] = results.of[k].raw;
  }
};

template <class T>
uint64_t exact_hash() {
  const auto values = shared_array<T>(N * test::EXACT_FUNCTIONS);
  compute(values.get(), N * test::EXACT_FUNCTIONS, N, ApplyExact<T>{});
  return hash_of(values.get(), N * test::EXACT_FUNCTIONS);
}

// Here the host makes the distribution, and passes it in.
template <class Engine>
struct DrawFromWalk {
  Walks<Engine> walks;
  Gamma<double> gamma;

  TANDEM_FN void operator()(double* out, size_t i) const {
    auto walk = walks(7, i);
    const double normal = walk.normal();
    out[i] = exact::fma(gamma(walk), normal, exact::div(1.0, exact::sqrt(exact::add(normal, 20))));
  }
};

template <class Generator>
uint64_t walks_hash() {
  const auto values = shared_array<double>(N);
  compute(values.get(), N, N,
          DrawFromWalk<typename Generator::Engine>{Generator(4).walks(), Gamma<double>(0.7, 2)});
  return hash_of(values.get(), N);
}

// Large enough for several threads.
uint64_t large_fill() {
  constexpr size_t n = 1500001;
  const auto values = shared_array<double>(n);
  Philox rng(3);
  fill_normal(where(), values.get(), n, rng);
  finish();
  return hash_of(values.get(), n);
}

}  // namespace

int main() {
#define PRINT(Name, ...) print<Make##Name>(#__VA_ARGS__);
  DISTRIBUTIONS(PRINT)

  std::printf("%016" PRIx64 " %016" PRIx64 " exact functions\n", exact_hash<float>(), exact_hash<double>());
  std::printf("%016" PRIx64 " %016" PRIx64 " walks\n", walks_hash<Rng>(), walks_hash<Philox>());

  uint64_t beside = 0;
  std::thread other([&] { beside = large_fill(); });
  const uint64_t large = large_fill();
  other.join();
  std::printf("%016" PRIx64 " %016" PRIx64 " two fills at once\n", large, beside);

  std::vector<float> control(N);
  for (uint32_t i = 0; i < N; ++i) control[i] = test::model::exponential(i * 0x9e3779b9U);
  std::printf("%016" PRIx64 " control\n", hash_of(control.data(), N));
}
