// What the benchmarks share. Each prints lines of `group,case,side,rate`, where a greater rate is better;
// bench/report.py turns them into ratios.
#pragma once

#include <algorithm>
#include <chrono>
#include <functional>
#include <iostream>
#include <string>
#include <vector>

namespace tandem::bench {

struct Side {
  std::string name;  // "tandem", "limit", or a peer's
  std::function<void()> run;
};

// Seconds for `calls` calls of `run`.
using Clock = std::function<double(const std::function<void()>& run, size_t calls)>;

inline double host_clock(const std::function<void()>& run, size_t calls) {
  const auto start = std::chrono::steady_clock::now();
  for (size_t i = 0; i < calls; ++i) run();
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

class Bench {
 public:
  // The first argument, if any, keeps only the cases whose "group,case" has it. With a second, `once`, each
  // case runs its first side once, for a profiler.
  Bench(int argc, char** argv, Clock clock = host_clock)
      : filter_(argc > 1 ? argv[1] : ""),
        once_(argc > 2 && std::string(argv[2]) == "once"),
        clock_(std::move(clock)) {}

  // The sides take turns, for 9 rounds of 2 ms or more each. Prints `amount` a nanosecond, by the median.
  void compare(const std::string& group, const std::string& name, double amount,
               const std::vector<Side>& sides) const {
    constexpr size_t rounds = 9;
    const std::string label = group + "," + name;
    // NOLINTNEXTLINE(readability-container-contains): nvcc reads this as C++20
    if (label.find(filter_) == std::string::npos) return;
    if (once_) {
      clock_(sides[0].run, 1);
      std::cout << label << '\n';
      return;
    }
    std::vector<size_t> calls(sides.size(), 1);
    std::vector<std::vector<double>> times(sides.size());
    for (size_t i = 0; i < sides.size(); ++i) {
      clock_(sides[i].run, 1);
      while (clock_(sides[i].run, calls[i]) < 2e-3) calls[i] *= 2;
    }
    for (size_t round = 0; round < rounds; ++round) {
      for (size_t i = 0; i < sides.size(); ++i)
        times[i].push_back(clock_(sides[i].run, calls[i]) / static_cast<double>(calls[i]));
    }
    for (size_t i = 0; i < sides.size(); ++i) {
      std::sort(times[i].begin(), times[i].end());
      std::cout << label << ',' << sides[i].name << ',' << amount * 1e-9 / times[i][rounds / 2] << '\n'
                << std::flush;
    }
  }

 private:
  std::string filter_;
  bool once_;
  Clock clock_;
};

// Makes the compiler compute `value`.
template <class T>
void keep(const T& value) {
  asm volatile("" : : "g"(value) : "memory");
}

}  // namespace tandem::bench
