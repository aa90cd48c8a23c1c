// The host's pass over arrays of parameters, before a fill writes anything.
#pragma once

#include <functional>

#include "tandem/stream/parameter_arrays.hpp"

namespace tandem::detail {

struct Scan {
  uint64_t valid;  // how many elements come before the first with a bad parameter
  unsigned forms;  // a bit for each form that those need
};

inline constexpr size_t SCANNED_AT_ONCE = 256;

// Reads up to `SCANNED_AT_ONCE` elements from `first` on.
template <class D, class T>
Scan scan_entries(const ParameterArrays& arrays, uint64_t first, size_t count) {
  return [&]<size_t... I>(std::index_sequence<I...>) {
    using Rules = Described<D, T>;
    uint64_t room[sizeof...(I)][SCANNED_AT_ONCE];
    (arrays.gather<ParameterOf<D, T, I>>(I, first, count, reinterpret_cast<ParameterOf<D, T, I>*>(room[I])),
     ...);
    Scan scan{0, 0};
    for (; scan.valid < count; ++scan.valid) {
      if (!Rules::is_valid(reinterpret_cast<const ParameterOf<D, T, I>*>(room[I])[scan.valid]...)) break;
      scan.forms |=
          1U << Rules::form_of(reinterpret_cast<const ParameterOf<D, T, I>*>(room[I])[scan.valid]...);
    }
    return scan;
  }(std::make_index_sequence<parameter_count<D>>());
}

// Calls `use` with the parameters of element `index`.
template <class D, class T, class Use>
auto with_entries(const ParameterArrays& arrays, uint64_t index, const Use& use) {
  const ParameterArrays::Offsets at = arrays.locate(index);
  return [&]<size_t... I>(std::index_sequence<I...>) {
    return use(arrays.entry<ParameterOf<D, T, I>>(I, at)...);
  }(std::make_index_sequence<parameter_count<D>>());
}

// What the pass needs of a distribution.
struct EntryRules {
  Scan (*scan)(const ParameterArrays& arrays, uint64_t first, size_t count);
  void (*validate)(const ParameterArrays& arrays, uint64_t index);
};

template <class D, class T>
inline constexpr EntryRules entry_rules = {scan_entries<D, T>,
                                           [](const ParameterArrays& arrays, uint64_t index) {
                                             with_entries<D, T>(arrays, index, Described<D, T>::validate);
                                           }};

// `poll` may be null.
TANDEM_NOINLINE inline Scan scan_run(const EntryRules& rules, const ParameterArrays& arrays, uint64_t first,
                                     uint64_t count, const std::function<void()>* poll) {
  Scan all{0, 0};
  while (all.valid < count) {
    const size_t size = least<uint64_t>(count - all.valid, SCANNED_AT_ONCE);
    const Scan scan = rules.scan(arrays, first + all.valid, size);
    all = {all.valid + scan.valid, all.forms | scan.forms};
    if (scan.valid != size) break;
    if (poll != nullptr && all.valid % 65536 == 0) (*poll)();
  }
  return all;
}

// Throws for the first element of `region` that has a bad parameter. Returns a bit for each form that they
// need.
TANDEM_NOINLINE inline unsigned validate_entries(const EntryRules& rules, const ParameterArrays& arrays,
                                                 const Region& region, const std::function<void()>* poll) {
  // Broadcast arrays have fewer entries than the region has elements.
  if (const ParameterArrays distinct = arrays.distinct(); distinct.count < region.size()) {
    const Scan scan = scan_run(rules, distinct, 0, distinct.count, poll);
    if (scan.valid == distinct.count) return scan.forms;
  }
  unsigned forms = 0;
  for (uint64_t run = 0; run < region.runs; ++run) {
    const uint64_t first = region.run(run).index;
    const Scan scan = scan_run(rules, arrays, first, region.length, poll);
    forms |= scan.forms;
    if (poll != nullptr && run % 256 == 255) (*poll)();
    if (scan.valid == region.length) continue;
    try {
      rules.validate(arrays, first + scan.valid);
    } catch (const std::invalid_argument& error) {
      throw std::invalid_argument(error.what() + (" (element " + std::to_string(first + scan.valid) + ")"));
    }
  }
  return forms;
}

}  // namespace tandem::detail
