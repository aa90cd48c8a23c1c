// Runs fills on the host's threads.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "tandem/cpu/dispatch.hpp"
#include "tandem/cpu/tasks.hpp"
#include "tandem/fill/fill.hpp"

namespace tandem {

struct Cpu {
  // At most this many, the caller's included. 0 is one for each core that the process may use.
  unsigned threads = 0;
  InstructionSet instructions = InstructionSet::best;
};

// How many cores the calling thread may run on.
unsigned usable_cores();

namespace detail {
namespace cpu {

// Calls `task(i)` for every i below `count`, on up to `threads` threads that end before it returns. It passes
// on the first exception that a task throws.
void run_tasks(unsigned threads, uint64_t count, const std::function<void(uint64_t)>& task);

inline constexpr uint64_t TASK_ROWS = 8192;           // 1 MiB of the stream
inline constexpr uint64_t THREADED_TASKS = 4;         // fewer do not repay starting a thread
inline constexpr uint64_t STREAMED_BYTES = 48 << 20;  // outputs this large would only flush the cache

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
    kernels.clear_backlog(filler.backlog());
    filler.backlog() = {reinterpret_cast<unsigned char*>(out + done),
                        reinterpret_cast<unsigned char*>(values[turn]), size / line};
    done += size;
  }
  kernels.clear_backlog(filler.backlog());
  filler.fill(out + done, count - done);
  kernels.end_streaming();
}

template <class S>
void check_parameters(const S& sampler, const Region& region) {
  for (uint64_t run = 0; run < region.runs; ++run) {
    const uint64_t first = region.run(run).index;
    for (uint64_t i = first; i < first + region.length; ++i) {
      const char* fault = sampler.fault_at(i);
      if (fault != nullptr)
        throw std::invalid_argument(std::string(fault) + " (element " + std::to_string(i) + ")");
    }
  }
}

}  // namespace cpu

template <>
struct Backend<Cpu> {
  using Wait = NoWait;
  using Done = void;
  static constexpr bool short_runs_alone = false;

  static bool reaches(const Cpu& /*where*/, const void* /*pointer*/) { return true; }

  static void check(const Cpu& where) { cpu::kernels_for(where.instructions); }

  static std::shared_ptr<const void> upload(const Cpu& /*where*/, const void* data, size_t bytes) {
    const auto copy = std::make_shared<std::vector<uint64_t>>(divide_up<size_t>(bytes, sizeof(uint64_t)));
    copy_bytes(copy->data(), data, bytes);
    return {copy, copy->data()};
  }

  static void nothing(const Cpu& /*where*/, NoWait /*wait*/) {}

  template <class PlanType, class Sink>
  static void run(const Cpu& where, const PlanType& plan, const Region& region, const Sink& sink,
                  NoWait /*wait*/) {
    using S = typename PlanType::Sampler;
    const cpu::Kernels& kernels = cpu::kernels_for(where.instructions);
    if constexpr (S::per_element) cpu::check_parameters(plan.sampler, region);
    const auto work = [&](const cpu::Share& share) {
      if constexpr (is_store<Sink>) {
        if (sink.dense() && region.length >= 4096 &&
            region.size() >= cpu::STREAMED_BYTES / sizeof(*sink.out)) {
          for (uint64_t i = share.first_run; i < share.end_run; ++i) {
            const Run run = region.run(i);
            cpu::stream_part(kernels, plan, sink.for_run(run).out + share.first, run.index + share.first,
                             share.count);
          }
          return;
        }
      }
      cpu::fill_share(kernels, plan, region, sink, share);
    };
    const cpu::Share all = {0, region.runs, 0, region.length};
    if (where.threads == 1 || (region.runs == 1 && region.length < cpu::TASK_ROWS * ROW_BITS / S::width))
      return work(all);
    const cpu::Tasks tasks(plan, region, cpu::TASK_ROWS);
    if (tasks.count() < cpu::THREADED_TASKS) return work(all);
    cpu::run_tasks(where.threads, tasks.count(), [&](uint64_t task) { work(tasks.share(task)); });
  }

  // Calls `work(first, end)` for pieces of `[0, count)`.
  template <class Work>
  static void in_pieces(const Cpu& where, uint64_t count, const Work& work) {
    constexpr uint64_t piece = 16384;
    const uint64_t tasks = divide_up(count, piece);
    if (tasks < cpu::THREADED_TASKS || where.threads == 1) return work(uint64_t{0}, count);
    cpu::run_tasks(where.threads, tasks,
                   [&](uint64_t task) { work(task * piece, least(count, (task + 1) * piece)); });
  }

  template <class Function>
  static void each(const Cpu& where, uint64_t count, const Function& function, NoWait /*wait*/) {
    in_pieces(where, count, [&](uint64_t first, uint64_t end) {
      for (uint64_t i = first; i < end; ++i) function(i);
    });
  }
};

// A short fill takes its blocks as scalar draws do, since seeking a row would cost more than the fill.
template <class T, class G, class S>
bool fill_at_once(const Cpu& where, T* out, uint64_t n, G& rng, const S& sampler) {
  constexpr size_t most_blocks = G::Engine::seeks_by_stepping ? 32 : 4;
  if (n > most_blocks * BLOCK_BITS / S::width || n == 0 || S::per_element) return false;
  const Span span = check_fill(where, sampler, rng.position(), n);
  check_output(where, sampler, out, n);
  const cpu::Kernels& kernels = cpu::kernels_for(where.instructions);

  alignas(64) unsigned char bits[((most_blocks + 2) * sizeof(Block)) + cpu::OVERREAD_BYTES];
  const size_t offset = span.start % BLOCK_BITS;
  for (size_t i = 0; i < divide_up<size_t>(offset + (span.end - span.start), BLOCK_BITS); ++i) {
    copy_bytes(bits + (i * sizeof(Block)),
               &Access::block_holding(rng, span.start - offset + (i * BLOCK_BITS)), sizeof(Block));
  }
  Access::move_to(rng, span.end);

  const auto parent = [&] { return fallback_parent<S>(rng.engine()); };
  auto* bytes = reinterpret_cast<unsigned char*>(out);
  cpu::map_and_retry(kernels, sampler, parent,
                     cpu::Batch{{bits, offset, n / S::values, bytes, nullptr}, span.start, 0});
  if (n % S::values != 0) {
    unsigned char pair[2 * sizeof(T)];
    cpu::map_and_retry(kernels, sampler, parent,
                       cpu::Batch{{bits, offset + ((n - 1) * S::width), 1, pair, nullptr}, 0, 0});
    copy_bytes(bytes + ((n - 1) * sizeof(T)), pair, sizeof(T));
  }
  return true;
}

}  // namespace detail
}  // namespace tandem
