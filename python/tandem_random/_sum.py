"""The exact sum of an array."""

from typing import Any

import numpy as np

from . import _native
from ._arguments import unsigned


def exact_sum(array: Any, dtype: Any = np.float64, threads: int = 1) -> float:
    """The sum of all the entries with no error, rounded once to `dtype`, which is float64 or float32.

    So it is the same in any order, and on any device. The array holds floats, on the CPU or a CUDA device. A NaN, or
    infinities of both signs, give NaN. An array that is not contiguous, or of 16-bit floats, is copied.
    """
    name = str(dtype).removeprefix("torch.") if "torch." in str(dtype) else np.dtype(dtype).name
    if name not in ("float32", "float64"):
        raise TypeError(f"dtype must be float32 or float64, not {name}")
    return _native.exact_sum(_packed(array), name == "float32", unsigned("threads", threads, 32))


def _packed(array: Any) -> Any:
    if hasattr(array, "detach"):  # PyTorch's
        terms = array.detach().resolve_neg()
        return (terms.float() if terms.is_floating_point() and terms.itemsize < 4 else terms).contiguous()
    terms = array if hasattr(array, "__dlpack_device__") else np.asarray(array)
    if isinstance(terms, np.ma.MaskedArray):
        terms = terms.filled(0)
    if "float16" in terms.dtype.name:
        terms = terms.astype(np.float32)
    return terms.ravel("K") if hasattr(terms, "flags") else terms
