// The calls of a `Device` that are the library's own templates, on any back end's first argument.
#pragma once

#include "runtime/device.hpp"
#include "tandem/fill/permutation.hpp"

namespace tandem::runtime {

template <class Where>
void sample_on(const Where& where, void* out, Type type, uint64_t k, uint64_t n, AnyGenerator& rng) {
  with_type(type, [&]<class T>(T /*value*/) {
    if constexpr (detail::is_integer<T> && sizeof(T) >= 4) {
      std::visit([&](auto& g) { tandem::fill_sample(where, static_cast<T*>(out), k, n, g); }, rng);
    } else {
      throw std::invalid_argument("tandem: indices are integers of 32 or 64 bits");
    }
  });
}

template <class Where>
void run_on(const Where& where, uint64_t* out, const AnyGenerator& rng,
            const Script& script) {  // NOLINT(readability-non-const-parameter)
  std::visit(
      [&]<class G>(const G& g) {
        detail::BackendOf<Where>::each(where, 1, ScriptRunner<G>{out, g, script}, {});
      },
      rng);
}

}  // namespace tandem::runtime
