// The loops that run a fill on the host's threads, for one shape of sampler.
#pragma once

#include <functional>

#include "tandem/cpu/erased_sampler.hpp"
#include "tandem/cpu/tasks.hpp"

namespace tandem {

struct Cpu {
  // At most this many, the caller's included. 0 is one for each core that the process may use.
  unsigned threads = 0;
  InstructionSet instructions = InstructionSet::best;
  // If set, a long fill calls this on the caller's thread every millisecond or so. It may throw to stop the
  // fill, which leaves the generator unmoved and the output unspecified.
  const std::function<void()>* poll = nullptr;
};

// How many cores the process may use: those of its affinity, or fewer under a container's quota.
unsigned usable_cores();

namespace detail::cpu {

// Calls `task(i)` for every i below `count`, on threads that end before it returns. It passes on the first
// exception that a task throws.
void run_tasks(const Cpu& where, uint64_t count, const std::function<void(uint64_t)>& task);

inline constexpr uint64_t TASK_ROWS = 8192;           // 1 MiB of the stream
inline constexpr uint64_t THREADED_TASKS = 4;         // fewer do not repay starting a thread
inline constexpr uint64_t STREAMED_BYTES = 48 << 20;  // outputs this large would only flush the cache
inline constexpr uint64_t STREAMED_RUN = 4096;        // elements; shorter runs have too few whole lines

// As `run_tasks`, but on the caller's thread if they are few.
template <class Task>
void run_tasks_if_many(const Cpu& where, uint64_t count, const Task& task) {
  if (count >= THREADED_TASKS) run_tasks(where, count, task);
  for (uint64_t i = 0; count < THREADED_TASKS && i < count; ++i) task(i);
}

inline bool runs_undivided(const Cpu& where) { return where.threads == 1 && where.poll == nullptr; }

// As `fill_share` for one run, but past the cache: each piece is made in a buffer, and streamed out in whole
// lines while the next is made.
template <class PlanType, class T>
void stream_part(const Kernels& kernels, const PlanType& plan, T* out, uint64_t index, uint64_t count) {
  constexpr size_t line = 64 / sizeof(T);
  constexpr size_t piece = BATCH_ROWS * ROW_BYTES / sizeof(T);
  Filler<Kernels, PlanType> filler(kernels, plan);
  filler.start(index, count);
  const size_t lead = least<uint64_t>((0 - (reinterpret_cast<uintptr_t>(out) / sizeof(T))) % line, count);
  filler.fill(out, lead);
  alignas(64) T values[2][piece];
  uint64_t done = lead;
  for (size_t turn = 0; count - done >= line; turn ^= 1) {
    const size_t size = least<uint64_t>(piece, (count - done) / line * line);
    filler.fill(values[turn], size);
    kernels.flush_stores(filler.pending());
    filler.pending() = {reinterpret_cast<unsigned char*>(out + done),
                        reinterpret_cast<unsigned char*>(values[turn]), size / line};
    done += size;
  }
  kernels.flush_stores(filler.pending());
  filler.fill(out + done, count - done);
  kernels.end_streaming();
}

// Calls `work` for shares that cover the region, on as many threads as that repays.
void share_out(const Cpu& where, const Region& region, StreamShape shape,
               const std::function<void(const Share&)>& work);

template <class E, class Sink>
void run_plan(const Cpu& where, const ErasedPlan<E>& plan, const Region& region, const Sink& sink) {
  const Kernels& kernels = kernels_for(where.instructions);
  const auto work = [&](const Share& share) { fill_share(kernels, plan, region, sink, share); };
  share_out(where, region, StreamShape::of(plan), std::cref(work));
}

struct Destination {
  void* out;
  int64_t stride;
  bool past_cache;  // only with a stride of 1
};

// A fill into an array, without its types, so that the library holds one copy of what plans it.
struct StoreJob {
  const void* plan;
  StreamShape shape;
  size_t element_bytes;
  void (*store_share)(const Kernels& kernels, const void* plan, const Region& region, const Destination& to,
                      const Share& share);
};

void run_store(const Cpu& where, const StoreJob& job, const Region& region, void* out, int64_t stride);

template <class E>
void store_share(const Kernels& kernels, const void* erased, const Region& region, const Destination& to,
                 const Share& share) {
  using T = typename E::value_type;
  const auto& any = *static_cast<const AnyPlan*>(erased);
  const ErasedPlan<E> plan = {
      {{}, any.sampler, any.functions}, any.engine, any.fallback, any.start, any.first_index};
  const Store<T> sink = {static_cast<T*>(to.out), to.stride};
  if (!to.past_cache) return fill_share(kernels, plan, region, sink, share);
  for (uint64_t i = share.first_run; i < share.end_run; ++i) {
    const Run run = region.run(i);
    stream_part(kernels, plan, sink.for_run(run).out + share.first, run.index + share.first, share.count);
  }
}

// Maps `n` elements whose blocks the caller has fetched. The first has its bits at `position` of the stream.
template <class E>
void map_blocks(const Kernels& kernels, const E& sampler, const AnyEngine& engine,
                const unsigned char* blocks, uint64_t position, void* out, size_t n) {
  constexpr size_t size = sizeof(typename E::value_type);
  const size_t offset = position % BLOCK_BITS;
  const auto parent = [&] { return engine.sub(sampler.functions->purpose); };
  auto* bytes = static_cast<unsigned char*>(out);
  Mapper mapper(kernels, sampler, parent);
  mapper.map(Batch{{blocks, offset, n / E::values, bytes, nullptr}, position, 0});
  mapper.finish();
  if (n % E::values != 0) {
    unsigned char pair[2 * size];
    mapper.map(Batch{{blocks, offset + ((n - 1) * E::width), 1, pair, nullptr}, 0, n - 1});
    copy_bytes(bytes + ((n - 1) * size), pair, size);
  }
}

template <class E>
struct Driver {
  decltype(StoreJob::store_share) store_share;
  decltype(&map_blocks<E>) store_blocks;
};

template <class E>
constexpr Driver<E> make_driver() {
  return {store_share<E>, map_blocks<E>};
}

template <class... S>
auto shapes_of(TypeList<S...> /*samplers*/) -> decltype(TypeList<>{} + TypeList<ShapeOf<S>...>{});

template <class = decltype(shapes_of(SharedSamplers{}))>
struct DriverTable;

template <class... E>
struct DriverTable<TypeList<E...>> : Driver<E>... {};

// Those of the catalogue's shapes, compiled in src/cpu/drivers.cpp.
extern const DriverTable<> library_drivers;

// A user's sampler may have another shape, whose loops are then compiled here.
template <class E>
Driver<E> driver_for() {
  if constexpr (std::is_base_of_v<Driver<E>, DriverTable<>>) {
    return library_drivers;
  } else {
    return make_driver<E>();
  }
}

}  // namespace detail::cpu
}  // namespace tandem
