"""`categorical` through Python: its definition, its contract and its law."""

import math

import ml_dtypes
import numpy as np
import pytest
from helpers import cuda_library
from model import categorical as model
from scipy import special, stats
from tandem_random import Generator


def by_model(seed, rows, **options):
    bits = Generator(seed).bytes(16 * len(rows))
    return [model.token(int.from_bytes(bits[16 * r :][:16], "little"), row, **options) for r, row in enumerate(rows)]


def counts_of(logits, n, **options):
    return np.bincount(Generator(5).categorical(logits, size=n, **options), minlength=len(logits))


def fits(counts, shares):
    assert not counts[shares == 0].any()
    return stats.chisquare(counts[shares > 0], shares[shares > 0] / shares.sum() * counts.sum()).pvalue > 1e-4


@pytest.mark.parametrize("length", [2, 32, 33, 70, 200])
def test_the_law_within_and_across_blocks(length):
    logits = Generator(length).normal(0, 0.8, length, np.float32)
    counts, shares = counts_of(logits, 300000, temperature=0.7), special.softmax(logits.astype(float) / 0.7)
    assert fits(counts, shares)
    assert not fits(counts, special.softmax(logits.astype(float) / 0.75))


def test_the_law_after_each_filter():
    logits = np.log(np.tile([1, 8, 2, 4.0], 25))
    shares, index = np.exp(logits), np.arange(100)
    for options, kept in [
        ({"top_k": 30}, (shares > 5) | ((shares > 3) & (index < 20))),
        ({"top_p": 0.1}, (shares > 5) & (index < 20)),
        ({"top_k": 50, "top_p": 0.8}, (shares > 5) | ((shares > 3) & (index < 40))),
        ({"min_p": 0.25}, shares > 1.5),
        ({"top_p": 0}, index == 1),
        ({"temperature": 0}, index == 1),
        ({"top_k": 10**12, "top_p": 1, "min_p": 0}, index >= 0),
    ]:
        counts = counts_of(logits, 30000, **options)
        assert ((counts > 0) == kept).all()
        assert kept.sum() == 1 or fits(counts, shares * kept)
    assert counts_of(np.zeros(10), 1000, top_p=0.3).nonzero()[0].tolist() == [0, 1, 2]


def test_rare_tokens_get_their_share():
    logits = np.full(1 << 23, math.log(1e-9), np.float16)
    logits[77] = 0
    rare = int((Generator(1).categorical(logits, size=3000) != 77).sum())
    assert rare > 10
    assert stats.binomtest(rare, 3000, 1 - special.softmax(logits.astype(float))[77]).pvalue > 1e-4


@pytest.mark.parametrize(
    ("logits", "temperature", "gaps"),
    [
        (np.float32([3e38, 3e38, -3e38]), 1, [0, 0, -math.inf]),
        (np.float32([3e38, -3e38, 0]), 3e38, [0, -2, -1]),
        ([1.7e308, -1.7e308, 0], 1.7e308, [0, -2, -1]),
        ([1e300, 1e300, 0], 1e-300, [0, 0, -math.inf]),
        ([2e-310, 1e-310, -0.0], 1e-310, [0, -1, -2]),
    ],
)
def test_any_finite_logits_at_any_temperature(logits, temperature, gaps):
    for options in ({}, {"top_p": 0.99999, "min_p": 1e-9}):
        assert fits(counts_of(np.asarray(logits), 20000, temperature=temperature, **options), np.exp(gaps))


@pytest.mark.parametrize("length", [5, 50, 3000])
def test_a_token_depends_on_its_own_row_alone(length):
    logits, seeds = Generator(1).normal(0, 2, (200, length), np.float32), np.arange(200) * 3

    def draw(logits, seeds=seeds, **options):
        return Generator(2, threads=2).split(seeds).categorical(logits, **options)

    tokens = draw(logits)
    assert [Generator(2).split(seed).categorical(row) for seed, row in zip(seeds, logits, strict=True)] == list(tokens)
    assert (draw(logits[::-1], seeds[::-1]) == tokens[::-1]).all()
    assert (draw(np.asfortranarray(logits)) == tokens).all()
    assert (draw(np.pad(logits, ((0, 0), (0, 99)), constant_values=-np.inf)) == tokens).all()
    assert (draw(logits, temperature=np.full(200, 0.7, "f4")) == draw(logits, temperature=0.7)).all()
    # A filter only removes.
    ranks = (logits > np.take_along_axis(logits, tokens[:, None], 1)).sum(1)
    assert ((draw(logits, top_k=3) == tokens) == (ranks < 3)).all()


