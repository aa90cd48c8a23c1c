// Letting go of the GIL during long work.
//
// A draw moves its generator under the GIL, and then fills without it. See `run_unlocked`, and
// generator_state.hpp.
#pragma once

#include <cxxabi.h>

#include "python.hpp"

namespace tandem::python {

// An `Unlock`.
void without_gil(const std::function<void()>& work);

// For a device's `poll`. It runs Python's signal handlers a few times a second, and throws what they raise.
const std::function<void()>* signal_poll();

[[noreturn]] void sleep_for_ever();

// Once the interpreter is ending, it stops a daemon thread that wants the GIL by unwinding its stack, which
// aborts the process at the first frame that allows no exception. Such a thread sleeps instead, as it does
// from Python 3.14 on.
template <class Work>
auto unless_exiting(const Work& work) {
  try {
    return work();
  } catch (abi::__forced_unwind&) {
    sleep_for_ever();
  }
}

}  // namespace tandem::python
