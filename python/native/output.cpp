#include "output.hpp"

#include <numeric>

namespace tandem::python {
namespace {

// In the order of `Type`.
constexpr int NUMPY_TYPES[] = {NPY_BOOL,   NPY_UINT8,   NPY_UINT16, NPY_UINT32, NPY_UINT64,
                               NPY_INT8,   NPY_INT16,   NPY_INT32,  NPY_INT64,  NPY_HALF,
                               NPY_NOTYPE, NPY_FLOAT32, NPY_FLOAT64};

std::string numpy_name(Type type) { return std::string(TYPES[static_cast<size_t>(type)].numpy_name); }

}  // namespace

Extents::Extents(nb::handle size) {
  if (size.is_none()) return;
  rank_ = 0;
  if (PyLong_CheckExact(size.ptr()) || PyArray_IsScalar(size.ptr(), Generic) ||
      PyArray_IsZeroDim(size.ptr()) ||
      (PyIndex_Check(size.ptr()) != 0 && !nb::isinstance<nb::iterable>(size))) {
    append(size, size);
    return;
  }
  const nb::object extents =
      checked(PySequence_Fast(size.ptr(), "size must be an integer or a sequence of integers"));
  for (Py_ssize_t i = 0; i < PySequence_Fast_GET_SIZE(extents.ptr()); ++i)
    append(PySequence_Fast_GET_ITEM(extents.ptr(), i), size);
}

void Extents::append(nb::handle extent, nb::handle size) {
  const Py_ssize_t count = PyNumber_AsSsize_t(extent.ptr(), PyExc_ValueError);
  if (count == -1 && PyErr_Occurred() != nullptr) throw nb::python_error();
  if (count < 0)
    throw std::invalid_argument(std::string("size must not be negative: ") + nb::repr(size).c_str());
  const size_t rank = get().size();
  require(rank < extents_.size(), "size has more than 64 axes");
  extents_[rank] = static_cast<uint64_t>(count);
  rank_ = rank + 1;
}

Type type_from(nb::handle dtype) {
  if (!PyArray_DescrCheck(dtype.ptr()) && !PyType_Check(dtype.ptr())) {
    const nb::str text(dtype);
    const std::string_view name = text.c_str();
    const std::string_view bare = name.substr(name.starts_with("torch.") ? 6 : 0);
    const auto* const found = std::ranges::find(TYPES, bare, &TypeFacts::numpy_name);
    if (found != TYPES.end()) return static_cast<Type>(found - TYPES.begin());
  }
  PyArray_Descr* converted = nullptr;
  PyArray_DescrConverter(dtype.ptr(), &converted);
  const nb::object owner = checked(converted);
  if (const std::optional<Type> type = type_of(converted)) return *type;
  if (std::string_view(nb::str(owner).c_str()) == "bfloat16") return Type::bf16;
  // For this one case, NumPy raises a ValueError.
  require(!PyDataType_ISINTEGER(converted), "dtype must be in native byte order");
  throw TypeMismatch("dtype must be bool, an integer or a float of up to 64 bits, in native byte order");
}

Output::Output(nb::handle out, const std::shared_ptr<Device>& host) : device_(host.get()) {
  if (out.is_none()) return;
  array_ = nb::borrow(out);
  view_.emplace(out, true);
  require(view_->shape.size() <= NPY_MAXDIMS, "out has more than 64 axes");
  if (view_->on_host()) return;
  card_ = cuda_device(view_->ordinal, stream(), /*trusts_pointers=*/true);
  device_ = card_.get();
}

void Output::open(const Extents& shape, nb::handle dtype, Type usual) {
  if (view_) {
    data_ = view_->data;
    type_ = view_->type;
    shape_ = view_->shape;
    if (shape.is_set() && !std::ranges::equal(shape.get(), shape_))
      throw std::invalid_argument("out has the shape " + text_of(shape_) + ", not " + text_of(shape.get()));
    if (!dtype.is_none() && type_from(dtype) != type_)
      throw TypeMismatch("out holds " + numpy_name(type_) + ", not " + numpy_name(type_from(dtype)));
    return;
  }
  type_ = dtype.is_none() ? usual : type_from(dtype);
  if (type_ == Type::bf16)
    throw TypeMismatch("NumPy has no bfloat16; pass an array of PyTorch or CuPy as out");
  shape_ = shape.get();
  data_ = &number_;
  if (!shape.is_set()) return;
  array_ = checked(PyArray_SimpleNew(static_cast<int>(shape_.size()),
                                     reinterpret_cast<const npy_intp*>(shape_.data()),
                                     NUMPY_TYPES[static_cast<size_t>(type_)]));
  data_ = PyArray_DATA(reinterpret_cast<PyArrayObject*>(array_.ptr()));
}

uint64_t Output::size() const {
  return std::accumulate(shape_.begin(), shape_.end(), uint64_t{1}, std::multiplies());
}

bool Output::is_contiguous() const { return !view_ || is_packed(shape_, view_->strides); }

Slice Output::as_slice() const {
  return block_of(shape_, Shape(shape_.size(), 0), shape_, view_ ? view_->strides : packed_strides(shape_));
}

Slice Output::lay(const Slice& block, const Shape& count) const {
  if (!view_) return block;
  Slice::Steps laid(count.size(), 1);
  size_t axis = 0;
  for (size_t i = 0; i < count.size(); ++i) {
    if (count[i] == 1) continue;
    while (shape_[axis] == 1) ++axis;
    laid[i] = view_->strides[axis++];
  }
  return block.into(laid);
}

nb::object Output::result() {
  if (view_) view_->mark_written();
  if (array_.is_valid()) return std::move(array_);
  if (as_numpy_scalar_) {
    const nb::object dtype = checked(PyArray_DescrFromType(NUMPY_TYPES[static_cast<size_t>(type_)]));
    return checked(PyArray_Scalar(&number_, reinterpret_cast<PyArray_Descr*>(dtype.ptr()), nullptr));
  }
  return with_type(type_, [&]<class T>(T value) {
    detail::copy_bytes(&value, &number_, sizeof(value));
    return nb::cast(static_cast<detail::RealOf<T>>(value));
  });
}

}  // namespace tandem::python
