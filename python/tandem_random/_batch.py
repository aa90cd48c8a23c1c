"""Many generators that draw together, a row each."""

import functools
from typing import Any

import numpy as np

from . import _native
from ._arguments import Size, check_weights, flag, purpose_of, unsigned
from ._categorical import Categorical
from ._distributions import CHOICE, UNIFORM_INT, Distributions, Positioned
from ._indices import empty_beside, is_on_device, row_indices
from ._undo import Undoing

# An integer or an array of indices, and whether it is for `sub` and not `split`.
Link = tuple[Any, bool]


class Rows(Distributions, Undoing):
    """What `split(array)` and `walks(step, ids)` share. A draw has the shape `self.shape + size`.

    `size` is a row's shape. It defaults to the last axes of `out`, or to `()`. Parameters are broadcast against the
    whole result. With indices on a device, the result is an array of their library on that device.
    """

    _ARE_WALKS: bool

    def __init__(self, parent: _native.Source, links: tuple[Link, ...], keys: Any = None) -> None:
        """Each row follows `links` from the parent's key, or from its own entry of `keys`."""
        arrays = [index for index, _ in links if not isinstance(index, int)]
        shapes = {tuple(array.shape) for array in arrays} | (set() if keys is None else {keys.shape[:-1]})
        try:
            self._shape: tuple[int, ...] = shapes.pop() if len(shapes) == 1 else np.broadcast_shapes(*shapes)
        except ValueError:
            raise ValueError(f"indices of the shapes {sorted(shapes)} cannot be broadcast together") from None
        self._links, self._keys = links, keys
        self._on_device = next((array for array in arrays if is_on_device(array)), None)
        allocate = None if self._on_device is None else functools.partial(empty_beside, self._on_device)
        self._source = parent.rows(self._shape, links, keys, self._ARE_WALKS, allocate)

    def __getstate__(self) -> tuple[Any, ...]:
        return self._source.line, self._source.threads, self._links, self._keys

    def __setstate__(self, saved: tuple[Any, ...]) -> None:
        line, threads, links, keys = saved
        parent = _native.Source(line, threads)
        Rows.__init__(self, parent, links, keys)
        self._source.line = line

    def __repr__(self) -> str:
        return f"<tandem_random.{type(self).__name__} of shape {self._shape}>"

    @property
    def shape(self) -> tuple[int, ...]:
        return self._shape

    def choice(self, a: Any, size: Size = None, replace: bool = True, p: Any = None, out: Any = None) -> Any:
        """Entries of `a` along its first axis, or of `range(a)`, with replacement. All rows share the weights `p`."""
        if not flag("replace", replace):
            raise ValueError("rows choose with replacement only")
        population = None if np.ndim(a) == 0 else np.asanyarray(a)
        if population is not None and (out is not None or self._on_device is not None):
            raise TypeError("out and a device take indices, so a must be a count")
        n = unsigned("a", a, 63) if population is None else len(population)
        if p is None:
            picks = self._source.draw_below(UNIFORM_INT, size, None, out, 0, n)
        else:
            check_weights(np.shape(p), n)
            picks = self._source.draw(CHOICE, size, None, out, p)
            if out is None:
                picks = self._finish(_as_int64, picks)
        return picks if population is None else self._finish(population.take, picks, 0)


class Batch(Rows, Positioned, Categorical):
    """The children that `split` gives for an array of indices. Successive draws equal those from each child.

    Indices on the host are copied. Those on a device are read at each draw, so a CUDA graph may capture the draw.
    """

    _ARE_WALKS = False

    def split(self, index: Any) -> "Batch":
        """Each row's child of this index. An array of indices is broadcast against the rows."""
        return self._then((row_indices("index", index), False))

    def sub(self, purpose: int | str | bytes) -> "Batch":
        """Each row's child for this purpose."""
        return self._then((purpose_of(purpose), True))

    def _rows_and_indices_on_device(self) -> tuple[tuple[int, ...], Any]:
        return self._shape, self._on_device

    def _then(self, link: Link) -> "Batch":
        links = (*self._links, link)
        arrays = sum(not isinstance(index, int) for index, _ in links) + (self._keys is not None)
        if len(links) <= _native.MOST_LINKS and arrays <= _native.MOST_ARRAYS:
            return Batch(self._source, links, self._keys)
        if self._on_device is not None:
            raise ValueError(
                f"a batch on a device comes from at most {_native.MOST_LINKS} calls of split and sub, "
                f"and {_native.MOST_ARRAYS} arrays of indices"
            )
        return Batch(self._source, (link,), self._source.keys())


class Walks(Rows):
    """The light generators of some ids at one step. They give one draw, of any size."""

    _ARE_WALKS = True


def _as_int64(array: Any) -> Any:
    return array.astype(np.int64) if hasattr(array, "astype") else array.long()
