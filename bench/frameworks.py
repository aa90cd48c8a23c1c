"""tandem_random.torch and tandem_random.jax beside each library's own calls, on one core and on a card."""

import importlib.util
import os
import sys
from collections.abc import Callable
from functools import partial
from typing import Any

import tandem_random
from timing import Sides, compare

SIZES = {"cpu": (10, 10**4, 1000003, 1 << 24), "cuda": (1000, 1000003, 1 << 27)}


def in_torch(device: str) -> None:
    import tandem_random.torch as tt
    import torch

    key, rng = tt.key(1, device), tandem_random.Generator(1)
    race = partial(compare, f"torch {device}", wait=torch.cuda.synchronize if device == "cuda" else lambda: None)

    def both_ways(drop: Callable[[Any], Any], x: Any) -> None:
        torch.autograd.grad(drop(x), x, x.detach())

    for n in SIZES[device]:
        x = torch.randn(n, device=device)
        for name, ours, theirs in (("normal", tt.normal, torch.randn), ("random", tt.random, torch.rand)):
            race(f"{name} {n}", n, {"tandem": partial(ours, key, size=n), "torch": partial(theirs, n, device=device)})
        sides: Sides = {"tandem": partial(tt.normal, key, out=x), "torch": x.normal_}
        race(f"normal into out {n}", n, sides | {"plain_fill": partial(rng.normal, out=x)})
        for dtype in (torch.float32, torch.bfloat16, torch.float16):
            leaf = x.to(dtype, copy=True).requires_grad_()
            drops: dict[str, Callable[[Any], Any]] = {
                "tandem": lambda x: tt.dropout(key, x, 0.1),
                "torch": partial(torch.nn.functional.dropout, p=0.1),
                "limit": lambda x: x * 2,
            }
            race(f"dropout {dtype} {n}", n, {side: partial(drop, leaf.detach()) for side, drop in drops.items()})
            race(
                f"dropout and back {dtype} {n}",
                n,
                {side: partial(both_ways, drop, leaf) for side, drop in drops.items()},
            )
            if dtype != torch.float32:
                sides = {"tandem": partial(tt.round_stochastic, key, x, dtype), "limit": partial(x.to, dtype)}
                race(f"round_stochastic {dtype} {n}", n, sides)

    if device == "cuda":
        x = torch.randn(1000, device=device)
        pairs = {
            "normal": (partial(tt.normal, key, size=1000), partial(torch.randn, 1000, device=device)),
            "dropout": (partial(tt.dropout, key, x, 0.1), partial(torch.nn.functional.dropout, x, 0.1)),
        }
        for name, (ours, theirs) in pairs.items():
            race(f"{name} 1000 in a graph", 1000 * 100, {"tandem": replay_of(ours), "torch": replay_of(theirs)})


def replay_of(call: Callable[[], Any]) -> Callable[[], Any]:
    import torch

    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        for _ in range(100):
            call()
    return graph.replay  # type: ignore[no-any-return]


def in_jax(device: str) -> None:
    import jax
    import jax.numpy as jnp
    import tandem_random.jax as tj

    place = jax.devices(device)[0]
    keys = {"tandem": tj.key(1, place), "jax": jax.device_put(jax.random.key(1), place)}

    def race(name: str, x: Any, **functions: Callable[[Any, Any], Any]) -> None:
        def side(compiled: Any, key: Any) -> Callable[[], Any]:
            # A card runs several at once, as a program's steps do.
            return lambda: jax.block_until_ready([compiled(key, x) for _ in range(calls)])

        calls = 10 if device == "cuda" else 1
        sides = {each: side(jax.jit(function), keys.get(each, keys["jax"])) for each, function in functions.items()}
        compare(f"jax {device}", f"{name} {x.size}", calls * x.size, sides)

    for n in SIZES[device]:
        x = tj.normal(keys["tandem"], size=n)
        race(
            "normal", x, tandem=lambda k, x: tj.normal(k, size=x.shape), jax=lambda k, x: jax.random.normal(k, x.shape)
        )
        race("random", x, tandem=lambda k, x: tj.random(k, x.shape), jax=lambda k, x: jax.random.uniform(k, x.shape))
        for dtype in ("float32", "bfloat16"):
            race(
                f"dropout {dtype}",
                x.astype(dtype),
                tandem=lambda k, x: tj.dropout(k, x, 0.1),
                jax=lambda k, x: jnp.where(jax.random.bernoulli(k, 0.9, x.shape), x / 0.9, 0),
                limit=lambda _, x: x * 2,
            )
        race(
            "round_stochastic",
            x,
            tandem=lambda k, x: tj.round_stochastic(k, x, "bfloat16"),
            limit=lambda _, x: x.astype("bfloat16"),
        )


def main() -> None:
    import torch

    if torch.cuda.is_available():
        in_torch("cuda")
        in_jax("cuda")
    else:
        print("skipped: the GPU's part needs CUDA", file=sys.stderr)
    # JAX has no limit on its threads but the cores that they may use.
    for thread in os.listdir("/proc/self/task"):  # noqa: PTH208
        os.sched_setaffinity(int(thread), [min(os.sched_getaffinity(0))])
    torch.set_num_threads(1)
    in_torch("cpu")
    in_jax("cpu")


if __name__ == "__main__":
    if all(map(importlib.util.find_spec, ("torch", "jax"))):
        os.environ["XLA_PYTHON_CLIENT_PREALLOCATE"] = "false"
        main()
    else:
        print("skipped: this needs PyTorch and JAX", file=sys.stderr)
