// What a `Generator`, a `BitGenerator`, a `Part` or a `Batch` holds and calls.
#pragma once

#include "generator_state.hpp"
#include "order.hpp"
#include "rows.hpp"

namespace tandem::python {

class Source {
 public:
  Source(const AnyGenerator& rng, unsigned threads);

  GeneratorState& state() const { return *state_; }
  unsigned threads() const { return threads_; }

  // The same generator, with another limit on the threads of a fill.
  Source with_threads(unsigned threads) const;

  // Another generator, with this one's threads.
  Source child(const AnyGenerator& rng) const;

  // The same generator, for a block of a larger array. `shape` is the block's, without the axes that an
  // integer picked.
  Source part(const Shape& whole, const Shape& start, const Shape& count, const Slice::Steps& step,
              const Shape& shape) const;

  // Rows whose parent has this generator's key. They have a position of their own, which starts at 0.
  Source rows(BatchIndices batch) const;

  // The key of each of those rows, for indices on the host.
  nb::object keys() const;

  // It moves the generator as a permutation does. With it comes the saved line from before.
  std::pair<std::string, Order> order(uint64_t n) const;

  // The arguments are a distribution's number, size, dtype, out, and the parameters.
  nb::object draw(std::span<PyObject* const> arguments, bool excludes_last) const;

  // `values` are the logits and the four options. `size` is the tokens' whole shape, or None for one number.
  nb::object categorical(const std::vector<nb::handle>& values, nb::handle size, nb::handle out) const;

  // The first places of a permutation of `n`.
  nb::object sample(uint64_t n, nb::handle size, nb::handle out) const;

  // Reorders a list, or each slice of a writable NumPy array along `axis`, as successive permutations.
  void shuffle_slices(nb::handle array, int axis) const;

  // Indices by weight, without replacement.
  nb::object sample_by_weight(nb::handle weights, nb::handle size) const;

  nb::object bytes(uint64_t length) const;

  // The next children.
  std::vector<Source> spawn(uint64_t count) const;

 private:
  struct Block {
    Shape whole, count, shape;
    Slice slice;
  };

  nb::object draw_rows(DistributionId id, std::span<PyObject* const> arguments, bool excludes_last) const;

  Source() = default;

  template <class Draw>
  nb::object recorded(Output& output, const Draw& draw) const;

  nb::object serve(const Request& request, Output& output) const;

  std::shared_ptr<GeneratorState> state_;
  std::shared_ptr<Device> host_;
  unsigned threads_ = 1;
  std::shared_ptr<const Block> block_;
  std::shared_ptr<const BatchIndices> batch_;
};

}  // namespace tandem::python
