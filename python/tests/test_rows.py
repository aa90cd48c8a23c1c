"""Batches of children, walks and text purposes, on the host."""

import copy
import ctypes
import pickle

import numpy as np
import pytest
from helpers import ROOT, pytorch
from model.engines import Tandem, number
from tandem_random import Batch, Generator

SEEDS = np.array([[5, 2**64 - 1, 5], [0, 2**40, 3]], np.uint64)
ENGINES = [{}, {"chunk_length": 2}, {"engine": "philox"}]
CALLS = [
    ("random", (), "f4"),
    ("integers", (-3, 1000), "i2"),
    ("bernoulli", (0.3,), None),
    ("normal", (1, 2), "f4"),
    ("normal", (1, 2), "f8"),
    ("normal", (), "f2"),
    ("gamma", (0.3,), "f8"),
    ("poisson", (40,), None),
    ("standard_exponential", (), None),
]


@pytest.mark.parametrize("options", ENGINES)
def test_successive_draws_equal_those_of_each_child(options):
    rng = Generator(7, **options)
    rng.bytes(3)
    batch, children = rng.split(SEEDS), [rng.split(seed) for seed in SEEDS.flat]
    for size in (None, 3, (2, 0), (4, 5), 1001):
        for method, arguments, dtype in CALLS:
            got = getattr(batch, method)(*arguments, size=size, dtype=dtype)
            rows = [getattr(child, method)(*arguments, size=size, dtype=dtype) for child in children]
            assert np.array_equal(got, np.array(rows, got.dtype).reshape(2, 3, *np.shape(rows[0])))
    assert (batch.position, rng.position) == (children[0].position, 24)


def test_choice():
    rng = Generator(7)
    for a, p in ((5, None), (3, [1, 2, 3]), (np.arange(8.0).reshape(4, 2), None)):
        got = rng.split([4, 9]).choice(a, 6, p=p)
        expected = np.array([rng.split(seed).choice(a, 6, p=p) for seed in (4, 9)])
        assert got.dtype == expected.dtype
        assert np.array_equal(got, expected)


@pytest.mark.parametrize("options", ENGINES)
def test_chains_of_any_length_broadcast(options):
    batch, child = Generator(1, **options).split([[3], [4]]), Generator(1, **options).split(4)
    for i in range(12):
        batch.random()
        batch, child = batch.split([i, 8, 2 * i]).sub("x").split(i), child.split(2 * i).sub("x").split(i)
        assert batch.shape == (2, 3)
        assert np.array_equal(pickle.loads(pickle.dumps(batch)).random(2)[1, 2], copy.copy(child).random(2))


def test_parameters_broadcast_against_the_whole_result():
    rng, means, scales = Generator(2), np.array([[1.0], [50.0]]), np.array([1.0, 2.0, 3.0])
    got = rng.split([8, 9]).normal(means, scales, 3, "f4")
    assert np.array_equal(got, [rng.split(8 + i).normal(means[i], scales, dtype="f4") for i in range(2)])
    assert rng.split([8, 9]).normal([1, 2]).shape == (2,)
    with pytest.raises(ValueError, match="broadcast"):
        rng.split([8, 9]).normal(scales)


@pytest.mark.parametrize("kind", ["split", "walks"])
def test_out_has_any_strides_and_gives_the_size(kind):
    def rows():
        return Generator(3).split(SEEDS) if kind == "split" else Generator(3).walks(4, SEEDS)

    expected = rows().normal(size=(5, 7), dtype="f4")
    for out in (np.empty((7, 5, 3, 2), "f4").T, np.empty((2, 3, 5, 9), "f4")[::-1, :, :, 1:8]):
        assert rows().normal(out=out) is out
        assert np.array_equal(out, expected)


def test_walks_follow_the_model_and_draw_once():
    key = [int(word, 16) for word in Generator(2027).state["line"].split()[3:7]]
    model = Tandem(key, 32).sub(int.from_bytes(b"WALKS", "big"))
    walks = Generator(2027).walks([[7], [2**63]], [123456, 2**64 - 1])
    got = walks.integers(2**64, size=4, dtype="u8")
    for i, step in enumerate((7, 2**63)):
        for k, each in enumerate((123456, 2**64 - 1)):
            assert got[i, k].tolist() == [number(b[j : j + 2]) for b in model.walk(step, each, 2) for j in (0, 2)]
    for used in (walks, pickle.loads(pickle.dumps(walks))):
        with pytest.raises(ValueError, match="second draw"):
            used.random()


