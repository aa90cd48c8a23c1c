// `tandem check`.
#include <chrono>
#include <format>
#include <fstream>
#include <iostream>
#include <iterator>

#include "commands.hpp"
#include "runtime/known_answers.hpp"
#include "runtime/request.hpp"

namespace tandem::cli {
namespace {

using namespace runtime;

// GB/s, into 16 MiB, or 1 GiB on a GPU, or 1 MiB for the slow reference.
double speed(Device& device, const std::string& words) {
  using Clock = std::chrono::steady_clock;
  const bool gpu = device.name().contains("cuda") || device.name().contains("gpu");
  const int cpu_bits = device.name() == "host" ? 20 : 24;
  const size_t bytes = size_t{1} << (gpu ? 30 : cpu_bits);
  const AnyDistribution d = parse_distribution(device, words);
  const std::shared_ptr<void> out = device.allocate(bytes);
  AnyGenerator rng = Rng(2027);
  double best = 0;
  const auto until = Clock::now() + std::chrono::milliseconds(100);
  for (int run = 0; run < 2 || Clock::now() < until; ++run) {
    const auto start = Clock::now();
    device.fill(out.get(), bytes / size_of(d.type), rng, d);
    device.wait();
    best = std::max(best, static_cast<double>(bytes) /
                              std::chrono::duration<double, std::nano>(Clock::now() - start).count());
  }
  return best;
}

// Prints the device's row, and returns whether its answers hold.
bool check_device(Device& device, std::string_view json) {
  const Verdict verdict = check_known_answers(device, json);
  const bool holds = verdict.failures.empty() && verdict.cases != 0;
  const std::string score = std::format("{}/{} {}", verdict.cases - verdict.failures.size(), verdict.cases,
                                        holds ? "ok" : "FAILED");
  std::cout << std::format("{:18}{:16}", device.name(), score);
  for (const char* words : {"standard u32", "standard_normal f32", "standard_normal f64"})
    std::cout << std::format("{:15.2f}", speed(device, words));
  std::cout << '\n' << std::flush;
  for (const std::string& failure : verdict.failures) std::cerr << device.name() << ": " << failure << '\n';
  return holds;
}

}  // namespace

bool check(const std::string& answers) {
  std::ifstream file(answers);
  const std::string json =
      answers.empty() ? std::string(known_answers()) : std::string(std::istreambuf_iterator<char>(file), {});
  std::cout << "back end          known answers      GB/s: uint32   float normal  double normal\n";
  bool all_hold = true;
  for (const auto& device : all_devices()) {
    try {
      all_hold = check_device(*device, json) && all_hold;
    } catch (const Unavailable& cause) {
      std::cout << std::format("{:18}SKIPPED: {}\n", device->name(), cause.what());
    }
  }
  return all_hold;
}

}  // namespace tandem::cli
