"""The engine alone, for NumPy's own algorithms."""

import copyreg
import os
import weakref
from typing import Any

import numpy as np

from . import _native
from ._arguments import unsigned
from ._attributes import added_attributes, restore_attributes
from ._seeds import Seed, first_line, read_state, same_key, seed_number

_OURS = ("_source", "_spawned", "_sequence", "seed")


class BitGenerator(np.random.BitGenerator):
    """The words of `tandem::Rng(seed)`, for `numpy.random.Generator`, SciPy's `rng=` and Numba.

    Values drawn that way follow NumPy's algorithms, so they are not those of `tandem_random.Generator`, and NumPy may
    change them between its versions.
    """

    seed: int | None
    _source: _native.BitSource

    def __init__(self, seed: Seed = None) -> None:
        self._start(seed_number(seed))

    def __reduce__(self) -> tuple[Any, ...]:
        return copyreg.__newobj__, (type(self),), (self.state, added_attributes(self, _OURS))  # type: ignore[attr-defined]

    def __setstate__(self, saved: Any) -> None:
        if isinstance(saved, dict):  # a pickle of version 1.0, which has called the constructor
            self.state = saved
            return
        self._start(0)
        self.state = saved[0]
        restore_attributes(self, saved[1])

    @property
    def seed_seq(self) -> np.random.SeedSequence:
        """What SciPy spawns its own streams from. It follows the seed, or for a child the key."""
        return self._sequence

    _seed_seq = seed_seq

    @property
    def state(self) -> dict[str, Any]:
        """As a `Generator`'s. `state` repeats `line`, since `numpy.random.RandomState` asks for that name."""
        with self.lock:
            return self._state()

    @state.setter  # type: ignore[override]
    def state(self, state: dict[str, Any] | str) -> None:
        with self.lock:
            current = self._state()
            line, spawned, seed = read_state(state, current)
            sequences = current["sequences_spawned"] if same_key(line, current["line"]) else 0
            if isinstance(state, dict):
                sequences = unsigned("sequences_spawned", state.get("sequences_spawned", sequences), 32)
            self._source.line = line
            self._spawned, self.seed = spawned, seed
            entropy = seed if seed is not None and same_key(line, first_line(seed)) else _native.key_of(line)
            self._sequence = np.random.SeedSequence(entropy, n_children_spawned=sequences)

    def spawn(self, n_children: int) -> list[Any]:
        """The bit generators of `Generator.spawn`'s children."""
        count = unsigned("n_children", n_children, 32)
        with self.lock:
            parent = _native.Source(self._source.line, 1)
            parent.spawned = self._spawned
            lines = parent.spawn(count)
            self._spawned = parent.spawned
        children = [type(self)(0) for _ in lines]
        for child, line in zip(children, lines, strict=True):
            child.state = line
        return children

    def _start(self, seed: int) -> None:
        self._sequence = np.random.SeedSequence(seed)
        super().__init__(self._sequence)
        self._source = _native.BitSource()
        self._source.line = first_line(seed)
        self._source.install(self.capsule)
        self._spawned = 0
        self.seed = seed
        _LOCKS.add(self.lock)

    def _state(self) -> dict[str, Any]:
        line = self._source.line
        return {
            "bit_generator": "Tandem8x32",
            "state": line,
            "line": line,
            "spawned": self._spawned,
            "seed": self.seed,
            "sequences_spawned": self._sequence.n_children_spawned,
        }


# NumPy holds a bit generator's lock while it fills. The thread that holds it does not exist in a forked child.
_LOCKS: weakref.WeakSet[Any] = weakref.WeakSet()
os.register_at_fork(after_in_child=lambda: [lock._at_fork_reinit() for lock in _LOCKS])
