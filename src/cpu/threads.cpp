// A fill starts its own threads and joins them. With no pool there is nothing to share between concurrent
// fills, and nothing for fork() to lose.
#include <pthread.h>

#include <algorithm>
#include <atomic>
#include <exception>
#include <latch>
#include <thread>
#include <vector>

#include "cores.hpp"
#include "tandem/cpu/driver.hpp"

namespace tandem {
namespace {

unsigned usable(const detail::cpu::CoreSet& cores) {
  // Not a guarded static, whose lock a fork() could catch held.
  static std::atomic<unsigned> quota = 0;
  if (quota == 0) quota = detail::cpu::quota_cores("/");
  return std::clamp(cores.count(), 1U, quota.load());
}

}  // namespace

unsigned usable_cores() { return usable(detail::cpu::process_cores()); }

void detail::cpu::run_tasks(const Cpu& where, uint64_t count, const std::function<void(uint64_t)>& task) {
  std::atomic<uint64_t> next{0};
  std::atomic<bool> failed{false};
  std::exception_ptr failure;
  const auto work = [&](const std::function<void()>* poll) {
    try {
      for (uint64_t i = next++; i < count && !failed; i = next++) {
        task(i);
        if (poll != nullptr) (*poll)();
      }
    } catch (...) {
      if (!failed.exchange(true)) failure = std::current_exception();
    }
  };

  // A helper must not end before it has been given its cores: that call would then act on the caller.
  std::latch placed(1);
  std::vector<std::jthread> helpers;
  if (where.threads != 1) {
    try {
      const CoreSet cores = process_cores();
      const uint64_t wanted =
          least<uint64_t>(where.threads == 0 ? usable(cores) : where.threads, divide_up<uint64_t>(count, 2));
      while (helpers.size() + 1 < wanted) {
        helpers.emplace_back([&] {
          work(nullptr);
          placed.wait();
        });
        if (cores.widened)
          pthread_setaffinity_np(helpers.back().native_handle(), sizeof(cores.sets), cores.sets);
      }
    } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): those that did start, and the caller,
                                       // take the tasks
    }
  }
  placed.count_down();
  work(where.poll);
  helpers.clear();
  if (failure) std::rethrow_exception(failure);
}

}  // namespace tandem
