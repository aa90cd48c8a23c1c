// The class between `numpy.random.Generator` and ours.
//
// Earlier versions had no such base, so their pickles of protocols 0 and 1 call `object.__new__(Generator)`.
// Python allows that only if the nearest compiled class has the `tp_new` of `object`, as this one does.
#pragma once

#include "python.hpp"

namespace tandem::python {

class NumpyBase {
 public:
  static nb::object make_class() {
    nb::object base = nb::module_::import_("numpy.random").attr("Generator");
    numpy_class = reinterpret_cast<PyTypeObject*>(base.ptr());
    if (numpy_class->tp_clear == nullptr || nb::hasattr(base, "__pyx_vtable__"))
      throw nb::import_error("this version of NumPy has a Generator that tandem_random cannot derive from");
    PyType_Slot slots[] = {{Py_tp_new, reinterpret_cast<void*>(PyBaseObject_Type.tp_new)},
                           {Py_tp_init, reinterpret_cast<void*>(initialize)},
                           {}};
    PyType_Spec spec{"tandem_random._native.NumpyBase", 0, 0, Py_TPFLAGS_DEFAULT | Py_TPFLAGS_BASETYPE,
                     slots};
    return checked(PyType_FromSpecWithBases(&spec, base.ptr()));
  }

 private:
  // NumPy's own `tp_new` only sets the object's members to None. Its `tp_clear` does the same, and accepts
  // the null pointers that `object` leaves there.
  static int initialize(PyObject* self, PyObject* arguments, PyObject* keywords) {
    numpy_class->tp_clear(self);
    return numpy_class->tp_init(self, arguments, keywords);
  }

  static inline PyTypeObject* numpy_class = nullptr;
};

}  // namespace tandem::python
