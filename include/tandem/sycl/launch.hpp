// Submits the shared kernel bodies to a SYCL queue.
#pragma once

#include <algorithm>
#include <sycl/sycl.hpp>
#include <vector>

#include "tandem/catalogue.hpp"
#include "tandem/cpu/tasks.hpp"
#include "tandem/fill/backend.hpp"
#include "tandem/gpu/fill_kernel.hpp"
#include "tandem/gpu/tile_kernel.hpp"

#if defined(TANDEM_ON_DEVICE) && !defined(TANDEM_ON_PTX)
#include "tandem/cpu/pack_lanes.hpp"
#endif

namespace tandem::detail {

struct SyclGroup {
  sycl::nd_item<1> item;
  uint64_t first_group;  // of this launch

  uint64_t group() const { return first_group + item.get_group_linear_id(); }
  unsigned thread() const { return item.get_local_linear_id(); }
  void sync_group() const { sycl::group_barrier(item.get_group()); }

  static void atomic_add(int64_t* to, int64_t amount) {  // NOLINT(readability-non-const-parameter)
    sycl::atomic_ref<int64_t, sycl::memory_order::relaxed, sycl::memory_scope::device>(*to).fetch_add(amount);
  }
};

// The same in warps, whose threads need not be neighbours in the group.
template <unsigned Warp>
struct SyclTeam : SyclGroup {
  unsigned thread() const {
    const sycl::sub_group warp = item.get_sub_group();
    return (warp.get_group_linear_id() * Warp) + warp.get_local_linear_id();
  }
  void sync() const { sycl::group_barrier(item.get_sub_group()); }

  WordFor<Warp> ballot(bool flag) const {
    const sycl::sub_group warp = item.get_sub_group();
    return sycl::reduce_over_group(warp, WordFor<Warp>{flag} << warp.get_local_linear_id(), sycl::bit_or<>());
  }

  template <class Word>
  Word from_previous(Word word) const {
    return sycl::shift_group_right(item.get_sub_group(), word);
  }
};

// DPC++ runs no kernel as host code, so its host pass need not spend time on their bodies.
#if defined(SYCL_IMPLEMENTATION_ONEAPI) && !defined(TANDEM_ON_DEVICE)
inline constexpr bool PASS_HAS_KERNELS = false;
#else
inline constexpr bool PASS_HAS_KERNELS = true;
#endif

// NVIDIA's cards have sub-groups of 32 only, so their pass compiles no other kernel's body.
constexpr bool target_may_have([[maybe_unused]] unsigned sub_group_size) {
#ifdef TANDEM_ON_PTX
  return sub_group_size == gpu::WARP;
#else
  return true;
#endif
}

// The GPU's shape. A body that was not inlined would copy its arguments to each thread's stack.
template <class Kernel, unsigned Warp>
struct SyclTeamKernel {
  Kernel kernel;
  uint64_t first_group;
  sycl::local_accessor<typename Kernel::LocalMemory, 1> memory;

  [[sycl::reqd_work_group_size(Kernel::THREADS), sycl::reqd_sub_group_size(Warp)]] TANDEM_INLINE void
  operator()([[maybe_unused]] sycl::nd_item<1> item) const {
    if constexpr (PASS_HAS_KERNELS && target_may_have(Warp))
      kernel(SyclTeam<Warp>{{item, first_group}}, memory[0]);
  }
};

// For a kernel that needs no warps, and so runs on any device.
template <class Kernel>
struct SyclGroupKernel {
  Kernel kernel;
  uint64_t first_group;
  sycl::local_accessor<typename Kernel::LocalMemory, 1> memory;

  [[sycl::reqd_work_group_size(Kernel::THREADS)]] TANDEM_INLINE void operator()(
      [[maybe_unused]] sycl::nd_item<1> item) const {
    if constexpr (PASS_HAS_KERNELS) kernel(SyclGroup{item, first_group}, memory[0]);
  }
};

#if defined(TANDEM_ON_DEVICE) && !defined(TANDEM_ON_PTX)
using SingleItemKernels = cpu::InlineKernels<cpu::Packs>;
#else
// For a compiler without a device pass, which runs kernels as host code.
using SingleItemKernels = cpu::InlineKernels<cpu::OneLane>;
#endif

// Every NVIDIA card has this much local memory, and sub-groups of 32. So a kernel that fits never takes the
// CPU's shape there, and need not be compiled in it, which takes long.
template <class PlanType, class Sink>
inline constexpr bool always_fits_on_nvidia =
    sizeof(typename gpu::FillKernel<PlanType, Sink>::LocalMemory) <= 48 << 10;

// The CPU's shape: each work item does a task alone, with vectors of its own.
template <class PlanType, class Sink>
struct SyclSingleItemKernel {
  PlanType plan;
  Region region;
  Sink sink;
  cpu::Tasks tasks;
  uint64_t first_task;

