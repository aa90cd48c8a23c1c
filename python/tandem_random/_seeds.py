"""From what users give as a seed to a saved state."""

import secrets
from typing import SupportsIndex

import numpy as np

from . import _native
from ._arrays import unsigned

Seed = SupportsIndex | np.random.SeedSequence | None


def seed_number(seed: Seed) -> int:
    if seed is None:
        return secrets.randbits(128)
    if isinstance(seed, np.random.SeedSequence):
        return int.from_bytes(seed.generate_state(4).astype("<u4").tobytes(), "little")
    if not isinstance(seed, (int, np.integer)):
        raise TypeError(f"seed must be an integer, a SeedSequence or None, not {type(seed).__name__}")
    return unsigned("seed", seed, 128)


def first_line(seed: int, engine: str = "tandem", chunk_length: int | None = None) -> str:
    high, low = divmod(seed, 1 << 64)
    if engine == "tandem":
        return _native.tandem_line(low, high, unsigned("chunk_length", chunk_length or 0, 32))
    if engine != "philox":
        raise ValueError(f"engine must be 'tandem' or 'philox', not {engine!r}")
    if chunk_length is not None:
        raise ValueError("the philox engine has no chunk_length")
    return _native.philox_line(low, high)
