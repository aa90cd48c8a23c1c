"""What NumPy accepts: bounds at the ends of every type, empty sizes and degenerate parameters."""

import itertools

import numpy as np
import pytest
from tandem_random import Generator

INTEGERS = [np.dtype(kind + size) for kind in "iu" for size in "1248"]


def containers(value):
    """Every way to give a bound twice, or once for both elements, that holds it exactly."""
    yield from (value, [value, value], (value,), np.array([value, value], object))
    for dtype in map(np.dtype, ["i1", "u1", "i4", "u4", "i8", "u8", ">i8", "f4", "f8", "g"]):
        fits = dtype.kind == "f" or np.iinfo(dtype).min <= value <= np.iinfo(dtype).max
        if fits and int(dtype.type(value)) == value:
            yield from (dtype.type(value), np.array(value, dtype), np.array([value, value], dtype))


@pytest.mark.parametrize("endpoint", [False, True])
@pytest.mark.parametrize("dtype", [*INTEGERS, np.dtype(bool)], ids=str)
def test_bounds_are_exact_at_both_ends_in_any_container(dtype, endpoint):
    least, most = (0, 1) if dtype.kind == "b" else (int(np.iinfo(dtype).min), int(np.iinfo(dtype).max))
    past = 0 if endpoint else 1
    for low, last in [(least, least), (most, most), (most - 1, most), (least, most)]:
        expected = Generator(1).integers(low, last, (9, 2), dtype, endpoint=True)
        assert low <= int(expected.min()) <= int(expected.max()) <= last
        for bounds in itertools.product(containers(low), containers(last + past)):
            got = Generator(1).integers(*bounds, (9, 2), dtype, endpoint)
            assert (got.dtype, got.tobytes()) == (dtype, expected.tobytes()), bounds
    for low, high in [(least - 1, most), (least, most + past + 1), (most, most + past - 1)]:
        for bounds in itertools.product(containers(low), containers(high)):
            with pytest.raises(ValueError, match=r"out of range|low must be below"):
                Generator(1).integers(*bounds, 2, dtype, endpoint)


def test_a_list_that_numpy_would_round_stays_exact():
    low = [-1, 2**63 - 1, np.uint64(2**62 + 1), 2.0]
    assert Generator(1).integers(low, [0, 2**63, 2**62 + 2, 3]).tolist() == [-1, 2**63 - 1, 2**62 + 1, 2]
    assert Generator(1).binomial([2**62 + 1, 2.0], 1).tolist() == [2**62 + 1, 2]


def test_float_bounds_never_give_high():
    values = Generator(1).integers(np.float32([2**24]), np.float32([2**24 + 4]), 2000)
    assert set(values.tolist()) == set(range(2**24, 2**24 + 4))


@pytest.mark.parametrize(
    "call",
    [
        lambda rng: rng.integers(0, size=0),
        lambda rng: rng.integers(10, 0, size=(3, 0, 4)),
        lambda rng: rng.integers([5], -10, size=0, dtype=np.uint8),
        lambda rng: rng.integers(0, 0, size=0, dtype=bool),
        lambda rng: rng.choice([], size=(0,)),
        lambda rng: rng.choice(0, 0, replace=False),
        lambda rng: rng.integers(1, size=(), dtype=bool),
        lambda rng: rng.choice(1, size=()),
        lambda rng: rng.choice(np.array(1), size=(), p=[1]),
        lambda rng: rng.choice([7], size=()),
        lambda rng: rng.choice(["a"], size=(), replace=False),
        lambda rng: rng.choice([[1, 2]], size=()),
        lambda rng: rng.gamma(0, size=3),
        lambda rng: rng.gamma([0, 2, 0.5, 5e-324], [1, 0, 0, 1]),
        lambda rng: rng.standard_gamma(0, 3, np.float32),
        lambda rng: rng.normal(3, 0, 3),
        lambda rng: rng.exponential(0, 3),
        lambda rng: rng.lognormal(0, [0, 0]),
        lambda rng: rng.gumbel(3, 0, 3),
        lambda rng: rng.uniform(2, 2, 3),
        lambda rng: rng.poisson(0, 3),
        lambda rng: rng.binomial([0, 5, 5], [0.5, 0, 1]),
    ],
)
def test_empty_and_certain_draws_are_numpys(call):
    ours, theirs = call(Generator(1)), call(np.random.default_rng(1))
    assert (type(ours), ours.shape, ours.dtype, ours.tobytes()) == (
        type(theirs),
        theirs.shape,
        theirs.dtype,
        theirs.tobytes(),
    )


@pytest.mark.parametrize(
    "call",
    [
        lambda rng: rng.integers(7, 8),
        lambda rng: rng.integers(2**64 - 1, 2**64, dtype=np.uint64),
        lambda rng: rng.integers(-3, -3, dtype="i1", endpoint=True),
        lambda rng: rng.integers(7, 8, dtype=int),
        lambda rng: rng.integers(1, 2, dtype=bool),
        lambda rng: rng.integers(1, 2, dtype=np.bool_),
        lambda rng: rng.choice(1),
        lambda rng: rng.choice(1, replace=False),
        lambda rng: rng.choice(1, p=[1]),
        lambda rng: rng.choice([7]),
        lambda rng: rng.binomial(5, 1),
        lambda rng: rng.uniform(2, 2),
    ],
)
def test_single_values_have_numpys_types(call):
    ours, theirs = call(Generator(1)), call(np.random.default_rng(1))
    assert (type(ours), ours) == (type(theirs), theirs)


class WithUnit(np.ndarray):
    def __float__(self):
        raise TypeError("it has a unit")


@pytest.mark.parametrize(
    ("words", "call"),
    [
        (None, lambda rng: rng.integers(5, dtype=float)),
        (None, lambda rng: rng.integers(5, dtype=">i4")),
        (None, lambda rng: rng.random(dtype=">f8")),
        (None, lambda rng: rng.standard_normal(out=np.zeros(2, int))),
        ("high <= 0", lambda rng: rng.integers(0)),
        ("high <= 0", lambda rng: rng.integers(0, dtype=np.uint8)),
        ("high < 0", lambda rng: rng.integers([-2], endpoint=True)),
        ("low >= high", lambda rng: rng.integers(5, 5)),
        ("low > high", lambda rng: rng.integers([5], 4, endpoint=True)),
        (None, lambda rng: rng.uniform(0, [np.inf])),
        (None, lambda rng: rng.uniform(-1e308, 1e308)),
        (None, lambda rng: rng.uniform(2, 1)),
        ("unit", lambda rng: rng.uniform(np.array(0.0).view(WithUnit))),
        (None, lambda rng: rng.choice(2, p=[None, None])),
        ("sequence or an integer", lambda rng: rng.choice({1, 2})),
        (None, lambda rng: rng.shuffle([[1, 2]], 1)),
        (None, lambda rng: rng.shuffle(np.array(3))),
    ],
)
def test_refusals_have_numpys_types(words, call):
    rng = Generator(1)
    with pytest.raises(Exception, match=words) as theirs:
        call(np.random.default_rng(1))
    with pytest.raises(Exception, match=words) as ours:
        call(rng)
    assert (ours.type, rng.position) == (theirs.type, 0)
