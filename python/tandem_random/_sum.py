"""The exact sum of an array."""

import math
from collections.abc import Iterator
from typing import Any

import numpy as np

from . import _native
from ._arguments import unsigned

# An array that has to be copied is copied in pieces of up to this many entries.
_PIECE = 1 << 21


def exact_sum(array: Any, dtype: Any = np.float64, threads: int = 1) -> float:
    """The sum of all the entries with no error, rounded once to `dtype`, which is float64 or float32.

    So it is the same in any order, and on any device. The array holds floats, on the CPU or a CUDA device. A NaN, or
    infinities of both signs, give NaN.
    """
    name = str(dtype).removeprefix("torch.") if "torch." in str(dtype) else np.dtype(dtype).name
    if name not in ("float32", "float64"):
        raise TypeError(f"dtype must be float32 or float64, not {name}")
    terms = array if hasattr(array, "__dlpack_device__") else np.asarray(array)
    return _native.exact_sum(_pieces(terms), name == "float32", unsigned("threads", threads, 32))


def _pieces(terms: Any) -> Iterator[Any]:
    shape = tuple(terms.shape)
    if math.prod(shape) <= _PIECE or _is_ready(terms):
        yield _packed(terms)
        return
    axis = next(i for i, extent in enumerate(shape) if extent > 1)
    for half in (slice(shape[axis] // 2), slice(shape[axis] // 2, None)):
        yield from _pieces(terms[(*[slice(None)] * axis, half)])


def _is_ready(terms: Any) -> bool:
    """Whether `_packed` makes no copy. JAX's arrays have no gaps."""
    if terms.dtype.itemsize < 4 or isinstance(terms, np.ma.MaskedArray):
        return False
    if hasattr(terms, "detach"):
        return bool(terms.is_contiguous() and not terms.is_neg())
    return not hasattr(terms, "flags") or bool(terms.flags.c_contiguous or terms.flags.f_contiguous)


def _packed(array: Any) -> Any:
    if hasattr(array, "detach"):  # PyTorch's
        terms = array.detach().resolve_neg()
        return (terms.float() if terms.is_floating_point() and terms.itemsize < 4 else terms).contiguous()
    terms = array.filled(0) if isinstance(array, np.ma.MaskedArray) else array
    if "float16" in terms.dtype.name:
        terms = terms.astype(np.float32)
    return terms.ravel("K") if hasattr(terms, "flags") else terms
