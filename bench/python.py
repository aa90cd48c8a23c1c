"""The Python package beside NumPy and randompack, and on a GPU beside PyTorch, CuPy and JAX, in values a nanosecond.

It prints the lines of timing.hpp. The argument `cpu` or `cuda` keeps that part alone.
"""

import importlib.util
import math
import statistics
import sys
import time
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import tandem_random

Sides = dict[str, Callable[[], Any]]

SHARED: list[tuple[str, tuple[Any, ...]]] = [
    ("random", ()),
    ("uniform", (-1.0, 2.0)),
    ("integers", (0, 1000)),
    ("standard_normal", ()),
    ("normal", (1.0, 2.0)),
    ("exponential", (2.0,)),
    ("lognormal", (0.0, 1.0)),
    ("gumbel", (0.0, 1.0)),
    ("gamma", (2.5, 1.0)),
    ("gamma", (0.3, 1.0)),
    ("beta", (2.0, 3.0)),
    ("poisson", (10.0,)),
    ("poisson", (1000.0,)),
    ("binomial", (100, 0.3)),
    ("binomial", (20, 0.3)),
    ("chisquare", (5.0,)),
    ("f", (5.0, 10.0)),
    ("f", (1.0, 10.0)),
    ("noncentral_chisquare", (5.0, 2.0)),
    ("noncentral_chisquare", (0.5, 2.0)),
    ("noncentral_f", (5.0, 10.0, 2.0)),
    ("standard_t", (5.0,)),
    ("standard_cauchy", ()),
    ("laplace", (1.0, 2.0)),
    ("logistic", (1.0, 2.0)),
    ("rayleigh", (2.0,)),
    ("weibull", (1.5,)),
    ("pareto", (3.0,)),
    ("power", (3.0,)),
    ("triangular", (-1.0, 0.5, 3.0)),
    ("vonmises", (1.0, 4.0)),
    ("wald", (3.0, 2.0)),
    ("geometric", (0.3,)),
    ("geometric", (0.5,)),
    ("negative_binomial", (5.0, 0.5)),
    ("negative_binomial", (0.5, 0.1)),
    ("negative_binomial", (100.0, 0.2)),
    ("hypergeometric", (15, 25, 10)),
    ("hypergeometric", (600, 400, 300)),
    ("logseries", (0.6,)),
    ("zipf", (2.0,)),
    ("zipf", (1.1,)),
]


ROW_LENGTHS = (1, 3, 4, 16, 128, 4096, 10**6)


def compare(group: str, name: str, values: int, sides: Sides, wait: Callable[[], Any] = lambda: None) -> None:
    def clock(run: Callable[[], Any], calls: int) -> float:
        wait()
        start = time.perf_counter()
        for _ in range(calls):
            run()
        wait()
        return (time.perf_counter() - start) / calls

    first = {side: min(clock(run, 1), clock(run, 1)) for side, run in sides.items()}
    rounds = 1 if max(first.values()) > 0.3 else 7
    times = [{side: clock(run, math.ceil(0.003 / first[side])) for side, run in sides.items()} for _ in range(rounds)]
    for side in sides:
        print(
            f"{group},{name},{side},{values * 1e-9 / statistics.median(each[side] for each in times):.5g}", flush=True
        )


def on_cpu() -> None:
    generators: dict[str, Any] = {"tandem": tandem_random.Generator(1), "numpy": np.random.default_rng(1)}

    def both(group: str, name: str, values: int, method: str, *arguments: Any, **options: Any) -> None:
        sides: Sides = {side: partial(getattr(rng, method), *arguments, **options) for side, rng in generators.items()}
        compare(f"python {group}", name, values, sides)

    for size in (None, 10, 10001, 10**8):
        n, group = size or 1, f"{size or 1} values"
        for method, arguments in SHARED if n < 10**8 else SHARED[0:10:4]:
            both(group, " ".join(map(str, (method, *arguments))), n, method, *arguments, size)
        if n < 10**8:
            both(group, "choice 1000", n, "choice", 1000, size)
            both(group, "choice weighted", n, "choice", 100, size, p=np.full(100, 0.01))
            both(group, "permutation", n, "permutation", n)
            both(group, "bytes", n, "bytes", n)
    for n in (1, 10, 10001, 1000003):
        for method, arguments in (each for each in SHARED if each[1]):
            name = " ".join(map(str, (method, *arguments)))
            # The last parameter is an array whose entries differ a little.
            last = np.full(n, arguments[-1])
            last += (np.arange(n) % 7 * (1 if last.dtype.kind == "i" else 0.01)).astype(last.dtype)
            both(f"arrays of {n} parameters", name, n, method, *arguments[:-1], last)
        both(f"arrays of {n} parameters", "normal list", n, "normal", np.linspace(0, 1, n).tolist())
        both(f"{n} values", "shuffle list", n, "shuffle", list(range(n)))
        both(f"{n} values", "shuffle array", n, "shuffle", np.arange(n))
    for n in (10, 10001):
        both(f"{n} values", "normal tuple size", n, "normal", 1, 2, (n, 1))
        both(f"{n} values", "normal NumPy scalars", n, "normal", np.float32(1), np.int64(2), np.int64(n))
        both(f"{n} values", "integers keywords", n, "integers", low=0, high=np.int32(7), size=n, dtype="int32")
    rows_on_cpu(generators["tandem"])
    if importlib.util.find_spec("randompack"):
        beside_randompack(generators["tandem"])
    generators["tandem"] = np.random.Generator(tandem_random.BitGenerator(1))
    for method in ("random", "standard_normal"):
        both("BitGenerator", method, 10001, method, 10001)


