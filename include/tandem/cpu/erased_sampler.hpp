// A sampler behind function pointers. The loops that feed a map, retry its misses and share the work among
// threads depend only on a sampler's shape, so the library holds one copy of them for each shape, and not for
// each sampler and engine.
#pragma once

#include "tandem/cpu/batch.hpp"
#include "tandem/cpu/dispatch.hpp"
#include "tandem/stream/any_source.hpp"

namespace tandem::detail::cpu {

enum class MapKind : uint8_t { raw, never_misses, retries_plainly, retries_as_ziggurat, retries_itself };

template <class S>
constexpr MapKind map_kind_of() {
  if constexpr (is_raw<S>) {
    return MapKind::raw;
  } else if constexpr (!S::can_miss) {
    return MapKind::never_misses;
  } else if constexpr (retries_as_ziggurat<S>) {
    return MapKind::retries_as_ziggurat;
  } else {
    return retries_plainly<S> ? MapKind::retries_plainly : MapKind::retries_itself;
  }
}

struct SamplerFunctions {
  uint64_t purpose;
  void (*map)(const void* sampler, const Kernels& kernels, const Units& units, const Indices& indices);
  bool (*starts_afresh)(const void* sampler, const void* words);
  void (*retry)(const void* sampler, AnySource& fallback, const void* words, uint64_t index, void* value);
};

template <class S>
inline constexpr SamplerFunctions functions_of = {
    purpose_of<S>,
    [](const void* sampler, const Kernels& kernels, const Units& units, const Indices& indices) {
      if constexpr (!is_raw<S>) map_any(kernels, *static_cast<const S*>(sampler), units, indices);
    },
    [](const void* sampler, const void* words) -> bool {
      UnitWords<S> own;
      copy_bytes(&own, words, sizeof(own));
      // NOLINTNEXTLINE(readability-static-accessed-through-instance): it is static in some samplers only
      return static_cast<const S*>(sampler)->starts_afresh(own.word);
    },
    retry_from<S>};

template <class T, unsigned Width, unsigned Values, MapKind Kind>
struct ErasedSampler : Sampler<ErasedSampler<T, Width, Values, Kind>, T, Width, Values> {
  static constexpr bool can_miss = Kind >= MapKind::retries_plainly;
  static constexpr bool is_from_ziggurat = Kind == MapKind::retries_as_ziggurat;
  static constexpr bool per_element = true;  // it may be, so it is told which elements it maps

  const void* sampler;
  const SamplerFunctions* functions;

  auto starts_afresh([[maybe_unused]] const void* words) const {
    if constexpr (Kind == MapKind::retries_plainly) {
      return std::true_type{};
    } else {
      return functions->starts_afresh(sampler, words);
    }
  }

  template <class Fallback>
  T retry_at(uint64_t index, Fallback& fallback, const void* words) const {
    AnySource source(fallback);
    T value;
    functions->retry(sampler, source, words, index, &value);
    return value;
  }

  friend void map_any(const Kernels& kernels, const ErasedSampler& erased, const Units& units,
                      const Indices& indices) {
    erased.functions->map(erased.sampler, kernels, units, indices);
  }
};

template <class T, unsigned Width>
inline constexpr bool is_raw<ErasedSampler<T, Width, 1, MapKind::raw>> = true;

// `T` is the type in which the loops pass the values on.
template <class S, class T = typename S::value_type>
using Erased = ErasedSampler<T, S::width, S::values, map_kind_of<S>()>;

// Values that are only stored may pass as integers of their size, which makes fewer shapes.
template <class T>
using StoredAs = std::conditional_t<sizeof(T) == sizeof(BitsOf<T>) && alignof(T) == sizeof(T), BitsOf<T>, T>;

template <class S>
using ShapeOf = Erased<S, StoredAs<typename S::value_type>>;

// An `ErasedPlan` without the sampler's shape.
struct AnyPlan {
  const void* sampler;
  const SamplerFunctions* functions;
  AnyEngine engine, fallback;
  uint64_t start, first_index;
};

template <class E>
struct ErasedPlan {
  using Engine = AnyEngine;
  using Sampler = E;

  E sampler;
  AnyEngine engine, fallback;
  uint64_t start;
  uint64_t first_index = 0;  // where the element at `start` is in the arrays of parameters

  uint32_t chunk_length() const { return chunk_length_of(engine); }
};

}  // namespace tandem::detail::cpu