def test_a_walk_takes_each_elements_parameters():
    shapes = np.linspace(0.2, 9, 50)[:, None]
    got = Generator(1).walks(0, np.arange(50)).gamma(shapes, size=40)
    assert np.array_equal(got, [Generator(1).walks(0, i).gamma(shapes[i, 0], size=40) for i in range(50)])


@pytest.mark.parametrize(
    "indices",
    [[1, 2], (1, 2), range(1, 3), np.array([1, 2], "i1"), np.array([1, 9, 2], ">u4")[::2], np.array([1, 2], object)],
)
def test_indices_come_in_any_container(indices):
    assert Generator(1).split(indices).random().tolist() == [Generator(1).split(i).random() for i in (1, 2)]


def test_indices_on_the_host_are_copied():
    for indices in (np.array([1, 2], "u8"), pytorch().tensor([1, 2])):
        batch = Generator(1).split(indices)
        indices[0] = 2
        assert batch.random()[0] == Generator(1).split(1).random()


def test_an_array_without_axes_is_one_index():
    assert Generator(1).split(np.array(4)).state == Generator(1).split(4).state


def test_indices_too_many_to_copy_are_refused_at_once():
    for call in (Generator(1).split, Generator(1).order(5).__getitem__):
        with pytest.raises(MemoryError):
            call(np.broadcast_to(np.int64(1), (2**58,)))


def test_empty_batches():
    assert Generator(1).split([]).normal(size=3).shape == (0, 3)
    assert Generator(1).walks(0, np.empty((2, 0), int)).random().shape == (2, 0)


@pytest.mark.parametrize(
    ("indices", "error", "words"),
    [
        ([1, -2], ValueError, "negative"),
        ([-1, 2**63], ValueError, "negative"),
        ([2**64], ValueError, "2\\^64"),
        ([1, 2.5], TypeError, "integers"),
        (np.array([1.0]), TypeError, "float64"),
        (np.array([True]), TypeError, "bool"),
        (np.ma.masked_equal([1, 2], 2), TypeError, "masked"),
        ("seven", TypeError, "integers"),
    ],
)
def test_bad_indices_are_refused_by_name(indices, error, words):
    with pytest.raises(error, match=f"index.*{words}"):
        Generator(1).split(indices)
    with pytest.raises(error, match=f"ids.*{words}"):
        Generator(1).walks(0, indices)


def test_a_refusal_changes_nothing():
    out = np.zeros((2, 3))
    for rows in (Generator(1).split([1, 2]), Generator(1).walks(0, [1, 2])):
        before = pickle.dumps(rows)
        for words, call in {
            "shape": lambda: rows.normal(size=4, out=out),  # noqa: B023
            "indices' shape": lambda: rows.normal(out=out.T),  # noqa: B023
            "element 3": lambda: rows.normal(0, [[1], [-1]], out=out),  # noqa: B023
            "mix": lambda: rows.integers([[5], [2**50]], size=3),  # noqa: B023
        }.items():
            with pytest.raises(ValueError, match=words):
                call()
        assert pickle.dumps(rows) == before
    assert not out.any()
    with pytest.raises(ValueError, match="broadcast"):
        Generator(1).split([1, 2]).split([1, 2, 3])


def test_a_pickle_keeps_the_position():
    batch = Generator(1, threads=2).split(SEEDS).sub(3)
    batch.random(5)
    other = pickle.loads(pickle.dumps(batch))
    assert isinstance(other, Batch)
    assert np.array_equal(other.normal(size=2), batch.normal(size=2))


def test_a_text_purpose_is_xxh64_by_its_makers_library():
    xxh64 = ctypes.CDLL("libxxhash.so.0").XXH64
    xxh64.restype, xxh64.argtypes = ctypes.c_uint64, [ctypes.c_char_p, ctypes.c_size_t, ctypes.c_uint64]
    rng = Generator(1)
    for text in [rng.bytes(length) for length in range(140)]:
        assert rng.sub(text).state == rng.sub(xxh64(text, len(text), 0) | 1 << 63).state


def test_the_manuals_known_purposes():
    table = (ROOT / "docs/streams.md").read_text().split("| Text | Purpose |")[1].split("\n\n")[0]
    rows = [line.split("`")[1::2] for line in table.splitlines()[2:]]
    assert len(rows) >= 4
    for text, purpose in rows:
        assert Generator(1).sub(text.strip('"')).state == Generator(1).sub(int(purpose, 16)).state
