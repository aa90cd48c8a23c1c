// The calls of a `Device` that are the library's own templates, on any back end's first argument.
#pragma once

#include "runtime/device.hpp"
#include "tandem/fill/permutation.hpp"

namespace tandem::runtime {

template <class Where>
void sample_on(const Where& where, void* out, Type type, uint64_t k, uint64_t n, AnyGenerator& rng) {
  with_type(type, [&]<class T>(T /*value*/) {
    if constexpr (detail::is_index<T>) {
      std::visit([&](auto& g) { tandem::fill_sample(where, static_cast<T*>(out), k, n, g); }, rng);
    } else {
      throw std::invalid_argument("tandem: indices are integers of 32 or 64 bits");
    }
  });
}

// Throws `std::out_of_range` unless each is from `-n` to `n - 1`.
inline void check_places(std::span<const int64_t> places, uint64_t n) {
  // The sign of one term or the other shows a bad place. This loop has no branch, so it is vectorised.
  const auto signs = [n](int64_t place) {
    return (static_cast<uint64_t>(place) + n) | (n - 1 - static_cast<uint64_t>(place));
  };
  uint64_t all = 0;
  for (const int64_t place : places) all |= signs(place);
  if (all >> 63 == 0) return;
  const int64_t bad = *std::ranges::find_if(places, [&](int64_t place) { return signs(place) >> 63 != 0; });
  throw std::out_of_range("index " + std::to_string(bad) + " is out of range for an order of " +
                          std::to_string(n));
}

template <class Where>
void places_on(const Where& where, int64_t* out, uint64_t count, const Permutation& order,
               const Places& places) {  // NOLINT(readability-non-const-parameter)
  using namespace detail;
  const auto run = [&](const auto& place_of) {
    run_order(where, order, count, place_of, PutIndex<int64_t>{out}, {});
  };
  const auto* array = std::get_if<ArrayView>(&places);
  require(array == nullptr || count < 2 || array->strides[0] == 1, "tandem: the array of places has gaps");
  if (array == nullptr) {
    run(std::get<PlacesFrom>(places));
  } else if (!array->on_device) {
    require(array->type == Type::i64, "tandem: places on the host are int64");
    check_places({static_cast<const int64_t*>(array->data), count}, order.size());
    run(PlacesAt<int64_t>{static_cast<const int64_t*>(array->data), order.size()});
  } else if constexpr (std::is_pointer_v<Where>) {
    with_type(array->type.value_or(Type::boolean), [&]<class T>(T /*value*/) {
      if constexpr (is_index<T>) {
        run(PlacesAt<T>{static_cast<const T*>(array->data), order.size()});
      } else {
        throw TypeMismatch("tandem: indices are integers of 32 or 64 bits");
      }
    });
  }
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
