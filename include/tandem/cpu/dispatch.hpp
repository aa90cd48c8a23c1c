// The kernels that the library holds, compiled once for each instruction set.
#pragma once

#include "tandem/catalogue.hpp"
#include "tandem/cpu/vector_kernels.hpp"
#include "tandem/engine/philox4x32.hpp"
#include "tandem/engine/tandem8x32.hpp"

namespace tandem {

// All give the same bits.
enum class InstructionSet : uint8_t { best, baseline, avx2, avx512, neon };

// Whether this processor, and this build of the library, have it.
bool is_supported(InstructionSet instructions);

// "avx2" and so on. For `best`, the name of the one that it is here.
const char* name_of(InstructionSet instructions);

namespace detail::cpu {

template <class Engine>
struct EngineKernels {
  void (*write_rows)(RowWalk<Engine>&, size_t, unsigned char*);
  void (*open_fallbacks)(const Engine&, Fallbacks&, size_t);
};

template <class S>
struct SamplerKernel {
  void (*map_units)(const S&, const Units&);
};

template <class List>
struct KernelTable;

template <class... Samplers>
struct KernelTable<TypeList<Samplers...>>
    : EngineKernels<Tandem8x32>, EngineKernels<Philox4x32>, SamplerKernel<Samplers>... {
  static constexpr bool parameters_checked = true;  // before the fill, by the back end

  void (*clear_backlog)(Backlog&);
  void (*end_streaming)();

  template <class Engine>
  void write_rows(RowWalk<Engine>& walk, size_t rows, unsigned char* out) const {
    EngineKernels<Engine>::write_rows(walk, rows, out);
  }

  template <class Engine>
  void open_fallbacks(const Engine& parent, Fallbacks& streams, size_t count) const {
    EngineKernels<Engine>::open_fallbacks(parent, streams, count);
  }

  // A user's own sampler is compiled here, one lane at a time.
  template <class S>
  void map_units(const S& sampler, const Units& units) const {
    if constexpr (takes_vectors<S>) {
      SamplerKernel<S>::map_units(sampler, units);
    } else {
      cpu::map_units<OneLane>(sampler, units);
    }
  }
};

using Kernels = KernelTable<VectorMaps>;

// Throws if `instructions` is not supported.
const Kernels& kernels_for(InstructionSet instructions);

}  // namespace detail::cpu
}  // namespace tandem
