// The inner loops of a CPU fill. cpu/filler.hpp calls them.
//
// A fill has two stages. An engine writes a batch of rows, in stream order, to a buffer that stays in the
// first cache. Then a sampler maps the buffer to the output. So each engine and each sampler is compiled
// once, not once a pair, and a fill can start anywhere.
#pragma once

#include "tandem/catalogue.hpp"
#include "tandem/cpu/engine_kernels.hpp"
#include "tandem/cpu/map_kernel.hpp"
#include "tandem/cpu/wedges.hpp"

namespace tandem::detail::cpu {

// Samplers whose values are the stream's bytes.
template <class S>
inline constexpr bool is_raw = false;
template <class T>
inline constexpr bool is_raw<Standard<T>> = is_integer<T>;

template <class D, class T, unsigned Form>
struct VectorMapsOf {
  using S = typename Described<D, T>::template SamplerOf<Form>;
  using Type = std::conditional_t<takes_arrays<D>, TypeList<S, VariedFor<D, T, Form>>,
                                  std::conditional_t<is_raw<S>, TypeList<>, TypeList<S>>>;
};

template <class D, class T, unsigned Form>
using PickVectorMaps = typename VectorMapsOf<D, T, Form>::Type;

// The samplers whose maps take vectors. The library compiles each for every instruction set.
using VectorMaps = decltype(Collect<PickVectorMaps>{} + TypeList<FeistelRound, WedgeTest>{});

// A class, since nvcc cannot spell out the alias for its host compiler inside a template.
struct LibraryMaps : VectorMaps {};

// The kernels, called in place. cpu/dispatch.hpp has the other source of them: the library's, by instruction
// set.
template <class Simd>
struct InlineKernels {
  static constexpr bool parameters_checked = false;

  template <class Engine>
  static TANDEM_FN void write_rows(const Engine& engine, RowWalk& walk, size_t rows, unsigned char* out) {
    cpu::write_rows<Simd>(engine, walk, rows, out);
  }

  template <class Engine>
  static TANDEM_FN void open_fallbacks(const Engine& parent, Fallbacks& streams, size_t count) {
    cpu::open_fallbacks<Simd>(parent, streams, count);
  }

  // A user's own sampler goes one lane at a time.
  template <class S>
  static TANDEM_FN void map_units(const S& sampler, const Units& units) {
    cpu::map_units<std::conditional_t<is_listed<S>(LibraryMaps{}), Simd, OneLane>>(sampler, units);
  }
};

}  // namespace tandem::detail::cpu
