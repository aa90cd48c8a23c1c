// A state that Python's threads may share.
#pragma once

#include <nanobind/nanobind.h>

#include <mutex>
#include <sstream>

#include "tandem/state_io.hpp"

namespace tandem::python {

template <class State>
class Shared {
 public:
  explicit Shared(const State& state) : state_(state) {}

  // Runs `work(state)` alone. It must not touch Python: the GIL is let go for more than a few `values`, and
  // to wait.
  template <class Work>
  auto with(uint64_t values, const Work& work) {
    if (values < 2048 && mutex_.try_lock()) {
      const std::scoped_lock lock(std::adopt_lock, mutex_);
      return work(state_);
    }
    const nanobind::gil_scoped_release release;
    const std::scoped_lock lock(mutex_);
    return work(state_);
  }

  State get() {
    return with(0, [](const State& state) { return state; });
  }

  void set(const State& other) {
    with(0, [&](State& state) { state = other; });
  }

 private:
  State state_;
  std::mutex mutex_;
};

template <class State>
std::string line_of(const State& state) {
  std::ostringstream out;
  out << state;
  return out.str();
}

// Whether `line` is a saved state of this type, and nothing more.
template <class State>
bool read_line(const std::string& line, State& state) {
  std::istringstream in(line);
  std::string rest;
  return in >> state && !(in >> rest);
}

}  // namespace tandem::python
