// What the fills need from a back end, and from an output type.
#pragma once

#include <complex>
#include <concepts>
#include <memory>

#include "tandem/base/cxx20.hpp"
#include "tandem/stream/plan.hpp"

namespace tandem::detail {

// Each back end's header specialises this for the first argument of its fills, with:
//   Wait, Done                              the optional last argument of a fill, and what it returns
//   check(where)                            throws if a generator on the host cannot be used there now
//   is_host(where)                          whether fills there use the memory of `new` as well as any other
//   reaches(where, pointer)                 false if it is known that a fill there cannot use this memory
//   upload(where, data, bytes)              a copy that fills there can read, and its owner
//   download(where, to, from, bytes)        for a device: a copy to the host, which waits
//   nothing(where, wait)                    an empty fill
//   run(where, plan, region, sink, wait)    the elements of a region
//   has_tiles, run_tiles(...)               the same for a slice that gpu/tile_layout.hpp suits
//   in_groups(where, kernel, wait)          with tiles: a kernel whose groups need local memory, but no warps
//   each(where, count, function, wait)      `function(i)` for every i below `count`, in any order
template <class Where>
struct Backend;

template <class Where>
using BackendOf = Backend<std::decay_t<Where>>;
template <class Where>
using Wait = typename BackendOf<Where>::Wait;
template <class Where>
using Done = typename BackendOf<Where>::Done;

struct NoWait {};

template <class D>
concept Distribution = std::is_base_of_v<DistributionTag, D>;

// What a back end needs of an engine. engine/words.hpp explains chunks and blocks.
template <class E>
concept Engine = requires(const E& engine, Key key, typename E::template State<uint32_t> state) {
  { E::start(key, Wide<uint32_t>{}) } -> std::same_as<decltype(state)>;
  { E::next(state) } -> std::same_as<Block>;
  E::skip(state, uint32_t{});
  { E::split_key(key, Wide<uint32_t>{}) } -> std::same_as<Key>;
  { E::sub_key(key, Wide<uint32_t>{}) } -> std::same_as<Key>;
  { engine.with_key(key) } -> std::same_as<E>;
  { engine.log_chunk_length } -> std::convertible_to<uint32_t>;
  { E::seeks_by_stepping } -> std::convertible_to<bool>;
};

// What a back end needs of a sampler. stream/sampler.hpp explains each member.
template <class S>
concept ValidSampler = Distribution<S> && std::is_trivially_copyable_v<typename S::value_type> &&
                       (!S::can_miss || (S::values == 1 && requires { uint64_t{S::purpose}; }));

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

template <class Where>
void check_pointer(const Where& where, const void* pointer, size_t alignment, uint64_t n) {
  require(n == 0 || pointer != nullptr, "tandem: the array's pointer is null");
  require((reinterpret_cast<uintptr_t>(pointer) & (alignment - 1)) == 0,
          "tandem: the array's pointer is not aligned for its type");
  if (n != 0)
    require(BackendOf<Where>::reaches(where, pointer),
            "tandem: the array is not in memory that this device can reach");
}

template <class Where, class T>
void check_pointer(const Where& where, const T* pointer, uint64_t n) {
  check_pointer(where, pointer, alignof(T), n);
}

inline bool overlap(ByteRange a, ByteRange b) {
  const auto first = reinterpret_cast<uintptr_t>(a.first);
  const auto second = reinterpret_cast<uintptr_t>(b.first);
  return a.bytes != 0 && b.bytes != 0 &&
         (first < second ? second - first < a.bytes : first - second < b.bytes);
}

template <class T>
bool overlap(const T* a, const T* b, uint64_t n) {
  return overlap({a, n * sizeof(T)}, {b, n * sizeof(T)});
}

// The output must not overlap the sampler's arrays, since a retry reads its parameters after its first
// attempt is stored.
inline void check_no_overlap(ByteRange array, ByteRange output) {
  require(!overlap(array, output), "tandem: the output overlaps the distribution's table or parameters");
}

template <class Where, class S, class T>
void check_output(const Where& where, const S& sampler, const T* out, uint64_t n) {
  check_pointer(where, out, n);
  for (unsigned i = 0; i < S::array_count; ++i) check_no_overlap(sampler.array(i), {out, n * sizeof(T)});
}

template <class Where>
void check_array(const Where& where, ByteRange array) {
  require(array.first == nullptr || BackendOf<Where>::reaches(where, array.first),
          "tandem: the distribution's table or parameters are not in memory that this device can reach");
}

template <class Where, class S>
void check_arrays(const Where& where, const S& sampler) {
  for (unsigned i = 0; i < S::array_count; ++i) check_array(where, sampler.array(i));
}

// What every fill checks first. Returns the bits that its `n` elements take from `position` on.
template <class Where, ValidSampler S>
Span check_fill(const Where& where, const S& sampler, uint64_t position, uint64_t n) {
  const Span span = checked_span(layout_of<S>(), position, n);
  sampler.check(n);
  check_arrays(where, sampler);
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
