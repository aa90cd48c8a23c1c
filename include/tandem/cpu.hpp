// Fills on the host's cores. Link `tandem::cpu`; no compiler flag is needed.
//
//   tandem::Rng rng(2027);
//   tandem::fill_normal(tandem::Cpu{}, floats, n, rng);
//
// A fill returns when it is done. Its values do not depend on the threads or the instruction set.
#pragma once

#include <functional>

#include "tandem/cpu/dispatch.hpp"
#include "tandem/cpu/filler.hpp"
#include "tandem/fill/fill.hpp"

namespace tandem {

struct Cpu {
  unsigned threads = 0;  // at most this many, the caller's included; 0 is one for each core that the process may use
  InstructionSet instructions = InstructionSet::best;
};

// How many cores the calling thread may run on.
unsigned usable_cores();

namespace detail {
namespace cpu {

// Calls `task(i)` for every i below `count`, on up to `threads` threads that end before it returns. It passes on the
// first exception that a task throws.
void run_tasks(unsigned threads, uint64_t count, const std::function<void(uint64_t)>& task);

inline constexpr uint64_t TASK_ROWS = 8192;               // 1 MiB of the stream
inline constexpr uint64_t THREADED_TASKS = 4;             // fewer do not repay starting a thread
inline constexpr uint64_t STREAMED_BYTES = 48 << 20;      // outputs this large would only flush the cache

// As `fill_part`, but past the cache: each piece is made in a buffer, and then streamed out in whole lines.
template <class PlanType, class T>
void stream_part(const Kernels& kernels, const PlanType& plan, T* out, uint64_t index, uint64_t count) {
  constexpr size_t line = 64 / sizeof(T);
  constexpr size_t piece = 1024 / sizeof(T);
  Filler<Kernels, PlanType> filler(kernels, plan, index, count);
  alignas(64) T values[piece];
  for (uint64_t done = 0; done < count;) {
    const size_t past = reinterpret_cast<uintptr_t>(out + done) / sizeof(T) % line;
    const bool whole_lines = past == 0 && count - done >= line;
    const size_t size = whole_lines ? least<uint64_t>(piece, (count - done) / line * line) : least<uint64_t>(line - past, count - done);
    filler.fill(whole_lines ? values : out + done, size);
    if (whole_lines) {
      kernels.stream_lines(reinterpret_cast<unsigned char*>(out + done), reinterpret_cast<unsigned char*>(values), size / line);
    }
    done += size;
  }
  kernels.end_streaming();
}

}  // namespace cpu

template <>
struct Backend<Cpu> {
  using Wait = NoWait;
  using Done = void;

  static void check(const Cpu& where) { cpu::kernels_for(where.instructions); }

  static void nothing(const Cpu& /*where*/, NoWait /*wait*/) {}

  template <class PlanType, class Region, class Sink>
  static void run(const Cpu& where, const PlanType& plan, const Region& region, const Sink& sink, NoWait /*wait*/) {
    using T = typename PlanType::Sampler::value_type;
    const cpu::Kernels& kernels = cpu::kernels_for(where.instructions);
    const bool streamed = region.length >= 4096 && region.runs() * region.length >= cpu::STREAMED_BYTES / sizeof(T);
    const auto part = [&](const Run& run, uint64_t first, uint64_t count) {
      if constexpr (is_store<Sink>) {
        if (streamed) return cpu::stream_part(kernels, plan, sink.for_run(run).out + first, run.index + first, count);
      }
      cpu::fill_part(kernels, plan, sink, run, first, count);
    };
    const cpu::Tasks tasks(plan, region, cpu::TASK_ROWS);
    if (where.threads == 1 || tasks.count() < cpu::THREADED_TASKS) {
      for (uint64_t run = 0; run < region.runs(); ++run) part(region.run(run), 0, region.length);
    } else {
      cpu::run_tasks(where.threads, tasks.count(), [&](uint64_t task) { tasks.for_parts(region, task, part); });
    }
  }

  template <class Function>
  static void each(const Cpu& where, uint64_t count, const Function& function, NoWait /*wait*/) {
    constexpr uint64_t piece = 4096;
    const uint64_t tasks = divide_up(count, piece);
    cpu::run_tasks(tasks < cpu::THREADED_TASKS ? 1 : where.threads, tasks, [&](uint64_t task) {
      const uint64_t end = least(count, (task + 1) * piece);
      for (uint64_t i = task * piece; i < end; ++i) function(i);
    });
  }
};

// A short fill takes its blocks as scalar draws do, since seeking a row would cost more than the fill.
template <class T, class Self, class Engine, class Source, class S>
bool fill_at_once(const Cpu& where, T* out, uint64_t n, Generator<Self, Engine, Source>& rng, const S& sampler) {
  constexpr size_t most_blocks = Engine::seeks_by_stepping ? 32 : 4;
  if (n > most_blocks * BLOCK_BITS / S::width || n == 0) return false;
  const Span span = checked_span<S>(rng.position(), n);
  sampler.check();
  check_pointer(out, n);
  const cpu::Kernels& kernels = cpu::kernels_for(where.instructions);

  alignas(64) unsigned char bits[((most_blocks + 2) * sizeof(Block)) + cpu::OVERREAD_BYTES];
  const size_t offset = span.start % BLOCK_BITS;
  for (size_t i = 0; i < divide_up<size_t>(offset + (span.end - span.start), BLOCK_BITS); ++i) {
    copy_bytes(bits + (i * sizeof(Block)), &Access::block_holding(rng, span.start - offset + (i * BLOCK_BITS)), sizeof(Block));
  }
  Access::move_to(rng, span.end);

  const auto parent = [&] { return fallback_parent<S>(rng.engine()); };
  auto* bytes = reinterpret_cast<unsigned char*>(out);
  cpu::map_and_retry(kernels, sampler, parent, bits, offset, span.start, n / S::values, bytes);
  if (n % S::values != 0) {
    unsigned char pair[2 * sizeof(T)];
    cpu::map_and_retry(kernels, sampler, parent, bits, offset + ((n - 1) * S::width), 0, 1, pair);
    copy_bytes(bytes + ((n - 1) * sizeof(T)), pair, sizeof(T));
  }
  return true;
}

}  // namespace detail
}  // namespace tandem
