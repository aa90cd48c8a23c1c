"""`categorical` beside reading the logits and beside PyTorch's samplers, in logits a nanosecond.

An argument names a `.npy` file with rows of a real model's logits, which are then timed too.
"""

import importlib.util
import sys
from functools import partial
from typing import Any

import numpy as np
import tandem_random
from timing import Sides, compare

FILTERS: dict[str, dict[str, Any]] = {
    "no filter": {},
    "top-k": {"top_k": 50},
    "top-p": {"top_p": 0.9},
    "top-k and top-p": {"top_k": 50, "top_p": 0.9},
    "wide top-k and top-p": {"top_k": 10000, "top_p": 0.9},
}


def made_up(kind: str, rows: int, tokens: int) -> Any:
    rng = tandem_random.Generator(1)
    logits = rng.normal(0, 0 if kind == "flat" else 2.5, (rows, tokens), np.float32)
    return logits + np.float32(14) * rng.bernoulli(5 / tokens, logits.shape) if kind == "peaked" else logits


def by_torch(logits: Any, top_k: int | None = None, top_p: float | None = None) -> Any:
    if top_k is None and top_p is None:
        return logits.softmax(-1).multinomial(1)
    ordered, tokens = logits.sort(descending=True)
    shares = ordered[:, :top_k].softmax(-1)
    if top_p is not None:
        shares = shares * (shares.cumsum(-1) - shares < top_p)
    return tokens.gather(-1, shares.multinomial(1))


def race(device: str, name: str, logits: Any, filters: dict[str, dict[str, Any]]) -> None:
    import torch

    tensor = torch.from_numpy(logits).to(device)
    ours, read = (logits, partial(logits.argmax, -1)) if device == "cpu" else (tensor, partial(tensor.amax, -1))
    seeds = np.arange(len(logits))
    batch = tandem_random.Generator(1).split(seeds if device == "cpu" else torch.from_numpy(seeds).to(device))
    for label, options in filters.items():
        sides: Sides = {
            "tandem": partial(batch.categorical, ours, **options),
            "torch": partial(by_torch, tensor, **options),
            "limit": read,
        }
        case = f"{name} {len(logits)} by {logits.shape[1]} {label}"
        compare(f"categorical {device}", case, logits.size, sides, getattr(torch, device).synchronize)


def on(device: str, files: list[str]) -> None:
    for tokens in (4, 10, 33, 100, 1000):
        race(device, "spread", made_up("spread", 10**6 // tokens, tokens), {"no filter": {}})
    for rows in (16,) if device == "cpu" else (1, 16, 256):
        for tokens in (32000, 151936, 262144):
            for kind in ("peaked", "flat"):
                race(device, kind, made_up(kind, rows, tokens), FILTERS)
        for file in files:
            real = np.load(file)
            race(device, "real", real[np.arange(rows) % len(real)], FILTERS)


if __name__ == "__main__":
    if importlib.util.find_spec("torch"):
        import torch

        torch.set_num_threads(1)
        for each in ("cpu", "cuda") if torch.cuda.is_available() else ("cpu",):
            on(each, sys.argv[1:])
    else:
        print("skipped: this needs PyTorch", file=sys.stderr)
