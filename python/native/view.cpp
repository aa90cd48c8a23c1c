#include "view.hpp"

#include "torch_tensor.hpp"

namespace tandem::python {
namespace {

// `kind` is one of NumPy's letters, or 'h' for bfloat16.
std::optional<Type> type_of_kind(char kind, size_t bytes) {
  if (kind == 'b' || kind == 'h')
    return bytes == (kind == 'b' ? 1 : 2) ? std::optional(kind == 'b' ? Type::boolean : Type::bf16)
                                          : std::nullopt;
  for (size_t i = 1; i < TYPES.size(); ++i) {
    if (TYPES[i].name[0] == kind && TYPES[i].size == bytes) return static_cast<Type>(i);
  }
  return std::nullopt;
}

Type known(std::optional<Type> type) {
  if (!type)
    throw TypeMismatch(
        "the array must hold bools, integers or floats of up to 64 bits, in native byte order");
  return *type;
}

void check_writable(bool writable) { require(writable, "out is read-only"); }

// A capsule from before DLPack 1.0 cannot say that it is read-only, as JAX's arrays are, so the array must
// say so itself.
bool says_it_is_writable(nb::handle array) {
  for (const char* name : {"__cuda_array_interface__", "__array_interface__"}) {
    const nb::object interface = nb::getattr(array, name, nb::none());
    if (!interface.is_none()) return !nb::cast<bool>(nb::bool_(interface["data"][1]));
  }
  return false;
}

// For the libraries that have no exchange interface.
std::optional<void*> current_stream_of(nb::handle array, int ordinal) {
  const nb::handle cupy = loaded_module("cupy");
  if (cupy.is_valid() && nb::isinstance(array, cupy.attr("ndarray")))
    return PyLong_AsVoidPtr(
        nb::object(cupy.attr("cuda").attr("get_current_stream")(ordinal).attr("ptr")).ptr());
  if (!torch::is_tensor(array)) return std::nullopt;
  return PyLong_AsVoidPtr(
      nb::object(loaded_module("torch").attr("cuda").attr("current_stream")(ordinal).attr("cuda_stream"))
          .ptr());
}

bool is_card(int device_type) { return device_type == kDLCUDA || device_type == kDLCUDAManaged; }

}  // namespace

std::optional<Type> type_of(PyArray_Descr* dtype) {
  if (!PyArray_ISNBO(dtype->byteorder) || PyDataType_ISUSERDEF(dtype)) return std::nullopt;
  return type_of_kind(dtype->kind, static_cast<size_t>(PyDataType_ELSIZE(dtype)));
}

void check_unmasked(nb::handle array) {
  if (!PyArray_Check(array.ptr()) || PyArray_CheckExact(array.ptr())) return;
  const nb::handle masks = loaded_module("numpy.ma");
  if (masks.is_valid() && masks.attr("is_masked")(array).is(Py_True))
    throw TypeMismatch(
        "this array has masked entries, and the mask would be ignored; use its filled() or its data");
}

View::View(nb::handle array, bool writing, void* stream) : owner_(nb::borrow(array)) {
  if (PyArray_Check(array.ptr())) {
    check_unmasked(array);
    from_numpy(reinterpret_cast<PyArrayObject*>(array.ptr()), writing);
    return;
  }
  if (torch::is_tensor(array)) {
    tensor_ = array;
    torch::check_plain(array, writing);
  }
  if (!from_buffer(array, writing) && !from_exchange(array)) from_capsule(array, writing, stream);
  if (tensor_.is_valid()) torch::check_storage(array, entries().memory());
}

View::View(nb::handle tensor, NewTensor /*tag*/) : owner_(nb::borrow(tensor)) {
  require(torch::is_tensor(tensor), "out must be a tensor");
  if (!from_exchange(tensor)) from_capsule(tensor, false, nullptr);
}

void View::mark_written() const {
  if (tensor_.is_valid()) torch::mark_written(tensor_);
}

void View::from_numpy(PyArrayObject* array, bool writing) {
  check_writable(!writing || PyArray_ISWRITEABLE(array));
  data = PyArray_DATA(array);
  type = known(type_of(PyArray_DESCR(array)));
  shape.assign(PyArray_DIMS(array), PyArray_DIMS(array) + PyArray_NDIM(array));
  require(PyArray_ISALIGNED(array), "the array's elements are not aligned");
  strides.resize(shape.size());
  for (size_t i = 0; i < shape.size(); ++i)
    strides[i] = PyArray_STRIDES(array)[i] >> detail::lowest_bit(size_of(type));
}

bool View::from_buffer(nb::handle array, bool writing) {
  if (PyObject_CheckBuffer(array.ptr()) == 0) return false;
  PyObject* buffer = PyMemoryView_FromObject(array.ptr());
  // CuPy and JAX offer a buffer for arrays on the host alone.
  if (buffer == nullptr &&
      PyObject_HasAttrString(reinterpret_cast<PyObject*>(Py_TYPE(array.ptr())), "__dlpack__") != 0) {
    PyErr_Clear();
    return false;
  }
  owner_ = checked(PyArray_FROM_O(checked(buffer).ptr()));
  from_numpy(reinterpret_cast<PyArrayObject*>(owner_.ptr()), writing);
  return true;
}

// Its tensors cannot say that they are read-only, so it serves PyTorch alone, whose tensors never are.
bool View::from_exchange(nb::handle array) {
  if (!torch::is_tensor(array) || torch::exchange() == nullptr) return false;
  const DLPackExchangeAPI& exchange = *torch::exchange();
  DLTensor tensor;
  if (exchange.dltensor_from_py_object_no_sync(array.ptr(), &tensor) != 0) throw nb::python_error();
  from_tensor(tensor);
  if (!on_host() &&
      exchange.current_work_stream(tensor.device.device_type, ordinal, &own_stream.emplace()) != 0)
    throw nb::python_error();
  return true;
}

void View::from_capsule(nb::handle array, bool writing, void* stream) {
  if (!nb::hasattr(array, "__dlpack__"))
    throw TypeMismatch(std::string("out must be an array, not ") + Py_TYPE(array.ptr())->tp_name);
  nb::dict options;
  const nb::object device = array.attr("__dlpack_device__")();
  if (is_card(nb::cast<int>(nb::int_(device[0])))) {
    own_stream = current_stream_of(array, nb::cast<int>(device[1]));
    constexpr uintptr_t legacy_default_stream = 1;
    options["stream"] =
        std::max(reinterpret_cast<uintptr_t>(own_stream.value_or(stream)), legacy_default_stream);
  }
  try {
    owner_ = array.attr("__dlpack__")(
        nb::arg("max_version") = nb::make_tuple(DLPACK_MAJOR_VERSION, DLPACK_MINOR_VERSION), **options);
  } catch (nb::python_error& error) {
    // DLPack asks a consumer to try again so, for producers from before its version 1.
    if (!error.matches(PyExc_TypeError)) throw;
    owner_ = array.attr("__dlpack__")(**options);
  }
  // The capsule is not consumed, so it frees the tensor when it goes.
  if (PyCapsule_IsValid(owner_.ptr(), "dltensor") != 0) {
    check_writable(!writing || tensor_.is_valid() || says_it_is_writable(array));
    from_tensor(
        static_cast<const DLManagedTensor*>(PyCapsule_GetPointer(owner_.ptr(), "dltensor"))->dl_tensor);
    return;
  }
  const auto* managed =
      static_cast<const DLManagedTensorVersioned*>(PyCapsule_GetPointer(owner_.ptr(), "dltensor_versioned"));
  if (managed == nullptr) throw nb::python_error();
  require(managed->version.major == DLPACK_MAJOR_VERSION,
          "the array's library has a later version of DLPack");
  check_writable(!writing ||
                 (managed->flags & (DLPACK_FLAG_BITMASK_READ_ONLY | DLPACK_FLAG_BITMASK_IS_COPIED)) == 0);
  from_tensor(managed->dl_tensor);
}

void View::from_tensor(const DLTensor& tensor) {
  // Pinned memory is the host's.
  require(is_card(tensor.device.device_type) || tensor.device.device_type == kDLCPU ||
              tensor.device.device_type == kDLCUDAHost,
          "the array must be on the CPU or on a CUDA device");
  if (is_card(tensor.device.device_type)) ordinal = tensor.device.device_id;
  static_assert(kDLInt == 0 && kDLUInt == 1 && kDLFloat == 2 && kDLBfloat == 4 && kDLBool == 6);
  const char kind =
      tensor.dtype.code <= kDLBool && tensor.dtype.lanes == 1 ? "iuf?h?b"[tensor.dtype.code] : '?';
  type = known(type_of_kind(kind, tensor.dtype.bits / 8U));
  data = static_cast<char*>(tensor.data) + tensor.byte_offset;
  require(reinterpret_cast<uintptr_t>(data) % size_of(type) == 0, "the array's elements are not aligned");
  shape.assign(tensor.shape, tensor.shape + tensor.ndim);
  strides.resize(shape.size());
  for (int64_t i = tensor.ndim, packed = 1; i-- > 0; packed *= tensor.shape[i])
    strides[i] = tensor.strides == nullptr ? packed : tensor.strides[i];
}

}  // namespace tandem::python
