"""The distributions of vectors: their laws, their shapes and NumPy's conventions."""

import warnings

import numpy as np
import pytest
from scipy import stats
from tandem_random import Generator

FALSE_ALARM = 1e-6
N = 100_000
COV = [[4, 1, 0], [1, 2, -1], [0, -1, 3]]
CALLS = [
    ("dirichlet", ([0.5, 2, 8],)),
    ("multinomial", (200, [0.2, 0.5, 0.3])),
    ("multivariate_hypergeometric", ([160, 80, 400], 300)),
    ("multivariate_normal", ([1, 2, 3], COV)),
]


def fit(values, law):
    """Pearson's p-value of rows of counts, with the rare rows in one bin."""
    rows, counts = np.unique(values, axis=0, return_counts=True)
    expected = law.pmf(rows) * len(values)
    common = expected > 20
    counts, expected = counts[common], expected[common]
    rest = len(values) - expected.sum()
    score = ((counts - expected) ** 2 / expected).sum() + (len(values) - counts.sum() - rest) ** 2 / max(rest, 1)
    return stats.chi2.sf(score, len(counts))


@pytest.mark.parametrize("dtype", ["f4", "f8"])
@pytest.mark.parametrize("alpha", [[0.5, 2, 8], [0.06, 0.05, 3], [0.999, 1, 1e3], [1e6, 2e6, 1e6], [0.5] * 1500])
def test_the_dirichlet_breaks_its_stick_by_betas(alpha, dtype):
    x = Generator(1).dirichlet(alpha, min(N, 3_000_000 // len(alpha)), dtype=dtype).astype(float)
    assert np.abs(x.sum(axis=1) - 1).max() < 20 * np.finfo(dtype).eps
    assert stats.kstest(x[:, 0], stats.beta(alpha[0], sum(alpha[1:])).cdf).pvalue > FALSE_ALARM
    second = x[:, 1] / x[:, 1:].sum(axis=1)
    assert stats.kstest(second, stats.beta(alpha[1], sum(alpha[2:])).cdf).pvalue > FALSE_ALARM


@pytest.mark.parametrize(("dtype", "scale"), [("f4", 1e-2), ("f4", 1e-42), ("f8", 1e-3), ("f8", 1e-320)])
def test_tiny_shapes_keep_their_ratios_and_tails(dtype, scale):
    alpha = np.array([1, 0, 3], dtype) * np.array(scale, dtype)
    x = Generator(2).dirichlet(alpha, N, dtype=dtype)
    assert np.abs(x.sum(axis=1) - 1).max() < 4 * np.finfo(dtype).eps
    assert not x[:, 1].any()
    for edge in (1e-30, 1e-10, 0.5):
        share = stats.beta.cdf(edge, scale, 3 * scale) if scale > 1e-20 else 0.75
        assert stats.binomtest(int((x[:, 0] < edge).sum()), N, share).pvalue > FALSE_ALARM


def test_the_dirichlet_at_the_ends_of_its_range():
    assert Generator(1).dirichlet([0, 0], 3).tolist() == [[0, 0]] * 3
    assert np.abs(Generator(1).dirichlet([1e308] * 4, 9) - 0.25).max() < 1e-15


@pytest.mark.parametrize("trials", [1, 5, 79, 81, 400])
@pytest.mark.parametrize("p", [[0.3, 0.1, 0.6], [0.7, 0, 0.25, 0.05], [0.002] * 5 + [0.99]])
def test_the_multinomial_has_its_masses(trials, p):
    assert fit(Generator(3).multinomial(trials, p, N), stats.multinomial(trials, p)) > FALSE_ALARM


def test_the_fit_sees_a_wrong_law():
    assert fit(Generator(3).multinomial(20, [0.3, 0.105, 0.595], N), stats.multinomial(20, [0.3, 0.1, 0.6])) < 1e-9


def test_a_rare_outcome_beside_a_sure_one_keeps_its_share():
    x = Generator(4).multinomial(2**63 - 1, [1, 2**-60], N)
    assert (x.sum(axis=1) == 2**63 - 1).all()
    assert fit(x[:, 1], stats.poisson(8)) > FALSE_ALARM


def test_rough_probabilities_are_scaled_and_short_ones_fill_the_last():
    for seed in range(20):
        p = Generator(seed).random(1000, dtype="f4")
        p[-1] = 0
        assert not Generator(5).multinomial(10**15, p / p.sum())[-1]
    expected = Generator(5).multinomial(99, [0.25, 0.25, 0.5], 9)
    assert (Generator(5).multinomial(99, [0.25, 0.25, 0], 9) == expected).all()


@pytest.mark.parametrize(
    ("colors", "sample"), [([16, 8, 0, 4], 6), ([16, 8, 4], 25), ([90, 70, 60], 50), ([90, 70, 60], 110)]
)
def test_the_multivariate_hypergeometric_has_its_masses(colors, sample):
    x = Generator(6).multivariate_hypergeometric(colors, sample, N)
    assert fit(x, stats.multivariate_hypergeom(colors, sample)) > FALSE_ALARM


@pytest.mark.parametrize("dtype", ["f4", "f8"])
def test_the_multivariate_normal_has_normal_projections(dtype):
    x = Generator(7).multivariate_normal([1, 2, 3], COV, N, dtype=dtype)
    for direction in np.array([[1, 0, 0], [0, 1, 1], [1, -2, 1]]):
        law = stats.norm(direction @ [1, 2, 3], np.sqrt(direction @ COV @ direction))
        assert stats.kstest(x @ direction, law.cdf).pvalue > FALSE_ALARM


@pytest.mark.parametrize("seed", range(12))
def test_the_factor_gives_back_any_covariance(seed):
    """The factor follows from the values and the standard normals behind them."""
    rng = Generator(seed)
    n = int(rng.integers(2, 30))
    scales = 10.0 ** rng.uniform(-60, 60, n) * (rng.random(n) < 0.9)
    root = rng.normal(size=(n, rng.integers(1, n + 3))) * scales[:, None]
    cov = root @ root.T
    x = Generator(1).multivariate_normal(np.zeros(n), cov, 4 * n, check_valid="raise")
    factor = np.linalg.lstsq(Generator(1).normal(size=(4 * n, n)), x)[0].T
    assert (np.abs(factor @ factor.T - cov) <= 1e-9 * np.outer(scales, scales)).all()


@pytest.mark.parametrize(
    "cov",
    [
        [[1e-34, 1e-16, 1e-16], [1e-16, 1, 0], [1e-16, 0, 1]],
        [[1, 1, 1], [1, 1 + 1e-14, 1 + 5e-9], [1, 1 + 5e-9, 1 + 1e-14]],
    ],
)
def test_errors_within_the_tolerance_do_not_grow(cov):
    x = Generator(1).multivariate_normal(np.zeros(3), cov, 12, check_valid="raise")
    factor = np.linalg.lstsq(Generator(1).normal(size=(12, 3)), x)[0].T
    assert np.abs(factor @ factor.T - cov).max() < 1e-8


def test_a_singular_covariance_keeps_its_plane_under_every_method():
    cov = [[1, 1, 2], [1, 1, 2], [2, 2, 13]]
    x = Generator(1).multivariate_normal([0, 0, 5], cov, 99)
    assert np.abs(x[:, 0] - x[:, 1]).max() < 1e-14  # noise from a pivot of rounding errors would be 1e-8
    assert (x == Generator(1).multivariate_normal([0, 0, 5], cov, 99, method="eigh")).all()
    with pytest.raises(np.linalg.LinAlgError):
        Generator(1).multivariate_normal([0, 0, 5], cov, method="cholesky")


def test_a_bad_covariance_warns_raises_or_passes():
    bad = [[1, 2], [2, 1]]
    rng = Generator(1)
    with pytest.raises(ValueError, match="semidefinite"):
        rng.multivariate_normal([0, 0], bad, check_valid="raise")
    assert rng.position == 0
    with pytest.warns(RuntimeWarning, match="semidefinite"):
        warned = rng.multivariate_normal([0, 0], bad)
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        assert (Generator(1).multivariate_normal([0, 0], bad, check_valid="ignore") == warned).all()
    with pytest.raises(ValueError, match="8192"):
        rng.multivariate_normal(np.zeros(10**5), np.broadcast_to(1.0, (10**5, 10**5)))


@pytest.mark.parametrize(("method", "arguments"), CALLS)
def test_parts_rows_threads_and_strided_outputs_agree(method, arguments):
    def draw(source, *more, **options):
        return getattr(source, method)(*arguments, *more, **options)

    whole = draw(Generator(8), (6, 5))
    assert whole.shape == (6, 5, 3)
    assert (draw(Generator(8)) == whole[0, 0]).all()
    assert (draw(Generator(8).part((6, 5), np.s_[::-2, 3])) == whole[::-2, 3]).all()
    out = np.empty((3, 5, 6), whole.dtype).T[..., ::-1]
    assert (draw(Generator(8), out=out) == whole).all()
    assert (draw(Generator(8, threads=2), 200_000) == draw(Generator(8), 200_000)).all()
    assert (draw(Generator(8).split([4, 9]), 2)[1] == draw(Generator(8).split(9), 2)).all()
    assert (draw(Generator(8).walks(1, [4, 9]), 2)[1] == draw(Generator(8).walks(1, [9]), 2)[0]).all()
    assert draw(Generator(8), 0).shape == (0, 3)
    with pytest.raises(ValueError, match="length 3"):
        draw(Generator(8), out=np.empty((6, 4), whole.dtype))


def test_empty_draws_are_still_checked_and_empty_vectors_fit_any_out():
    rng = Generator(1)
    with pytest.raises(ValueError, match="alpha"):
        rng.dirichlet([-1, 2], 0)
    with pytest.raises(ValueError, match="nsample"):
        rng.multivariate_hypergeometric([5], 6, 0)
    with pytest.raises(ValueError, match="out of range for the output"):
        rng.dirichlet([1e-50, 1e-50], dtype="f4")
    assert rng.dirichlet([], out=np.zeros((4, 5, 0))).shape == (4, 5, 0)


def test_sets_of_parameters_broadcast():
    alpha = np.array([[1, 2], [3, 4]])
    x = Generator(1).dirichlet(alpha, (5, 2))
    assert (x[:, 1] == Generator(1).dirichlet(alpha[1], (5, 2))[:, 1]).all()
    assert Generator(1).multinomial([[1], [2], [3]], [[0.5, 0.5], [0, 1]]).sum(axis=2).tolist() == [
        [1, 1],
        [2, 2],
        [3, 3],
    ]
    with pytest.raises(ValueError, match=r"size=\(2,\)"):
        Generator(1).dirichlet(alpha)
