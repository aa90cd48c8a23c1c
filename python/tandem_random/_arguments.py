"""Checks of the arguments that the native module does not read itself."""

import operator
from collections.abc import Sequence
from typing import Any, SupportsIndex

import numpy as np

from . import _native

Size = SupportsIndex | Sequence[SupportsIndex] | None


def unsigned(name: str, value: SupportsIndex, bits: int = 64) -> int:
    number = operator.index(value)
    if not 0 <= number < 1 << bits:
        raise ValueError(f"{name} must be from 0 to 2^{bits} - 1, not {number}")
    return number


def purpose_of(purpose: SupportsIndex | str | bytes) -> int:
    if isinstance(purpose, (str, bytes)):
        return _native.text_purpose(purpose.encode() if isinstance(purpose, str) else bytes(purpose))
    return unsigned("purpose", purpose)


def check_weights(shape: tuple[int, ...], n: int) -> None:
    if tuple(shape) != (n,):
        raise ValueError(f"p must have one entry for each of the {n} of a, not the shape {tuple(shape)}")


def flag(name: str, value: Any) -> bool:
    """Refuse whatever is merely true, such as a list of weights that was passed in the wrong place."""
    if value is None or (isinstance(value, (int, np.integer, np.bool_)) and value in (0, 1)):
        return bool(value)
    raise TypeError(f"{name} must be True or False, not {value!r:.40}")


def shape_of(size: Any) -> tuple[int, ...]:
    return tuple(unsigned("shape", extent, 63) for extent in (size if np.iterable(size) else (size,)))
