"""What tandem_random.torch and tandem_random.jax have in common, on the CPU and on CUDA."""

import contextlib
import importlib
import inspect
import math
import subprocess
import sys
from fractions import Fraction

import ml_dtypes
import numpy as np
import pytest
from scipy import stats
from tandem_random import Generator
from tandem_random._distributions import Distributions

BF16 = np.dtype(ml_dtypes.bfloat16)


class Library:
    """Takes NumPy's arrays to a library and a device, and back."""

    def __init__(self, name, device):
        self.xp = pytest.importorskip(name)
        self.f = importlib.import_module(f"tandem_random.{name}")
        self.is_torch, self.on_card = name == "torch", device == "cuda"
        if self.on_card and not (self.xp.cuda.is_available() if self.is_torch else self.xp.default_backend() == "gpu"):
            pytest.skip(f"{name} has no CUDA device")
        self.device = device if self.is_torch else self.xp.devices(device)[0]
        self.integer = np.int64 if self.is_torch else np.int32

    def key(self, seed=7):
        return self.f.key(seed, self.device)

    def put(self, array):
        if not self.is_torch:
            return self.xp.device_put(array, self.device)
        bits = self.xp.from_numpy(array.view(f"i{array.itemsize}").copy())
        return bits.view(getattr(self.xp, array.dtype.name)).to(self.device)

    def get(self, array):
        if not self.is_torch:
            return np.asarray(array)
        name = str(array.dtype).removeprefix("torch.")
        return array.cpu().view(getattr(self.xp, f"int{8 * array.itemsize}")).numpy().view(name)

    def with_64_bits(self):
        return contextlib.nullcontext() if self.is_torch else self.xp.enable_x64(True)

    def check(self, found, expected):
        found, expected = self.get(found), np.asarray(expected)
        assert (found.dtype, found.shape) == (expected.dtype, expected.shape)
        np.testing.assert_array_equal(found.view(f"u{found.itemsize}"), expected.view(f"u{found.itemsize}"))


@pytest.fixture(params=["torch-cpu", "torch-cuda", "jax-cpu", "jax-cuda"])
def lib(request):
    return Library(*request.param.split("-"))


FLOATS = {
    "random": (),
    "open_uniform": (),
    "standard_normal": (),
    "standard_exponential": (),
    "standard_cauchy": (),
    "standard_gamma": (0.02,),  # some are subnormal, which XLA's threads would flush
    "uniform": (-1, 2.1),
    "normal": (1.5, 0.1),
    "exponential": (2.1,),
    "lognormal": (0.1, 0.7),
    "truncated_normal": (0, 1, 0.3, math.inf),
    "gumbel": (1, 2),
    "gamma": (2.5, 3),
    "log_gamma": (0.1, 3),
    "beta": (2, 3),
    "chisquare": (5,),
    "laplace": (1, 2),
    "logistic": (1, 2),
    "rayleigh": (2,),
    "weibull": (1.5,),
    "pareto": (3,),
    "power": (3,),
    "triangular": (-1, 0.5, 3),
}
COUNTS = {
    "integers": (-5, 1000),
    "poisson": (30.1,),
    "binomial": (100, 0.3),
    "geometric": (0.3,),
}
DRAWS = {**FLOATS, **COUNTS, "bernoulli": (0.3,)}
OTHERS = {"key", "split", "sub", "dropout", "round_stochastic", "choice", "permutation", "permuted", "shuffle", "bytes"}
OTHERS.add("categorical")


def test_each_distribution_is_a_function(lib):
    assert set(lib.f.__all__) == set(DRAWS) | OTHERS
    methods = {name for name in dir(Distributions) if name[0] != "_"}
    assert methods == set(DRAWS)
    last = "out" if lib.is_torch else "out_sharding"
    assert list(inspect.signature(lib.f.normal).parameters) == ["key", "loc", "scale", "size", "dtype", last]


def test_importing_the_package_imports_neither_library():
    code = f"import sys; sys.path = {sys.path}; import tandem_random; assert not {{'torch', 'jax'}} & set(sys.modules)"
    subprocess.run([sys.executable, "-c", code], check=True)


@pytest.mark.parametrize("name", DRAWS)
def test_a_key_gives_its_generators_first_draw(lib, name):
    dtype = np.float32 if name in FLOATS else lib.integer if name in COUNTS else bool
    method = getattr(Generator(7), name)
    expected = method(*DRAWS[name], size=(3, 301), dtype=dtype if name in FLOATS else None).astype(dtype)
    lib.check(getattr(lib.f, name)(lib.key(), *DRAWS[name], size=(3, 301)), expected)


