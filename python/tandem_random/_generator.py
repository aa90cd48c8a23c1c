"""The generator: its state and its children."""

import builtins
from typing import Any, overload

import numpy as np

from . import _native
from ._arguments import Size, purpose_of, unsigned
from ._attributes import added_attributes, restore_attributes
from ._batch import Batch, Walks
from ._bit_generator import BitGenerator, LazyBitGenerator
from ._categorical import Categorical
from ._distributions import Part, Positioned
from ._indices import row_indices
from ._seeds import Seed, seeded_source
from ._selection import Selection
from ._state import State, assign_state, state_of


class Generator(Positioned, Categorical, Selection, _native.NumpyBase):
    """`Generator(42)` has the values of `tandem::Rng(42)`. Threads may share one.

    The seed is an integer below 2^128, a `SeedSequence`, or the integers to make one from; without one it comes from
    the system. For the `philox` engine its high 64 bits are the subsequence. Fills use up to `threads` threads, or with
    0 every core, and give the same values.

    It is a `numpy.random.Generator`, so other libraries take it, and get our values from its methods. Given a
    `BitGenerator` in place of a seed, it shares that one's state.
    """

    __slots__ = ("_bits", "_source")

    def __init__(
        self,
        seed: Seed | BitGenerator = None,
        *,
        engine: str = "tandem",
        chunk_length: int | None = None,
        threads: int = 1,
    ) -> None:
        if not isinstance(seed, BitGenerator):
            self._start(seeded_source(seed, engine, chunk_length, threads))
        elif engine == "tandem" and chunk_length is None:
            self._start(seed._source.with_threads(unsigned("threads", threads, 32)), seed)
        else:
            raise ValueError("a BitGenerator has its engine and chunk_length already")

    def __reduce__(self) -> tuple[Any, ...]:
        # The bit generator goes along as an object, so whatever else in the pickle holds it still shares our state.
        return _unpickled, (type(self), self._bits.peek()), self.__getstate__()

    def __copy__(self) -> "Generator":
        other = _unpickled(type(self), None)
        other.__setstate__(self.__getstate__())
        return other

    def __getstate__(self) -> tuple[Any, ...]:
        return self.state, self._source.threads, added_attributes(self, Generator.__slots__)

    def __setstate__(self, saved: tuple[Any, ...]) -> None:  # type: ignore[override]
        state, threads, *attributes = saved  # a pickle of version 1.0 has no attributes
        if not hasattr(self, "_source"):  # earlier versions' pickles make a bare object
            self._start(seeded_source(0))
        self._source = self._source.with_threads(unsigned("threads", threads, 32))
        assign_state(self._source, state)
        for each in attributes:
            restore_attributes(self, each)

    def __repr__(self) -> str:
        return f"<tandem_random.Generator {self._source.line}>"

    __str__ = __repr__

    @property
    def bit_generator(self) -> BitGenerator:
        """The raw words. It shares this generator's stream, position, lock and count of children."""
        return self._bits.get()

    _bit_generator = bit_generator  # SciPy reads this name

    @property
    def seed(self) -> int | None:
        """What this generator was seeded with. A child has none."""
        return self._source.seed

    @property
    def threads(self) -> int:
        return self._source.threads

    @property
    def state(self) -> State:
        """`line` is the C++ library's saved state, and `spawned` counts children.

        A line may be assigned alone. If it has this generator's key, the seed and the count of children stay.
        """
        return state_of(self._source)

    @state.setter
    def state(self, state: State | str) -> None:
        assign_state(self._source, state)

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
        return [self._child(source) for source in self._source.spawn(unsigned("n_children", n_children, 32))]

    def part(self, shape: Size, index: Any) -> Part:
        """Draw only `whole[index]` of an array of `shape`: `rng.part((8, 8), np.s_[2:4, ::2]).normal()`."""
        return Part(self._source, shape, index)

    def bytes(self, length: int) -> bytes:
        """The stream's next bytes."""
        return self._source.bytes(unsigned("length", length, 63))

    def _start(self, source: _native.Source, bit_generator: BitGenerator | None = None) -> None:
        self._source = source
        self._bits = LazyBitGenerator(source, bit_generator)
        _native.NumpyBase.__init__(self, self._bits)

    def _child(self, source: _native.Source) -> "Generator":
        child = object.__new__(type(self))
        child._start(source)
        return child


def _unpickled(cls: type[Generator], bit_generator: BitGenerator | None) -> Generator:
    """A generator that waits for its state. Pickles name this function, so it keeps its name and arguments."""
    rng = object.__new__(cls)
    rng._start(seeded_source(0) if bit_generator is None else bit_generator._started_source(), bit_generator)
    return rng
