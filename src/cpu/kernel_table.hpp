// One table of kernels for each instruction set. Each is defined by a compilation of its own.
#pragma once

#include "tandem/cpu/dispatch.hpp"

namespace tandem::detail::cpu {

extern const Kernels baseline_kernels, avx2_kernels, avx512_kernels, neon_kernels;

template <class Simd, class Engine>
constexpr EngineKernels<Engine> engine_kernels() {
  return {write_rows<Simd, Engine>, open_fallbacks<Simd, Engine>};
}

template <class Simd, class Engine>
constexpr RowKernels row_kernels() {
  return {derive_keys<Simd, Engine>, write_streams<Simd, Engine>, write_walks<Simd, Engine>};
}

// A constant expression, so that no code for the instruction set runs before the processor is known to have
// it.
template <class Simd, class... Samplers>
constexpr Kernels make_kernels(TypeList<Samplers...> /*catalogue*/) {
  return {{engine_kernels<Simd, Tandem8x32>(),
           engine_kernels<Simd, Philox4x32>(),
           SamplerKernel<Samplers>{map_units<Simd, Samplers>}...,
           flush_stores<Simd>,
           Simd::end_streaming,
           {Transposer<Simd, uint8_t>::run, Transposer<Simd, uint16_t>::run, Transposer<Simd, uint32_t>::run,
            Transposer<Simd, uint64_t>::run},
           row_kernels<Simd, Tandem8x32>(),
           row_kernels<Simd, Philox4x32>()}};
}

}  // namespace tandem::detail::cpu
