import inspect
import json
import sys

import numpy as np
import pytest
from helpers import ROOT, fnv1a
from tandem_random import Generator

CASES = json.loads((ROOT / "conformance/tandem.json").read_text())["cases"]
METHODS = {"chi_square": "chisquare", "log_normal": "lognormal"}
TYPES = {"bool": "?", "f16": "f2", "f32": "f4", "f64": "f8", "u32": "u4", "i64": "i8"}


def placed(case):
    words = [case["key"][i : i + 8] for i in range(0, 32, 8)]
    rng = Generator(0)
    if case.get("engine") == "philox":
        rng.state = f"tandem 1 philox4x32 {words[1]}{words[0]} {words[3]}{words[2]} {case['start']:016x};"
    else:
        rng.state = f"tandem 1 tandem8x32 {' '.join(words)} {case['K']:08x} {case['start']:016x};"
    return rng


def call_for(case):
    kind = case["kind"]
    if kind in ("f16", "f32", "f64"):
        return "random", TYPES[kind], []
    if kind.startswith(("normal_", "exponential_")):
        return "standard_" + kind[:-4], TYPES[kind[-3:]], []
    name, dtype, *parameters = case.get("distribution", "- -").split()
    name = METHODS.get(name, name)
    known = hasattr(Generator, name) and dtype in TYPES and name not in ("choice", "exponential", "unit")
    return (name, TYPES[dtype], [float(each) for each in parameters]) if known else None


def test_known_answers():
    checked = 0
    for case in CASES:
        if case["n"] <= 5000 and (call := call_for(case)):
            rng = placed(case)
            values = getattr(rng, call[0])(*call[2], size=case["n"], dtype=call[1])
            assert (fnv1a(values.tobytes()), rng.position) == (case["fnv1a"], case["end"]), case
            checked += 1
    assert checked > 100


def test_seeds():
    assert Generator(42).state["line"].startswith("tandem 1 tandem8x32 421d21eb 32d31777 62e7564b df2bdf82 00000020")
    assert Generator(0, engine="philox").bytes(4) == (0x6627E8D5).to_bytes(4, "little")
    sequence = np.random.SeedSequence(5)
    assert Generator(sequence).seed == sum(int(word) << 32 * i for i, word in enumerate(sequence.generate_state(4)))
    for entries in ([1, 2**70], (3,), range(4), np.arange(4, dtype="u1")):
        assert Generator(entries).state == Generator(np.random.SeedSequence(entries)).state
    for error, entries in ((ValueError, []), (ValueError, [1, -1]), (TypeError, [1.0]), (TypeError, ["1"])):
        with pytest.raises(error, match="seed"):
            Generator(entries)
    fresh = Generator()
    assert fresh.seed != Generator().seed
    assert fresh.random() == Generator(fresh.seed).random()
    assert fresh.threads == 1


