"""`out=` on arrays of each library that is installed."""

import array

import numpy as np
import pytest
from tandem_random import Generator, TorchReplay, built_with_cuda, torch_tmax


class OnlyDlpack:
    def __init__(self, inner):
        self.inner, self.shape, self.dtype = inner, inner.shape, inner.dtype
        self.__dlpack__, self.__dlpack_device__ = inner.__dlpack__, inner.__dlpack_device__


def cuda_library(name):
    library = pytest.importorskip(name)
    if not (built_with_cuda and library.cuda.is_available()):
        pytest.skip("there is no CUDA device, or the package was built without CUDA")
    return library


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
    ],
)
def test_a_bad_array_is_refused_before_the_position_moves(words, arguments):
    rng = Generator(1)
    with pytest.raises((TypeError, ValueError), match=words):
        rng.normal(**arguments)
    assert rng.position == 0


def test_torch_bfloat16_and_gradients():
    torch = pytest.importorskip("torch")
    out = Generator(1).normal(out=torch.empty(100, dtype=torch.bfloat16))
    assert torch.equal(out, torch.tensor(Generator(1).normal(size=100, dtype="f4")).bfloat16())
    with pytest.raises(ValueError, match="detach"):
        Generator(1).normal(out=torch.zeros(3, requires_grad=True))


def test_torch_cuda_fills_are_in_order_with_the_current_stream():
    torch = cuda_library("torch")
    with torch.cuda.stream(torch.cuda.Stream()):
        out = torch.empty(1 << 20, device="cuda")
        torch.cuda._sleep(100_000_000)
        out.zero_()
        doubled = (2 * Generator(1).random(out=out)).cpu()
    assert np.array_equal(doubled, 2 * Generator(1).random(1 << 20, np.float32))


def test_cupy_fills_are_in_order_with_the_current_stream():
    cupy = cuda_library("cupy")
    with cupy.cuda.Stream(non_blocking=True):
        out = cupy.empty(1 << 28, "f4")
        for _ in range(50):
            out.fill(0)
        doubled = (2 * Generator(1).random(out=out[:1000])).get()
    assert np.array_equal(doubled, 2 * Generator(1).random(1000, np.float32))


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
