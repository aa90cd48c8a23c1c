#include "torch_tensor.hpp"

namespace tandem::python::torch {
namespace {

const DLPackExchangeAPI* exchange_of(nb::handle tensor_type) {
  const nb::object capsule = nb::getattr(tensor_type, "__dlpack_c_exchange_api__", nb::none());
  if (PyCapsule_IsValid(capsule.ptr(), "dlpack_exchange_api") == 0) return nullptr;
  const auto* api =
      static_cast<const DLPackExchangeAPI*>(PyCapsule_GetPointer(capsule.ptr(), "dlpack_exchange_api"));
  return api->header.version.major == DLPACK_MAJOR_VERSION && api->dltensor_from_py_object_no_sync != nullptr
             ? api
             : nullptr;
}

// Looked up once, and never freed.
struct Functions {
  explicit Functions(nb::handle module)
      : tensor_type(module.attr("Tensor")),
        plain_dispatch(tensor_type.attr("__torch_dispatch__")),
        is_grad_enabled(module.attr("is_grad_enabled")),
        dispatch_modes(module.attr("_C").attr("_len_torch_dispatch_stack")),
        function_modes(module.attr("_C").attr("_len_torch_function_stack")),
        is_tracing(module.attr("_C").attr("_is_tracing")),
        increment_version(module.attr("_C").attr("_increment_version")),
        is_neg(tensor_type.attr("is_neg")),
        untyped_storage(tensor_type.attr("untyped_storage")),
        data_ptr(module.attr("UntypedStorage").attr("data_ptr")),
        nbytes(module.attr("UntypedStorage").attr("nbytes")) {}

  nb::object tensor_type, plain_dispatch, is_grad_enabled, dispatch_modes, function_modes, is_tracing,
      increment_version, is_neg, untyped_storage, data_ptr, nbytes;
  const DLPackExchangeAPI* exchange = exchange_of(tensor_type);
  nb::str requires_grad{"requires_grad"};
};

const Functions* functions = nullptr;

// Only a mode can trace through proxies, and asking for those first saves importing the tracer.
bool is_being_traced() {
  if (functions->is_tracing().is(Py_True)) return true;
  if (nb::cast<int>(functions->dispatch_modes()) == 0 && nb::cast<int>(functions->function_modes()) == 0)
    return false;
  const nb::handle tracer = loaded_module("torch.fx.experimental.proxy_tensor");
  return tracer.is_valid() && !tracer.attr("get_proxy_mode")().is_none();
}

}  // namespace

bool is_tensor(nb::handle object) {
  if (functions == nullptr) {
    const nb::handle module = loaded_module("torch");
    if (!module.is_valid() || !nb::hasattr(module, "autograd")) return false;
    functions = new Functions(module);
  }
  return PyObject_TypeCheck(object.ptr(), reinterpret_cast<PyTypeObject*>(functions->tensor_type.ptr())) != 0;
}

const DLPackExchangeAPI* exchange() { return functions->exchange; }

void check_plain(nb::handle tensor, bool writing) {
  if (!tensor.type().is(functions->tensor_type) &&
      !nb::object(tensor.type().attr("__torch_dispatch__")).is(functions->plain_dispatch)) {
    throw TypeMismatch(
        std::string("a ") + Py_TYPE(tensor.ptr())->tp_name +
        " has no plain memory of its own; pass an ordinary tensor, such as a DTensor's to_local()");
  }
  require(
      !is_being_traced(),
      "PyTorch is tracing, and its graph would not have this draw; draw beforehand, and pass the result in");
  require(functions->is_neg(tensor).is(Py_False),
          "the tensor is a negated view of its memory; use resolve_neg()");
  if (nb::object(tensor.attr(functions->requires_grad)).is(Py_False)) return;
  require(!writing, "out requires a gradient, and autograd would not see the write; pass out.detach()");
  require(functions->is_grad_enabled().is(Py_False),
          "a parameter requires a gradient, which a draw cannot give; pass its detach()");
}

void check_storage(nb::handle tensor, detail::ByteRange memory) {
  if (memory.bytes == 0) return;
  const nb::object storage = functions->untyped_storage(tensor);
  const auto first = nb::cast<uintptr_t>(functions->data_ptr(storage));
  const auto bytes = nb::cast<uint64_t>(functions->nbytes(storage));
  require(first != 0 && reinterpret_cast<uintptr_t>(memory.first) - first + memory.bytes <= bytes,
          "the tensor's storage has been freed, or is too small for it");
}

void mark_written(nb::handle tensor) { functions->increment_version(nb::make_tuple(tensor)); }

}  // namespace tandem::python::torch
