#include "gil.hpp"

#include <unistd.h>

#include <chrono>

namespace tandem::python {
namespace {

using Clock = std::chrono::steady_clock;

// Taking the GIL may mean a wait for another thread, so it is not taken often.
constexpr auto POLL_INTERVAL = std::chrono::milliseconds(100);

// This thread's, while it does not hold the GIL.
class Released {
 public:
  Released() : outer_(std::exchange(current, this)), state_(PyEval_SaveThread()) {}
  Released(const Released&) = delete;
  Released& operator=(const Released&) = delete;
  ~Released() {
    take_gil();
    current = outer_;
  }

  static void poll() {
    if (current == nullptr) return;
    const Clock::time_point now = Clock::now();
    if (current->next_poll_ != Clock::time_point() && now < current->next_poll_) return;
    if (std::exchange(current->next_poll_, now + POLL_INTERVAL) != Clock::time_point())
      current->check_signals();
  }

 private:
  void take_gil() const {
    unless_exiting([&] { PyEval_RestoreThread(state_); });
  }

  // A handler may draw too, and then holds the GIL.
  void check_signals() {
    take_gil();
    current = nullptr;
    const std::exception_ptr error =
        PyErr_CheckSignals() != 0 ? std::make_exception_ptr(nb::python_error()) : nullptr;
    current = this;
    state_ = PyEval_SaveThread();
    if (error) std::rethrow_exception(error);
  }

  static inline thread_local Released* current = nullptr;

  Released* outer_;
  PyThreadState* state_;
  Clock::time_point next_poll_;  // unset until the first poll, so that a short fill never reads the clock
};

}  // namespace

void without_gil(const std::function<void()>& work) {
  const Released released;
  work();
}

const std::function<void()>* signal_poll() {
  static const auto* const poll =
      new std::function<void()>(Released::poll);  // a thread may use it while the process ends
  return poll;
}

void sleep_for_ever() {
  for (;;) pause();
}

}  // namespace tandem::python