@pytest.mark.parametrize(
    ("error", "words", "call"),
    [
        (ValueError, "seed", lambda _: Generator(1 << 128)),
        (ValueError, "seed", lambda _: Generator(-1)),
        (TypeError, "seed", lambda _: Generator(1.5)),
        (ValueError, "engine", lambda _: Generator(1, engine="mt")),
        (ValueError, "K must", lambda _: Generator(1, chunk_length=3)),
        (ValueError, "size", lambda rng: rng.random(-1)),
        (TypeError, "cannot give", lambda rng: rng.random(3, dtype=np.int32)),
        (ValueError, "sd", lambda rng: rng.normal(0, -1)),
        (ValueError, "element 1", lambda rng: rng.normal(0, [1, np.nan])),
        (ValueError, "b must", lambda rng: rng.beta(1, [1, -1])),
        (TypeError, "real number", lambda rng: rng.normal("0")),
        (ValueError, "broadcast", lambda rng: rng.normal([0, 1], size=3)),
        (ValueError, "low must", lambda rng: rng.integers(5, 5)),
        (ValueError, "low must", lambda rng: rng.integers([1, 5], 5)),
        (ValueError, "out of range", lambda rng: rng.integers(300, dtype=np.uint8)),
        (ValueError, "out of range", lambda rng: rng.integers(3, dtype=bool)),
        (TypeError, "cannot give", lambda rng: rng.gamma(1, dtype=np.int64)),
        (ValueError, "whole", lambda rng: rng.binomial(2.5, 0.5)),
        (ValueError, "whole", lambda rng: rng.binomial([-1], 0.5)),
        (ValueError, "population", lambda rng: rng.choice(3, 4, replace=False)),
        (ValueError, "population", lambda rng: rng.choice([])),
        (ValueError, "one entry", lambda rng: rng.choice(3, p=[1, 1])),
        (ValueError, "weights", lambda rng: rng.choice(2, p=[1, -1])),
        (ValueError, "fewer", lambda rng: rng.choice(3, 2, replace=False, p=[1, 0, 0])),
        (ValueError, "axis", lambda rng: rng.permutation([1, 2], axis=1)),
        (TypeError, "list", lambda rng: rng.shuffle((1, 2))),
        (ValueError, "position", lambda rng: setattr(rng, "position", 1 << 63)),
        (ValueError, "saved state", lambda rng: setattr(rng, "state", rng.state["line"][:-2])),
        (ValueError, "cannot hold", lambda rng: rng.uniform(0, 100000, 1000, "f2")),
        (ValueError, "cannot hold", lambda rng: rng.uniform(0, [1, 100000], dtype="f2")),
        (TypeError, "replace", lambda rng: rng.choice(3, 1000, [0, 1, 0])),
        (TypeError, "replace", lambda rng: rng.choice(3, 1000, np.array([0.5]))),
        (TypeError, "endpoint", lambda rng: rng.integers(0, 9, 2, np.int64, np.zeros(1, int))),
        (TypeError, "mask", lambda rng: rng.choice(2, p=np.ma.array([1, 1], mask=[0, 1]))),
        (TypeError, "mask", lambda rng: rng.choice(2, 1, False, np.ma.array([1, 1], mask=[0, 1]))),
        (TypeError, "mask", lambda rng: rng.normal(np.ma.array([1, 1], mask=[0, 1]))),
        (TypeError, "real number", lambda rng: rng.choice(2, p=[1j, 1])),
        (TypeError, "real number", lambda rng: rng.integers([None, 1])),
        (ValueError, "mix", lambda rng: rng.part(2, np.s_[1:]).integers([5, 1 << 40])),
        (IndexError, "index", lambda rng: rng.part((2, 2), np.s_[0, 0, 0])),
    ],
)
def test_a_refusal_names_its_cause_and_changes_nothing(error, words, call):
    rng = Generator(1)
    rng.position = 5
    before = rng.state
    with pytest.raises(error, match=words):
        call(rng)
    assert rng.state == before


CALLS = [
    ("random", ()),
    ("uniform", (-1, 2)),
    ("integers", (-5, 1000)),
    ("standard_normal", ()),
    ("normal", (1, 2)),
    ("standard_exponential", ()),
    ("exponential", (2,)),
    ("lognormal", (0.5, 2)),
    ("gumbel", (1, 2)),
    ("standard_gamma", (0.5,)),
    ("gamma", (2, 3)),
    ("beta", (2, 3)),
    ("poisson", (30,)),
    ("binomial", (10, 0.3)),
    ("choice", (7,)),
]


@pytest.mark.parametrize(("name", "arguments"), CALLS)
def test_results_have_numpys_shapes_types_and_means(name, arguments):
    ours, theirs = getattr(Generator(1), name), getattr(np.random.default_rng(1), name)
    for size in (0, (), 3, (2, 3), [4], np.int64(2)):
        a, b = ours(*arguments, size=size), theirs(*arguments, size=size)
        assert (a.shape, a.dtype) == (b.shape, b.dtype)
    assert np.asarray(ours(*arguments)).dtype == np.asarray(theirs(*arguments)).dtype
    a, b = ours(*arguments, size=200000), theirs(*arguments, size=200000)
    assert abs(a.mean() - b.mean()) < 5 * b.std() * (2 / b.size) ** 0.5


