// The loops of cpu/driver.hpp: those that share out a fill, and the others once for each shape of sampler in
// the catalogue.
#include "tiles.hpp"

namespace tandem::detail::cpu {
namespace {

template <class... E>
constexpr DriverTable<> make_drivers(const DriverTable<TypeList<E...>>* /*shapes*/) {
  return {make_driver<E>()...};
}

bool is_one_share(const Cpu& where, const Region& region, StreamShape shape) {
  return runs_undivided(where) || (region.runs == 1 && region.length < TASK_ROWS * shape.per_row);
}

}  // namespace

constexpr DriverTable<> library_drivers = make_drivers(static_cast<DriverTable<>*>(nullptr));

void share_out(const Cpu& where, const Region& region, StreamShape shape,
               const std::function<void(const Share&)>& work) {
  const Share all = {0, region.runs, 0, region.length};
  if (is_one_share(where, region, shape)) return work(all);
  const Tasks tasks(shape, region, TASK_ROWS);
  if (tasks.count() < THREADED_TASKS) return work(all);
  run_tasks(where, tasks.count(), [&](uint64_t task) { work(tasks.share(task)); });
}

void run_store(const Cpu& where, const StoreJob& job, const Region& region, void* out, int64_t stride) {
  const Kernels& kernels = kernels_for(where.instructions);
  if (stride != 1 && is_better_in_tiles(region, stride, job.element_bytes)) {
    return store_in_tiles(
        where, region, out, stride, job.element_bytes, [&](const Region& tile, void* buffer) {
          job.store_share(kernels, job.plan, tile, buffer, 1, {0, tile.runs, 0, tile.length});
        });
  }
  const auto work = [&](const Share& share) {
    job.store_share(kernels, job.plan, region, out, stride, share);
  };
  // A direct call is quicker, which shows in a short fill.
  if (is_one_share(where, region, job.shape)) return work({0, region.runs, 0, region.length});
  share_out(where, region, job.shape, std::cref(work));
}

}  // namespace tandem::detail::cpu
