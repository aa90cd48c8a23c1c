import copy
import pickle

import numba
import numpy as np
import pytest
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


def sobol(bit_generator):
    return scipy.stats.qmc.Sobol(1, rng=np.random.Generator(bit_generator)).random(1).item()


def test_scipys_own_children_follow_the_state():
    family = [each for seed in (5, 6) for each in (BitGenerator(seed), *BitGenerator(seed).spawn(3))]
    assert len({sobol(each) for each in family * 2}) == 2 * len(family)
    assert BitGenerator(5).seed_seq.state == np.random.SeedSequence(5).state
    for original in family:
        assigned = BitGenerator(99)
        assigned.state = original.state
        clones = [assigned, copy.copy(original), copy.deepcopy(original), pickle.loads(pickle.dumps(original))]
        assert len({sobol(each) for each in (*clones, original)}) == 1


def test_random_state_copies_and_scikit_learn_takes_it():
    state = np.random.RandomState(BitGenerator(1))
    state.standard_normal()
    assert copy.deepcopy(state).standard_normal(3).tolist() == state.standard_normal(3).tolist()
    selection, trees = pytest.importorskip("sklearn.model_selection"), pytest.importorskip("sklearn.tree")
    model = trees.DecisionTreeClassifier(random_state=state)
    assert selection.cross_val_score(model, np.arange(20)[:, None] % 2, np.arange(20) % 2).min() == 1


def test_another_bit_generators_state_is_refused():
    ours = BitGenerator(1)
    with pytest.raises(ValueError, match="saved line"):
        ours.state = np.random.PCG64(1).state
    with pytest.raises(ValueError, match="another bit generator"):
        ours.state = BitGenerator(2).state | {"bit_generator": "PCG64"}
    with pytest.raises(TypeError, match="dict"):
        ours.state = 5
    assert ours.state == BitGenerator(1).state
