// Argument checks for code that runs both on the host and in kernels.
#pragma once

#include "tandem/base/compiler.hpp"

namespace tandem::detail {

#ifndef __CUDACC_RTC__
template <class Error>
[[noreturn]] TANDEM_NOINLINE void fail(const char* message) {
  throw Error(message);
}

#ifdef TANDEM_OPENMP_OFFLOAD
// g++ compiles for the card every function that a target region can reach, and the card has no exceptions. So
// a function that throws is reached through a pointer, which only the host sets, as the program starts.
template <auto Thrower>
struct ThrowerOnHost {
  static auto& pointer() {
    static decltype(Thrower) function = nullptr;
    return function;
  }
  static inline const bool is_set = (pointer() = Thrower, true);
  using Instantiates = std::integral_constant<const bool*, &is_set>;
};
#endif

// Calls a function that throws. In an OpenMP target region on a card it aborts.
template <auto Thrower, class... Arguments>
[[noreturn]] TANDEM_INLINE void throw_by(Arguments... arguments) {
#ifdef TANDEM_OPENMP_OFFLOAD
  if (const auto thrower = ThrowerOnHost<Thrower>::pointer()) thrower(arguments...);
  __builtin_abort();
#else
  Thrower(arguments...);
#endif
}
#endif

// The host throws unless `ok`. A kernel asserts; with NDEBUG it gets `ok` back and must still end.
template <class Error = std::invalid_argument>
TANDEM_FN bool require(bool ok, [[maybe_unused]] const char* message) {
#ifdef TANDEM_ON_DEVICE
  assert(ok);
#else
  if (TANDEM_RARELY(!ok)) throw_by<fail<Error> >(message);
#endif
  return ok;
}

// `error` says what is wrong with some arguments, or is null.
TANDEM_FN void throw_if(const char* error) { require(error == nullptr, error); }

// Selects a constructor that trusts its arguments.
struct Unchecked {};

}  // namespace tandem::detail
