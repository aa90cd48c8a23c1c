"""A generator in place of NumPy's."""

import copy
import pickle

import numba
import numpy as np
import pandas as pd
import pytest
import scipy.optimize
import scipy.sparse
import scipy.stats
from tandem_random import BitGenerator, Generator

STILL_NUMPYS = {
    *("f", "noncentral_chisquare", "noncentral_f", "standard_t", "vonmises", "wald"),
    *("hypergeometric", "logseries", "negative_binomial", "zipf"),
    *("dirichlet", "multinomial", "multivariate_hypergeometric", "multivariate_normal"),
}


def test_only_the_listed_methods_follow_numpys_algorithms():
    public = {name for name in dir(np.random.Generator) if not name.startswith("_")}
    owners = {name: next(base for base in Generator.__mro__ if name in vars(base)) for name in public}
    assert {name for name, owner in owners.items() if owner is np.random.Generator} == STILL_NUMPYS
    ours, theirs = Generator(1), np.random.Generator(Generator(1).bit_generator)
    assert (ours.standard_t(3, 5) == theirs.standard_t(3, 5)).all()
    assert ours.position > 0


def test_default_rng_returns_it():
    rng = Generator(1)
    assert np.random.default_rng(rng) is rng


def test_scipys_distributions_and_pandas_get_our_values():
    rng, model = Generator(1), Generator(1)
    assert scipy.stats.norm.rvs(size=5, random_state=rng).tolist() == model.standard_normal(5).tolist()
    assert scipy.stats.gamma(2.5).rvs(5, random_state=rng).tolist() == model.standard_gamma(2.5, 5).tolist()
    assert scipy.stats.binom.rvs(9, 0.3, size=5, random_state=rng).tolist() == model.binomial(9, 0.3, 5).tolist()
    assert scipy.stats.Normal().sample(5, rng=rng).tolist() == model.normal(size=5).tolist()
    assert pd.Series(range(50)).sample(5, random_state=rng).tolist() == model.choice(50, 5, False).tolist()
    assert rng.state == model.state


class Forwarding(np.random.Generator):
    """Gives our values through its methods, but has other raw words."""

    def __init__(self, inner):
        super().__init__(np.random.PCG64(0))
        for name in dir(np.random.Generator):
            if not name.startswith("_") and name != "bit_generator":
                setattr(self, name, getattr(inner, name))


DATA = np.arange(12.0) ** 2


@pytest.mark.parametrize(
    "call",
    [
        lambda rng: scipy.stats.bootstrap((DATA,), np.mean, n_resamples=50, rng=rng).bootstrap_distribution,
        lambda rng: (
            scipy.stats.permutation_test(
                (DATA,), np.mean, permutation_type="samples", n_resamples=50, rng=rng
            ).null_distribution
        ),
        lambda rng: scipy.sparse.random(9, 9, 0.3, rng=rng).toarray(),
        lambda rng: (
            scipy.optimize.differential_evolution(
                scipy.optimize.rosen, [(0, 2)] * 2, maxiter=3, polish=False, rng=rng
            ).x
        ),
        lambda rng: pd.DataFrame({"x": DATA}).sample(4, replace=True, weights="x", random_state=rng).to_numpy(),
    ],
)
def test_routines_use_our_methods_alone(call):
    rng = Generator(1)
    assert call(rng).tobytes() == call(Forwarding(Generator(1))).tobytes() != call(Generator(2)).tobytes()
    assert rng.position != 0


@pytest.mark.parametrize("engine", ["tandem", "philox"])
def test_quasi_monte_carlo_follows_the_state(engine):
    def points(rng):
        return scipy.stats.qmc.LatinHypercube(2, rng=rng).random(4).tobytes()

    rng, assigned = Generator(1, engine=engine), Generator(0)
    start, first = rng.state, points(rng)
    assigned.state = rng.state
    clones = [assigned, copy.copy(rng), copy.deepcopy(rng), pickle.loads(pickle.dumps(rng)), rng]
    (second,) = {points(each) for each in clones}
    rng.state = start
    assert points(rng) == first != second


def test_numba_takes_raw_words_from_the_same_stream():
    rng, numpys = Generator(1), np.random.Generator(BitGenerator(1))
    draw = numba.njit(nogil=True)(lambda rng: (rng.standard_normal(), rng))
    for _ in range(3):
        assert draw(rng) == (numpys.standard_normal(), rng)
        assert rng.random() == numpys.random()
