"""From a function's arguments to the operators: types, devices, `out` and shards."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from torch.distributed.tensor import DTensor

from .._keyed import Keyed, Shape
from .._laws import Law
from ._kernels import fill
from ._operators import DRAW, Transform, is_unobserved, needs_gradient
from ._shards import for_each_block, stretches_of
from ._shortcuts import child_at_once, draw_at_once
from ._types import FLOAT_TYPES, NAMES, TYPES, torch_type


class TorchKeyed(Keyed):
    _xp = torch
    _INTEGERS = (int, torch.SymInt)
    _NUMBERS = (int, float, torch.SymInt, torch.SymFloat)

    def __init__(self, key: torch.Tensor) -> None:
        if not isinstance(key, torch.Tensor):
            raise TypeError(f"key must be a tensor from key(), split() or sub(), not {type(key).__name__}")
        shape = tuple(key.shape)
        if key.dtype != torch.int32 or shape[-1:] != (4,):
            raise TypeError(
                f"a key has four int32 along its last axis, but this holds {key.dtype} in the shape {shape}"
            )
        self._key, self._rows = _whole(key), shape[:-1]

    def child(self, name: str, index: Any) -> Any:
        result = child_at_once(self._key, name, index)
        return super().child(name, index) if result is None else result

    def transform(self, operator: Transform, x: Any, option: Any) -> torch.Tensor:
        if not isinstance(x, torch.Tensor) or x.dtype not in FLOAT_TYPES:
            raise TypeError(f"x must be a tensor of floats, not of {getattr(x, 'dtype', type(x).__name__)}")
        if self._rows:
            self.check_rows_of(x)
        if not self._key.is_cpu:
            _check_devices([self._key], x.device)
        if not isinstance(x, DTensor):
            return operator(self._key, x, option, (), ())
        axes = stretches_of(x)
        is_here = x.device_mesh.get_coordinate() is not None

        def run(block: torch.Tensor, start: list[int]) -> torch.Tensor:
            return operator(self._key, block, option, *((x.shape, start) if is_here else ((), ())))

        local = for_each_block(x.to_local(), axes, run, torch.cat)
        return DTensor.from_local(local, x.device_mesh, x.placements, shape=x.shape, stride=x.stride())

    def _array(self, value: Any) -> Any:
        if isinstance(value, torch.Tensor):
            torch_type(value.dtype)
            return _whole(value)
        array = np.asarray(value)
        if not torch.compiler.is_compiling() and array.dtype.kind not in "biuf":
            raise TypeError(f"expected real numbers or a tensor of them, not {value!r:.40}")
        return torch.as_tensor(array.copy(), device="cpu")

    def _constant(self, value: Any) -> Any:
        return value.detach() if isinstance(value, torch.Tensor) else value

    def _type_name(self, dtype: Any) -> str:
        return NAMES[torch_type(dtype)]

    def _default_integer(self) -> str:
        return "int64"

    def _index(self, array: Any, indices: Any, axis: int) -> Any:
        return _beside(array, indices)[(*[slice(None)] * axis, indices.reshape(-1))].reshape(
            (*array.shape[:axis], *indices.shape, *array.shape[axis + 1 :])
        )

    def _take_along_last_axis(self, array: Any, indices: Any) -> Any:
        array = _beside(array, indices)
        return array.gather(-1, indices.to(array.device))

    def _deliver(self, result: Any, out: Any) -> Any:
        if out is None:
            return result
        _check_writable(out, [result])
        if isinstance(out, DTensor):
            raise TypeError("a DTensor takes no permutation, and no sample without replacement or from an array")
        if out.shape != result.shape:
            raise ValueError(f"out has the shape {tuple(out.shape)}, not {tuple(result.shape)}")
        if out.dtype != result.dtype:
            raise TypeError(f"out holds {out.dtype}, not {result.dtype}")
        return out.copy_(result)

    def _draw(self, law: Law, size: Any, dtype: Any, out: Any, parameters: Sequence[Any]) -> Any:
        result = draw_at_once(self._key, self._rows, law, size, dtype, out, parameters)
        if result is not None:
            return result
        if out is not None:
            _check_writable(out, [each for each in parameters if isinstance(each, torch.Tensor)])
        return super()._draw(law, size, dtype, out, parameters)

    def _run(self, law: Law, values: Sequence[Any], shape: Shape, dtype: str, out: Any) -> Any:
        values = [_within_int64(each) for each in values]
        tensors = [self._key, *[each for each in values if isinstance(each, torch.Tensor)]]
        if out is None:
            device = next((each.device for each in tensors if not each.is_cpu), self._key.device)
            _check_devices(tensors, device)
            return DRAW.of_values(self._key, law.name, values, shape, TYPES[dtype], device, (), ())
        _check_devices(tensors, out.device)

        def write(block: torch.Tensor, whole: Shape, start: Sequence[int]) -> None:
            if is_unobserved([block, *tensors]):
                fill(block.detach() if block.requires_grad else block, law.name, self._key, list(values), whole, start)
            else:
                place = (block.shape, block.dtype, block.device, whole, start)
                block.copy_(DRAW.of_values(self._key, law.name, values, *place))

        if not isinstance(out, DTensor):
            write(out, (), ())
            return out
        axes = stretches_of(out)
        if out.device_mesh.get_coordinate() is not None:
            with torch.no_grad():
                for_each_block(out.to_local(), axes, lambda block, start: write(block, shape, start), lambda *_: None)
            if not torch.compiler.is_compiling():
                torch.autograd.graph.increment_version(out)
        return out


def _whole(tensor: torch.Tensor) -> torch.Tensor:
    return tensor.full_tensor() if isinstance(tensor, DTensor) else tensor


def _beside(array: torch.Tensor, indices: torch.Tensor) -> torch.Tensor:
    return array.to(indices.device) if array.is_cpu else array


def _within_int64(value: Any) -> Any:
    """An operator's numbers are int64 or double. Beyond those, only the bounds of uint64 must stay exact."""
    if not isinstance(value, int) or -(1 << 63) <= value < 1 << 63:
        return value
    return torch.tensor(value, dtype=torch.uint64, device="cpu") if 0 < value < 1 << 64 else float(value)


def _check_devices(tensors: Sequence[torch.Tensor], device: torch.device) -> None:
    for tensor in tensors:
        if not tensor.is_cpu and tensor.device != device and device.type != "meta":
            raise ValueError(f"the result is on {device}, so a key or a parameter cannot be on {tensor.device}")


def _check_writable(out: Any, sources: Sequence[torch.Tensor]) -> None:
    if not isinstance(out, torch.Tensor):
        raise TypeError(f"out must be a tensor, not {type(out).__name__}")
    if needs_gradient([out, *sources]):
        raise ValueError(
            "out or a parameter requires a gradient, which a write to out cannot give; "
            "use torch.no_grad(), or leave out `out`"
        )
