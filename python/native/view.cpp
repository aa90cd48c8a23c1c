#include "view.hpp"

#include <algorithm>
#include <cstring>

namespace tandem::python {
namespace {

Type type_of(char kind, size_t bytes) {
  const std::string name =
      kind == '?' ? "bool"
                  : (kind == 'b' ? std::string("bf") : std::string(1, kind)) + std::to_string(8 * bytes);
  const auto* found = std::find(std::begin(TYPE_NAMES), std::end(TYPE_NAMES), name);
  if (found == std::end(TYPE_NAMES))
    throw nb::type_error(
        "the array must hold bools, integers or floats of up to 64 bits, in native byte order");
  return static_cast<Type>(found - std::begin(TYPE_NAMES));
}

// From a format of Python's `struct` module.
char kind_of(std::string_view format) {
  if (format.size() == 2 && std::strchr("@=<", format[0]) != nullptr) format.remove_prefix(1);
  if (format.size() != 1) return 'x';
  if (std::strchr("efd", format[0]) != nullptr) return 'f';
  if (std::strchr("bhilqn", format[0]) != nullptr) return 'i';
  if (std::strchr("BHILQN", format[0]) != nullptr) return 'u';
  return format[0] == '?' ? '?' : 'x';
}

[[noreturn]] void refuse_read_only() { throw nb::value_error("out is read-only"); }

}  // namespace

View::View(nb::handle array, bool writable) {
  if (PyObject_CheckBuffer(array.ptr()) != 0) {
    from_buffer(array, writable);
    return;
  }
  const nb::object capsule = nb::getattr(array.type(), "__dlpack_c_exchange_api__", nb::none());
  const auto* exchange =
      PyCapsule_IsValid(capsule.ptr(), "dlpack_exchange_api") != 0
          ? static_cast<const dlpack::Exchange*>(PyCapsule_GetPointer(capsule.ptr(), "dlpack_exchange_api"))
          : nullptr;
  if (exchange != nullptr && exchange->major == 1 && exchange->view != nullptr) {
    from_exchange(array, *exchange, writable);
  } else {
    from_capsule(array, writable);
  }
}

void View::from_buffer(nb::handle array, bool writable) {
  if (PyObject_GetBuffer(array.ptr(), &buffer_, PyBUF_RECORDS_RO) != 0) {
    // CuPy and JAX offer a buffer for arrays on the host alone.
    if (nb::hasattr(array, "__array_interface__") || !nb::hasattr(array, "__dlpack__"))
      throw nb::python_error();
    PyErr_Clear();
    from_capsule(array, writable);
    return;
  }
  if (writable && buffer_.readonly != 0) refuse_read_only();
  data = buffer_.buf;
  type = type_of(kind_of(buffer_.format), static_cast<size_t>(buffer_.itemsize));
  shape.assign(buffer_.shape, buffer_.shape + buffer_.ndim);
  strides.resize(shape.size());
  for (int64_t i = buffer_.ndim, packed = 1; i-- > 0; packed *= buffer_.shape[i]) {
    if (buffer_.strides != nullptr && buffer_.strides[i] % buffer_.itemsize != 0)
      throw nb::value_error("the array's elements are not aligned");
    strides[i] = buffer_.strides == nullptr ? packed : buffer_.strides[i] / buffer_.itemsize;
  }
}

void View::from_exchange(nb::handle array, const dlpack::Exchange& exchange, bool writable) {
  if (writable && nb::getattr(array, "requires_grad", nb::none()).is(Py_True)) {
    throw nb::value_error("out requires a gradient, and autograd would not see the write; pass out.detach()");
  }
  dlpack::Tensor tensor{};
  if (exchange.view(array.ptr(), &tensor) != 0) throw nb::python_error();
  from_tensor(tensor);
  if (!on_host() && exchange.current_stream(tensor.device_type, tensor.device_id, &stream_) != 0)
    throw nb::python_error();
}

void View::from_capsule(nb::handle array, bool writable) {
  const nb::object exported = nb::module_::import_("tandem_random._arrays").attr("export")(array, writable);
  capsule_ = exported[0];
  knows_stream_ = !exported[1].is_none();
  if (knows_stream_) stream_ = PyLong_AsVoidPtr(nb::object(exported[1]).ptr());
  // The capsule is not consumed, so it frees the tensor when it goes.
  if (PyCapsule_IsValid(capsule_.ptr(), "dltensor") != 0) {
    from_tensor(*static_cast<const dlpack::Tensor*>(PyCapsule_GetPointer(capsule_.ptr(), "dltensor")));
    return;
  }
  const auto* versioned =
      static_cast<const dlpack::Versioned*>(PyCapsule_GetPointer(capsule_.ptr(), "dltensor_versioned"));
  if (versioned == nullptr) throw nb::python_error();
  if (writable && (versioned->flags & (dlpack::READ_ONLY | dlpack::IS_COPY)) != 0) refuse_read_only();
  from_tensor(versioned->tensor);
}

void View::from_tensor(const dlpack::Tensor& tensor) {
  using namespace dlpack;
  if (tensor.device_type == CUDA || tensor.device_type == CUDA_MANAGED) {
    ordinal_ = tensor.device_id;
  } else if (tensor.device_type != CPU && tensor.device_type != CUDA_HOST) {
    throw nb::value_error("the array must be on the CPU or on a CUDA device");
  }
  static_assert(INT == 0 && UINT == 1 && FLOAT == 2 && BFLOAT == 4 && BOOL == 6);
  type = type_of(tensor.code <= BOOL && tensor.lanes == 1 ? "iufxbx?"[tensor.code] : 'x', tensor.bits / 8U);
  data = static_cast<char*>(tensor.data) + tensor.byte_offset;
  shape.assign(tensor.shape, tensor.shape + tensor.rank);
  strides.resize(shape.size());
  for (int64_t i = tensor.rank, packed = 1; i-- > 0; packed *= tensor.shape[i])
    strides[i] = tensor.strides == nullptr ? packed : tensor.strides[i];
}

uint64_t View::size() const {
  uint64_t product = 1;
  for (const uint64_t extent : shape) product *= extent;
  return product;
}

bool View::is_contiguous() const {
  int64_t packed = 1;
  for (size_t i = shape.size(); i-- > 0; packed *= static_cast<int64_t>(shape[i])) {
    if (shape[i] > 1 && strides[i] != packed) return size() == 0;
  }
  return true;
}

std::shared_ptr<Device> View::card() const {
  if (on_host()) return nullptr;
#ifdef TANDEM_WITH_CUDA
  return cuda_device(ordinal_, stream_);
#else
  throw std::runtime_error(
      "tandem_random was built without CUDA; install it again where nvcc is on the PATH");
#endif
}

void View::finish(Device& device) const {
  if (!knows_stream_) device.wait();
}

Slice View::lay(const Slice& whole, const Slice::Sizes& count) const {
  Slice::Steps laid(count.size(), 1);
  size_t axis = 0;
  for (size_t i = 0; i < count.size(); ++i) {
    if (count[i] == 1) continue;
    while (shape.at(axis) == 1) ++axis;
    laid[i] = strides[axis++];
  }
  return whole.into(laid);
}

Slice View::as_slice() const {
  Slice::Sizes joined;
  Slice::Steps steps;
  for (size_t i = 0; i < shape.size(); ++i) {
    if (shape[i] == 1) continue;
    if (!joined.empty() && steps.back() == strides[i] * static_cast<int64_t>(shape[i])) {
      joined.back() *= shape[i];
      steps.back() = strides[i];
    } else {
      joined.push_back(shape[i]);
      steps.push_back(strides[i]);
    }
  }
  return Slice(joined, Slice::Sizes(joined.size(), 0), joined).into(steps);
}

}  // namespace tandem::python