@pytest.mark.parametrize("name", ["normal", "gamma", "bernoulli", "integers"])
@pytest.mark.parametrize("size", [None, 3, (2, 1500)])
def test_an_array_of_keys_gives_a_row_each(lib, name, size):
    ids = np.arange(6, dtype=np.int32).reshape(2, 3) * 1001
    found = getattr(lib.f, name)(lib.f.split(lib.key(), lib.put(ids)), *DRAWS[name], size=size)
    lib.check(found, getattr(Generator(7).split(ids), name)(*DRAWS[name], size=size, dtype=lib.get(found).dtype))


def test_keys_are_the_generators(lib):
    # Users save keys, so these words never change.
    assert lib.get(lib.key(42)).view(np.uint32).tolist() == [0x421D21EB, 0x32D31777, 0x62E7564B, 0xDF2BDF82]
    rng, key = Generator([1, 2]), lib.key([1, 2])
    for index in (0, 5, np.int64(6), 2**63, 2**64 - 1):
        lib.check(lib.f.random(lib.f.split(key, index), 3), rng.split(index).random(3, np.float32))
    for purpose in (3, 2**64 - 2, "h.0.attn", b"\xff", ""):
        lib.check(lib.f.random(lib.f.sub(key, purpose), 3), rng.sub(purpose).random(3, np.float32))
    seeds, places = np.array([[3], [2**31 - 1]], np.int32), [1, 2**40, 0]
    keys = lib.f.sub(lib.f.split(lib.f.split(key, lib.put(seeds)), places), lib.put(np.array(9, np.int32)))
    lib.check(lib.f.random(keys), rng.split(seeds).split(places).sub(9).random(dtype=np.float32))
    assert lib.f.split(key, lib.put(np.zeros((0, 2), np.int32))).shape == (0, 2, 4)


def test_arrays_of_parameters(lib):
    column, row = np.linspace(0.1, 0.9, 5, dtype=np.float32)[:, None], np.arange(1, 8, dtype=np.int32)
    for name, parameters, dtype in [
        ("normal", (column, row), np.float32),
        ("bernoulli", (column,), bool),
        ("binomial", (row, column), lib.integer),
        ("integers", (-row, row), lib.integer),
        ("exponential", (column[0, 0, ...],), np.float32),
    ]:
        found = getattr(lib.f, name)(lib.key(), *map(lib.put, parameters))
        lib.check(found, np.asarray(getattr(Generator(7), name)(*parameters, dtype=dtype), dtype))
    # NumPy's doubles are not rounded on the way, though JAX has none.
    near = 1e6 + np.linspace(0, 0.01, 5000)
    lib.check(lib.f.poisson(lib.key(), near), Generator(7).poisson(near, dtype=lib.integer))


def test_types_sizes_and_huge_bounds(lib):
    with lib.with_64_bits():
        for dtype in ("float16", "float64"):
            lib.check(lib.f.normal(lib.key(), size=77, dtype=dtype), Generator(7).normal(size=77, dtype=dtype))
        for bounds in ((0, 2**64), (2**63 + 1, 2**64 - 1)):
            expected = Generator(7).integers(*bounds, 5, np.uint64)
            lib.check(lib.f.integers(lib.key(), *bounds, 5, np.uint64), expected)
    wide = Generator(7).normal(size=77, dtype=np.float32)
    lib.check(lib.f.normal(lib.key(), size=np.int64(77), dtype="bfloat16"), wide.astype(BF16))
    for size in (None, (), 0, (2, 0), np.array([2, 3]), (2,) * 10):
        expected = np.asarray(Generator(7).random(size, np.float32), np.float32)
        lib.check(lib.f.random(lib.key(), size), expected)


def test_choosing_and_reordering(lib):
    table, weights = np.arange(1200, dtype=np.int32).reshape(4, 300), np.arange(300) % 7 + 0.5
    calls = [
        ("choice", (300, (2, 5)), {}),
        ("choice", (300, (2, 5)), {"replace": False}),
        ("choice", (table, 6), {"p": weights, "axis": 1}),
        ("choice", (table,), {}),
        ("permutation", (10,), {}),
        ("permutation", (1000,), {}),
        ("permutation", (table, -1), {}),
        *[("permuted", (table,), {"axis": axis}) for axis in (0, 1, None)],
        *[("choice", (300, 20), {"replace": False, "p": weights})] * (not lib.on_card),
    ]
    for name, arguments, keywords in calls:
        function = getattr(lib.f, name)
        own = [lib.put(each) if each is table else each for each in arguments]
        rows = [getattr(Generator(7).split(i), name)(*arguments, **keywords) for i in (1, 2)]
        expected = np.array(rows, np.int32 if arguments[0] is table else lib.integer)
        lib.check(function(lib.f.split(lib.key(), 1), *own, **keywords), expected[0])
        lib.check(function(lib.f.split(lib.key(), [1, 2]), *own, **keywords), expected)
    assert lib.get(lib.f.bytes(lib.key(), 9)).tobytes() == Generator(7).bytes(9)


