"""From what users give as a seed to a stream."""

import secrets
from collections.abc import Sequence
from typing import Any, SupportsIndex

import numpy as np
from numpy.typing import NDArray

from . import _native
from ._arguments import unsigned

Seed = SupportsIndex | Sequence[int] | NDArray[np.integer[Any]] | np.random.SeedSequence | None


def _seed_number(seed: Seed) -> int:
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


def seeded_source(
    seed: Seed, engine: str = "tandem", chunk_length: int | None = None, threads: int = 1
) -> _native.Source:
    number = _seed_number(seed)
    high, low = divmod(number, 1 << 64)
    threads = unsigned("threads", threads, 32)
    if engine == "tandem":
        k = 0 if chunk_length is None else unsigned("chunk_length", chunk_length, 32)
        source = _native.tandem_source(low, high, k, threads)
    elif engine != "philox":
        raise ValueError(f"engine must be 'tandem' or 'philox', not {engine!r}")
    elif chunk_length is not None:
        raise ValueError("the philox engine has no chunk_length")
    else:
        source = _native.philox_source(low, high, threads)
    source.seed = number
    return source
