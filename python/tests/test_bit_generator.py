import copy
import pickle

import numba
import numpy as np
import scipy.stats
from tandem_random import BitGenerator, Generator


def test_it_has_the_generators_words():
    assert BitGenerator(42).random_raw(5000).tobytes() == Generator(42).bytes(40000)
    ours, theirs = Generator(42), np.random.Generator(BitGenerator(42))
    for size in (1, 3, 2047, 5):
        assert np.array_equal(theirs.random(size, np.float32), ours.random(size, np.float32))
        assert np.array_equal(theirs.random(size), ours.random(size))
        assert theirs.bit_generator.state["line"] == ours.state["line"]


def test_scipy_and_numba_take_it():
    expected = np.random.Generator(BitGenerator(1)).standard_normal(10)
    assert np.array_equal(scipy.stats.Normal().sample(10, rng=BitGenerator(1)), expected)
    assert np.array_equal(
        numba.njit(lambda rng: rng.standard_normal(10))(np.random.default_rng(BitGenerator(1))), expected
    )


def test_copies_and_children():
    rng = np.random.Generator(BitGenerator(7))
    rng.random(dtype=np.float32)
    rng.spawn(2)
    clones = [rng, copy.deepcopy(rng), pickle.loads(pickle.dumps(rng))]
    assert len({each.random() for each in clones}) == 1
    assert {each.spawn(1)[0].random() for each in clones} == {Generator(7).spawn(3)[2].random()}