def test_categorical(lib):
    logits, top_p = Generator(1).normal(0, 2, (5, 700), np.float32).astype(BF16), np.linspace(0.2, 1, 5, dtype="f4")
    keys, wide = lib.f.split(lib.key(), np.arange(5)), logits.astype(np.float32)
    for key, rng in ((lib.key(), Generator(7)), (keys, Generator(7).split(np.arange(5)))):
        found = lib.f.categorical(key, lib.put(logits), 0.7, 40, lib.put(top_p), min_p=0.01)
        lib.check(found, rng.categorical(wide, 0.7, 40, top_p, 0.01).astype(lib.integer))
    for error, words, arguments in [
        (ValueError, "top_p must", (lib.put(wide), 1, 0, 2)),
        (TypeError, "must be floats", (keys,)),
        (ValueError, "last axis", (lib.put(wide[:, :0]),)),
    ]:
        with pytest.raises(error, match=words):
            lib.f.categorical(keys, *arguments)


def dropped(rng, x, p, size):
    real = np.float64 if x.dtype == np.float64 else np.float32
    with np.errstate(all="ignore"):
        scaled = (x.astype(real) * real(np.float64(1) / (1 - p))).astype(x.dtype)
        return np.where(rng.bernoulli(1 - p, size), np.where(np.isnan(x), x, scaled), x.dtype.type(0))


def any_floats(dtype, shape):
    """All bit patterns are as likely, so NaN, infinities and subnormals are among them."""
    size = np.dtype(dtype).itemsize
    return np.frombuffer(Generator(1).bytes(size * math.prod(shape)), dtype).reshape(shape)


@pytest.mark.parametrize("dtype", [np.float16, BF16, np.float32, np.float64])
def test_dropout_is_its_definition(lib, dtype):
    x = any_floats(dtype, (5, 3, 40001))  # long enough for ties in the mask, and for several pieces
    with lib.with_64_bits():
        for p in (0, 0.1, 1):
            lib.check(lib.f.dropout(lib.key(), lib.put(x), p), dropped(Generator(7), x, p, x.shape))
        for part in (x, x[:, :, :3], x[:, :, 0], x[:, :, :0]):
            keys, batch = lib.f.split(lib.key(), np.arange(5)), Generator(7).split(np.arange(5))
            lib.check(lib.f.dropout(keys, lib.put(part), 0.5), dropped(batch, part, 0.5, part.shape[1:]))
        lib.check(lib.f.dropout(lib.key(), lib.put(x[0, 0, 0, ...]), 0.01), dropped(Generator(7), x[0, 0, 0], 0.01, ()))


def rounded(x, noise, dtype):
    """As docs/streams.md says, in exact fractions. It returns encodings."""
    with np.errstate(invalid="ignore"):
        ladder = np.arange(0x8000, dtype=np.uint16).view(dtype).astype(np.float64)
        x = x.astype(np.float64)
    ladder = ladder[np.isfinite(ladder)]
    top = len(ladder) - 1
    codes = []
    for value, bits in zip(x.tolist(), noise.tolist(), strict=True):
        below = int(np.searchsorted(ladder, abs(value), "right")) - 1
        if not math.isfinite(value):
            code = 0x7FFF if math.isnan(value) else top + 1
        elif below == top:
            code = top + (abs(value) >= ladder[top] + (ladder[top] - ladder[top - 1]) / 2)
        else:
            share = (Fraction(abs(value)) - Fraction(ladder[below])) / Fraction(ladder[below + 1] - ladder[below])
            code = below + (math.floor(share * 2**32) + bits >= 2**32)
        codes.append(code | (0x8000 if math.copysign(1, value) < 0 else 0))
    return np.array(codes, np.uint16).view(dtype)


@pytest.mark.parametrize("dtype", [np.dtype(np.float16), BF16])
@pytest.mark.parametrize("wide", [np.float32, np.float64])
def test_round_stochastic_is_its_definition(lib, wide, dtype):
    facts, rng = ml_dtypes.finfo(dtype), Generator(3)
    least, most = float(facts.smallest_subnormal), float(facts.max)
    sizes = [least * 2 ** rng.uniform(-3, 14, 3000), most * rng.uniform(0.999, 1.003, 1000), rng.normal(size=1000)]
    sizes.append([0, math.inf, math.nan, least, most, most + 2.0 ** (facts.maxexp - 2 - facts.nmant), 1])
    x = np.concatenate(sizes).astype(wide)
    x = np.concatenate([x, -x, any_floats(wide, (3001,))])
    with lib.with_64_bits():
        found = lib.f.round_stochastic(lib.key(), lib.put(x), dtype.name)
    lib.check(found, rounded(x, Generator(7).integers(0, 2**32, len(x), np.uint32), dtype))


