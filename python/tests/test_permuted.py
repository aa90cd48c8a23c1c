"""`permuted` against its definition by `permutation`."""

import sys

import numpy as np
import pytest
from tandem_random import Generator


def by_definition(rng, x, axis):
    if axis is None:
        return x.ravel()[rng.permutation(x.size)].reshape(x.shape)
    result = x.copy()
    slices = np.moveaxis(result, axis, -1)
    for index in np.ndindex(slices.shape[:-1]):
        slices[index] = slices[index][rng.permutation(slices.shape[-1])]
    return result


def check(x, axis, seed=1, **options):
    ours, in_place, model = (Generator(seed, **options) for _ in range(3))
    for rng in (ours, in_place, model):
        rng.bytes(3)
    before, expected = x.copy(), by_definition(model, x, axis)
    got = ours.permuted(x, axis=axis)
    assert (got.dtype, got.tolist(), x.tolist()) == (x.dtype, expected.tolist(), before.tolist())
    assert in_place.permuted(x, axis=axis, out=x) is x
    assert x.tolist() == expected.tolist()
    assert ours.state == in_place.state == model.state


@pytest.mark.parametrize("engine", ["tandem", "philox"])
@pytest.mark.parametrize("n", [0, 1, 2, 127, 128, 256, 257, 300, 512, 513, 1024, 1025, 2500, 65535, 65536, 65537])
def test_slices_on_both_sides_of_each_switch(n, engine):
    check(np.arange(3 * n).reshape(3, n), 1, engine=engine)


def test_every_shape_of_grid():
    for n in [*range(257, 1100, 13), *range(1100, 66000, 997)]:
        assert np.array_equal(Generator(n).permuted(np.arange(n)), Generator(n).permutation(n)), n


@pytest.mark.parametrize("axis", [None, 0, 1, -1])
@pytest.mark.parametrize("view", [np.s_[:], np.s_[::-1, 1:, ::2]])
@pytest.mark.parametrize("order", "CF")
def test_the_layout_does_not_matter(order, view, axis):
    check(np.arange(5 * 300 * 6).reshape(5, 300, 6).copy(order)[view], axis)


@pytest.mark.parametrize("dtype", ["u1", "f2", ">i4", "f8", "c16", "S3", "U5", "V11", "i2,f8", object, "T"])
@pytest.mark.parametrize("shape", [(2, 5), (9, 70), (2, 400)])
def test_any_type_of_item(dtype, shape):
    numbers = np.arange(np.prod(shape)).reshape(shape) % 251
    check((numbers.astype("S11") if dtype == "V11" else numbers).astype(dtype), 1)


def test_a_rejected_word_is_skipped_as_permutation_skips_it():
    rng, model = Generator(1), Generator(1)
    start = rng.position = model.position = 32 * (13135186 - 242)  # a draw below 244 rejects word 13135186
    x = np.arange(4 * 244).reshape(4, 244)
    assert np.array_equal(rng.permuted(x, axis=1), by_definition(model, x, 1))
    assert rng.position == model.position == start + 32 * (4 * 243 + 1)


def test_objects_keep_their_counts_of_references():
    x = np.array([object() for _ in range(3000)]).reshape(10, 300)
    items = x.ravel().tolist()
    before = [sys.getrefcount(item) for item in items]
    for axis in (None, 0, 1):
        Generator(1).permuted(x.T, axis=axis, out=x.T)
    assert [sys.getrefcount(item) for item in items] == before


def test_out_may_be_wider_or_overlap():
    expected = Generator(1).permutation(9)
    assert Generator(1).permuted(range(9), out=np.zeros(9, complex)).tolist() == expected.tolist()
    memory = np.arange(10)
    assert Generator(1).permuted(memory[:-1], out=memory[1:]).tolist() == expected.tolist()


@pytest.mark.parametrize(
    ("x", "options"),
    [
        (3, {}),
        (3, {"axis": 0}),
        ([1, 2], {"axis": 1}),
        ([1, 2], {"axis": 0.0}),
        ([1, 2], {"out": [0, 0]}),
        ([1, 2], {"out": np.ma.zeros(2)}),
        ([1, 2], {"out": np.zeros((1, 2))}),
        ([1, 2], {"out": np.broadcast_to(0, 2)}),
        ([1.5, 2], {"out": np.zeros(2, int)}),
    ],
)
def test_refusals_are_numpys(x, options):
    rng = Generator(1)
    with pytest.raises((TypeError, ValueError)) as theirs:
        np.random.default_rng(1).permuted(x, **options)
    with pytest.raises(theirs.type):
        rng.permuted(x, **options)
    assert rng.position == 0
