"""Arrays of indices, on the host or on a CUDA device."""

import operator
import sys
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ._arguments import unsigned

DLPACK_HOST = (1, 3)  # ordinary and pinned memory

_WORD_TYPES = ("int32", "uint32", "int64", "uint64")


def is_on_device(value: Any) -> bool:
    if isinstance(value, (int, np.ndarray, np.generic)) or not hasattr(value, "__dlpack_device__"):
        return False
    return value.__dlpack_device__()[0] not in DLPACK_HOST


def check_index_type(name: str, array: Any) -> None:
    if str(array.dtype).removeprefix("torch.") not in _WORD_TYPES:
        raise TypeError(f"{name} must hold integers of 32 or 64 bits, not {array.dtype}")


def host_integers(name: str, value: Any) -> NDArray[Any]:
    """The same numbers in an array of an integer type, or of Python's integers where no such type holds them all."""
    if isinstance(value, np.ma.MaskedArray) and np.ma.is_masked(value):
        raise TypeError(f"{name} has masked entries, and the mask would be ignored")
    array = np.asarray(value)
    if array.dtype.kind in "iu":
        return array
    # NumPy makes floats of [] and of [-1, 2**63].
    if array.dtype.kind == "O" or (array.dtype.kind == "f" and not hasattr(value, "dtype")):
        entries = np.asarray(value, dtype=object)
        try:
            return np.array([operator.index(each) for each in entries.flat], dtype=object).reshape(entries.shape)
        except TypeError as error:
            raise TypeError(f"{name} must hold integers: {error}") from None
    raise TypeError(f"{name} must hold integers, not {array.dtype}")


def row_indices(name: str, value: Any) -> Any:
    """An integer, a copy of an array on the host, or the array itself if it is on a device."""
    if isinstance(value, int) or (hasattr(value, "__index__") and not hasattr(value, "shape")):
        return unsigned(name, value)
    if is_on_device(value):
        check_index_type(name, value)
        return value
    # The copy comes first, since reading a broadcast array that is too large to copy would take long.
    given = host_integers(name, value)
    array = given.astype(object if given.dtype.kind == "O" else f"{given.dtype.kind}{max(given.itemsize, 4)}")
    if array.size != 0 and array.dtype.kind != "u":
        for extreme in (array.min(), array.max()) if array.dtype.kind == "O" else (array.min(),):
            if not 0 <= extreme < 1 << 64:
                raise ValueError(
                    f"{name} must be from 0 to 2^64 - 1, not {'the negative ' * bool(extreme < 0)}{extreme}"
                )
    if array.ndim == 0:
        return int(array)
    return array.astype(np.uint64) if array.dtype.kind == "O" else array.view(f"u{array.itemsize}")


def empty_beside(array: Any, shape: tuple[int, ...], dtype: str) -> Any:
    """A new array of the same library as `array`, on its device."""
    torch, cupy = sys.modules.get("torch"), sys.modules.get("cupy")
    if torch is not None and isinstance(array, torch.Tensor):
        return torch.empty(shape, dtype=getattr(torch, dtype), device=array.device)
    if cupy is not None and isinstance(array, cupy.ndarray):
        with array.device:
            return cupy.empty(shape, dtype)
    raise TypeError(f"only PyTorch's and CuPy's arrays give a result on their device, not {type(array).__name__}")
