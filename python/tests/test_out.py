"""`out=` on arrays of each library that is installed."""

import array

import numpy as np
import pytest
from helpers import OnlyDlpack, cuda_library
from tandem_random import Generator, TorchReplay, torch_tmax


@pytest.fixture(params=["numpy", "torch", "torch_cuda", "cupy"])
def library(request):
    """Functions from and to NumPy's arrays."""
    if request.param == "numpy":
        return np.array, np.asarray
    if request.param == "cupy":
        cupy = cuda_library("cupy")
        return cupy.array, cupy.asnumpy
    device = "cuda" if request.param == "torch_cuda" else "cpu"
    torch = cuda_library("torch") if device == "cuda" else pytest.importorskip("torch")
    return lambda values: torch.tensor(values, device=device), lambda tensor: tensor.cpu().numpy()


@pytest.mark.parametrize(
    "view", [lambda a: a, lambda a: a.T, lambda a: a[1:, 3:], lambda a: a[::2, 1::3], lambda a: a[:, 2]]
)
@pytest.mark.parametrize("dtype", ["f2", "f4", "f8"])
def test_values_follow_c_order_whatever_the_layout(library, view, dtype):
    expected = np.zeros((70, 131), dtype)
    base = library[0](expected)
    out = view(base)
    assert Generator(1).normal(1, 2, out=out) is out
    view(expected)[...] = Generator(1).normal(1, 2, size=tuple(out.shape), dtype=dtype)
    assert library[1](base).tobytes() == expected.tobytes()


@pytest.mark.parametrize(
    ("dtype", "draw"),
    [
        ("?", lambda rng, **to: rng.bernoulli(0.3, **to)),
        ("i2", lambda rng, **to: rng.integers(-9, 9, **to)),
        ("i8", lambda rng, **to: rng.poisson(np.arange(500.0), **to)),
        ("i4", lambda rng, **to: rng.choice(3, p=[1, 2, 3], **to)),
        ("i8", lambda rng, out=None, size=None: rng.permutation(size or 500, out=out)),
        ("f8", lambda rng, **to: rng.part((9, 1000), np.s_[4, ::2]).gamma(2, **to)),
    ],
)
def test_other_draws(library, dtype, draw):
    out = library[0](np.zeros(500, dtype))
    draw(Generator(1), out=out)
    assert np.array_equal(library[1](out), draw(Generator(1), size=500))


def test_parameters_where_the_output_is(library):
    shapes = np.linspace(0.1, 5, 300)
    out = Generator(1).gamma(library[0](shapes), out=library[0](np.zeros(300)))
    assert np.array_equal(library[1](out), Generator(1).gamma(shapes))
    with pytest.raises(ValueError, match="element 1"):
        Generator(1).gamma([1, -1], out=out[:2])


def test_parameters_are_broadcast_from_any_library_and_layout(library):
    low, high = np.arange(-70, 0).reshape(70, 1), np.arange(1, 27).reshape(13, 2).T[0]
    for method, dtype, parameters in [
        ("integers", "i4", (low, high)),
        ("beta", "f8", (-low.astype("f8"), high.astype("f8"))),
        ("normal", "f2", (low.astype("f4"), high.astype("f4"))),
        ("truncated_normal", "f4", (0, 1, low.astype("f4") - 1, high.astype("f4"))),
    ]:
        expected = getattr(Generator(1), method)(*parameters, dtype=dtype)
        placed = [library[0](each) if np.ndim(each) else each for each in parameters]
        for given in (parameters, placed, (*parameters[:-1], placed[-1])):
            out = getattr(Generator(1), method)(*given, out=library[0](np.zeros((13, 70), dtype)).T)
            assert library[1](out).tobytes() == expected.tobytes()


def test_other_kinds_of_memory():
    expected = Generator(1).random(6).tolist()
    assert list(Generator(1).random(out=array.array("d", [0] * 6))) == expected
    assert Generator(1).random(out=OnlyDlpack(np.zeros(6)[::-1])).inner.tolist() == expected
    assert Generator(1).random(out=np.zeros((1,) * 20 + (12,))[..., ::2]).ravel().tolist() == expected


def read_only():
    values = np.zeros(4)
    values.flags.writeable = False
    return values


@pytest.mark.parametrize(
    ("words", "arguments"),
    [
        ("read-only", {"out": read_only()}),
        ("read-only", {"out": OnlyDlpack(read_only())}),
        ("overlap", {"out": np.lib.stride_tricks.as_strided(np.zeros(8), (4, 4), (8, 8))}),
        ("cannot give", {"out": np.zeros(4, int)}),
        ("must hold", {"out": np.zeros(4, complex)}),
        ("byte order", {"out": np.zeros(4, ">f8")}),
        ("aligned", {"out": np.zeros(33, np.uint8)[1:].view("f8")}),
        ("holds float64", {"out": np.zeros(4), "dtype": np.float32}),
        ("shape", {"out": np.zeros(4), "size": 5}),
        ("must be an array", {"out": [0.0]}),
        ("mask", {"out": np.ma.array([0.0, 0.0], mask=[0, 1])}),
    ],
)
def test_a_bad_array_is_refused_before_the_position_moves(words, arguments):
    rng = Generator(1)
    with pytest.raises((TypeError, ValueError), match=words):
        rng.normal(**arguments)
    assert rng.position == 0


@pytest.mark.parametrize("wrap", [lambda array: array, OnlyDlpack])
def test_an_array_of_jax_is_never_written(wrap):
    array = pytest.importorskip("jax.numpy").zeros(4)
    with pytest.raises(ValueError, match="read-only"):
        Generator(1).normal(out=wrap(array))
    assert not array.any()


def test_replay_gives_recorded_values():
    replay = TorchReplay(42, 0, torch_tmax(132, 2048))
    assert replay.rand(7).view("u4")[:2].tolist() == [0x3F1CEAF0, 0x3C24CDDA]
    assert replay.offset == 4
    with pytest.raises(ValueError, match="multiple of 4"):
        TorchReplay(42, 2, 256)


def test_replay_equals_torch_on_this_card():
    torch = cuda_library("torch")
    card = torch.cuda.get_device_properties(0)
    replay = TorchReplay(
        torch.manual_seed(5).initial_seed(),
        0,
        torch_tmax(card.multi_processor_count, card.max_threads_per_multi_processor),
    )
    x = torch.empty(3_000_000, device="cuda")
    assert np.array_equal(replay.uniform(-1, 3, x.shape), x.uniform_(-1, 3).cpu())
    assert np.array_equal(replay.randint(-3, 1 << 40, 999), torch.randint(-3, 1 << 40, (999,), device="cuda").cpu())
    assert torch.equal(replay.bernoulli(0.2, out=torch.empty_like(x)), x.bernoulli_(0.2))
    assert np.array_equal(
        replay.dropout_mask(0.1, x.shape, torch.bfloat16), torch.native_dropout(x.bfloat16(), 0.1, True)[1].cpu()
    )
    assert replay.offset == torch.cuda.default_generators[0].get_offset()
