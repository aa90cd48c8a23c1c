#include "generator_state.hpp"

#include "gil.hpp"

namespace tandem::python {
namespace {

// Calls a compiled method directly where it can, since Python's way to it shows in the time of a single
// value.
PyObject* call_method(nb::handle method) {
  if (!PyCFunction_Check(method.ptr())) return PyObject_CallNoArgs(method.ptr());
  const PyCFunction function = PyCFunction_GET_FUNCTION(method.ptr());
  PyObject* const self = PyCFunction_GET_SELF(method.ptr());
  const int convention = PyCFunction_GET_FLAGS(method.ptr());
  if (convention == METH_NOARGS) return function(self, nullptr);
  if (convention != (METH_VARARGS | METH_KEYWORDS)) return PyObject_CallNoArgs(method.ptr());
  static PyObject* const no_arguments = PyTuple_New(0);
  return reinterpret_cast<PyCFunctionWithKeywords>(reinterpret_cast<void (*)()>(function))(self, no_arguments,
                                                                                           nullptr);
}

}  // namespace

void GeneratorState::assign(const AnyGenerator& rng) {
  current() = rng;
  if (words_) words_->discard_buffer();
}

bitgen_t GeneratorState::raw_words() {
  if (!words_) words_ = std::make_unique<BitSource>(rng_);
  return BitSource::interface(words_.get());
}

void GeneratorState::share(nb::handle lock) {
  require<std::logic_error>(words_ != nullptr, "there are no raw words to share");
  nb::object acquire = lock.attr("acquire");
  nb::object release = lock.attr("release");
  if (acquire_.is_valid()) return;
  acquire_ = std::move(acquire);
  release_ = std::move(release);
}

void GeneratorState::undo() {
  AnyGenerator& rng = current();
  const LastDraw last = std::exchange(last_, {});
  if (last.thread == std::this_thread::get_id() && last.end == position_of(rng)) move_to(rng, last.start);
}

void GeneratorState::wait_for_raw_words() {
  checked(unless_exiting([&] { return call_method(acquire_); }));
  if (words_->hand_back()) ++turns_;
  checked(call_method(release_));
}

void GeneratorState::Turn::unlock(const std::function<void()>& work) {
  Turn& turn = *innermost;
  turn.has_moved = turn.has_moved || position_of(turn.state.rng_) != turn.start;
  // The wait comes outside the handler, where `unless_exiting` could not catch the end of the thread.
  std::exception_ptr error;
  try {
    without_gil(work);
  } catch (...) {
    error = std::current_exception();
  }
  if (!turn.has_moved) {
    turn.start = position_of(turn.state.current());
  } else if (error) {
    turn.state.current();  // the caller is about to move it back
  }
  if (error) std::rethrow_exception(error);
}

}  // namespace tandem::python