def test_shapes_and_positions():
    rng, logits = Generator(1), Generator(2).normal(size=(2, 3, 40))
    tokens = rng.categorical(logits)
    assert (tokens.dtype, tokens.shape, rng.position) == (np.int64, (2, 3), 6 * 128)
    rng = Generator(1)
    assert [rng.categorical(row.tolist()) for row in logits.reshape(6, 40)] == tokens.ravel().tolist()
    out = np.empty((3, 2), np.int64).T
    assert (Generator(1).categorical(logits, out=out) == tokens).all()
    assert Generator(1).categorical([1, 2], top_k=[1, 1, 1]).tolist() == [1, 1, 1]
    assert Generator(1).categorical(np.zeros((0, 5))).shape == (0,)
    short = logits.astype(ml_dtypes.bfloat16)
    assert (Generator(1).categorical(short) == Generator(1).categorical(short.astype(float))).all()
    batch, children = Generator(3).split([4, 5]), [Generator(3).split(i) for i in (4, 5)]
    for size in (None, 3):
        assert np.array_equal(
            batch.categorical(logits[0, 0], size=size), [each.categorical(logits[0, 0], size=size) for each in children]
        )


def test_refusals_change_nothing():
    rng, out, good = Generator(1), np.full(2, 9), np.zeros((2, 3))
    for error, words, logits, options in [
        (ValueError, "row 1 of the logits has NaN", [[0, 0], [0, math.nan]], {}),
        (ValueError, "row 0", [[math.inf], [0]], {"temperature": 0}),
        (ValueError, "only -inf", [[0], [-math.inf]], {}),
        (ValueError, "is empty", np.zeros((2, 0)), {}),
        (ValueError, r"at most 2\^24", np.broadcast_to(np.float32(0), (2, 2**24 + 1)), {}),
        (ValueError, "axis of categories", np.float32(1), {}),
        (ValueError, "temperature must", good, {"temperature": math.inf}),
        (ValueError, "top_k must", good, {"top_k": [1, -1]}),
        (ValueError, "top_k must", good, {"top_k": 0.9}),
        (ValueError, "top_p must", good, {"top_p": 1.1}),
        (ValueError, "min_p must", good, {"min_p": math.nan}),
        (ValueError, "broadcast", good, {"top_p": [1, 1, 1]}),
        (TypeError, "complex", good + 0j, {}),
    ]:
        with pytest.raises(error, match=words):
            rng.categorical(logits, out=out, **options)
    assert (rng.position, out.tolist()) == (0, [9, 9])


def test_the_longest_row():
    logits = np.full(2**24, -np.inf, np.float16)
    logits[-2:] = 0
    assert set(Generator(1).categorical(logits, size=12).tolist()) == {2**24 - 2, 2**24 - 1}


def test_a_card_has_the_hosts_tokens_in_a_graph():
    torch = cuda_library("torch")
    logits = torch.from_numpy(Generator(1).normal(0, 2, (9, 50257), np.float32)).bfloat16()
    given = [logits, torch.arange(9), torch.arange(9) * 7, torch.linspace(0.1, 1, 9)]

    def draw(logits, seeds, positions, top_p):
        return Generator(2).split(seeds).split(positions).categorical(logits, 0.8, 40, top_p)

    on_card, graph = [each.cuda() for each in given], torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        tokens = draw(*on_card)
    for _ in range(2):
        on_card[2] += 1
        given[2] += 1
        graph.replay()
        assert tokens.tolist() == draw(*given).tolist()