def rows_on_cpu(rng: Any) -> None:
    """The time of `split` or `walks` counts too."""
    for columns in ROW_LENGTHS:
        ids = rng.integers(1 << 62, size=max(100_000 // columns, 16))
        out = np.empty((len(ids), columns), np.float32)
        sides: Sides = {
            "tandem": partial(lambda ids, out: rng.split(ids).normal(out=out), ids, out),
            "tandem_walks": partial(lambda ids, out: rng.walks(7, ids).normal(out=out), ids, out),
            "plain_fill": partial(rng.normal, out=out),
        }
        compare("python rows", f"float normals in rows of {columns}", out.size, sides)
    for n in (1000, 10001, 1000003):
        sides = {
            "tandem": partial(rng.order(n).__getitem__, rng.permutation(n)),
            "plain_fill": partial(rng.permutation, n),
        }
        compare("python order", f"{n} entries", n, sides)


def beside_randompack(rng: Any) -> None:
    import randompack

    theirs = randompack.Rng()
    for n in (10001, 1000003):
        cases = {
            "normal": (partial(rng.normal, size=n), partial(theirs.normal, size=n)),
            "exponential": (partial(rng.exponential, size=n), partial(theirs.exp, size=n)),
            "gamma 2.5": (partial(rng.gamma, 2.5, size=n), partial(theirs.gamma, shape=2.5, size=n)),
            "beta 2 3": (partial(rng.beta, 2, 3, size=n), partial(theirs.beta, a=2, b=3, size=n)),
        }
        for name, (ours, peer) in cases.items():
            compare(f"python randompack {n} values", name, n, {"tandem": ours, "randompack": peer})


def rows_on_cuda() -> None:
    import jax
    import torch

    engines = {"tandem": tandem_random.Generator(1), "tandem_philox": tandem_random.Generator(1, engine="philox")}
    for columns in ROW_LENGTHS:
        out = torch.empty((1 << 26) // columns, columns, device="cuda")
        ids = torch.arange(len(out), dtype=torch.int32, device="cuda")
        keys = jax.random.split(jax.random.key(1), len(out))
        by_jax = jax.jit(jax.vmap(partial(jax.random.normal, shape=(columns,))))
        sides: Sides = {
            "plain_fill": partial(engines["tandem"].standard_normal, out=out),
            "jax": partial(lambda call, keys: call(keys).block_until_ready(), by_jax, keys),
        }
        for name, rng in engines.items():
            sides[name] = partial(lambda rng, ids, out: rng.split(ids).standard_normal(out=out), rng, ids, out)
            if len(out) >= 10**5:
                sides[f"{name}_walks"] = partial(
                    lambda rng, ids, out: rng.walks(7, ids).standard_normal(out=out), rng, ids, out
                )
        compare("cuda rows", f"float normals in rows of {columns}", out.numel(), sides, torch.cuda.synchronize)


def layouts_on_cuda() -> None:
    import torch

    rng = tandem_random.Generator(1)
    images = {
        "images": (64, 64, 128, 128),
        "RGB images": (446, 3, 224, 224),
        "7 by 7 maps": (669, 2048, 7, 7),
        "3 by 3 filters": (2730, 2731, 3, 3),
    }
    matrices = ((8192, 8192), (8201, 8183), (1500, 2100))
    for dtype in (torch.float32, torch.bfloat16, torch.float64):
        empty = partial(torch.empty, dtype=dtype, device="cuda")
        cases = {f"{rows} by {columns} transposed": empty(columns, rows).T for rows, columns in matrices}
        cases |= {
            f"{name} channels_last": empty(shape, memory_format=torch.channels_last) for name, shape in images.items()
        }
        for name, x in cases.items():
            sides: Sides = {"tandem": partial(rng.normal, out=x), "torch": x.normal_}
            compare("cuda layout", f"{dtype} {name}", x.numel(), sides, torch.cuda.synchronize)


def on_cuda() -> None:
    import cupy
    import jax
    import torch

    rng, theirs, key = tandem_random.Generator(1), cupy.random.default_rng(1), jax.random.key(1)
    race = partial(compare, wait=torch.cuda.synchronize)
    for n in (1, 1000, 10**6, 1 << 28):
        x = torch.empty(n, device="cuda")
        race("python cuda", f"random {n}", n, {"tandem": partial(rng.random, out=x), "torch": x.uniform_})
        race("python cuda", f"normal {n}", n, {"tandem": partial(rng.standard_normal, out=x), "torch": x.normal_})

    n = 1 << 26
    x = torch.empty(n, device="cuda")
    counts, flags, short = (torch.empty_like(x, dtype=dtype) for dtype in (torch.int32, torch.bool, torch.bfloat16))

    def full(value: float) -> Any:
        return torch.full_like(x, value)

    def by_jax(name: str, *arguments: Any) -> Callable[[], Any]:
        compiled = jax.jit(lambda k: getattr(jax.random, name)(k, *arguments, shape=(n,)))
        return lambda: compiled(key).block_until_ready()

    def row(name: str, ours: Callable[[], Any], **peers: Callable[[], Any]) -> None:
        race("cuda peers", name, n, {"tandem": ours, **peers})

    weights = torch.arange(1, 1001, dtype=torch.float32)
    row(
        "choice among 1000",
        partial(rng.choice, 1000, p=weights.numpy(), out=counts),
        torch=partial(weights.cuda().multinomial, n, True),
    )
    row(
        "bernoulli",
        partial(rng.bernoulli, 0.3, out=flags),
        torch=partial(flags.bernoulli_, 0.3),
        jax=by_jax("bernoulli", 0.3),
    )
    row("normal bf16", partial(rng.normal, out=short), torch=short.normal_)
    row("uniform bf16", partial(rng.uniform, -1, 2, out=short), torch=partial(short.uniform_, -1, 2))
    row("log_normal", partial(rng.lognormal, out=x), torch=x.log_normal_, jax=by_jax("lognormal"))
    row("gumbel", partial(rng.gumbel, out=x), jax=by_jax("gumbel"))
    for low, high in ((-2, 2), (-1, 1), (3, 9)):
        ours = partial(rng.truncated_normal, 0, 1, low, high, out=x)
        row(f"truncated_normal {low} {high}", ours, jax=by_jax("truncated_normal", low, high))
    for shape in (0.3, 2.5, 100):
        peers = {
            "torch": partial(torch._standard_gamma, full(shape)),
            "cupy": partial(theirs.standard_gamma, shape, n, "f4"),
        }
        row(f"gamma {shape}", partial(rng.gamma, shape, out=x), **peers)
    shapes = full(2.5)
    row("gamma per element", partial(rng.gamma, shapes, out=x), torch=partial(torch._standard_gamma, shapes))
    row("normal per element", partial(rng.normal, shapes, out=x), torch=partial(torch.normal, shapes, out=x))
    means = full(10).double()
    row("poisson per element", partial(rng.poisson, means, out=counts), torch=partial(torch.poisson, full(10)))
    row("beta 2 3", partial(rng.beta, 2, 3, out=x), cupy=partial(theirs.beta, 2, 3, n))
    for mean in (1, 10, 100):
        row(
            f"poisson {mean}",
            partial(rng.poisson, mean, out=counts),
            torch=partial(torch.poisson, full(mean)),
            cupy=partial(theirs.poisson, mean, n),
        )
    for trials in (20, 100):
        peers = {
            "torch": partial(torch.binomial, full(trials), full(0.3)),
            "cupy": partial(theirs.binomial, trials, 0.3, n),
        }
        row(f"binomial {trials} 0.3", partial(rng.binomial, trials, 0.3, out=counts), **peers)
    row("permutation", partial(rng.permutation, n, out=counts), torch=partial(torch.randperm, n, out=counts))

    replay = tandem_random.TorchReplay(1, 0, 270336)
    for out in (x, short, x.double()):
        race("cuda replay", f"rand {out.dtype}", n, {"tandem": partial(replay.rand, out=out), "torch": out.uniform_})
    race(
        "cuda replay",
        "randint",
        n,
        {"tandem": partial(replay.randint, 0, 1000, out=counts), "torch": partial(counts.random_, 0, 1000)},
    )
    race(
        "cuda replay",
        "bernoulli",
        n,
        {"tandem": partial(replay.bernoulli, 0.3, out=flags), "torch": partial(flags.bernoulli_, 0.3)},
    )


if __name__ == "__main__":
    parts = sys.argv[1:] or ["cpu", "cuda"]
    if "cpu" in parts:
        on_cpu()
    if (
        "cuda" in parts
        and tandem_random.built_with_cuda
        and all(map(importlib.util.find_spec, ("torch", "cupy", "jax")))
    ):
        on_cuda()
        layouts_on_cuda()
        rows_on_cuda()
    elif "cuda" in parts:
        print("skipped: the GPU's part needs CUDA, PyTorch, CuPy and JAX", file=sys.stderr)
