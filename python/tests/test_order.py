"""Permutations by index."""

import pickle

import numpy as np
import pytest
from tandem_random import Generator


@pytest.mark.parametrize("engine", ["tandem", "philox"])
@pytest.mark.parametrize("n", [0, 1, 5, 256, 257, 70001])
def test_an_order_is_the_permutation(engine, n):
    rng, other = Generator(3, engine=engine), Generator(3, engine=engine)
    order, whole = rng.order(n), other.permutation(n)
    assert (len(order), rng.position) == (n, other.position)
    assert list(order) == list(pickle.loads(pickle.dumps(order))) == np.asarray(order).tolist() == whole.tolist()
    for index in (np.s_[3:], np.s_[::-1], np.s_[-4:2:-7], np.s_[5:2], np.s_[:: 1 << 70], []):
        assert np.array_equal(order[index], whole[index])
    if n != 0:
        places = other.integers(-n, n, (3, 700))
        for index in (0, -1, np.int8(0), places, places.T[::2], abs(places).astype("u8") % n, [0, -n]):
            assert np.array_equal(order[index], whole[index])


@pytest.mark.parametrize("n", [1 << 31, (1 << 31) + 1, 1 << 62])
def test_a_huge_order_needs_no_memory(n):
    order = Generator(3).order(n)
    assert np.array_equal(order[:9], Generator(3).choice(n, 9, replace=False))
    assert order[[-1, n // 2]].tolist() == [order[n - 1], order[n // 2 :: n][0]]


@pytest.mark.parametrize("index", [1000, -1001, [0, 1000], [-1001], [2**63], [-(2**63)], [2**63 - 1], [2**70], (1, 2)])
def test_a_place_that_does_not_exist_is_refused(index):
    with pytest.raises(IndexError):
        Generator(1).order(1000)[index]


@pytest.mark.parametrize("index", [1.5, [0.5], True, np.array([True]), None])
def test_an_index_is_an_integer(index):
    with pytest.raises(TypeError, match="integers"):
        Generator(1).order(1000)[index]


def test_a_refusal_leaves_the_generator():
    rng = Generator(1)
    for n in (-1, (1 << 62) + 1):
        with pytest.raises(ValueError, match="n must"):
            rng.order(n)
    assert rng.position == 0
