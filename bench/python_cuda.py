"""The Python package on a GPU, beside PyTorch, CuPy and JAX."""

import importlib.util
import sys
from collections.abc import Callable
from functools import partial
from typing import Any

import tandem_random
from timing import ROW_LENGTHS, Sides, compare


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


def laws_on_cuda() -> None:
    """Each law beside every peer that has it. A peer's parameters are ours, or as near as it takes."""
    import cupy
    import jax
    import torch

    rng, key, n = tandem_random.Generator(1), jax.random.key(1), 1 << 24
    x = torch.empty(n, device="cuda")
    counts = torch.empty_like(x, dtype=torch.int64)
    laws: list[tuple[str, tuple[Any, ...], Any, tuple[Any, ...], Callable[[], Any] | None]] = [
        ("chisquare", (5,), x, ("chisquare", 5.0), None),
        ("standard_cauchy", (), x, ("cauchy",), x.cauchy_),
        ("laplace", (0, 1), x, ("laplace",), None),
        ("logistic", (0, 1), x, ("logistic",), None),
        ("rayleigh", (2,), x, ("rayleigh", 2.0), None),
        ("weibull", (1.5,), x, ("weibull_min", 1.0, 1.5), None),
        ("pareto", (3,), x, ("pareto", 3.0), None),
        ("power", (3,), x, (), None),
        ("triangular", (-1, 0.5, 3), x, ("triangular", -1.0, 0.5, 3.0), None),
        ("geometric", (0.3,), counts, ("geometric", 0.3), partial(counts.geometric_, 0.3)),
    ]
    for name, arguments, out, by_jax, by_torch in laws:
        sides: Sides = {"tandem": partial(getattr(rng, name), *arguments, out=out), "limit": out.zero_}
        sides["cupy"] = partial(getattr(cupy.random, name), *arguments, size=len(out))
        if by_torch:
            sides["torch"] = by_torch
        if by_jax:
            compiled = jax.jit(partial(call_jax, by_jax, len(out)))
            sides["jax"] = partial(lambda compiled: compiled(key).block_until_ready(), compiled)
        compare("cuda laws", name, n, sides, torch.cuda.synchronize)


def call_jax(call: tuple[Any, ...], n: int, key: Any) -> Any:
    import jax

    return getattr(jax.random, call[0])(key, *call[1:], shape=(n,))


if __name__ == "__main__":
    if all(map(importlib.util.find_spec, ("torch", "cupy", "jax"))):
        on_cuda()
        laws_on_cuda()
        layouts_on_cuda()
        rows_on_cuda()
    else:
        print("skipped: the GPU's part needs CUDA, PyTorch, CuPy and JAX", file=sys.stderr)
