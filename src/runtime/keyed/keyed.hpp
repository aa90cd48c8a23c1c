// Pure functions of a key, which PyTorch's operators and JAX's foreign function both call.
//
// A key stands for a `Rng` at position 0, with K = 32. Keys on a card are read by the kernel, and never by
// the host, so a captured graph follows them.
#pragma once

#include "runtime/request.hpp"
#include "tandem/cpu/driver.hpp"

namespace tandem::runtime {

// An array that is written. It owns nothing.
struct OutputView {
  void* data;
  Type type;
  std::span<const uint64_t> shape;
  std::span<const int64_t> strides;
};

// | `name`             | `arguments`      | Each key's row of `out`                                       |
// |--------------------|------------------|---------------------------------------------------------------|
// | a distribution's   | its parameters   | the key's first draw                                          |
// | "integers"         | low, high        | that of "uniform_int", but without `high` itself              |
// | "split", "sub"     | the index        | the child's four words; a negative number is taken mod 2^64   |
// | "sample"           | n                | along the last axis, the start of one permutation after another |
// | "weighted_sample"  | the weights      | different indices, as int64                                   |
// | "categorical"      | see tokens.hpp   | tokens, as int64                                              |
// | "dropout"          | x, p             | see keyed/elementwise.hpp; `x` is laid out as `out` is        |
// | "round_stochastic" | x                | likewise                                                      |
struct KeyedCall {
  std::string_view name;
  ArrayView keys;  // 32-bit words in C order, four along the last axis; the others broadcast to `out`'s first
  std::span<const Argument> arguments;
  OutputView out;

  // Unless these are empty, `out` is one block of a larger array. They are for its last axes. Keys and
  // parameters are still those of the larger array.
  std::span<const uint64_t> whole, start;

  Device* card;  // null where `out` is on the host
  Cpu host;
};

void run_keyed(const KeyedCall& call);

// Throws what a call would, as far as the type of `out` shows it, and those arguments that are known numbers.
void check_keyed(std::string_view name, Type type, std::span<const std::optional<Number>> known);

}  // namespace tandem::runtime
