"""`exact_sum` against sums of fractions."""

import math
import tracemalloc
from fractions import Fraction

import numpy as np
import pytest
from helpers import cuda_library, pytorch
from tandem_random import Generator, exact_sum


def nearest(total, dtype):
    """Rounded once, with ties to even."""
    facts = np.finfo(dtype)
    octave = total.numerator.bit_length() - total.denominator.bit_length()  # the denominator is a power of two
    unit = Fraction(2) ** (max(octave, facts.minexp) - facts.nmant)
    value = round(total / unit) * unit
    size = math.inf if abs(value) > Fraction(float(facts.max)) else float(abs(value))
    return -size if total < 0 else size


def check(terms):
    total = sum(map(Fraction, terms.tolist()), Fraction(0))
    for dtype in (np.float32, np.float64):
        assert exact_sum(terms, dtype).hex() == nearest(total, dtype).hex(), terms


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_random_terms_of_every_size(dtype):
    rng, facts = Generator(1), np.finfo(dtype)
    for _ in range(300):
        n, spread = rng.choice([1, 2, 3, 40, 1300]), rng.choice([1, 30, 49, 60, 3000])
        middle = rng.choice([0, 0, facts.minexp - 10, facts.maxexp, -140, 127])
        octaves = np.clip(middle + rng.integers(-spread, spread, n), facts.minexp - facts.nmant, facts.maxexp)
        terms = np.ldexp(rng.uniform(-0.999, 0.999, n), octaves).astype(dtype)
        check(terms)
        check(rng.permutation(np.concatenate([terms, -terms[1:]])))


def test_ties_overflow_and_many_terms_of_one_sign():
    most, tiny = np.finfo(float).max, 5e-324
    for terms in (
        [1, 2**-53],
        [1, 2**-53, tiny],
        [1 + 2**-52, 2**-53, -tiny],
        [1, 2**-24, 2**-80],
        [most, most, -most],
        [most, 2.0**970],
        [most, 2.0**970, -tiny],
        [-0.0, -0.0],
        [],
        [2.0**50 - 0.125] * 9000,
        [2.0**-50 * (1 + 2**-52)] * 9000,
        [-most] * 9000 + [most] * 9000 + [-tiny],
    ):
        check(np.array(terms, float))


def test_terms_that_are_not_finite():
    for terms, bits in [
        ([1, math.inf, -1e308], 0x7FF0 << 48),
        ([-math.inf, -math.inf], 0xFFF0 << 48),
        ([math.inf, -math.inf], 0x7FF8 << 48),
        ([math.inf, -math.nan], 0x7FF8 << 48),
    ]:
        assert np.float64(exact_sum(terms * 700)).view(np.uint64) == bits


def test_any_layout_and_threads():
    x = Generator(2).normal(size=(1500, 1001))
    expected = math.fsum(x.flat)
    assert {exact_sum(x), exact_sum(x.T[::-1], threads=2), exact_sum(Generator(3).permuted(x))} == {expected}
    assert exact_sum(x[:3, ::2].astype("f2")) == math.fsum(x[:3, ::2].astype("f2").flat)
    assert exact_sum(np.ma.masked_equal([1.0, 2.0], 2)) == 1
    for arguments in (([1, 2],), (x, np.float16)):
        with pytest.raises(TypeError, match="float"):
            exact_sum(*arguments)


@pytest.mark.parametrize("device", ["cpu", "cuda"])
def test_tensors(device):
    torch = cuda_library("torch") if device == "cuda" else pytorch()
    x = Generator(2).lognormal(0, 15, (300, 1001), np.float32)
    tensor = torch.from_numpy(x).to(device).requires_grad_()
    assert exact_sum(tensor.T, torch.float32) == exact_sum(x, np.float32)
    assert exact_sum(tensor.bfloat16()) == math.fsum(tensor.bfloat16().flatten().tolist())


def test_an_array_with_gaps_is_never_copied_whole():
    row = Generator(2).lognormal(0, 9, 3001)
    tracemalloc.start()
    total = exact_sum(np.broadcast_to(row, (1, 4096, 3001)))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert total == 4096 * math.fsum(row)
    assert peak < 40 << 20
