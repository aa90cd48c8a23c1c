// Python's and NumPy's interfaces, as every file of the module includes them.
#pragma once

#include <nanobind/nanobind.h>

#define NPY_NO_DEPRECATED_API NPY_2_0_API_VERSION
#define NPY_TARGET_VERSION NPY_2_0_API_VERSION
#define PY_ARRAY_UNIQUE_SYMBOL tandem_numpy_api
#ifndef TANDEM_IMPORTS_NUMPY
#define NO_IMPORT_ARRAY
#endif
#include <numpy/arrayobject.h>

#include "runtime/request.hpp"

namespace tandem::python {

namespace nb = nanobind;
using namespace runtime;
using detail::require;

// Takes a new reference that one of Python's functions has returned, or throws its error.
template <class Object>
nb::object checked(Object* result) {
  if (result == nullptr) throw nb::python_error();
  return nb::steal(reinterpret_cast<PyObject*>(result));
}

// A module if the program has imported it, and else null. We import no array library but NumPy.
inline nb::handle loaded_module(const char* name) {
  return PyDict_GetItemString(PyImport_GetModuleDict(), name);
}

}  // namespace tandem::python