@pytest.mark.parametrize(("name", "arguments"), CALLS)
def test_one_at_a_time_equals_an_array(name, arguments):
    rng = Generator(1)
    singly = [getattr(rng, name)(*arguments) for _ in range(300)]
    assert singly == getattr(Generator(1, threads=3), name)(*arguments, size=300).tolist()


@pytest.mark.parametrize(
    ("name", "dtype", "first", "second"),
    [
        ("normal", np.float32, [1, -2, 3], 2),
        ("lognormal", np.float32, [1, -2, 3], 0.5),
        ("gamma", np.float64, [0.5, 1, 9], 2),
        ("uniform", np.float64, [0, 1, 2], 5),
        ("beta", np.float64, [0.5, 1, 2], 5),
        ("integers", np.int16, [0, -7, 2], 50),
        ("binomial", np.int64, [5, 50, 500], 0.4),
    ],
)
def test_arrays_of_parameters_broadcast_and_give_the_shared_values(name, dtype, first, second):
    got = getattr(Generator(1), name)(first, np.full((5, 1), second), dtype=dtype)
    assert got.shape == (5, 3)
    for column, value in enumerate(first):
        shared = getattr(Generator(1), name)(value, second, size=(5, 3), dtype=dtype)
        assert got[:, column].tobytes() == shared[:, column].tobytes()


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_an_array_of_scales_multiplies_standard_exponentials(dtype):
    scales = np.linspace(0, 9, 1001)
    expected = Generator(1).standard_exponential(1001, dtype) * scales.astype(dtype)
    assert Generator(1).exponential(scales, dtype=dtype).tobytes() == expected.tobytes()
    assert Generator(1).part(1001, np.s_[7:]).exponential(scales, dtype=dtype).tobytes() == expected[7:].tobytes()


def test_parameters_may_be_empty_or_the_output():
    assert Generator(1).gamma([]).shape == Generator(1).uniform([], 1).shape == (0,)
    shapes = np.linspace(1, 2, 5000)
    expected = Generator(1).gamma(shapes)
    assert np.array_equal(Generator(1).gamma(shapes, out=shapes), expected)


def test_integer_bounds():
    rng = Generator(1)
    assert set(rng.integers(2, 4, 100, endpoint=True).tolist()) == {2, 3, 4}
    assert set(rng.integers(2, size=100, dtype=bool).tolist()) == {False, True}
    assert rng.integers(1 << 64, size=100, dtype=np.uint64).max() > 1 << 63
    assert rng.integers(np.int8(-128), np.int16(128), 5000, np.int8).min() == -128
    assert rng.bernoulli([0, 1]).tolist() == [False, True]


def test_a_broadcast_is_never_expanded():
    means = np.arange(10.0**6)
    corner = Generator(1).part((10**6, 10**6), np.s_[:2, :2]).normal(means)
    assert corner[0].tobytes() == Generator(1).normal(means[:2]).tobytes()
    for dtype in ("i4", ">f4", object):
        wide = np.broadcast_to(np.array([[3], [4]], dtype), (2, 10**12))
        assert Generator(1).part(wide.shape, np.s_[0, :2]).poisson(wide).tolist() == Generator(1).poisson(3, 2).tolist()


def test_parameters_with_more_axes_than_a_kernel_has():
    means = np.arange(2.0**10).reshape((2,) * 10).T
    assert Generator(1).normal(means).tobytes() == Generator(1).normal(means.ravel()).tobytes()


def test_a_mix_of_narrow_and_wide_ranges_equals_one_draw_after_another():
    highs = np.tile([5, 1 << 40, 3_000_000_000, 7, 9], 1000)
    one, many = Generator(1), Generator(1)
    assert many.integers(highs).tolist() == [one.integers(int(high)) for high in highs]
    assert many.position == one.position


def test_methods_have_signatures_hints_and_docstrings():
    assert str(inspect.signature(Generator.normal)).startswith("(self, loc: Any = 0.0, scale: Any = 1.0, size:")
    assert "`scale` must be finite and not negative" in Generator.normal.__doc__


def test_a_draw_runs_no_more_python_than_its_method():
    frames, rng, means = [], Generator(1), np.arange(3)
    sys.setprofile(lambda frame, event, _: frames.append(frame.f_code.co_name) if event == "call" else None)
    rng.normal(means, np.float32(2), (2, 3), "f4")
    sys.setprofile(None)
    assert frames == ["normal"]


