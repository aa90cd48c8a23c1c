// What `tandem_random.Generator` holds and calls.
#pragma once

#include <optional>

#include "shared.hpp"
#include "view.hpp"

namespace tandem::python {

AnyGenerator parse_generator(const std::string& line);

class Stream {
 public:
  Stream(const std::string& line, unsigned threads)
      : state_(std::make_shared<Shared<AnyGenerator>>(parse_generator(line))), host_(cpu_device(threads)) {}

  Shared<AnyGenerator>& state() const { return *state_; }

  // The same generator, for an owner whose every draw must take the long way.
  Stream for_part() const {
    Stream other = *this;
    other.whole_ = false;
    return other;
  }

  // The arguments are the owner, a name, size, dtype, out, and the parameters. It serves plain numbers, into
  // `out` or a new array of one dimension, and hands the rest to the owner's `_draw_any`.
  nb::object draw(PyObject* const* arguments, size_t count);

  // `part` is None, or the shape, start, count and step of a slice. A parameter is a number, or a contiguous
  // array with an entry for each element of the whole.
  void fill(const char* name, nb::handle out, nb::handle part, const nb::tuple& parameters);

  // The first places of a permutation of `n`.
  void sample(nb::handle out, uint64_t n);

  // Indices by weight, without replacement.
  void sample_by_weight(nb::handle out, nb::handle weights);

 private:
  nb::object draw_new(std::string_view name, Type type, nb::handle size, uint64_t n,
                      const std::vector<Parameter>& numbers);
  void fill_singly(const char* name, const View& out, const std::vector<Parameter>& parameters,
                   const std::vector<Type>& types);

  std::shared_ptr<Shared<AnyGenerator>> state_;
  std::shared_ptr<Device> host_;
  bool whole_ = true;
};

}  // namespace tandem::python
