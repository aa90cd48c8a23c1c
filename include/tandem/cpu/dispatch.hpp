// The kernels that the library holds, compiled once for each instruction set.
#pragma once

#include "tandem/catalogue.hpp"
#include "tandem/cpu/row_kernels.hpp"
#include "tandem/cpu/transpose_kernel.hpp"
#include "tandem/cpu/vector_kernels.hpp"
#include "tandem/engine/any_engine.hpp"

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
  void (*write_rows)(const Engine&, RowWalk&, size_t, unsigned char*);
  void (*open_fallbacks)(const Engine&, Fallbacks&, size_t);
};

struct RowKernels {
  void (*derive_keys)(Key*, const Block*, size_t, bool);
  void (*write_streams)(uint32_t, const Key*, const RowBlocks&);
  void (*write_walks)(Key, const Block*, const RowBlocks&, WalkStates*);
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

  void (*flush_stores)(PendingStores&);
  void (*end_streaming)();
  void (*transpose[4])(const Transposition&);  // for elements of 1, 2, 4 and 8 bytes
  RowKernels tandem_rows, philox_rows;

  const RowKernels& rows_of(const AnyEngine& engine) const {
    return engine.is_philox ? philox_rows : tandem_rows;
  }

  void write_rows(const AnyEngine& any, RowWalk& walk, size_t rows, unsigned char* out) const {
    any.visit([&]<class Engine>(const Engine& engine) {
      this->EngineKernels<Engine>::write_rows(engine, walk, rows, out);
    });
  }

  void open_fallbacks(const AnyEngine& any, Fallbacks& streams, size_t count) const {
    any.visit([&]<class Engine>(const Engine& parent) {
      this->EngineKernels<Engine>::open_fallbacks(parent, streams, count);
    });
  }

  template <class S>
  void map_units(const S& sampler, const Units& units) const {
    if constexpr (std::is_base_of_v<SamplerKernel<S>, KernelTable>) {
      SamplerKernel<S>::map_units(sampler, units);
    } else {
      InlineKernels<OneLane>::map_units(sampler, units);
    }
  }
};

struct Kernels : KernelTable<VectorMaps> {};

// Throws if `instructions` is not supported.
const Kernels& kernels_for(InstructionSet instructions);

}  // namespace detail::cpu
}  // namespace tandem
