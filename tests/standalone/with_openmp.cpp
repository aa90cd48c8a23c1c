// Prints how many cores a fill may use, and how many its helpers may run on, in a program that uses OpenMP.
#include <omp.h>
#include <sched.h>

#include <atomic>
#include <cstdio>
#include <tandem/cpu.hpp>
#include <thread>

int main() {
  const auto caller = std::this_thread::get_id();
  std::atomic<int> most = 0;
  tandem::Rng rng;
  // It ends once a helper has been seen with more than one core, or else after many tries.
  for (int attempt = 0; attempt < 50 && most < 2; ++attempt) {
    tandem::for_each(tandem::Cpu{2}, 1 << 22, rng, tandem::Standard<uint32_t>{},
                     [&](uint64_t i, uint32_t /*value*/) {
                       cpu_set_t cores;
                       if (i % 65536 == 0 && std::this_thread::get_id() != caller &&
                           sched_getaffinity(0, sizeof(cores), &cores) == 0)
                         most = CPU_COUNT(&cores);
                     });
  }
  std::printf("%d %u %d\n", omp_get_num_places(), tandem::usable_cores(), most.load());
}
