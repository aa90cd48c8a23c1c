"""The operators `tandem::draw`, `tandem::dropout` and `tandem::round_stochastic`.

Each takes a key, then its other tensors, and then what is not a tensor. Each is differentiable entry by entry, so one
rule, `scale`, gives both its forward and its backward derivative.
"""

from collections.abc import Sequence
from typing import Any

import torch
from torch.autograd import forward_ad

from .. import _native
from .._laws import LAWS
from .._slopes import Tools, slope_of, slope_type
from ._kernels import check_draw, fill, transform
from ._types import NAMES, TYPES

_LIBRARY = torch.library.Library("tandem", "DEF")
_PLAIN_TYPES = (torch.Tensor, torch.nn.Parameter)


def is_unobserved(tensors: Sequence[Any]) -> bool:
    """Whether nothing in PyTorch needs to see a call on these. Its dispatcher costs more than a small draw."""
    return are_plain(tensors) and not needs_gradient(tensors)


def are_plain(tensors: Sequence[Any]) -> bool:
    """The same, but for autograd."""
    if torch.compiler.is_compiling() or _is_transforming():
        return False
    state = torch._C
    if state._len_torch_dispatch_stack() or state._len_torch_function_stack() or state._is_tracing():
        return False
    # Here and below, a generator would take longer than the tests.
    for each in tensors:
        if each is not None and (type(each) not in _PLAIN_TYPES or not state._has_storage(each)):
            return False
    return True


def needs_gradient(tensors: Sequence[Any]) -> bool:
    for each in tensors:
        if each is not None and each.requires_grad:
            return torch.is_grad_enabled()  # type: ignore[no-any-return]
    return False


def _is_transforming() -> bool:
    return torch._C._are_functorch_transforms_active() or forward_ad._current_level >= 0  # type: ignore[no-any-return]


class Operator:
    name: str
    schema: str
    tensor_count: int  # with the key
    keeps_type_and_shape = False  # then a gradient needs no more than `scale`

    def __init__(self) -> None:
        qualified = f"tandem::{self.name}"
        _LIBRARY.define(self.name + self.schema, tags=(torch.Tag.pt2_compliant_tag,))
        _LIBRARY.impl(self.name, self.kernel, "CompositeExplicitAutograd")
        torch.library.register_fake(qualified, self.fake, lib=_LIBRARY)
        torch.library.register_vmap(qualified, self._batched, lib=_LIBRARY)
        torch.library.register_autograd(qualified, self._backward, setup_context=self._save, lib=_LIBRARY)
        self.operator = getattr(torch.ops.tandem, self.name).default

    def __call__(self, *arguments: Any) -> torch.Tensor:
        tensors = arguments[: self.tensor_count]
        if are_plain(tensors):
            if not needs_gradient(tensors):
                return self.kernel(*arguments)
            return _Eager.apply(_Call(self, arguments[self.tensor_count :]), *tensors)
        if torch.compiler.is_compiling() or not _is_transforming():
            return self.operator(*arguments)
        return _Transformable.apply(_Call(self, arguments[self.tensor_count :]), *tensors)

    def kernel(self, *arguments: Any) -> torch.Tensor:
        raise NotImplementedError

    def fake(self, *arguments: Any) -> torch.Tensor:
        raise NotImplementedError

    def batch(self, size: int, tensors: list[Any], options: Sequence[Any]) -> torch.Tensor:
        """The call for `vmap`. Each tensor has a new first axis, whose length is `size` or 1."""
        raise NotImplementedError

    def to_save(self, tensors: Sequence[Any], options: Sequence[Any], wanted: Sequence[bool]) -> Sequence[Any]:  # noqa: ARG002
        """The tensors that `scale` needs. It refuses a gradient that is wanted and that we lack."""
        return tensors[:1]

    def scale(self, v: torch.Tensor, k: int, saved: Sequence[Any], options: Sequence[Any]) -> torch.Tensor:
        """`v` times the derivative of each entry of the result by its entry of tensor `k`."""
        raise NotImplementedError

    def _batched(self, info: Any, axes: Sequence[Any], *arguments: Any) -> tuple[torch.Tensor, int]:
        tensors = [
            None if tensor is None else tensor[None] if axis is None else tensor.movedim(axis, 0)
            for tensor, axis in zip(arguments[: self.tensor_count], axes, strict=False)
        ]
        return self.batch(info.batch_size, tensors, arguments[self.tensor_count :]), 0

    def _save(self, ctx: Any, inputs: Sequence[Any], output: torch.Tensor) -> None:
        call = _Call(self, inputs[self.tensor_count :])
        call.save(ctx, inputs[: self.tensor_count], ctx.needs_input_grad, output)

    def _backward(self, ctx: Any, gradient: torch.Tensor) -> tuple[Any, ...]:
        return (*ctx.call.backward(ctx, gradient), *[None] * len(ctx.call.options))