  [[sycl::reqd_work_group_size(1)]] void operator()([[maybe_unused]] sycl::nd_item<1> item) const {
#if defined(TANDEM_ON_PTX)
    constexpr bool may_run = !always_fits_on_nvidia<PlanType, Sink>;
#else
    constexpr bool may_run = PASS_HAS_KERNELS;
#endif
    if constexpr (may_run)
      cpu::fill_share(SingleItemKernels{}, plan, region, sink,
                      tasks.share(first_task + item.get_group_linear_id()));
  }
};

template <class Function>
struct SyclEachKernel {
  Function function;
  uint64_t count;

  TANDEM_INLINE void operator()([[maybe_unused]] sycl::nd_item<1> item) const {
    if constexpr (PASS_HAS_KERNELS) {
      for (uint64_t i = item.get_global_linear_id(); i < count; i += item.get_global_range(0)) function(i);
    }
  }
};

struct SyclEmptyKernel {
  void operator()() const {}
};

// The sink of a fill into a buffer.
template <class T, class Accessor>
struct BufferSink {
  Accessor accessor;

  Store<T> for_run(const Run& run) const {
    return {reinterpret_cast<T*>(accessor.template get_multi_ptr<sycl::access::decorated::no>().get()) +
                run.offset,
            1};
  }
};

template <class Sink>
void require_buffers(sycl::handler& /*handler*/, const Sink& /*sink*/) {}

template <class T, class Accessor>
void require_buffers(sycl::handler& handler, const BufferSink<T, Accessor>& sink) {
  handler.require(sink.accessor);
}

// A queue with the choices that tests change, so that a machine without a GPU can reach every path.
struct ShapedQueue {
  sycl::queue queue;
  unsigned sub_group_size =
      0;  // for the GPU's shape, which a CPU device then takes too; 0 is the usual choice
  uint64_t most_items = 0x7fffffff;  // of one launch; DPC++ wants ids to fit an int
};

// Freeing it waits for the queue.
inline std::shared_ptr<void> sycl_allocate(sycl::queue queue, size_t bytes) {
  void* memory = sycl::malloc_device(bytes, queue);
  if (memory == nullptr) throw std::bad_alloc();
  return {memory, [queue](void* pointer) mutable {
            queue.wait();
            sycl::free(pointer, queue);
          }};
}

template <class Where>
  requires std::is_base_of_v<sycl::queue, Where> || std::is_same_v<Where, ShapedQueue>
struct Backend<Where> {
  using Wait = std::vector<sycl::event>;
  using Done = sycl::event;

  static constexpr bool has_tiles = true;

  static bool is_host(const Where& /*where*/) { return false; }

  static bool reaches(const Where& where, const void* pointer) {
    const sycl::queue queue = shaped(where).queue;
    return queue.get_device().is_cpu() ||
           sycl::get_pointer_type(pointer, queue.get_context()) != sycl::usm::alloc::unknown ||
           queue.get_device().has(sycl::aspect::usm_system_allocations);
  }

  static void check(const Where& /*where*/) {}

  static std::shared_ptr<const void> upload(const Where& where, const void* data, size_t bytes) {
    std::shared_ptr<void> memory = sycl_allocate(shaped(where).queue, bytes);
    download(where, memory.get(), data, bytes);
    return memory;
  }

  // It copies in either direction.
  static void download(const Where& where, void* to, const void* from, size_t bytes) {
    shaped(where).queue.memcpy(to, from, bytes).wait_and_throw();
  }

  static sycl::event nothing(const Where& where, const Wait& wait) {
    return submit(where, wait, [](sycl::handler& handler) { handler.single_task(SyclEmptyKernel{}); });
  }

  template <class PlanType, class Sink>
  static sycl::event run(const Where& where, const PlanType& plan, const Region& region, const Sink& sink,
                         const Wait& wait) {
    if (takes_teams<32, PlanType, Sink>(where)) return run_teams<32>(where, plan, region, sink, wait);
    if (takes_teams<64, PlanType, Sink>(where)) return run_teams<64>(where, plan, region, sink, wait);
    if (takes_teams<16, PlanType, Sink>(where)) return run_teams<16>(where, plan, region, sink, wait);
    if constexpr (PlanType::has_one_stream) {
      const cpu::Tasks tasks(cpu::StreamShape::of(plan), region, SINGLE_ITEM_TASK_ROWS);
      return launch(where, tasks.count(), 1, sink, wait, [&](uint64_t first, sycl::handler& /*handler*/) {
        return SyclSingleItemKernel<PlanType, Sink>{plan, region, sink, tasks, first};
      });
    } else {
      require(has_local_memory(shaped(where), sizeof(typename gpu::TileKernel<PlanType, Sink>::LocalMemory)),
              "tandem: this device has too little local memory for this distribution's rows");
      return run_tiles(where, plan, region, sink, wait);
    }
  }

