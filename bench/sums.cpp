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

constexpr size_t PATHS = 1 << 14;
constexpr size_t AT_ONCE = 128;

// The payoffs of some paths, from their growths in rows.
template <class Add>
void add_payoffs(const float* growths, const Add& add) {
  for (size_t path = 0; path < AT_ONCE; ++path)
    add(AsianOption::payoff([&] { return growths += 2, AsianOption::Growth{growths[-2], growths[-1]}; }));
}

void pricer(const Bench& bench) {
  const AsianOption option = {Rng(1).walks(), 0};
  std::vector<float> growths(AT_ONCE * AsianOption::STEPS);
  std::vector<uint64_t> ids(PATHS);
  std::ranges::iota(ids, 0);
  exact::Sum by_items;
  exact::Sum by_fills;
  // A CPU has the same growths in vectors, from a fill of the same walks.
  const auto in_vectors = [&] {
    by_fills = {};
    for (size_t first = 0; first < PATHS; first += AT_ONCE) {
      fill_walks(ONE, growths.data(), &ids[first], AT_ONCE, AsianOption::STEPS, option.walks, 0,
                 LogNormal<float>(AsianOption::DRIFT, AsianOption::SPREAD));
      add_payoffs(growths.data(), [&](float payoff) { by_fills += payoff; });
    }
  };
  std::vector<Side> sides = {{"tandem", in_vectors},
                             {"tandem_one_by_one", [&] { sum_items(ONE, &by_items, PATHS, option); }}};
#ifdef TANDEM_WITH_MKL
  VSLStreamStatePtr stream = nullptr;
  vslNewStream(&stream, VSL_BRNG_PHILOX4X32X10, 1);
  sides.push_back({"mkl_philox", [&] {
                     double total = 0;
                     for (size_t first = 0; first < PATHS; first += AT_ONCE) {
                       vsRngLognormal(VSL_RNG_METHOD_LOGNORMAL_ICDF, stream, static_cast<int>(growths.size()),
                                      growths.data(), AsianOption::DRIFT, AsianOption::SPREAD, 0, 1);
                       add_payoffs(growths.data(), [&](float payoff) { total += payoff; });
                     }
                     keep(total);
                   }});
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