class _Call:
    """An operator with its arguments that are not tensors, which `torch.func` must not look into."""

    def __init__(self, operator: Operator, options: Sequence[Any]) -> None:
        self.operator, self.options = operator, options

    def save(self, ctx: Any, tensors: Sequence[Any], wanted: Sequence[bool], output: torch.Tensor) -> Sequence[Any]:
        saved = self.operator.to_save(tensors, self.options, wanted)
        ctx.save_for_backward(*saved)
        ctx.call, ctx.result = self, (output.shape, output.dtype)
        ctx.inputs = [
            (tensor.shape, tensor.dtype, tensor.device) if is_wanted else None
            for tensor, is_wanted in zip(tensors, wanted, strict=False)
        ]
        return saved

    def backward(self, ctx: Any, gradient: torch.Tensor | None) -> list[Any]:
        saved = ctx.saved_tensors  # activation checkpointing lets us read them once
        gradients: list[Any] = [None] * len(ctx.inputs)
        for k, wanted in enumerate(ctx.inputs):
            if wanted is not None and gradient is not None:
                shape, dtype, device = wanted
                scaled = self.operator.scale(gradient, k, saved, self.options)
                gradients[k] = (
                    scaled if self.operator.keeps_type_and_shape else scaled.sum_to_size(shape).to(device, dtype)
                )
        return gradients


class _Eager(torch.autograd.Function):  # type: ignore[misc]
    """The operator's own derivative, without the dispatcher."""

    @staticmethod
    def forward(ctx: Any, call: _Call, *tensors: Any) -> torch.Tensor:
        output = call.operator.kernel(*tensors, *call.options)
        call.save(ctx, tensors, ctx.needs_input_grad[1:], output)
        return output

    @staticmethod
    def backward(ctx: Any, gradient: torch.Tensor) -> tuple[Any, ...]:
        return (None, *ctx.call.backward(ctx, gradient))


class _Transformable(_Eager):
    """The same for `torch.func` and forward mode, which do not use the rule that an operator registers."""

    generate_vmap_rule = True

    @staticmethod
    def forward(call: _Call, *tensors: Any) -> torch.Tensor:  # type: ignore[override]
        return call.operator.operator(*tensors, *call.options)

    @staticmethod
    def setup_context(ctx: Any, inputs: Sequence[Any], output: torch.Tensor) -> None:
        ctx.set_materialize_grads(False)
        ctx.save_for_forward(*inputs[0].save(ctx, inputs[1:], ctx.needs_input_grad[1:], output))

    @staticmethod
    def jvp(ctx: Any, _: None, *tangents: Any) -> torch.Tensor:
        (shape, dtype), call = ctx.result, ctx.call
        terms = [
            call.operator.scale(tangent.expand(shape), k, ctx.saved_tensors, call.options)
            for k, tangent in enumerate(tangents)
            if tangent is not None
        ]
        return sum(terms[1:], terms[0]).to(dtype).contiguous()


