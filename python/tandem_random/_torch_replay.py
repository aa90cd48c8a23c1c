"""PyTorch's CUDA values on any device."""

import operator
from typing import Any

import numpy as np

from . import _native
from ._arguments import Size, unsigned
from ._attributes import Attributes, added_attributes, restore_attributes

_UNIFORM, _RANDINT, _BERNOULLI, _DROPOUT = range(4)


class TorchReplay:
    """The contiguous tensors of a CUDA `torch.Generator` with this `initial_seed()` and `get_offset()`.

    `tmax` stands for the card; see `torch_tmax`. `torch.randn` is not covered.
    """

    def __init__(self, seed: int, offset: int, tmax: int, threads: int = 1) -> None:
        self._start(seed, offset, tmax, threads)

    def __getstate__(self) -> tuple[tuple[int, ...], Attributes]:
        arguments = self._seed, self.offset, self._tmax, self._threads
        return arguments, added_attributes(self, ("_seed", "_tmax", "_threads", "_replay"))

    def __setstate__(self, saved: tuple[tuple[int, ...], Attributes]) -> None:
        self._start(*saved[0])
        restore_attributes(self, saved[1])

    def _start(self, seed: int, offset: int, tmax: int, threads: int) -> None:
        self._seed, self._tmax = unsigned("seed", seed), unsigned("tmax", tmax)
        self._threads = unsigned("threads", threads, 32)
        self._replay = _native.Replay(self._seed, unsigned("offset", offset), self._tmax, self._threads)

    @property
    def offset(self) -> int:
        return self._replay.offset

    def rand(self, size: Size = None, dtype: Any = None, out: Any = None) -> Any:
        """`torch.rand`."""
        return self.uniform(0, 1, size, dtype, out)

    def uniform(self, low: float, high: float, size: Size = None, dtype: Any = None, out: Any = None) -> Any:
        """`Tensor.uniform_`."""
        return self._replay.fill(_UNIFORM, size, dtype, out, a=low, b=high)

    def randint(self, low: int, high: int, size: Size = None, dtype: Any = None, out: Any = None) -> Any:
        """`torch.randint`."""
        if not all(-(1 << 63) <= operator.index(bound) < 1 << 63 for bound in (low, high)):
            raise ValueError("low and high must fit int64")
        return self._replay.fill(_RANDINT, size, dtype, out, lo=low, hi=high)

    def bernoulli(self, p: float, size: Size = None, dtype: Any = None, out: Any = None) -> Any:
        """`Tensor.bernoulli_`."""
        return self._replay.fill(_BERNOULLI, size, dtype, out, a=p)

    def dropout_mask(self, p: float, size: Size = None, input_dtype: Any = np.float32, out: Any = None) -> Any:
        """The mask of `torch.native_dropout` on an aligned tensor of `input_dtype`: true where an element is kept."""
        return self._replay.fill(_DROPOUT, size, input_dtype, out, a=p)
