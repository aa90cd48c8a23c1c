// `tandem check`.
#include <chrono>
#include <fstream>
#include <iomanip>
#include <iostream>
#include <iterator>

#include "commands.hpp"
#include "dynamic/known_answers.hpp"

namespace tandem::cli {
namespace {

using namespace dynamic;

// GB/s, into 16 MiB, or 1 GiB on a GPU.
double speed(Device& device, const std::string& words) {
  using Clock = std::chrono::steady_clock;
  const bool gpu =
      device.name().find("cuda") != std::string::npos || device.name().find("gpu") != std::string::npos;
  const size_t bytes = size_t{1} << (gpu ? 30 : 24);
  const AnyDistribution d = parse_distribution(device, words);
  const std::shared_ptr<void> out = device.allocate(bytes);
  AnyGenerator rng = Rng(2027);
  double best = 0;
  const auto until = Clock::now() + std::chrono::milliseconds(100);
  for (int run = 0; run < 2 || Clock::now() < until; ++run) {
    const auto start = Clock::now();
    device.fill(out.get(), bytes / size_of(d.type), rng, d.sampler);
    device.wait();
    best = std::max(best, static_cast<double>(bytes) /
                              std::chrono::duration<double, std::nano>(Clock::now() - start).count());
  }
  return best;
}

}  // namespace

bool check(const std::string& answers) {
  std::ifstream file(answers);
  const std::string json =
      answers.empty() ? std::string(known_answers()) : std::string(std::istreambuf_iterator<char>(file), {});
  std::cout << "back end          known answers      GB/s: uint32   float normal  double normal\n"
            << std::fixed << std::setprecision(2);
  bool all_hold = true;
  for (const auto& device : all_devices()) {
    const Verdict verdict = check_known_answers(*device, json);
    const bool holds = verdict.failures.empty() && verdict.cases != 0;
    const std::string score =
        std::to_string(verdict.cases - verdict.failures.size()) + "/" + std::to_string(verdict.cases);
    std::cout << std::left << std::setw(18) << device->name() << std::setw(16)
              << score + (holds ? " ok" : " FAILED") << std::right;
    for (const char* words : {"standard u32", "standard_normal f32", "standard_normal f64"})
      std::cout << std::setw(15) << speed(*device, words);
    std::cout << '\n' << std::flush;
    for (const std::string& failure : verdict.failures)
      std::cerr << device->name() << ": " << failure << '\n';
    all_hold = all_hold && holds;
  }
  return all_hold;
}

}  // namespace tandem::cli
