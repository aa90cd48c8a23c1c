"""PyTorch's CUDA values on any device."""

import operator
from typing import Any

import numpy as np

from . import _arrays, _native
from ._arrays import Size, unsigned

_UNIFORM, _RANDINT, _BERNOULLI, _DROPOUT = range(4)
_FLOATS = {"float16": "f16", "bfloat16": "bf16", "float32": "f32", "float64": "f64"}


class TorchReplay:
    """The contiguous tensors of a CUDA `torch.Generator` with this `initial_seed()` and `get_offset()`.

    `tmax` stands for the card; see `torch_tmax`. `torch.randn` is not covered.
    """

    def __init__(self, seed: int, offset: int, tmax: int, threads: int = 1) -> None:
        self._seed, self._tmax, self._threads = (
            unsigned("seed", seed),
            unsigned("tmax", tmax),
            unsigned("threads", threads, 32),
        )
        self._replay = _native.Replay(self._seed, unsigned("offset", offset), self._tmax, self._threads)

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self._seed, self.offset, self._tmax, self._threads)

    @property
    def offset(self) -> int:
        return self._replay.offset

    def rand(self, size: Size = None, dtype: Any = None, out: Any = None) -> Any:
        """`torch.rand`."""
        return self.uniform(0, 1, size, dtype, out)

    def uniform(self, low: float, high: float, size: Size = None, dtype: Any = None, out: Any = None) -> Any:
        """`Tensor.uniform_`."""
        array = _output(size, dtype, out, np.float32)
        self._replay.fill(_UNIFORM, array, low, high, 0, 0, "")
        return array

    def randint(self, low: int, high: int, size: Size = None, dtype: Any = None, out: Any = None) -> Any:
        """`torch.randint`."""
        if not all(-(1 << 63) <= operator.index(bound) < 1 << 63 for bound in (low, high)):
            raise ValueError("low and high must fit int64")
        array = _output(size, dtype, out, np.int64)
        self._replay.fill(_RANDINT, array, 0, 0, low, high, "")
        return array

    def bernoulli(self, p: float, size: Size = None, dtype: Any = None, out: Any = None) -> Any:
        """`Tensor.bernoulli_`."""
        array = _output(size, dtype, out, np.float32)
        self._replay.fill(_BERNOULLI, array, p, 0, 0, 0, "")
        return array

    def dropout_mask(self, p: float, size: Size = None, input_dtype: Any = np.float32, out: Any = None) -> Any:
        """The mask of `torch.native_dropout` on an aligned tensor of `input_dtype`: true where an element is kept."""
        name = _arrays.dtype_name(input_dtype)
        if name not in _FLOATS:
            raise TypeError(f"dropout is for floats, not {name}")
        array = _output(size, None, out, np.bool_)
        self._replay.fill(_DROPOUT, array, p, 0, 0, 0, _FLOATS[name])
        return array


def _output(size: Size, dtype: Any, out: Any, usual: Any) -> Any:
    if out is not None and size is None and dtype is None:
        return out
    return _arrays.output(None if size is None else _arrays.shape_of(size), dtype, out, usual)
