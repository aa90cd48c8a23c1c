// What `tandem_random.Generator` holds and calls.
#pragma once

#include <optional>

#include "shared.hpp"
#include "view.hpp"

namespace tandem::python {

AnyGenerator parse_generator(const std::string& line);

class Stream : public Shared<AnyGenerator> {
 public:
  Stream(const std::string& line, unsigned threads)
      : Shared(parse_generator(line)), host_(cpu_device(threads)) {}

  // The short way, for plain numbers as parameters and None or a count as the size. Otherwise it returns
  // None.
  nb::object draw(const char* name, nb::handle dtype, nb::handle size, const nb::args& parameters);

  // `part` is None, or the shape, start, count and step of a slice. A parameter is a number, or a contiguous
  // array with an entry for each element of the whole.
  void fill(const char* name, nb::handle out, nb::handle part, const nb::tuple& parameters);

  // The first places of a permutation of `n`.
  void sample(nb::handle out, uint64_t n);

  // Indices by weight, without replacement.
  void sample_by_weight(nb::handle out, nb::handle weights);

 private:
  void fill_singly(const char* name, const View& out, const std::vector<Parameter>& parameters,
                   const std::vector<Type>& types);

  std::shared_ptr<Device> host_;
};

}  // namespace tandem::python
