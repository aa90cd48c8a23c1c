"""A permutation whose entries are computed when they are asked for."""

import operator
from collections.abc import Iterator
from typing import Any

import numpy as np

from . import _native
from ._indices import check_index_type, empty_beside, host_integers, is_on_device


class Order:
    """What `permutation(n)` would give, in constant memory. Index it by an integer, a slice or an array.

    Indices on a device give a result there. The host cannot see those, so one that is out of range gives -1.
    """

    def __init__(self, source: _native.Source, n: int) -> None:
        self._n, self._threads = n, source.threads
        self._line, self._entries = source.order(n)

    def __getstate__(self) -> tuple[str, int, int]:
        return self._line, self._threads, self._n

    def __setstate__(self, saved: tuple[str, int, int]) -> None:
        line, threads, n = saved
        Order.__init__(self, _native.Source(line, threads), n)

    def __repr__(self) -> str:
        return f"<tandem_random.Order of {self._n}>"

    def __len__(self) -> int:
        return self._n

    def __iter__(self) -> Iterator[int]:
        piece = 4096
        for first in range(0, self._n, piece):
            yield from self[first : first + piece].tolist()

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Any:
        if copy is False:
            raise ValueError("an order stores no entries, so an array of them is a copy")
        return np.asarray(self[:], dtype)

    def __getitem__(self, index: Any) -> Any:
        if isinstance(index, (int, np.integer)) and not isinstance(index, bool):
            return self._entries.at(self._checked(operator.index(index)) % self._n)
        if isinstance(index, slice):
            places = range(self._n)[index]
            return self._entries.range(
                places.start if places else 0, places.step if len(places) > 1 else 1, len(places)
            )
        if isinstance(index, tuple):
            raise IndexError("an order has one axis; give several indices as a list or an array")
        if is_on_device(index):
            check_index_type("index", index)
            out = empty_beside(index, tuple(index.shape), "int64")
            self._entries.take(index.ravel(), out.ravel())
            return out
        array = np.asarray(host_integers("index", index), order="C")
        if array.size != 0 and not np.can_cast(array.dtype, np.int64):
            self._checked(int(array.min()))
            self._checked(int(array.max()))
        return self._entries.take(np.ascontiguousarray(array, np.int64).reshape(-1), None).reshape(array.shape)

    def _checked(self, place: int) -> int:
        if not -self._n <= place < self._n:
            raise IndexError(f"index {place} is out of range for an order of {self._n}")
        return place
