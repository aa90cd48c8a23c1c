// What a `Generator` or a `Part` holds and calls.
#pragma once

#include <thread>

#include "output.hpp"

namespace tandem::python {

// The GIL guards all of it.
struct GeneratorState {
  AnyGenerator rng;
  uint64_t spawned = 0;
  std::shared_ptr<Device> host;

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

  template <class Draw>
  nb::object recorded(Output& output, const Draw& draw) const;

  std::shared_ptr<GeneratorState> state_;
  std::shared_ptr<const Block> block_;
};

}  // namespace tandem::python
