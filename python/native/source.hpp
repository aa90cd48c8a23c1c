// What a `Generator`, a `Part` or a `Batch` holds and calls.
#pragma once

#include <thread>

#include "order.hpp"
#include "rows.hpp"

namespace tandem::python {

// The GIL guards all of it.
struct GeneratorState {
  AnyGenerator rng;
  uint64_t spawned = 0;
  std::shared_ptr<Device> host;
  unsigned threads = 1;

  // The last draw, so that it can be undone. It names no thread if another draw began while it ran.
  struct LastDraw {
    std::thread::id thread;
    uint64_t start = 0, end = 0;
  } last = {};
  uint64_t turns = 0;  // how many draws have begun
};

class Source {
 public:
  Source(const std::string& line, unsigned threads);

  GeneratorState& state() const { return *state_; }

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

  // The first places of a permutation of `n`.
  nb::object sample(uint64_t n, nb::handle size, nb::handle out) const;

  // Reorders a list, or a writable NumPy array of one axis without gaps, as a permutation of
  // its length.
  void shuffle(nb::handle items) const;

  // Indices by weight, without replacement.
  nb::object sample_by_weight(nb::handle weights, nb::handle size) const;

  nb::object bytes(uint64_t length) const;

  // For a call that fails after this thread's last draw. It moves the generator back, unless it has moved
  // since.
  void undo() const;

  // The saved lines of the next children.
  std::vector<std::string> spawn(uint64_t count) const;

 private:
  struct Block {
    Shape whole, count, shape;
    Slice slice;
  };

  nb::object draw_rows(DistributionId id, std::span<PyObject* const> arguments, bool excludes_last) const;

  Permutation draw_permutation(uint64_t n) const;

  Source() = default;

  template <class Draw>
  nb::object recorded(Output& output, const Draw& draw) const;

  std::shared_ptr<GeneratorState> state_;
  std::shared_ptr<const Block> block_;
  std::shared_ptr<const BatchIndices> batch_;
};

}  // namespace tandem::python
