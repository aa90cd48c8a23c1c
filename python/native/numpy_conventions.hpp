// Where NumPy's methods raise other exceptions, or return other scalars, than the run-time layer would give.
#pragma once

#include "python.hpp"

namespace tandem::python {

inline bool is_integers(DistributionId id) {
  static const DistributionId integers = distribution_named("uniform_int");
  return id == integers;
}

// A single value is a Python number, but `integers` gives one only for the `dtype` `int` or `bool`.
inline bool gives_numpy_scalar(DistributionId id, nb::handle dtype) {
  return is_integers(id) && !dtype.is(nb::handle(&PyLong_Type)) && !dtype.is(nb::handle(&PyBool_Type));
}

// Throws what NumPy does in place of `refusal`, or returns if that is the same. Programs catch these types,
// and some match the words for a size or an empty range of integers.
inline void throw_as_numpy(const std::invalid_argument& refusal, const Request& request) {
  const std::string message = refusal.what();
  if (request.distribution == distribution_named("uniform") && message.contains("must be finite"))
    throw std::overflow_error(message);
  if (message.contains("does not broadcast to"))
    throw std::invalid_argument("Output size " + text_of(request.shape) +
                                " is not compatible with the parameters; " + message);
  if (is_integers(request.distribution) && message.contains("low must be below high")) {
    const auto* low = std::get_if<Number>(&request.parameters.front());
    const bool from_zero = low != nullptr && low->text() == "0";
    const char* half_open = from_zero ? "high <= 0" : "low >= high";
    const char* closed = from_zero ? "high < 0" : "low > high";
    throw std::invalid_argument(message + "; here " + (request.excludes_last ? half_open : closed));
  }
}

}  // namespace tandem::python
