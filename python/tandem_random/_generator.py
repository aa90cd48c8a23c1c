"""The generator: its state, its children, and the methods that choose and reorder."""

import math
import threading
from collections.abc import MutableSequence
from typing import Any

import numpy as np

from . import _arrays, _native
from ._arrays import Size, unsigned
from ._distributions import Distributions, Part
from ._seeds import Seed, first_line, seed_number


class Generator(Distributions):
    """`Generator(42)` has the values of `tandem::Rng(42)`. Threads may share one.

    The seed is an integer below 2^128 or a `SeedSequence`; without one it comes from the system. For the `philox`
    engine its high 64 bits are the subsequence. Fills use up to `threads` threads, or with 0 every core, and give
    the same values.
    """

    def __init__(
        self, seed: Seed = None, *, engine: str = "tandem", chunk_length: int | None = None, threads: int = 1
    ) -> None:
        number = seed_number(seed)
        self.__setstate__(({"line": first_line(number, engine, chunk_length), "spawned": 0, "seed": number}, threads))

    def __getstate__(self) -> tuple[dict[str, Any], int]:
        return self.state, self._threads

    def __setstate__(self, saved: tuple[dict[str, Any], int]) -> None:
        state, threads = saved
        self._threads = unsigned("threads", threads, 32)
        self._stream = _native.Stream(state["line"], self._threads)
        self._lock = threading.Lock()
        self._spawned: int = state["spawned"]
        self._seed: int | None = state["seed"]

    def __repr__(self) -> str:
        return f"<tandem_random.Generator {self._stream.line}>"

    @property
    def seed(self) -> int | None:
        """What this generator was seeded with. A child has none."""
        return self._seed

    @property
    def threads(self) -> int:
        return self._threads

    @property
    def position(self) -> int:
        """How many bits of the stream are used. It may be set, in constant time."""
        return self._stream.position

    @position.setter
    def position(self, position: int) -> None:
        self._stream.position = unsigned("position", position, 63)

    @property
    def state(self) -> dict[str, Any]:
        """`line` is the C++ library's saved state, and may be assigned alone. `spawned` counts children."""
        return {"line": self._stream.line, "spawned": self._spawned, "seed": self._seed}

    @state.setter
    def state(self, state: dict[str, Any] | str) -> None:
        fields: dict[str, Any] = {"line": state, "spawned": 0} if isinstance(state, str) else state
        spawned = unsigned("spawned", fields["spawned"])
        self._stream.line = fields["line"]
        self._spawned, self._seed = spawned, fields.get("seed")

    def split(self, index: int) -> "Generator":
        """The child of this index. It does not depend on the position, or change it."""
        return self._child(self._stream.split(unsigned("index", index)))

    def sub(self, purpose: int) -> "Generator":
        """The child for this purpose. It does not depend on the position, or change it."""
        return self._child(self._stream.sub(unsigned("purpose", purpose)))

    def spawn(self, n_children: int) -> list["Generator"]:
        """Children that no earlier `spawn`, and no `split`, has given."""
        count = unsigned("n_children", n_children, 32)
        with self._lock:
            first, self._spawned = self._spawned, self._spawned + count
        return [self._child(self._stream.spawn(first + i)) for i in range(count)]

    def part(self, shape: Size, index: Any) -> Part:
        """Draw only `whole[index]` of an array of `shape`: `rng.part((8, 8), np.s_[2:4, ::2]).normal()`."""
        return Part(self._stream, shape, index)

    def bytes(self, length: int) -> bytes:
        """The stream's next bytes."""
        data: bytes = self._stream.draw(self, "standard", unsigned("length", length, 63), np.uint8, None).tobytes()
        return data

    def choice(
        self,
        a: Any,
        size: Size = None,
        replace: bool = True,
        p: Any = None,
        axis: int = 0,
        shuffle: bool = True,  # noqa: ARG002 (NumPy's; the order is always random)
        out: Any = None,
    ) -> Any:
        """Entries of `a`, or of `range(a)`. The weights `p` need not sum to 1. With `out`, `a` is a count."""
        population = None if isinstance(a, (int, np.integer)) else np.asarray(a)
        n = unsigned("a", a, 63) if population is None else population.shape[_axis(population, axis)]
        if out is not None and population is not None:
            raise TypeError("out takes indices, so a must be a count")
        if p is None and replace and n != 0:
            picks = self._stream.draw(self, "uniform_int", size, None, out, 0, n - 1)
        else:
            shape = None if size is None else _arrays.shape_of(size)
            picks = self._pick(n, shape, replace, None if p is None else np.ascontiguousarray(p, np.float64), out)
        return picks if population is None else population.take(picks, axis)

    def permutation(self, x: Any, axis: int = 0, out: Any = None) -> Any:
        """A shuffled copy of `x` along an axis, or a random order of `range(x)`, which may go to `out`."""
        if isinstance(x, (int, np.integer)):
            order = _arrays.output((unsigned("x", x, 62),), None, out, np.int64)
            self._stream.sample(order, int(x))
            return order
        if out is not None:
            raise TypeError("out takes indices, so x must be a count")
        array = np.asanyarray(x)
        return array.take(self.permutation(array.shape[_axis(array, axis)]), axis)

    def shuffle(self, x: Any, axis: int = 0) -> None:
        """Reorder an array or a list in place, as `permutation` would."""
        if isinstance(x, MutableSequence):
            if axis != 0:
                raise ValueError("a list has only axis 0")
            items = list(x)
            for place, index in enumerate(self.permutation(len(items)).tolist()):
                x[place] = items[index]
            return
        if _arrays.on_device(x) or not hasattr(x, "__array__"):
            raise TypeError("x must be a list, or an array on the CPU")
        array = np.asanyarray(x)
        if not array.flags.writeable:
            raise ValueError("x is read-only")
        if not isinstance(x, np.ndarray) and array.size and not np.may_share_memory(array, np.asanyarray(x)):
            raise TypeError(f"a {type(x).__name__} cannot be changed in place; use permutation")
        array[...] = self.permutation(array, axis)

    def _pick(self, n: int, shape: _arrays.Shape | None, replace: bool, weights: Any, out: Any) -> Any:
        if weights is not None and weights.shape != (n,):
            raise ValueError(f"p must have one entry for each of the {n} of a, not the shape {weights.shape}")
        picks = _arrays.output(shape, None, out, np.uint32 if replace else np.int64)
        count = math.prod(picks.shape if out is None else _arrays.shape_and_type(out)[0])
        if count > n and (n == 0 or not replace):
            raise ValueError(
                f"cannot take {count} from a population of {n}" + ("" if replace else " without replacement")
            )
        if weights is None or n == 0:
            self._stream.sample(picks, n)
        elif replace:
            self._stream.fill("choice", picks, None, (weights,))
        elif out is None:
            self._stream.sample_by_weight(picks, weights)
        else:
            raise TypeError("a weighted sample without replacement takes no out")
        if out is not None:
            return out
        return picks.item() if shape is None else picks.astype(np.int64, copy=False)

    def _child(self, line: str) -> "Generator":
        child = object.__new__(type(self))
        child.__setstate__(({"line": line, "spawned": 0, "seed": None}, self._threads))
        return child


def _axis(array: Any, axis: int) -> int:
    if not -array.ndim <= axis < array.ndim:
        raise np.exceptions.AxisError(axis, array.ndim)
    return axis
