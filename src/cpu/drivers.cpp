// The loops of cpu/driver.hpp: those that share out a fill, and the others once for each shape of sampler in
// the catalogue.
#include "tiles.hpp"

namespace tandem::detail::cpu {
namespace {

template <class... E>
constexpr DriverTable<> make_drivers(const DriverTable<TypeList<E...>>* /*shapes*/) {
  return {make_driver<E>()...};
}

Share all_of(const Region& region) { return {0, region.runs, 0, region.length}; }

bool is_one_share(const Cpu& where, const Region& region, StreamShape shape) {
  return runs_undivided(where) || (region.runs == 1 && region.length < TASK_ROWS * shape.per_row);
}

}  // namespace

constexpr DriverTable<> library_drivers = make_drivers(static_cast<DriverTable<>*>(nullptr));

void share_out(const Cpu& where, const Region& region, StreamShape shape,
               const std::function<void(const Share&)>& work) {
  if (!is_one_share(where, region, shape)) {
    const Tasks tasks(shape, region, TASK_ROWS);
    if (tasks.count() >= THREADED_TASKS) {
      run_tasks(where, tasks.count(), [&](uint64_t task) { work(tasks.share(task)); });
      return;
    }
  }
  work(all_of(region));
}

void run_store(const Cpu& where, const StoreJob& job, const Region& region, void* out, int64_t stride) {
  const Kernels& kernels = kernels_for(where.instructions);
  const bool past_cache =
      stride == 1 && region.length >= STREAMED_RUN && region.size() >= STREAMED_BYTES / job.element_bytes;
  const Destination to = {out, stride, past_cache};
  const auto work = [&](const Share& share) { job.store_share(kernels, job.plan, region, to, share); };
  if (stride != 1 && is_better_in_tiles(region, stride, job.element_bytes)) {
    store_in_tiles(where, region, out, stride, job.element_bytes, [&](const Region& tile, void* buffer) {
      job.store_share(kernels, job.plan, tile, {buffer, 1, false}, all_of(tile));
    });
  } else {
    share_out(where, region, job.shape, std::cref(work));
  }
}

}  // namespace tandem::detail::cpu