@pytest.mark.parametrize(("dtype", "step"), [("float16", 2.0**-24), ("bfloat16", 2.0**-133), ("bfloat16", 1.0)])
def test_round_stochastic_has_no_bias(lib, dtype, step):
    n, below = 1 << 18, 130 if step == 1 else 0
    x = np.full(n, -(below + 0.3125) * step, np.float32)
    steps = lib.get(lib.f.round_stochastic(lib.key(), lib.put(x), dtype)).astype(np.float64) / -step - below
    assert set(np.unique(steps)) == {0, 1}
    assert abs(steps.mean() - 0.3125) < 4 * math.sqrt(0.3125 * 0.6875 / n)


def test_mistakes_are_named_at_the_call(lib):
    f, key, x = lib.f, lib.key(), lib.put(np.ones((2, 3), np.float32))
    keys = f.split(key, [1, 2, 3])
    for error, words, call in [
        (TypeError, "key must be", lambda: f.normal(7)),
        (TypeError, "a key has four", lambda: f.normal(x)),
        (TypeError, "a key has four", lambda: f.split(key[:2], 1)),
        (TypeError, "needs a seed", lambda: f.key(None)),
        (ValueError, "index must be from 0", lambda: f.split(key, -1)),
        (ValueError, "index must be from 0", lambda: f.sub(key, 2**64)),
        (TypeError, "integer", lambda: f.split(key, 1.5)),
        (TypeError, "index must hold integers", lambda: f.split(key, x)),
        (ValueError, "do not broadcast", lambda: f.split(keys, [1, 2])),
        (ValueError, "size must be", lambda: f.random(key, -1)),
        (ValueError, "not negative", lambda: f.normal(key, 0, -1)),
        (ValueError, "finite", lambda: f.normal(key, math.nan)),
        (TypeError, "real numbers", lambda: f.normal(key, "0")),
        (TypeError, "cannot give", lambda: f.normal(key, dtype="int32")),
        (ValueError, "does not broadcast", lambda: f.normal(key, x, size=3)),
        (ValueError, "does not broadcast", lambda: f.normal(keys, x)),
        (ValueError, "cannot take 4", lambda: f.choice(key, 3, 4, replace=False)),
        (ValueError, "one entry for each", lambda: f.choice(key, 3, p=[1, 2])),
        (ValueError, "p must be from 0 to 1", lambda: f.dropout(key, x, 1.5)),
        (TypeError, "p must be a Python number", lambda: f.dropout(key, x, x)),
        (TypeError, "floats", lambda: f.dropout(key, key, 0.5)),
        (ValueError, "does not start with", lambda: f.dropout(keys, x, 0.5)),
        (TypeError, "float16 or bfloat16", lambda: f.round_stochastic(key, x, "float32")),
    ]:
        with pytest.raises(error, match=words):
            call()


def test_shuffle(lib):
    values = np.arange(600, dtype=np.float32).reshape(2, 300)
    x, expected = lib.put(values), Generator(7).permutation(values, 1)
    lib.check(lib.f.shuffle(lib.key(), x, 1), expected)
    lib.check(x, expected if lib.is_torch else values)


@pytest.mark.parametrize("dtype", ["float32", "float64"])
@pytest.mark.parametrize(
    "parameters",
    [(0, 1, -2, 2), (1, 0.5, 0.25, math.inf), (-1, 2, -math.inf, -30), (0, 1, 50, 51), (3, 2, 3.5, 3.625)],
    ids=str,
)
def test_a_truncated_normal_moves_with_its_quantile(lib, parameters, dtype):
    def law(loc, scale, low, high):
        return stats.truncnorm((low - loc) / scale, (high - loc) / scale, loc, scale)

    def draw(*arrays):
        return lib.f.truncated_normal(lib.key(), *arrays, dtype=dtype)

    with lib.with_64_bits() if dtype == "float64" else contextlib.nullcontext():
        arrays = [lib.put(np.full(50, each, dtype)) for each in parameters]
        quantiles = law(*parameters).cdf(lib.get(draw(*arrays)).astype(float))
        grad = lib.xp.func.grad if lib.is_torch else lib.xp.grad
        gradients = grad(lambda *arrays: draw(*arrays).sum(), (0, 1, 2, 3))(*arrays)
    for found, step in zip(gradients, 1e-5 * np.eye(4), strict=True):
        moved = law(*parameters + step).ppf(quantiles) - law(*parameters - step).ppf(quantiles)
        np.testing.assert_allclose(lib.get(found), moved / 2e-5, rtol=1e-5, atol=1e-6)
