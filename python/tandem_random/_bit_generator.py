"""The engine alone, for code that takes raw words."""

import copyreg
import os
import weakref
from typing import Any

import numpy as np

from . import _native
from ._arguments import unsigned
from ._attributes import added_attributes, restore_attributes
from ._seeds import Seed, seeded_source
from ._state import State, assign_state, engine_name, sequence_of, state_of


class BitGenerator(np.random.BitGenerator):
    """The words of `tandem::Rng(seed)`, or as `rng.bit_generator` those of a `Generator`, whose state it shares.

    `numpy.random.Generator` and Numba make values from the words by NumPy's algorithms. Those are not the values of
    `tandem_random.Generator`, and NumPy may change them between its versions.
    """

    _source: _native.Source

    def __init__(self, seed: Seed = None) -> None:
        source = seeded_source(seed)
        if hasattr(self, "_source"):
            # NumPy's generators point into the source that is there, so it must stay.
            self.state = state_of(source)
        else:
            source.sequence = np.random.SeedSequence(source.seed)  # quicker than `sequence_of`, which checks the key
            self._attach(source)

    def __reduce__(self) -> tuple[Any, ...]:
        return copyreg.__newobj__, (type(self),), (self.state, added_attributes(self, ("_source",)))  # type: ignore[attr-defined]

    def __setstate__(self, saved: Any) -> None:
        state, *attributes = (saved,) if isinstance(saved, dict) else saved  # version 1.0 saved the state alone
        assign_state(self._started_source(), state)
        for each in attributes:
            restore_attributes(self, each)

    @property
    def seed(self) -> int | None:
        """What this was seeded with. A child has none."""
        return self._source.seed

    @property
    def seed_seq(self) -> np.random.SeedSequence:
        """What SciPy spawns its own streams from. It follows the seed, or for a child or for Philox the key."""
        return sequence_of(self._source)

    _seed_seq = seed_seq

    @property
    def state(self) -> State:
        """As a `Generator`'s. `state` repeats `line`, since `numpy.random.RandomState` asks for that name."""
        shared = state_of(self._source)
        return {"bit_generator": engine_name(shared["line"]), "state": shared["line"], "sequences_spawned": 0} | shared

    @state.setter  # type: ignore[override]
    def state(self, state: State | str) -> None:
        assign_state(self._source, state)

    def spawn(self, n_children: int) -> list[Any]:
        """The bit generators of `Generator.spawn`'s children."""
        sources = self._source.spawn(unsigned("n_children", n_children, 32))
        children = [type(self)(0) for _ in sources]
        for child, source in zip(children, sources, strict=True):
            child.state = source.line
        return children

    def _started_source(self) -> _native.Source:
        """Unpickling makes the object first, and may need it before its state comes."""
        if not hasattr(self, "_source"):
            self._attach(seeded_source(0))
        return self._source

    def _attach(self, source: _native.Source, *, shares: bool = True) -> None:
        super().__init__(sequence_of(source))
        self._source = source
        source.install(self.capsule)
        _LOCKS.add(self.lock)
        if shares:
            source.share(self.lock)


class LazyBitGenerator:
    """Makes a generator's `BitGenerator` when it is first needed, which takes much longer than making a generator.

    Meanwhile it stands in for it: `numpy.random.Generator` asks its argument only for a capsule and a lock, and enters
    the lock before it takes a word.
    """

    __slots__ = ("_made", "_source", "capsule")

    def __init__(self, source: _native.Source, made: BitGenerator | None) -> None:
        self._source, self.capsule = source, source.capsule
        self._made = [] if made is None else [made]

    def __enter__(self) -> None:
        self.get().lock.acquire()

    def __exit__(self, *_error: object) -> None:
        self.get().lock.release()

    @property
    def lock(self) -> "LazyBitGenerator":
        return self

    def peek(self) -> BitGenerator | None:
        return self._made[0] if self._made else None

    def get(self) -> BitGenerator:
        if not self._made:
            new = BitGenerator.__new__(BitGenerator)
            new._attach(self._source, shares=False)
            self._made.append(new)
        # Threads that come at once each make one, but all of them use the first.
        first = self._made[0]
        self._source.share(first.lock)
        return first


# NumPy holds a bit generator's lock while it fills. The thread that holds it does not exist in a forked child.
_LOCKS: weakref.WeakSet[Any] = weakref.WeakSet()
os.register_at_fork(after_in_child=lambda: [lock._at_fork_reinit() for lock in _LOCKS])
