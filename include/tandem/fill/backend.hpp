// What the fills need from a back end, and from an output type.
#pragma once

#include <complex>
#include <memory>

#include "tandem/stream/plan.hpp"

namespace tandem::detail {

// Each back end's header specialises this for the first argument of its fills, with:
//   Wait, Done                              the optional last argument of a fill, and what it returns
//   check(where)                            throws if a generator on the host cannot be used there now
//   reaches(where, pointer)                 false if it is known that a fill there cannot use this memory
//   short_runs_alone                        whether a slice's short runs are better made an element at a time
//   upload(where, data, bytes)              a copy that fills there can read, and its owner
//   nothing(where, wait)                    an empty fill
//   run(where, plan, region, sink, wait)    the elements of a region
//   each(where, count, function, wait)      `function(i)` for every i below `count`, in any order
template <class Where, class = void>
struct Backend;

template <class Where>
using BackendOf = Backend<std::decay_t<Where>>;
template <class Where>
using Wait = typename BackendOf<Where>::Wait;
template <class Where>
using Done = typename BackendOf<Where>::Done;

struct NoWait {};

// The library's own type with the layout of `T`. Back ends add their half types.
template <class T, class = void>
struct Native {
  using Type = T;
};

template <class T>
using NativeOf = typename Native<T>::Type;

// Whether an array of `T` can take values of type `V`.
template <class T, class V>
inline constexpr bool can_hold =
    std::is_same_v<NativeOf<T>, V> ||
    (std::is_integral_v<T> && std::is_integral_v<V> && sizeof(T) == sizeof(V) &&
     std::is_signed_v<T> == std::is_signed_v<V> && std::is_same_v<T, bool> == std::is_same_v<V, bool>);

template <class Where, class T>
void check_pointer(const Where& where, const T* pointer, uint64_t n) {
  require(n == 0 || pointer != nullptr, "tandem: the array's pointer is null");
  require(reinterpret_cast<uintptr_t>(pointer) % alignof(T) == 0,
          "tandem: the array's pointer is not aligned for its type");
  if (n != 0)
    require(BackendOf<Where>::reaches(where, pointer),
            "tandem: the array is not in memory that this device can reach");
}

inline bool overlap(Memory a, Memory b) {
  const auto first = reinterpret_cast<uintptr_t>(a.first);
  const auto second = reinterpret_cast<uintptr_t>(b.first);
  return a.bytes != 0 && b.bytes != 0 &&
         (first < second ? second - first < a.bytes : first - second < b.bytes);
}

template <class T>
bool overlap(const T* a, const T* b, uint64_t n) {
  return overlap({a, n * sizeof(T)}, {b, n * sizeof(T)});
}

// `n` elements from `out` on must be apart from the sampler's arrays, since a retry reads its parameters
// after its first attempt is stored.
template <class Where, class S, class T>
void check_output(const Where& where, const S& sampler, const T* out, uint64_t n) {
  check_pointer(where, out, n);
  const Memory output = {out, n * sizeof(T)};
  require(!overlap(sampler.array(0), output) && !overlap(sampler.array(1), output),
          "tandem: the output overlaps the distribution's table or parameters");
}

// What every fill checks first. Returns the bits that its `n` elements take from `position` on.
template <class Where, class S>
Span check_fill(const Where& where, const S& sampler, uint64_t position, uint64_t n) {
  const Span span = checked_span<S>(position, n);
  sampler.check(n);
  for (unsigned i = 0; i < 2; ++i) {
    const void* array = sampler.array(i).first;
    require(array == nullptr || BackendOf<Where>::reaches(where, array),
            "tandem: the distribution's table or parameters are not in memory that this device can reach");
  }
  return span;
}

// Runs `action` only if `work` returns, and passes on its result, which may be void.
template <class Work, class Action>
auto on_success(const Work& work, const Action& action) {
  if constexpr (std::is_void_v<decltype(work())>) {
    work();
    action();
  } else {
    auto result = work();
    action();
    return result;
  }
}

}  // namespace tandem::detail