def test_choice():
    rng = Generator(1)
    assert set(rng.choice(["a", "b", "c"], 50, p=[0, 2, 1])) == {"b", "c"}
    assert rng.choice(np.arange(12).reshape(3, 4), (2, 5), axis=1).shape == (3, 2, 5)
    assert rng.choice(0, 0).shape == (0,)
    assert len(set(rng.choice(1 << 60, 1000, replace=False).tolist())) == 1000
    pairs = [tuple(rng.choice(3, 2, replace=False, p=[1, 2, 3]).tolist()) for _ in range(6000)]
    assert abs(pairs.count((2, 0)) - 1000) < 5 * (6000 * 5 / 36) ** 0.5


def test_permutation_and_shuffle_share_one_order():
    order = Generator(1).permutation(300)
    assert sorted(order) == list(range(300)) != order.tolist()
    grid = np.arange(600).reshape(2, 300)
    assert np.array_equal(Generator(1).permutation(grid, axis=1), grid[:, order])
    Generator(1).shuffle(grid, axis=-1)
    assert np.array_equal(grid[0], order)
    items = list(range(300))
    Generator(1).shuffle(items)
    assert items == order.tolist()


@pytest.mark.parametrize("dtype", ["u1", "f4", "i8", "c16", "U5", "T", "O"])
@pytest.mark.parametrize("n", [0, 1, 7, 3001, 140001])
def test_shuffle_moves_items_of_any_type_and_step(dtype, n):
    reference = Generator(1)
    order = reference.permutation(n)
    for step in (1, 2):
        items = (np.arange(n * step) % 251).astype(dtype)[::step]
        expected, rng = items[order], Generator(1)
        rng.shuffle(items)
        assert (items.tolist(), rng.position) == (expected.tolist(), reference.position)


@pytest.mark.parametrize(
    "entries", [[1.5, 2.0], [1, 2], [1, 2.5], [2.5, 1], [1, True], [1, 2**64], [1.5, np.float32(2)]]
)
def test_a_list_of_parameters_equals_its_array(entries):
    assert np.array_equal(Generator(1).normal(entries), Generator(1).normal(np.array(entries, float)))


@pytest.mark.parametrize("index", [np.s_[1:], np.s_[:, 3:], np.s_[2], np.s_[..., ::-2], np.s_[-1, 2, 5], np.s_[4:4]])
def test_a_part_equals_the_whole(index):
    whole, rng = Generator(1), Generator(1)
    means = np.arange(9.0)
    for draw in (lambda g, **size: g.normal(dtype="f4", **size), lambda g, **size: g.poisson(means, **size)):
        assert np.array_equal(draw(rng.part((5, 7, 9), index)), draw(whole, size=(5, 7, 9))[index])
        assert rng.position == whole.position


@pytest.mark.parametrize("hard", [False, True])
def test_a_mask_moves_with_its_values(hard):
    values = np.ma.array(np.arange(50), mask=np.arange(50) % 3 == 0, hard_mask=hard)
    picked = Generator(1).choice(values, 200)
    assert np.array_equal(picked.mask, picked.data % 3 == 0)
    Generator(1).shuffle(values)
    assert np.array_equal(values.data, Generator(1).permutation(50))
    assert np.array_equal(values.mask, values.data % 3 == 0)


def test_shuffle_leaves_what_is_not_ours_to_change():
    frame = pytest.importorskip("pandas").DataFrame(np.eye(9), columns=np.arange(9) * 2)
    rng = Generator(1)
    for labelled in (frame.columns, frame[0], frame):
        with pytest.raises(TypeError, match="permutation"):
            rng.shuffle(labelled)
    assert (frame.columns.tolist(), rng.position) == (list(range(0, 18, 2)), 0)


def test_children_differ():
    rng = Generator(1)
    family = [rng, *rng.spawn(3), *rng.spawn(3), *map(rng.split, range(6)), *map(rng.sub, range(6))]
    assert len({each.random() for each in family}) == len(family)