class Draw(Operator):
    """The parameters that are tensors are in their places among `a` to `e`, and the others among `v` to `z`."""

    name = "draw"
    schema = (
        "(Tensor key, Tensor? a, Tensor? b, Tensor? c, Tensor? d, Tensor? e, str law, "
        "Scalar v, Scalar w, Scalar x, Scalar y, Scalar z, "
        "SymInt[] shape, ScalarType dtype, Device device, SymInt[] whole, SymInt[] start) -> Tensor"
    )
    tensor_count = 6

    def of_values(self, key: torch.Tensor, law: str, values: Sequence[Any], *result: Any) -> torch.Tensor:
        tensors = [each if isinstance(each, torch.Tensor) else None for each in values]
        numbers = [0 if isinstance(each, torch.Tensor) else each for each in values]
        spare = 5 - len(values)
        return self(key, *tensors, *[None] * spare, law, *numbers, *[0] * spare, *result)

    def kernel(self, *arguments: Any) -> torch.Tensor:
        law, (shape, dtype, device, whole, start) = arguments[6], arguments[12:]
        out = torch.empty(shape, dtype=dtype, device=device)
        fill(out, law, arguments[0], _values(arguments[1:6], arguments[6:12]), whole, start)
        return out

    def fake(self, *arguments: Any) -> torch.Tensor:
        law, (shape, dtype, device, _, _) = arguments[6], arguments[12:]
        check_draw(LAWS[law], _values(arguments[1:6], arguments[6:12]), dtype)
        return torch.empty(shape, dtype=dtype, device=device)

    def batch(self, size: int, tensors: list[Any], options: Sequence[Any]) -> torch.Tensor:
        law, *numbers, shape, dtype, device, whole, start = options
        for k, tensor in enumerate(tensors[1:]):
            if tensor is not None:
                missing = LAWS[law].full_rank(k, len(shape)) + 1 - tensor.ndim
                tensors[k + 1] = tensor[(slice(None), *[None] * missing)]
        return self.operator(*tensors, law, *numbers, [size, *shape], dtype, device, whole, start)

    def to_save(self, tensors: Sequence[Any], options: Sequence[Any], wanted: Sequence[bool]) -> Sequence[Any]:
        for k in range(5):
            if wanted[k + 1]:
                slope_of(LAWS[options[0]], k)
        return tensors

    def scale(self, v: torch.Tensor, k: int, saved: Sequence[Any], options: Sequence[Any]) -> torch.Tensor:
        law, (shape, dtype, *place) = options[0], options[6:]

        def draw(name: str, *values: Any) -> torch.Tensor:
            return self.of_values(saved[0], name, values, shape, TYPES[slope_type(NAMES[dtype])], *place)

        def as_doubles(value: Any) -> torch.Tensor:
            if isinstance(value, torch.Tensor):
                return value.to(v.device, torch.float64)
            return torch.full((), value, dtype=torch.float64, device=v.device)

        tools = Tools(draw, torch, torch.special.log_ndtr, as_doubles)
        return v * slope_of(LAWS[law], k - 1)(tools, *_values(saved[1:], options))


def _values(tensors: Sequence[Any], options: Sequence[Any]) -> list[Any]:
    """A draw's parameters. `options` starts with the law's name and the numbers."""
    count = len(LAWS[options[0]].parameters)
    return [options[k + 1] if tensors[k] is None else tensors[k] for k in range(count)]


class Transform(Operator):
    tensor_count = 2

    def batch(self, size: int, tensors: list[Any], options: Sequence[Any]) -> torch.Tensor:
        key, x = tensors
        return self.operator(key, x.expand(size, *x.shape[1:]), *options)


class Dropout(Transform):
    name = "dropout"
    keeps_type_and_shape = True
    schema = "(Tensor key, Tensor x, float p, SymInt[] whole, SymInt[] start) -> Tensor"

    def kernel(self, *arguments: Any) -> torch.Tensor:
        key, x, p, whole, start = arguments
        return transform(self.name, key, x, [p], x.dtype, whole, start)

    def fake(self, *arguments: Any) -> torch.Tensor:
        _, x, p, _, _ = arguments
        _native.check_keyed(self.name, NAMES[x.dtype], [p if isinstance(p, (int, float)) else 0])
        return torch.empty_like(x)

    def scale(self, v: torch.Tensor, _k: int, saved: Sequence[Any], options: Sequence[Any]) -> torch.Tensor:
        return self(saved[0], v, *options)


class RoundStochastic(Transform):
    name = "round_stochastic"
    schema = "(Tensor key, Tensor x, ScalarType dtype, SymInt[] whole, SymInt[] start) -> Tensor"

    def kernel(self, *arguments: Any) -> torch.Tensor:
        key, x, dtype, whole, start = arguments
        return transform(self.name, key, x, [], dtype, whole, start)

    def fake(self, *arguments: Any) -> torch.Tensor:
        _, x, dtype, _, _ = arguments
        _native.check_keyed(self.name, NAMES[dtype], [])
        return torch.empty_like(x, dtype=dtype)

    def scale(self, v: torch.Tensor, _k: int, _saved: Sequence[Any], _options: Sequence[Any]) -> torch.Tensor:
        return v


DRAW, DROPOUT, ROUND_STOCHASTIC = Draw(), Dropout(), RoundStochastic()
