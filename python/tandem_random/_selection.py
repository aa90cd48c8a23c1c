"""The methods that choose and reorder."""

import operator
from collections.abc import MutableSequence
from typing import Any

import numpy as np
from numpy.lib.array_utils import normalize_axis_index

from ._arguments import Size, check_weights, flag, unsigned
from ._distributions import CHOICE, UNIFORM_INT
from ._indices import DLPACK_HOST
from ._order import Order
from ._undo import Undoing


class Selection(Undoing):
    def choice(
        self,
        a: Any,
        size: Size = None,
        replace: bool = True,
        p: Any = None,
        axis: int = 0,
        shuffle: bool = True,
        out: Any = None,
    ) -> Any:
        """Entries of `a`, or of `range(a)`. The weights `p` need not sum to 1. With `out`, `a` is a count.

        `shuffle` is NumPy's argument; here the order is always random.
        """
        if replace is not True or shuffle is not True:
            replace = flag("replace", replace)
            flag("shuffle", shuffle)
        if isinstance(a, int) or _is_count(a):
            return self._pick(unsigned("a", a, 63), size, replace, p, out)
        if out is not None:
            raise TypeError("out takes indices, so a must be a count")
        population = a if isinstance(a, np.ma.MaskedArray) else np.asarray(a)
        if population.ndim == 0:
            raise ValueError(f"a must be a sequence or an integer, not {type(a).__name__}")
        picks = self._pick(population.shape[normalize_axis_index(axis, population.ndim)], size, replace, p, None)
        return self._finish(_take, population, picks, axis)

    def permutation(self, x: Any, axis: int = 0, out: Any = None) -> Any:
        """A shuffled copy of `x` along an axis, or a random order of `range(x)`, which may go to `out`."""
        if isinstance(x, (int, np.integer)):
            count = unsigned("x", x, 62)
            return self._source.sample(count, count, out)
        if out is not None:
            raise TypeError("out takes indices, so x must be a count")
        array = np.asanyarray(x)
        if type(array) is np.ndarray and array.ndim == 1 and axis == 0:
            result = array.copy()
            self._source.shuffle_slices(result, 0)
            return result
        return self._finish(array.take, self._order_along(array, axis), axis)

    def permuted(self, x: Any, *, axis: int | None = None, out: Any = None) -> Any:
        """A copy of `x` in which each slice along `axis` is shuffled by itself. `out` may be `x`.

        The slices take successive `permutation`s, in C order of the other axes. Without an axis, all the entries are
        one slice, in C order whatever the array's layout.
        """
        array = np.asarray(x)
        if axis is None:
            _check_has_axes(array)
        else:
            axis = normalize_axis_index(axis, array.ndim)
        result = array.copy("K") if out is None else _copy_into(out, array)
        if axis is not None or result.ndim == 1:
            self._source.shuffle_slices(result, axis or 0)
        else:
            flat = result.ravel()
            self._source.shuffle_slices(flat, 0)
            if not result.flags.c_contiguous:
                self._finish(np.copyto, result, flat.reshape(result.shape))
        return result

    def order(self, n: int) -> Order:
        """`permutation(n)` without storing it, for `n` up to 2^62. It moves the generator as that does."""
        count = unsigned("n", n)
        if count > 1 << 62:
            raise ValueError(f"n must be at most 2^62, not {count}")
        return Order(self._source, count)

    def shuffle(self, x: Any, axis: int = 0) -> None:
        """Reorder a list, or an array on the CPU, in place, as `permutation` would."""
        if axis == 0 and (type(x) is list or (type(x) is np.ndarray and x.ndim == 1 and x.flags.writeable)):
            self._source.shuffle_slices(x, 0)
        elif isinstance(x, MutableSequence):
            if axis != 0:
                raise NotImplementedError("a list has only axis 0")
            self._finish(_reorder_sequence, x, self.permutation(len(x)))
        elif isinstance(x, np.ndarray):
            _check_has_axes(x)
            if not x.flags.writeable:
                raise ValueError("x is read-only")
            self._finish(_reorder_array, x, self._order_along(x, axis), axis)
        elif hasattr(x, "__dlpack_device__") and x.__dlpack_device__()[0] in DLPACK_HOST:
            self._finish(_reorder_tensor, x, self._order_along(x, axis), axis)
        else:
            # The memory of a pandas Index or Series, say, may be writable, but is not ours to change.
            raise TypeError(f"x must be a list or an array on the CPU, not {type(x).__name__}; use permutation")

    def _order_along(self, array: Any, axis: int) -> Any:
        return self.permutation(array.shape[normalize_axis_index(axis, array.ndim)])

    def _pick(self, n: int, size: Size, replace: bool, p: Any, out: Any) -> Any:
        if p is not None:
            check_weights(np.shape(p), n)
        if n == 0 or (p is None and not replace):
            return self._source.sample(n, size, out)
        if p is None:
            return self._source.draw_below(UNIFORM_INT, size, int if size is None and out is None else None, out, 0, n)
        if replace:
            picks = self._source.draw(CHOICE, size, None, out, p)
            return picks if size is None or out is not None else self._finish(picks.astype, np.int64)
        if out is not None:
            raise TypeError("a weighted sample without replacement takes no out")
        return self._source.sample_by_weight(p, size)


def _is_count(a: Any) -> bool:
    if getattr(a, "ndim", None) != 0 and not isinstance(a, float):
        return False
    try:
        operator.index(a)
    except TypeError:
        raise ValueError(f"a must be a sequence or an integer, not {a!r}") from None
    return True


def _check_has_axes(array: Any) -> None:
    if array.ndim == 0:
        raise TypeError("x must have an axis to shuffle along")


def _copy_into(out: Any, array: Any) -> Any:
    if type(out) is not np.ndarray:
        raise TypeError(f"out must be a numpy array, not {type(out).__name__}")
    if not out.flags.writeable:
        raise ValueError("out is read-only")
    if out.shape != array.shape:
        raise ValueError(f"out must have the same shape as x, {array.shape}, not {out.shape}")
    if out is not array:
        np.copyto(out, array, casting="safe")
    return out


def _take(population: Any, picks: Any, axis: int) -> Any:
    if isinstance(picks, np.ndarray) and picks.ndim == 0 and population.ndim == 1:
        return population.take(picks[None]).reshape(())
    return population.take(picks, axis)


def _reorder_sequence(items: MutableSequence[Any], order: Any) -> None:
    before = list(items)
    place = 0
    try:
        for place, index in enumerate(order.tolist()):
            items[place] = before[index]
    except BaseException:
        for done in range(place):
            items[done] = before[done]
        raise


def _reorder_array(array: Any, order: Any, axis: int) -> None:
    # Values and mask move by themselves, since assigning to a masked array skips the places of a hard mask.
    parts: list[Any] = [np.asarray(array)]
    if isinstance(array, np.ma.MaskedArray) and array.mask is not np.ma.nomask:
        parts.append(array.mask)
    reordered = [part.take(order, axis) for part in parts]
    for part, values in zip(parts, reordered, strict=True):
        part[...] = values


def _reorder_tensor(tensor: Any, order: Any, axis: int) -> None:
    # Through the library's own indexing, so that it sees the write, or refuses it.
    tensor[...] = tensor[(slice(None),) * (axis % tensor.ndim) + (order,)]
