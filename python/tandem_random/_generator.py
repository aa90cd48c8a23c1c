"""The generator: its state and its children."""

import builtins
from typing import Any, overload

import numpy as np

from . import _native
from ._arguments import Size, purpose_of, unsigned
from ._attributes import added_attributes, restore_attributes
from ._batch import Batch, Walks
from ._distributions import Part, Positioned
from ._indices import row_indices
from ._seeds import Seed, first_line, read_state, seed_number
from ._selection import Selection


class Generator(Positioned, Selection):
    """`Generator(42)` has the values of `tandem::Rng(42)`. Threads may share one.

    The seed is an integer below 2^128, a `SeedSequence`, or the integers to make one from; without one it comes from
    the system. For the `philox` engine its high 64 bits are the subsequence. Fills use up to `threads` threads, or with
    0 every core, and give the same values.
    """

    def __init__(
        self, seed: Seed = None, *, engine: str = "tandem", chunk_length: int | None = None, threads: int = 1
    ) -> None:
        number = seed_number(seed)
        self._start(first_line(number, engine, chunk_length), number, threads)

    def __getstate__(self) -> tuple[Any, ...]:
        return self.state, self._source.threads, added_attributes(self, ("_source", "_seed"))

    def __setstate__(self, saved: tuple[Any, ...]) -> None:
        state, threads, *attributes = saved  # a pickle of version 1.0 has no attributes
        self._start(state["line"], state["seed"], threads)
        self._source.spawned = state["spawned"]
        for each in attributes:
            restore_attributes(self, each)

    def __repr__(self) -> str:
        return f"<tandem_random.Generator {self._source.line}>"

    @property
    def seed(self) -> int | None:
        """What this generator was seeded with. A child has none."""
        return self._seed

    @property
    def threads(self) -> int:
        return self._source.threads

    @property
    def state(self) -> dict[str, Any]:
        """`line` is the C++ library's saved state, and `spawned` counts children.

        A line may be assigned alone. If it has this generator's key, the seed and the count of children stay.
        """
        return {"line": self._source.line, "spawned": self._source.spawned, "seed": self._seed}

    @state.setter
    def state(self, state: dict[str, Any] | str) -> None:
        line, spawned, seed = read_state(state, self.state)
        self._source.line, self._source.spawned, self._seed = line, spawned, seed

    @overload
    def split(self, index: int | np.integer[Any]) -> "Generator": ...
    @overload
    def split(self, index: Any) -> Any: ...
    def split(self, index: Any) -> "Generator | Batch":
        """The child of this index, or a `Batch` for an array. It does not depend on the position, or change it."""
        indices = unsigned("index", index) if isinstance(index, (int, np.integer)) else row_indices("index", index)
        if isinstance(indices, int):
            return self._child(self._source.split(indices))
        return Batch(self._source, ((indices, False),))

    def sub(self, purpose: int | str | builtins.bytes) -> "Generator":
        """The child for this purpose: a number, or text. It does not depend on the position, or change it."""
        return self._child(self._source.sub(purpose_of(purpose)))

    def walks(self, step: Any, ids: Any) -> Walks:
        """The light generator of each id at this step. `step` may be an array too, which is broadcast."""
        return Walks(self._source, ((row_indices("ids", ids), False), (row_indices("step", step), False)))

    def spawn(self, n_children: int) -> list["Generator"]:
        """Children that no earlier `spawn`, and no `split`, has given."""
        return [self._child(line) for line in self._source.spawn(unsigned("n_children", n_children, 32))]

    def part(self, shape: Size, index: Any) -> Part:
        """Draw only `whole[index]` of an array of `shape`: `rng.part((8, 8), np.s_[2:4, ::2]).normal()`."""
        return Part(self._source, shape, index)

    def bytes(self, length: int) -> bytes:
        """The stream's next bytes."""
        return self._source.bytes(unsigned("length", length, 63))

    def _start(self, line: str, seed: int | None, threads: int) -> None:
        self._source = _native.Source(line, unsigned("threads", threads, 32))
        self._seed = seed

    def _child(self, line: str) -> "Generator":
        child = object.__new__(type(self))
        child._start(line, None, self._source.threads)
        return child
