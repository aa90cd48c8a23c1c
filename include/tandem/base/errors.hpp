// Argument checks for code that runs both on the host and in kernels.
#pragma once

#include "tandem/base/compiler.hpp"

namespace tandem::detail {

#ifndef __CUDACC_RTC__
template <class Error>
[[noreturn]] TANDEM_NOINLINE void fail(const char* message) {
  throw Error(message);
}
#endif

// The host throws unless `ok`. A kernel asserts; with NDEBUG it gets `ok` back and must still end.
template <class Error = std::invalid_argument>
TANDEM_FN bool require(bool ok, [[maybe_unused]] const char* message) {
#ifdef TANDEM_ON_DEVICE
  assert(ok);
#else
  if (TANDEM_RARELY(!ok)) fail<Error>(message);
#endif
  return ok;
}

// `error` says what is wrong with some arguments, or is null.
TANDEM_FN void throw_if(const char* error) { require(error == nullptr, error); }

// Selects a constructor that trusts its arguments.
struct Unchecked {};

}  // namespace tandem::detail
