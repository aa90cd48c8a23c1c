// Runs a GPU's kernel on the host's threads, from the bytes that the run-time layer lays out for CUDA.
#pragma once

#include <barrier>
#include <deque>
#include <thread>

#include "runtime/cuda/fill_launch.hpp"
#include "tandem/gpu/fill_kernel.hpp"
#include "tandem/gpu/tile_kernel.hpp"

namespace tandem::test {

struct EmulatedWarp {
  std::barrier<> barrier{detail::gpu::WARP};
  uint32_t flags[detail::gpu::WARP] = {};
};

struct EmulatedTeam {
  uint64_t number;
  unsigned member;
  std::barrier<>* barrier;
  EmulatedWarp* warp;

  uint64_t group() const { return number; }
  unsigned thread() const { return member; }
  void sync_group() const { barrier->arrive_and_wait(); }
  void sync() const { warp->barrier.arrive_and_wait(); }

  uint32_t ballot(bool flag) const {
    const unsigned lane = member % detail::gpu::WARP;
    warp->flags[lane] = flag ? 1U << lane : 0;
    sync();
    uint32_t all = 0;
    for (const uint32_t each : warp->flags) all |= each;
    sync();
    return all;
  }
};

template <class T>
T argument_of(const runtime::cuda::FillLaunch& launch, size_t which) {
  std::array<unsigned char, sizeof(T)> bytes{};
  std::memcpy(bytes.data(), launch.arguments()[which], sizeof(T));
  return std::bit_cast<T>(bytes);
}

template <class Kernel>
void emulate(const runtime::cuda::FillLaunch& launch) {
  const auto kernel = argument_of<Kernel>(launch, 0);
  for (uint64_t group = 0; group < launch.groups(); ++group) {
    const auto memory = std::make_unique<typename Kernel::LocalMemory>();
    std::barrier<> barrier(launch.threads());
    std::deque<EmulatedWarp> warps(launch.threads() / detail::gpu::WARP);
    std::vector<std::jthread> threads(launch.threads());
    for (unsigned i = 0; i < launch.threads(); ++i) {
      threads[i] = std::jthread(
          [&, i] { kernel(EmulatedTeam{group, i, &barrier, &warps[i / detail::gpu::WARP]}, *memory); });
    }
  }
}

}  // namespace tandem::test
