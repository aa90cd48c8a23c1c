"""The state that a generator and its bit generator share, as users read and assign it."""

from typing import Any

import numpy as np

from . import _native
from ._arguments import unsigned
from ._seeds import seeded_source

State = dict[str, Any]

_ENGINE_NAMES = ("Tandem8x32", "Philox4x32")


def engine_name(line: str) -> str:
    return _ENGINE_NAMES["philox" in line]


def state_of(source: _native.Source) -> State:
    """`sequences_spawned` is there only once SciPy, say, has spawned from the seed sequence."""
    state = {"line": source.line, "spawned": source.spawned, "seed": source.seed}
    if source.sequence is not None and source.sequence.n_children_spawned != 0:
        state["sequences_spawned"] = source.sequence.n_children_spawned
    return state


def assign_state(source: _native.Source, state: State | str) -> None:
    """Children depend on the key alone. So a line with the same key keeps the counts, or `spawn` would repeat them."""
    fields = {"line": state} if isinstance(state, str) else state
    if not isinstance(fields, dict):
        raise TypeError(f"a state must be a dict or a saved line, not {type(state).__name__}")
    line = fields.get("line")
    if not isinstance(line, str):
        raise ValueError("a state must be a saved line of tandem_random, or a dict that has one as 'line'")
    if fields.get("bit_generator", _ENGINE_NAMES[0]) not in _ENGINE_NAMES:
        raise ValueError(f"this is the state of another bit generator: {fields['bit_generator']!r}")

    current = state_of(source)
    whole: State = current if _same_key(line, current["line"]) else {"spawned": 0, "seed": None}
    if "spawned" in fields:
        whole["sequences_spawned"] = 0
    whole |= fields
    seed = None if whole["seed"] is None else unsigned("seed", whole["seed"], 128)
    sequences = unsigned("sequences_spawned", whole.get("sequences_spawned", 0), 32)
    sequence = _new_sequence(line, seed, sequences) if sequences != 0 else None
    source.assign(line, unsigned("spawned", whole["spawned"]), seed, sequence)


def sequence_of(source: _native.Source) -> np.random.SeedSequence:
    """It is made when first asked for, since that takes several times as long as making a generator."""
    if source.sequence is None:
        source.sequence = _new_sequence(source.line, source.seed, 0)
    return source.sequence


def _new_sequence(line: str, seed: int | None, spawned: int) -> np.random.SeedSequence:
    entropy = seed if seed is not None and _same_key(line, seeded_source(seed).line) else _native.key_of(line)
    return np.random.SeedSequence(entropy, n_children_spawned=spawned)


def _same_key(line: str, other: str) -> bool:
    return _native.key_of(line) == _native.key_of(other)
