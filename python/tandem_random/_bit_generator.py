"""The engine alone, for NumPy's own algorithms."""

from typing import Any

import numpy as np

from . import _native
from ._arrays import unsigned
from ._seeds import Seed, first_line, seed_number


class BitGenerator(np.random.BitGenerator):
    """The words of `tandem::Rng(seed)`, for `numpy.random.Generator`, SciPy's `rng=` and Numba.

    Values drawn that way follow NumPy's algorithms, so they are not those of `tandem_random.Generator`, and NumPy may
    change them between its versions.
    """

    def __init__(self, seed: Seed = None) -> None:
        number = seed_number(seed)
        super().__init__(number)
        self._source = _native.BitSource()
        self._source.line = first_line(number)
        self._source.install(self.capsule)
        self._spawned = 0
        self.seed: int | None = number

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.seed or 0,), self.state

    def __setstate__(self, state: Any) -> None:
        self.state = state

    @property  # type: ignore[override]
    def state(self) -> dict[str, Any]:
        with self.lock:
            return {
                "bit_generator": "Tandem8x32",
                "line": self._source.line,
                "spawned": self._spawned,
                "seed": self.seed,
            }

    @state.setter
    def state(self, state: dict[str, Any]) -> None:
        spawned = unsigned("spawned", state["spawned"])
        with self.lock:
            self._source.line = state["line"]
            self._spawned, self.seed = spawned, state.get("seed")

    def spawn(self, n_children: int) -> list[Any]:
        """The bit generators of `Generator.spawn`'s children."""
        children = [type(self)(0) for _ in range(unsigned("n_children", n_children, 32))]
        with self.lock:
            parent = _native.Stream(self._source.line, 1)
            first, self._spawned = self._spawned, self._spawned + len(children)
        for i, child in enumerate(children):
            child.state = {"line": parent.spawn(first + i), "spawned": 0}
        return children
