"""The Python package on one core, beside NumPy and randompack."""

import importlib.util
from functools import partial
from typing import Any

import numpy as np
import tandem_random
from timing import ROW_LENGTHS, Sides, compare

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
    ("standard_cauchy", ()),
    ("laplace", (1.0, 2.0)),
    ("logistic", (1.0, 2.0)),
    ("rayleigh", (2.0,)),
    ("weibull", (1.5,)),
    ("pareto", (3.0,)),
    ("power", (3.0,)),
    ("triangular", (-1.0, 0.5, 3.0)),
    ("geometric", (0.3,)),
    ("geometric", (0.5,)),
]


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
    for length in (4, 100, 1000, 10000):
        both("10001 values", f"permuted by {length}", 10000, "permuted", np.zeros((10000 // length, length)), axis=1)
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


if __name__ == "__main__":
    on_cpu()
