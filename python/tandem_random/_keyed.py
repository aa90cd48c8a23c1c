"""`Generator`'s methods as pure functions of a key, for any array library.

A function makes a `Keyed` object for its key, and calls the method of the same name. So the arguments are read by the
code that `Generator` has, and each library supplies only its arrays and its way to the native call. `torch.compile`
traces all of this, so it calls nothing native itself.
"""

import inspect
import math
import operator
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from . import _native
from ._arguments import Size, check_weights, flag, unsigned
from ._categorical import Categorical
from ._distributions import Distributions
from ._indices import check_index_type
from ._laws import LAWS, NUMBERED, Law
from ._seeds import Seed, seeded_source

Shape = tuple[int, ...]


def key_words(seed: Seed) -> list[int]:
    if seed is None:
        raise TypeError("a key needs a seed; for one from the system, pass secrets.randbits(128)")
    return _native.key_of(seeded_source(seed).line)[:4]


def default_type(law: Law, integer: str) -> str:
    return integer if "int" in law.usual_type else "bool" if law.usual_type == "bool" else "float32"


class Keyed(Distributions, Categorical):
    # The library's module, and the types of single numbers, with those that a compiler knows only as symbols.
    _xp: Any
    _INTEGERS: tuple[type, ...] = (int,)
    _NUMBERS: tuple[type, ...] = (int, float)

    _key: Any
    _rows: Shape  # of the array of keys

    def __init__(self, key: Any) -> None:
        """It refuses what is not a key, or an array of them."""
        raise NotImplementedError

    def _array(self, value: Any) -> Any:
        """The library's array, with the precision that `value` has."""
        raise NotImplementedError

    def _constant(self, value: Any) -> Any:
        """The number or array, with no gradient."""
        raise NotImplementedError

    def _type_name(self, dtype: Any) -> str:
        raise NotImplementedError

    def _default_integer(self) -> str:
        raise NotImplementedError

    def _index(self, array: Any, indices: Any, axis: int) -> Any:
        """As NumPy's `take`."""
        raise NotImplementedError

    def _take_along_last_axis(self, array: Any, indices: Any) -> Any:
        raise NotImplementedError

    def _run(self, law: Law, values: Sequence[Any], shape: Shape, dtype: str, out: Any) -> Any:
        """The native call. Each value is a number or one of the library's arrays."""
        raise NotImplementedError

    def _steps(self) -> "Keyed":
        """The same key for the calls that only lead to a result."""
        return type(self)(self._key)

    def _deliver(self, result: Any, out: Any) -> Any:
        """Put a result that is made of several calls where the caller wants it."""
        raise NotImplementedError

    # `Distributions` calls `_source.draw` and `_source.draw_below`.
    @property
    def _source(self) -> Any:  # type: ignore[override]
        return self

    def draw(self, number: int, size: Size, dtype: Any, out: Any, *parameters: Any) -> Any:
        return self._draw(NUMBERED[number], size, dtype, out, parameters)

    def draw_below(self, _number: int, size: Size, dtype: Any, out: Any, *parameters: Any) -> Any:
        return self._draw(LAWS["integers"], size, dtype, out, parameters)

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
        """Entries of `a`, or of `range(a)`. The weights `p` need not sum to 1, and all keys share them."""
        flag("shuffle", shuffle)
        population = self._value(a)
        if self._is_number(population):
            return self._pick(self._count("a", population), size, flag("replace", replace), p, out)
        axis = _axis_of(population, axis)
        picks = self._steps()._pick(population.shape[axis], size, flag("replace", replace), p, None)
        return self._deliver(self._take(population, picks, axis), out)

    def permutation(self, x: Any, axis: int = 0, out: Any = None) -> Any:
        """A shuffled copy of `x` along an axis, or a random order of `range(x)`."""
        array = self._value(x)
        if self._is_number(array):
            n = self._count("x", array)
            return self._deliver(self._sample(n, (n,)), out)
        axis = _axis_of(array, axis)
        n = array.shape[axis]
        return self._deliver(self._take(array, self._sample(n, (n,)), axis), out)

    def permuted(self, x: Any, *, axis: int | None = None, out: Any = None) -> Any:
        """A copy of `x` in which each slice along `axis` is shuffled by itself. Without one, all of `x` is a slice."""
        array = self._array(x)
        place = _axis_of(array, axis or 0)
        slices = array.reshape(-1) if axis is None else self._xp.moveaxis(array, place, -1)
        orders = self._sample(slices.shape[-1], tuple(slices.shape))
        result = self._take_along_last_axis(self._xp.broadcast_to(slices, orders.shape), orders)
        if axis is None:
            return self._deliver(result.reshape((*self._rows, *array.shape)), out)
        return self._deliver(self._xp.moveaxis(result, -1, len(self._rows) + place), out)

    def bytes(self, length: int) -> Any:
        """The stream's first bytes, as an array of uint8."""
        return self._draw(LAWS["standard"], self._count("length", length), "uint8", None, ())

    def child(self, name: str, index: Any) -> Any:
        """`split` or `sub`."""
        value = self._value(index)
        if self._is_number(value):
            number = self._count("index", value, 64)
            value = number - (1 << 64) if number >= 1 << 63 else number
            return self._run(LAWS[name], (value,), (*self._rows, 4), self._type_name(self._key.dtype), None)
        check_index_type("index", value)
        rows = _broadcast(self._rows, tuple(value.shape))
        self._key = self._key.reshape((1,) * (len(rows) - len(self._rows)) + tuple(self._key.shape))
        return self._run(LAWS[name], (value,), (*rows, 4), self._type_name(self._key.dtype), None)

    def check_rows_of(self, x: Any) -> None:
        """An array of keys has one for each entry of the first axes of `x`."""
        leading = tuple(x.shape[: len(self._rows)])
        if len(leading) != len(self._rows) or not _fits(self._rows, leading):
            raise ValueError(f"x has the shape {tuple(x.shape)}, which does not start with the keys' {self._rows}")

    def probability(self, p: Any) -> Any:
        if not isinstance(p, self._NUMBERS) and not isinstance(p, (np.floating, np.integer)):
            raise TypeError(f"p must be a Python number, not {type(p).__name__}")
        return float(p)  # type: ignore[arg-type]

    def _tokens(self, logits: Any, options: tuple[Any, ...], size: Size, out: Any) -> Any:
        array = self._array(logits)
        if array.ndim == 0 or not 1 <= array.shape[-1] <= 1 << 24:
            raise ValueError(
                f"logits need a last axis of 1 to 2^24 categories, and have the shape {tuple(array.shape)}"
            )
        if str(array.dtype).removeprefix("torch.") not in ("float16", "bfloat16", "float32", "float64"):
            raise TypeError(f"logits must be floats of 16 to 64 bits, not {array.dtype}")
        # A token is constant between its jumps, as the place of a maximum is.
        values = [self._constant(self._value(each)) for each in (array, *options)]
        return self._draw(LAWS["categorical"], size, None, out, values)

    def _is_number(self, value: Any) -> bool:
        return isinstance(value, self._NUMBERS)

    def _value(self, value: Any) -> Any:
        if self._is_number(value):
            return value
        if isinstance(value, (np.generic, np.ndarray)) and value.ndim == 0 and self._is_number(value.item()):
            return value.item()
        return self._array(value)

    def _count(self, name: str, value: Any, bits: int = 63) -> Any:
        # `operator.index` would make a compiler specialise on the value.
        number: Any = value if isinstance(value, self._INTEGERS) else operator.index(value)
        if number < 0 or number >= 1 << bits:
            unsigned(name, number, bits)
        return number

    def _shape(self, size: Any) -> Shape:
        is_one = not isinstance(size, (tuple, list, range)) and getattr(size, "ndim", 0) == 0
        return tuple([self._count("size", extent) for extent in ((size,) if is_one else size)])

    def _draw(self, law: Law, size: Size, dtype: Any, out: Any, parameters: Sequence[Any]) -> Any:
        values = [self._value(each) for each in parameters]
        sets = self._joint_shape(law, values)
        if size is not None:
            shape = self._rows + self._shape(size)
        elif out is not None:
            shape = tuple(out.shape)
        else:
            shape = self._rows or sets
        if sets and not _fits(sets, shape):
            raise ValueError(f"the parameters have the shape {sets}, which does not broadcast to {shape}")
        if dtype is not None or out is not None:
            name = self._type_name(out.dtype if dtype is None else dtype)
        else:
            name = default_type(law, self._default_integer())
        if out is not None:
            self._check_out(out, shape, name)
        return self._run(law, values, shape, name, out)

    def _check_out(self, out: Any, shape: Shape, dtype: str) -> None:
        if tuple(out.shape) != shape:
            raise ValueError(f"out has the shape {tuple(out.shape)}, not {shape}")
        if shape[: len(self._rows)] != self._rows:
            raise ValueError(f"out has the shape {shape}, which does not start with the keys' {self._rows}")
        if self._type_name(out.dtype) != dtype:
            raise TypeError(f"out holds {self._type_name(out.dtype)}, not {dtype}")

    def _joint_shape(self, law: Law, values: Sequence[Any]) -> Shape:
        """What the parameters broadcast to."""
        sets: Shape = ()
        for parameter, value in zip(law.parameters, values, strict=True):
            if not self._is_number(value):
                sets = _broadcast(sets, tuple(value.shape)[: value.ndim - parameter.axes])
        return sets

    def _pick(self, n: int, size: Size, replace: bool, p: Any, out: Any) -> Any:
        weights = None if p is None else self._array(p)
        if weights is not None:
            check_weights(weights.shape, n)
        if replace:
            law, parameters = (LAWS["integers"], (0, n)) if weights is None else (LAWS["choice"], (weights,))
            return self._draw(law, size, None, out, parameters)
        shape = self._shape(size if size is not None else () if out is None else out.shape[len(self._rows) :])
        count = math.prod(shape)
        if count > n:
            raise ValueError(f"cannot take {count} different entries from a population of {n}")
        if weights is None:
            picks = self._sample(n, (count,))
        else:
            picks = self._steps()._run(
                LAWS["weighted_sample"], (weights,), (*self._rows, count), self._default_integer(), None
            )
        return self._deliver(picks.reshape(self._rows + shape), out)

    def _sample(self, n: int, size: Shape) -> Any:
        return self._steps()._run(LAWS["sample"], (n,), self._rows + size, self._default_integer(), None)

    def _take(self, array: Any, indices: Any, axis: int) -> Any:
        rows = range(len(self._rows))
        taken = self._index(array, indices, axis)
        return self._xp.moveaxis(taken, tuple([axis + i for i in rows]), tuple(rows))


