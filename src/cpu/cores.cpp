#include "cores.hpp"

#include <dlfcn.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdlib>
#include <fstream>
#include <limits>
#include <string>
#include <vector>

namespace tandem::detail::cpu {
namespace {

namespace fs = std::filesystem;

constexpr unsigned UNLIMITED = std::numeric_limits<unsigned>::max();

// Under OMP_PROC_BIND the runtime binds the first thread to one core before `main`, and our threads would
// inherit that. Its places still cover the cores that the process was given.
void add_openmp_places(void* library, CoreSet& cores) {
  const auto binding = reinterpret_cast<int (*)()>(dlsym(library, "omp_get_proc_bind"));
  const auto places = reinterpret_cast<int (*)()>(dlsym(library, "omp_get_num_places"));
  const auto size_of = reinterpret_cast<int (*)(int)>(dlsym(library, "omp_get_place_num_procs"));
  const auto cores_of = reinterpret_cast<void (*)(int, int*)>(dlsym(library, "omp_get_place_proc_ids"));
  if (binding == nullptr || places == nullptr || binding() == 0) return;
  for (int place = 0; place < places(); ++place) {
    std::vector<int> ids(static_cast<size_t>(size_of(place)));
    cores_of(place, ids.data());
    for (const int id : ids) CPU_SET_S(id, sizeof(cores.sets), cores.sets);
  }
}

// Version 2 of control groups has both numbers in one file, with "max" for no quota. Version 1 has two files,
// and -1.
unsigned quota_in(const fs::path& group) {
  double quota = 0;
  double period = 0;
  if (!(std::ifstream(group / "cpu.max") >> quota >> period)) {
    std::ifstream(group / "cpu.cfs_quota_us") >> quota;
    std::ifstream(group / "cpu.cfs_period_us") >> period;
  }
  return quota > 0 && period > 0
             ? static_cast<unsigned>(std::min<double>(std::ceil(quota / period), UNLIMITED))
             : UNLIMITED;
}

}  // namespace

CoreSet process_cores() {
  CoreSet cores{};
  sched_getaffinity(0, sizeof(cores.sets), cores.sets);
  // Looking for OpenMP takes as long as starting a thread, and it binds nothing unless one of these asks.
  const auto is_set = [](const char* name) { return std::getenv(name) != nullptr; };
  cores.widened = std::ranges::any_of(
      std::array{"OMP_PROC_BIND", "OMP_PLACES", "GOMP_CPU_AFFINITY", "KMP_AFFINITY"}, is_set);
  if (!cores.widened) return cores;
  add_openmp_places(RTLD_DEFAULT, cores);
  // Python loads libraries so that others do not see their symbols.
  if (void* hidden = dlopen("libgomp.so.1", RTLD_NOLOAD | RTLD_LAZY)) {
    add_openmp_places(hidden, cores);
    dlclose(hidden);
  }
  return cores;
}

unsigned quota_cores(const fs::path& root) {
  unsigned cores = UNLIMITED;
  std::ifstream groups(root / "proc/self/cgroup");
  // Each line is `number:controllers:path`. Version 2 names no controllers.
  for (std::string number, controllers, path; std::getline(groups, number, ':') &&
                                              std::getline(groups, controllers, ':') &&
                                              std::getline(groups, path);) {
    if (!controllers.empty() && !("," + controllers + ",").contains(",cpu,")) continue;
    // A parent's quota counts too. In a container the mount itself may be the process's group.
    fs::path group = root / "sys/fs/cgroup" / controllers;
    cores = std::min(cores, quota_in(group));
    for (const fs::path& name : fs::path(path).relative_path())
      cores = std::min(cores, quota_in(group /= name));
  }
  return cores;
}

}  // namespace tandem::detail::cpu
