"""From what users give as a seed or a state to a saved line."""

import secrets
from collections.abc import Sequence
from typing import Any, SupportsIndex

import numpy as np
from numpy.typing import NDArray

from . import _native
from ._arguments import unsigned

Seed = SupportsIndex | Sequence[int] | NDArray[np.integer[Any]] | np.random.SeedSequence | None


def seed_number(seed: Seed) -> int:
    if seed is None:
        return secrets.randbits(128)
    if isinstance(seed, (list, tuple, range)) or (isinstance(seed, np.ndarray) and seed.ndim != 0):
        if len(seed) == 0:
            raise ValueError("seed is an empty sequence")
        seed = np.random.SeedSequence([_seed_entry(each) for each in seed])
    if isinstance(seed, np.random.SeedSequence):
        return int.from_bytes(seed.generate_state(4).astype("<u4").tobytes(), "little")
    if not isinstance(seed, (int, np.integer)):
        raise TypeError(
            f"seed must be an integer, a sequence of them, a SeedSequence or None, not {type(seed).__name__}"
        )
    return unsigned("seed", seed, 128)


def _seed_entry(entry: Any) -> int:
    if not isinstance(entry, (int, np.integer)):
        raise TypeError(f"the entries of a seed must be integers, not {type(entry).__name__}")
    if entry < 0:
        raise ValueError(f"the entries of a seed must not be negative: {entry}")
    return int(entry)


def first_line(seed: int, engine: str = "tandem", chunk_length: int | None = None) -> str:
    high, low = divmod(seed, 1 << 64)
    if engine == "tandem":
        return _native.tandem_line(low, high, unsigned("chunk_length", 0 if chunk_length is None else chunk_length, 32))
    if engine != "philox":
        raise ValueError(f"engine must be 'tandem' or 'philox', not {engine!r}")
    if chunk_length is not None:
        raise ValueError("the philox engine has no chunk_length")
    return _native.philox_line(low, high)


def same_key(line: str, other: str) -> bool:
    return _native.key_of(line) == _native.key_of(other)


def read_state(state: dict[str, Any] | str, current: dict[str, Any]) -> tuple[str, int, int | None]:
    """The line, count of children and seed of a state that is being assigned in place of `current`.

    Children depend on the key alone. So a line with the same key keeps the count, or `spawn` would repeat them.
    """
    fields: dict[str, Any] = {"line": state} if isinstance(state, str) else state
    if not isinstance(fields, dict) or not isinstance(fields.get("line"), str):
        raise ValueError("a state must be a saved line of tandem_random, or a dict that has one as 'line'")
    kept: dict[str, Any] = current if same_key(fields["line"], current["line"]) else {"spawned": 0, "seed": None}
    seed = fields.get("seed", kept["seed"])
    spawned = unsigned("spawned", fields.get("spawned", kept["spawned"]))
    return fields["line"], spawned, None if seed is None else unsigned("seed", seed, 128)
