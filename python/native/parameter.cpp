#include "parameter.hpp"

#include <numpy/arrayscalars.h>

#include "torch_tensor.hpp"

namespace tandem::python {
namespace {

PyArrayObject* as_array(const nb::object& object) { return reinterpret_cast<PyArrayObject*>(object.ptr()); }

Number integer_of(nb::handle integer) {
  int overflow = 0;
  const int64_t small = PyLong_AsLongLongAndOverflow(integer.ptr(), &overflow);
  if (overflow == 0) return small;
  if (int64_t high = 0; nb::try_cast(integer >> nb::int_(64), high))
    return (Int128{high} << 64) + PyLong_AsUnsignedLongLongMask(integer.ptr());
  const double real = PyLong_AsDouble(integer.ptr());
  if (PyErr_Occurred() == nullptr) return real;
  PyErr_Clear();
  return overflow * HUGE_VAL;
}

[[noreturn]] void throw_not_real(nb::handle what) {
  const std::string name = nb::str(what).c_str();
  throw TypeMismatch("a parameter must be a real number or an array of them" +
                     (name.starts_with("complex") ? ", and must not be complex" : ", not " + name));
}

// NumPy converts what is on the host, but for PyTorch's tensors, which need checks of their own.
bool needs_dlpack(nb::handle value) {
  if (PyArray_Check(value.ptr()) || PyList_CheckExact(value.ptr()) || PyTuple_CheckExact(value.ptr()))
    return false;
  if (torch::is_tensor(value)) return true;
  return nb::hasattr(value, "__dlpack_device__") &&
         (!nb::hasattr(value, "__array__") ||
          nb::cast<int>(nb::int_(value.attr("__dlpack_device__")()[0])) != kDLCPU);
}

// A subclass of NumPy's array may refuse to be a plain number, as one with a unit does.
void check_converts(nb::handle value) {
  auto* array = reinterpret_cast<PyArrayObject*>(value.ptr());
  if (!PyArray_Check(value.ptr()) || PyArray_CheckExact(value.ptr()) || PyArray_NDIM(array) != 0) return;
  if (PyArray_ISINTEGER(array)) checked(PyNumber_Long(value.ptr()));
  if (PyArray_ISFLOAT(array)) checked(PyNumber_Float(value.ptr()));
}

// The same array with one entry along each axis that is broadcast.
nb::object without_repeats(const nb::object& array) {
  nb::list index;
  for (int i = 0; i < PyArray_NDIM(as_array(array)); ++i)
    index.append(PyArray_STRIDE(as_array(array), i) == 0 ? nb::slice(1)
                                                         : nb::slice(nb::none(), nb::none(), nb::none()));
  index.append(nb::ellipsis());
  return array[nb::tuple(index)];
}

// A list of plain floats, or of plain integers that fit 64 bits, as an array. NumPy takes several times as
// long over it. It is null for anything else.
nb::object array_of_plain_list(nb::handle value) {
  if (!PyList_CheckExact(value.ptr()) || PyList_GET_SIZE(value.ptr()) == 0) return {};
  const npy_intp count = PyList_GET_SIZE(value.ptr());
  const PyTypeObject* type = Py_TYPE(PyList_GET_ITEM(value.ptr(), 0));
  if (type != &PyFloat_Type && type != &PyLong_Type) return {};
  nb::object array = checked(PyArray_SimpleNew(1, &count, type == &PyFloat_Type ? NPY_FLOAT64 : NPY_INT64));
  void* entries = PyArray_DATA(as_array(array));
  int overflow = 0;
  for (npy_intp i = 0; i < count; ++i) {
    PyObject* item = PyList_GET_ITEM(value.ptr(), i);
    if (Py_TYPE(item) != type) return {};
    if (type == &PyFloat_Type) {
      static_cast<double*>(entries)[i] = PyFloat_AS_DOUBLE(item);
    } else {
      static_cast<int64_t*>(entries)[i] = PyLong_AsLongLongAndOverflow(item, &overflow);
      if (overflow != 0) return {};
    }
  }
  return array;
}

}  // namespace

std::optional<Number> number_of(nb::handle value) {
  PyObject* object = value.ptr();
  if (PyFloat_Check(object)) return PyFloat_AS_DOUBLE(object);
  if (PyLong_Check(object)) return integer_of(value);
  if (PyArray_IsScalar(object, Bool)) return PyArrayScalar_VAL(object, Bool);
  if (PyArray_IsScalar(object, Integer) && !PyArray_IsScalar(object, Timedelta))
    return integer_of(checked(PyNumber_Index(object)));
  if (!PyArray_IsScalar(object, Floating)) return std::nullopt;
  const double real = PyFloat_AsDouble(object);
  // A long double may hold a whole number that a double cannot.
  if (PyArray_IsScalar(object, LongDouble) && std::abs(real) >= 0x1p53 && std::abs(real) <= 0x1p64)
    return integer_of(checked(PyNumber_Long(object)));
  return real;
}

ArrayParameter::ArrayParameter(nb::handle value, bool whole, void* stream) {
  if (needs_dlpack(value)) {
    view_.emplace(value, false, stream);
    shape_ = view_->shape;
    strides_ = view_->strides;
    return;
  }
  if (const nb::object plain = array_of_plain_list(value); plain.is_valid()) {
    from_numpy(plain, whole);
    return;
  }
  check_unmasked(value);
  check_converts(value);
  nb::object array = checked(PyArray_FROM_OF(value.ptr(), NPY_ARRAY_ENSUREARRAY));
  // NumPy makes floats of a list such as [-1, 2**63], and rounds them.
  if (whole && PyArray_ISFLOAT(as_array(array)) &&
      (PyList_Check(value.ptr()) || PyTuple_Check(value.ptr()) || PyRange_Check(value.ptr())))
    array = checked(PyArray_FROM_OT(value.ptr(), NPY_OBJECT));
  from_numpy(array, whole);
}

void ArrayParameter::from_numpy(const nb::object& array, bool whole) {
  PyArrayObject* given = as_array(array);
  if (!PyArray_ISOBJECT(given) && !std::string_view("biuf").contains(PyArray_DESCR(given)->kind))
    throw_not_real(array.attr("dtype"));
  shape_.assign(PyArray_DIMS(given), PyArray_DIMS(given) + PyArray_NDIM(given));
  if (type_of(PyArray_DESCR(given)) && PyArray_ISALIGNED(given)) {
    strides_ = view_.emplace(array, false).strides;
    return;
  }

  int type = PyArray_TYPE(given);
  if (type == NPY_LONGDOUBLE) type = whole ? NPY_OBJECT : NPY_DOUBLE;
  const nb::object packed = checked(
      PyArray_FROM_OTF(without_repeats(array).ptr(), type, NPY_ARRAY_CARRAY_RO | NPY_ARRAY_FORCECAST));
  strides_.assign(shape_.size(), 0);
  for (int i = 0; i < PyArray_NDIM(given); ++i) {
    if (PyArray_DIM(as_array(packed), i) != 1)
      strides_[i] = PyArray_STRIDE(as_array(packed), i) / PyArray_ITEMSIZE(as_array(packed));
  }
  if (type != NPY_OBJECT) {
    view_.emplace(packed, false);
    return;
  }
  for (PyObject* entry :
       std::span(static_cast<PyObject**>(PyArray_DATA(as_array(packed))), PyArray_SIZE(as_array(packed)))) {
    // Among floats, NumPy reads None as NaN.
    const std::optional<Number> number = entry == Py_None && !whole ? Number(std::nan("")) : number_of(entry);
    if (!number) throw_not_real(nb::handle(entry).type().attr("__name__"));
    numbers_.push_back(*number);
  }
}

ArrayView ArrayParameter::entries() const {
  return view_ ? ArrayView{view_->data, view_->type, shape_, strides_, !view_->on_host()}
               : ArrayView{numbers_.data(), std::nullopt, shape_, strides_};
}

Argument ArrayParameter::argument() const {
  const ArrayView all = entries();
  return shape_.empty() && !all.on_device ? Argument(all.first()) : all;
}

}  // namespace tandem::python
