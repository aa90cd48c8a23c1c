// A distribution's parameter in whatever form Python has it.
#pragma once

#include "view.hpp"

namespace tandem::python {

// Empty unless `value` is one real number, of Python or of NumPy.
std::optional<Number> number_of(nb::handle value);

// Anything else that has numbers. It keeps what its argument points at.
class ArrayParameter {
 public:
  // With `whole`, the entries are integers and must stay exact. `stream` is as for a `View`.
  ArrayParameter(nb::handle value, bool whole, void* stream);

  ArrayView entries() const;

  // The same, but an array on the host without axes is a number.
  Argument argument() const;

  // Null unless the array is on a card.
  const View* on_card() const { return view_ && !view_->on_host() ? &*view_ : nullptr; }

 private:
  void from_numpy(const nb::object& array, bool whole);

  std::optional<View> view_;
  std::vector<Number> numbers_;  // where NumPy has no type that holds them all
  Shape shape_;
  Slice::Steps strides_;
};

}  // namespace tandem::python
