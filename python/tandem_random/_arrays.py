"""Sizes, types and outputs, for NumPy's arrays and for others."""

import operator
import sys
from collections.abc import Sequence
from typing import Any, SupportsIndex

import numpy as np
from numpy import empty

Size = SupportsIndex | Sequence[SupportsIndex] | None
Shape = tuple[int, ...]

# In the order of the native module's types. NumPy has no bfloat16.
_CODES = ["?", "u1", "u2", "u4", "u8", "i1", "i2", "i4", "i8", "f2", None, "f4", "f8"]
DTYPES = [np.dtype(code) if code else None for code in _CODES]
TYPES = {
    key: index for index, dtype in enumerate(DTYPES) if dtype is not None for key in (dtype, dtype.type, dtype.name)
}

_DLPACK_CPU = 1
_LEGACY_STREAM = 1


def unsigned(name: str, value: SupportsIndex, bits: int = 64) -> int:
    number = operator.index(value)
    if not 0 <= number < 1 << bits:
        raise ValueError(f"{name} must be from 0 to 2^{bits} - 1, not {number}")
    return number


def shape_of(size: Any) -> Shape:
    shape = tuple(map(operator.index, size)) if np.iterable(size) else (operator.index(size),)
    if any(extent < 0 for extent in shape):
        raise ValueError(f"size must not be negative: {size}")
    return shape


def dtype_name(dtype: Any) -> str:
    """Name a type of NumPy, CuPy or PyTorch as NumPy would."""
    text = str(dtype)
    return text.removeprefix("torch.") if text.startswith("torch.") or text == "bfloat16" else np.dtype(dtype).name


def shape_and_type(array: Any) -> tuple[Shape, str]:
    if not hasattr(array, "dtype"):
        try:
            array = np.asarray(memoryview(array))
        except TypeError:
            raise TypeError(f"out must be an array, not {type(array).__name__}") from None
    return tuple(array.shape), dtype_name(array.dtype)


def output(shape: Shape | None, dtype: Any, out: Any, usual: Any) -> Any:
    """Return `out` if it agrees with the shape and type that were asked for, or without it a new array."""
    if out is None:
        return empty(shape or (), usual if dtype is None else dtype)
    own_shape, own_type = shape_and_type(out)
    if shape is not None and shape != own_shape:
        raise ValueError(f"out has the shape {own_shape}, not {shape}")
    if dtype is not None and dtype_name(dtype) != own_type:
        raise TypeError(f"out holds {own_type}, not {dtype_name(dtype)}")
    return out


def on_device(value: Any) -> bool:
    return hasattr(value, "__dlpack_device__") and value.__dlpack_device__()[0] != _DLPACK_CPU


def export(array: Any, writable: bool) -> tuple[Any, int | None]:
    """Return a DLPack capsule, and the stream that the array's library is on, if that is known."""
    if not hasattr(array, "__dlpack__"):
        raise TypeError(f"out must be an array, not {type(array).__name__}")
    libraries = {base.__module__.partition(".")[0] for base in type(array).__mro__}
    if writable and libraries & {"jax", "jaxlib"}:
        raise ValueError("out is read-only")
    stream = None
    if on_device(array):
        ordinal = array.__dlpack_device__()[1]
        if "cupy" in libraries:
            stream = sys.modules["cupy"].cuda.get_current_stream(ordinal).ptr
        elif "torch" in libraries:
            stream = sys.modules["torch"].cuda.current_stream(ordinal).cuda_stream
    order = {"stream": stream or _LEGACY_STREAM} if on_device(array) else {}
    try:
        return array.__dlpack__(max_version=(1, 3), **order), stream
    except TypeError:  # DLPack asks a consumer to try again so, for producers from before its version 1
        return array.__dlpack__(**order), stream
