// Exact sums on one core beside plain ones, in terms a nanosecond; and the pricer, in steps a nanosecond.
#include <numeric>

#include "../examples/asian_option.hpp"
#include "tandem/cpu.hpp"
#include "timing.hpp"

#ifdef TANDEM_WITH_MKL
#include <mkl.h>

extern "C" int mkl_serv_intel_cpu_true() { return 1; }
#endif

namespace tandem::bench {
namespace {

constexpr Cpu ONE = {1};

template <class T>
void arrays(const Bench& bench, const std::string& type) {
  for (const size_t n : {100, 10007, 30000001}) {
    std::vector<T> terms(n);
    Rng rng(1);
    fill(ONE, terms.data(), n, rng, LogNormal<T>(0, 4));
    exact::Sum sum;
    const auto one_by_one = [&] {
      for (const T x : terms) sum += x;
    };
    bench.compare("sum", type + " " + std::to_string(n), static_cast<double>(n),
                  {{"tandem", [&] { sum_array(ONE, &sum, terms.data(), n), keep(sum.value()); }},
                   {"tandem_one_by_one", one_by_one},
                   {"plain_loop", [&] { keep(std::accumulate(terms.begin(), terms.end(), T{0})); }}});
  }
}

constexpr size_t PATHS = 1 << 16;

#ifdef TANDEM_WITH_MKL
// The same option, as a user of oneMKL would write it.
double sum_on_mkl(VSLStreamStatePtr stream) {
  constexpr int batch = 128;
  float growths[batch][AsianOption::STEPS];
  double sum = 0;
  for (size_t done = 0; done < PATHS; done += batch) {
    vsRngLognormal(VSL_RNG_METHOD_LOGNORMAL_ICDF, stream, batch * AsianOption::STEPS, growths[0],
                   AsianOption::DRIFT, AsianOption::SPREAD, 0, 1);
    for (const auto& path : growths) {
      float price = AsianOption::START;
      float total = 0;
      for (const float growth : path) total += price *= growth;
      sum += std::max((total / AsianOption::STEPS) - AsianOption::STRIKE, 0.0F);
    }
  }
  return sum;
}
#endif

void pricer(const Bench& bench) {
  const AsianOption option = {Rng(1).walks(), 0};
  exact::Sum by_items;
  exact::Sum by_fills;
  std::vector<Side> sides = {{"tandem", [&] { by_fills = option.sum_in_batches(ONE, PATHS); }},
                             {"tandem_one_by_one", [&] { sum_items(ONE, &by_items, PATHS, option); }}};
#ifdef TANDEM_WITH_MKL
  VSLStreamStatePtr stream = nullptr;
  vslNewStream(&stream, VSL_BRNG_PHILOX4X32X10, 1);
  sides.push_back({"mkl_philox", [&] { keep(sum_on_mkl(stream)); }});
#endif
  bench.compare("sum", "pricer", PATHS * AsianOption::STEPS, sides);
  detail::require(by_fills.value() == by_items.value(), "the pricer's two ways differ");
}

}  // namespace
}  // namespace tandem::bench

int main(int argc, char** argv) {
  const tandem::bench::Bench bench(argc, argv);
  tandem::bench::arrays<float>(bench, "float");
  tandem::bench::arrays<double>(bench, "double");
  tandem::bench::pricer(bench);
}
