// Where a fill's values go.
//
// A sink has the traits of `Store`, `for_run`, `from`, `step`, `dense`, `packed` and `put`. With
// `takes_packets` it also has `address`, whose alignment decides where packets start, and `put_packet`. That
// and `packed` are called only if it is `dense`.
#pragma once

#include "tandem/base/packet.hpp"
#include "tandem/stream/region.hpp"

namespace tandem::detail {

// Into an array.
template <class T>
struct Store {
  using Element = T;
  static constexpr bool takes_packets = true;
  static constexpr bool rewritable = true;  // an element may be put twice, and the second counts

  T* out;
  int64_t stride;

  TANDEM_FN Store for_run(const Run& run) const { return {out + run.offset, stride}; }
  TANDEM_FN Store from(int64_t i) const { return {out + (i * stride), stride}; }
  TANDEM_FN int64_t step() const { return stride; }
  TANDEM_FN bool dense() const { return stride == 1; }
  TANDEM_FN Store packed() const { return {out, 1}; }
  TANDEM_FN uintptr_t address() const { return reinterpret_cast<uintptr_t>(out); }

  TANDEM_FN void put(int64_t i, T value) const {
#ifdef TANDEM_ON_DEVICE
    out[i * stride] = value;
#else
    copy_bytes(out + (i * stride), &value, sizeof(T));  // the caller's type may be another of the same layout
#endif
  }

  template <unsigned Count>
  TANDEM_FN void put_packet(int64_t i, const T (&values)[Count], bool evict) const {
    evict ? store_packet<true>(out + i, values) : store_packet(out + i, values);
  }
};

template <class T>
TANDEM_FN Store<T> store_to(T* out, int64_t stride) {
  return {out, stride};
}

// To `function(index, value)`.
template <class T, class Function>
struct Call {
  using Element = T;
  static constexpr bool takes_packets = false;
  static constexpr bool rewritable = false;

  Function function;
  uint64_t first;

  TANDEM_FN Call for_run(const Run& run) const { return {function, first + run.index}; }
  TANDEM_FN Call from(int64_t i) const { return {function, first + static_cast<uint64_t>(i)}; }
  static TANDEM_FN int64_t step() { return 1; }
  static TANDEM_FN bool dense() { return true; }
  TANDEM_FN Call packed() const { return *this; }

  TANDEM_ANY_CALLER
  template <class Value>
  TANDEM_FN void put(int64_t i, Value value) const {
    function(first + static_cast<uint64_t>(i), static_cast<T>(value));
  }
};

// To `out[i] = function(in[i], value)`, with the value as a `V`. Both arrays have one stride, and the entries
// of `in` are at least as large.
template <class T, class V, class Function, class In = T>
struct Combine {
  using Element = T;
  static constexpr bool takes_packets =
      sizeof(T) <= 8 && alignof(T) == sizeof(T) && std::is_trivially_copyable_v<T>;
  static constexpr bool rewritable = false;

  const In* in;
  T* out;
  int64_t stride;
  Function function;

  TANDEM_FN Combine for_run(const Run& run) const {
    return {in + run.offset, out + run.offset, stride, function};
  }
  TANDEM_FN Combine from(int64_t i) const { return for_run({0, i * stride}); }
  TANDEM_FN int64_t step() const { return stride; }
  TANDEM_FN Combine packed() const { return {in, out, 1, function}; }
  TANDEM_FN uintptr_t address() const { return reinterpret_cast<uintptr_t>(out); }

  // A packet must be aligned in both arrays.
  TANDEM_FN bool dense() const {
    constexpr size_t in_size = sizeof(In);
    constexpr size_t out_size = sizeof(T);
    return stride == 1 && ((reinterpret_cast<uintptr_t>(in) / (in_size / out_size)) - address()) % 16 == 0;
  }

  TANDEM_ANY_CALLER
  template <class Value>
  TANDEM_FN void put(int64_t i, Value value) const {
    out[i * stride] = function(in[i * stride], static_cast<V>(value));
  }

  TANDEM_ANY_CALLER
  template <class Value, unsigned Count>
  TANDEM_FN void put_packet(int64_t i, const Value (&values)[Count], bool /*evict*/) const {
    const Packet<In, Count> given = *reinterpret_cast<const Packet<In, Count>*>(in + i);
    Packet<T, Count> packet = [&] {
      if constexpr (std::is_same_v<In, T>) {
        return given;  // a user's type may have no default constructor
      } else {
        return Packet<T, Count>{};
      }
    }();
    TANDEM_UNROLL
    for (unsigned k = 0; k < Count; ++k) packet.item[k] = function(given.item[k], static_cast<V>(values[k]));
    store_packet<true>(out + i, packet.item);
  }
};

template <class Sink>
using SinkForRun = decltype(std::declval<const Sink&>().for_run(Run{}));

template <class T>
inline constexpr bool is_store = false;
template <class T>
inline constexpr bool is_store<Store<T>> = true;

}  // namespace tandem::detail
