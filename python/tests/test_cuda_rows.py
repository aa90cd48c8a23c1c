"""Batches, walks and orders whose indices are on a card."""

import pickle

import numpy as np
import pytest
from helpers import cuda_library, python
from tandem_random import Generator

SEEDS = np.array([5, 2**40, 5, 0, 77])


@pytest.fixture(params=["torch", "cupy"])
def card(request):
    """Functions that move an array to the card, and back."""
    library = cuda_library(request.param)
    if request.param == "torch":
        return lambda x: library.from_numpy(x).cuda(), lambda x: x.cpu().numpy()
    return library.asarray, library.asnumpy


def test_a_batch_stays_on_the_card_with_the_hosts_values(card):
    to_card, to_host = card
    positions, rng = np.array([[1], [2]], "i4"), Generator(1)
    on_card = pickle.loads(pickle.dumps(rng.split(to_card(SEEDS)).sub("a").split(to_card(positions))))
    on_host = rng.split(SEEDS).sub("a").split(positions)
    for size in (None, 3, 5000):
        assert np.array_equal(to_host(on_card.normal(size=size, dtype="f4")), on_host.normal(size=size, dtype="f4"))
    means = np.arange(5.0)[:, None]
    assert np.array_equal(to_host(on_card.normal(to_card(means), size=9)), on_host.normal(means, size=9))
    assert np.array_equal(to_host(on_card.choice(3, 9, p=[1, 2, 3])), on_host.choice(3, 9, p=[1, 2, 3]))
    walks = rng.walks(4, to_card(SEEDS)).gamma(0.5, size=7)
    assert np.array_equal(to_host(walks), rng.walks(4, SEEDS).gamma(0.5, size=7))
    assert to_host(rng.split(to_card(SEEDS[:0])).random(3)).shape == (0, 3)


def test_indices_and_out_in_different_places(card):
    to_card, to_host = card
    out = Generator(1).split(SEEDS).random(out=to_card(np.empty((5, 4))))
    assert np.array_equal(to_host(out), Generator(1).split(SEEDS).random(4))
    with pytest.raises(ValueError, match="on a device"):
        Generator(1).split(to_card(SEEDS)).random(out=np.empty(5))
    with pytest.raises(TypeError, match="integers"):
        Generator(1).split(to_card(SEEDS + 0.5))


def test_a_negative_index_is_sign_extended(card):
    to_card, to_host = card
    got = Generator(1).split(to_card(np.array([-2], "i4"))).random()
    assert to_host(got)[0] == Generator(1).split(2**64 - 2).random()


@pytest.mark.parametrize("n", [100, 10**6, 1 << 62])
def test_an_order_on_the_card(card, n):
    to_card, to_host = card
    order, places = Generator(1).order(n), np.array([[0, -1], [7, -n]])
    assert np.array_equal(to_host(order[to_card(places).T]), order[places.T])
    assert to_host(order[to_card(np.array([n, -n - 1]))]).tolist() == [-1, -1]


def test_a_graph_follows_new_seeds_from_a_kernels_first_use(tmp_path):
    cuda_library("torch")
    python(
        f"""
import os
os.environ["XDG_CACHE_HOME"] = {str(tmp_path)!r}
import numpy as np, torch, tandem_random
rng = tandem_random.Generator(1)
seeds, step = torch.arange(6, device="cuda"), torch.zeros((), dtype=torch.int64, device="cuda")
means = torch.ones(6, 1, device="cuda")
graph = torch.cuda.CUDAGraph()
with torch.cuda.graph(graph):
    noise = rng.split(seeds).split(step).normal(means, size=300, dtype="f4")
    kicks = rng.walks(step, seeds).random(3)
    step += 1
for turn in range(3):
    seeds += 10
    graph.replay()
    on_host = seeds.cpu().numpy()
    assert np.array_equal(noise.cpu(), rng.split(on_host).split(turn).normal(1, size=300, dtype="f4"))
    assert np.array_equal(kicks.cpu(), rng.walks(turn, on_host).random(3))
"""
    )