  template <class PlanType, class Sink>
  static sycl::event run_tiles(const Where& where, const PlanType& plan, const Region& region,
                               const Sink& sink, const Wait& wait) {
    using Kernel = gpu::TileKernel<PlanType, Sink>;
    if (!has_local_memory(shaped(where), sizeof(typename Kernel::LocalMemory)))
      return run(where, plan, region, sink, wait);
    return in_groups(where, Kernel(plan, region, sink), wait, sink);
  }

  // `sink` is for the buffer that it may need.
  template <class Kernel, class Sink = NoWait>
  static sycl::event in_groups(const Where& where, const Kernel& kernel, const Wait& wait,
                               const Sink& sink = {}) {
    return launch(where, kernel.groups(), Kernel::THREADS, sink, wait,
                  [&](uint64_t first, sycl::handler& handler) {
                    return SyclGroupKernel<Kernel>{kernel, first, {1, handler}};
                  });
  }

  template <class Function>
  static sycl::event each(const Where& where, uint64_t count, const Function& function, const Wait& wait) {
    constexpr uint64_t threads = 128;
    const uint64_t groups = least(divide_up(count, threads), shaped(where).most_items / threads);
    return submit(where, wait, [&](sycl::handler& handler) {
      handler.parallel_for(sycl::nd_range<1>(groups * threads, threads),
                           SyclEachKernel<Function>{function, count});
    });
  }

 private:
  static constexpr uint64_t SINGLE_ITEM_TASK_ROWS = 1024;

  static ShapedQueue shaped(const Where& where) { return ShapedQueue{where}; }

  static bool has_local_memory(const ShapedQueue& where, size_t bytes) {
    return where.queue.get_device().get_info<sycl::info::device::local_mem_size>() >= bytes;
  }

  template <unsigned Warp, class PlanType, class Sink>
  static bool takes_teams(const Where& where) {
    const ShapedQueue own = shaped(where);
    const sycl::device device = own.queue.get_device();
    if (own.sub_group_size != Warp && (own.sub_group_size != 0 || device.is_cpu())) return false;
    const std::vector<size_t> sizes = device.get_info<sycl::info::device::sub_group_sizes>();
    return std::ranges::find(sizes, Warp) != sizes.end() &&
           has_local_memory(own, sizeof(typename gpu::FillKernel<PlanType, Sink, Warp>::LocalMemory));
  }

  template <unsigned Warp, class PlanType, class Sink>
  static sycl::event run_teams(const Where& where, const PlanType& plan, const Region& region,
                               const Sink& sink, const Wait& wait) {
    using Kernel = gpu::FillKernel<PlanType, Sink, Warp>;
    const Kernel kernel(plan, region, sink);
    return launch(where, kernel.groups(), Kernel::THREADS, sink, wait,
                  [&](uint64_t first, sycl::handler& handler) {
                    return SyclTeamKernel<Kernel, Warp>{kernel, first, {1, handler}};
                  });
  }

  // Runs `groups` groups, in as many launches as their ids need. `make(first_group, handler)` gives each
  // one's kernel.
  template <class Sink, class Make>
  static sycl::event launch(const Where& where, uint64_t groups, uint64_t threads, const Sink& sink,
                            const Wait& wait, const Make& make) {
    const uint64_t most_groups = greatest<uint64_t>(shaped(where).most_items / threads, 1);
    sycl::event done;
    for (uint64_t first = 0; first < groups; first += most_groups) {
      done = submit(where, wait, [&](sycl::handler& handler) {
        if (first != 0) handler.depends_on(done);
        require_buffers(handler, sink);
        handler.parallel_for(sycl::nd_range<1>(least(groups - first, most_groups) * threads, threads),
                             make(first, handler));
      });
    }
    return done;
  }

  template <class Command>
  static sycl::event submit(const Where& where, const Wait& wait, const Command& command) {
    return shaped(where).queue.submit([&](sycl::handler& handler) {
      handler.depends_on(wait);
      command(handler);
    });
  }
};

template <>
struct Native<sycl::half> {
  using Type = half;
};

#ifdef SYCL_IMPLEMENTATION_ONEAPI
template <>
struct Native<sycl::ext::oneapi::bfloat16> {
  using Type = bfloat16;
};
#endif

}  // namespace tandem::detail
