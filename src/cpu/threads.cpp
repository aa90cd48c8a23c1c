// A fill starts its own threads and joins them. With no pool there is nothing to share between concurrent
// fills, and nothing for fork() to lose.
#ifdef __linux__
#include <sched.h>
#endif

#include <atomic>
#include <exception>
#include <thread>
#include <vector>

#include "tandem/cpu.hpp"

namespace tandem {

unsigned usable_cores() {
#ifdef __linux__
  cpu_set_t sets[16];  // 16384 cores
  if (sched_getaffinity(0, sizeof(sets), sets) == 0)
    return static_cast<unsigned>(CPU_COUNT_S(sizeof(sets), sets));
#endif
  return detail::greatest(std::thread::hardware_concurrency(), 1U);
}

void detail::cpu::run_tasks(unsigned threads, uint64_t count, const std::function<void(uint64_t)>& task) {
  std::atomic<uint64_t> next{0};
  std::atomic<bool> failed{false};
  std::exception_ptr failure;
  const auto work = [&] {
    try {
      for (uint64_t i = next++; i < count && !failed; i = next++) task(i);
    } catch (...) {
      if (!failed.exchange(true)) failure = std::current_exception();
    }
  };

  const uint64_t wanted =
      least<uint64_t>(threads == 0 ? usable_cores() : threads, divide_up<uint64_t>(count, 2));
  std::vector<std::thread> helpers;
  helpers.reserve(wanted);
  while (helpers.size() + 1 < wanted) {
    try {
      helpers.emplace_back(work);
    } catch (const std::exception&) {
      break;  // those that did start, and the caller, take the tasks
    }
  }
  work();
  for (std::thread& helper : helpers) helper.join();
  if (failure) std::rethrow_exception(failure);
}

}  // namespace tandem