def _axis_of(array: Any, axis: int) -> int:
    if not -array.ndim <= axis < array.ndim:
        raise np.exceptions.AxisError(axis, array.ndim)
    return int(axis % array.ndim)


def _fits(shape: Shape, whole: Shape) -> bool:
    """Whether `shape` broadcasts to `whole`."""
    ends = zip(shape[::-1], whole[::-1], strict=False)
    return len(shape) <= len(whole) and all(own == 1 or own == extent for own, extent in ends)


def _broadcast(first: Shape, second: Shape) -> Shape:
    # NumPy's own would make a compiler specialise on the extents.
    rank = max(len(first), len(second))
    pairs = zip((1,) * (rank - len(first)) + first, (1,) * (rank - len(second)) + second, strict=True)
    joint = tuple([b if a == 1 else a for a, b in pairs])
    if not _fits(second, joint):
        raise ValueError(f"the shapes {first} and {second} do not broadcast together")
    return joint


def functions(module: str, wrap: Callable[[Callable[..., Any]], Callable[..., Any]], last: str) -> dict[str, Any]:
    """Each method as a function of a key. `wrap` makes one, whose last argument is named `last` in place of `out`."""
    made = {}
    for name, method in inspect.getmembers(Keyed, inspect.isfunction):
        if name.startswith("_") or name in ("draw", "draw_below", "child", "check_rows_of", "probability"):
            continue
        function = made[name] = wrap(method)
        own = inspect.signature(method)
        first, *rest = own.parameters.values()
        if last != "out":
            rest = [each for each in rest if each.name != "out"]
            rest.append(inspect.Parameter(last, inspect.Parameter.KEYWORD_ONLY, default=None))
        function.__signature__ = own.replace(parameters=[first.replace(name="key"), *rest])  # type: ignore[attr-defined]
        function.__name__ = function.__qualname__ = name
        function.__module__ = module
        function.__doc__ = (inspect.getdoc(method) or "").replace("rng." + name + "(", name + "(key, ")
        function.__doc__ = function.__doc__.replace("by default float64", "by default float32")
    return made
