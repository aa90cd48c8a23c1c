"""Streams, graphs and lifetimes, with real arrays of PyTorch, CuPy and JAX on a card."""

import numpy as np
import pytest
from helpers import cuda_library, python
from tandem_random import Generator

N = 1 << 20
LONG = 200_000_000  # cycles: a tenth of a second


@pytest.fixture
def torch():
    torch = cuda_library("torch")
    # A kernel's first use may wait for the card, which would hide a race.
    Generator(0).normal(torch.zeros(N, device="cuda"), out=torch.empty(N, device="cuda"))
    Generator(0).random(out=torch.empty(N, device="cuda")).fill_(0).mul(2)
    torch.cuda._sleep(1)
    torch.cuda.synchronize()
    return torch


@pytest.fixture
def cupy():
    cupy = cuda_library("cupy")
    cupy.zeros(N, "f4").fill(1)
    cupy.cuda.Device().synchronize()
    return cupy


def expected(mean):
    return Generator(1).normal(mean, 1, N, "f4")


def delay(torch, stream):
    """Puts a long kernel on one of CuPy's streams."""
    with torch.cuda.stream(torch.cuda.ExternalStream(stream.ptr)):
        torch.cuda._sleep(LONG)


def test_a_fill_is_in_order_with_torchs_current_stream(torch):
    with torch.cuda.stream(torch.cuda.Stream()):
        out = torch.empty(N, device="cuda")
        torch.cuda._sleep(LONG)
        out.zero_()
        doubled = (2 * Generator(1).random(out=out)).cpu()
    assert np.array_equal(doubled, 2 * Generator(1).random(N, np.float32))


def test_a_fill_is_in_order_with_cupys_current_stream(torch, cupy):
    with cupy.cuda.Stream(non_blocking=True) as stream:
        out = cupy.empty(N, "f4")
        delay(torch, stream)
        out.fill(0)
        doubled = (2 * Generator(1).random(out=out)).get()
    assert np.array_equal(doubled, 2 * Generator(1).random(N, np.float32))


def test_pinned_memory_is_the_hosts(torch):
    pinned = torch.full((4,), 2.0).pin_memory()
    assert np.array_equal(Generator(1).gumbel(pinned, 1), Generator(1).gumbel(2, 1, 4))
    on_card = Generator(1).gumbel(pinned, 1, out=torch.empty(4, device="cuda"))
    assert np.array_equal(on_card.cpu(), Generator(1).gumbel(2, 1, 4, "f4"))
    assert np.array_equal(Generator(1).random(out=pinned), Generator(1).random(4, "f4"))


@pytest.mark.parametrize("writer", ["torch", "cupy"])
def test_a_fill_waits_for_parameters_on_another_librarys_stream(torch, cupy, writer):
    arrays = {"torch": torch.zeros(N, device="cuda"), "cupy": cupy.zeros(N, "f4")}
    torch.cuda.synchronize()
    means, out = arrays.pop(writer), arrays.popitem()[1]
    with torch.cuda.stream(torch.cuda.Stream()), cupy.cuda.Stream(non_blocking=True) as stream:
        torch.cuda._sleep(LONG) if writer == "torch" else delay(torch, stream)
        means.fill_(5) if writer == "torch" else means.fill(5)
        Generator(1).normal(means, 1, out=out)
    torch.cuda.synchronize()
    assert np.array_equal(cupy.asnumpy(cupy.asarray(out)), expected(5))


def test_parameters_may_change_as_soon_as_the_call_returns(torch, cupy):
    means, out = cupy.full(N, 5, "f4"), torch.empty(N, device="cuda")
    torch.cuda.synchronize()
    with torch.cuda.stream(torch.cuda.Stream()), cupy.cuda.Stream(non_blocking=True):
        torch.cuda._sleep(LONG)
        Generator(1).normal(means, 1, out=out)
        means.fill(-100)
    torch.cuda.synchronize()
    assert np.array_equal(out.cpu(), expected(5))


def test_parameters_of_jax_live_until_the_fill_has_run(torch):
    jnp = pytest.importorskip("jax.numpy")
    jnp.full(N, -100.0).block_until_ready()
    means, out = jnp.full(N, 5.0).block_until_ready(), torch.empty(N, device="cuda")
    with torch.cuda.stream(torch.cuda.Stream()):
        torch.cuda._sleep(5 * LONG)
        Generator(1).normal(means, 1, out=out)
    del means
    others = [jnp.full(N, -100.0).block_until_ready() for _ in range(8)]
    torch.cuda.synchronize()
    assert others and np.array_equal(out.cpu(), expected(5))


@pytest.mark.usefixtures("cupy")
def test_a_python_callback_on_the_stream_is_no_deadlock():
    python("""
        import cupy, faulthandler, time
        faulthandler.dump_traceback_later(30, exit=True)
        rng = Generator(1)
        with cupy.cuda.Stream(non_blocking=True) as stream:
            floats, indices = cupy.empty(4), cupy.empty(4, "i4")
            for draw in (
                lambda: rng.normal(np.arange(4.0), out=floats),
                lambda: rng.choice(2, p=[1, 2], out=indices),
                lambda: rng.random(out=floats),
            ):
                stream.launch_host_func(lambda _: (time.sleep(0.1), rng.random()), None)
                draw()
        stream.synchronize()
    """)


@pytest.mark.parametrize(
    "draw",
    [
        lambda rng, x: rng.normal(out=x),
        lambda rng, x: rng.normal(np.arange(4.0), out=x),
        lambda rng, x: rng.choice(2, p=[1, 2], out=x.view(dtype=x.int().dtype)),
        lambda rng, x: rng.permutation(4, out=x.int()),
    ],
)
def test_a_capture_is_refused_and_stays_whole(torch, draw):
    rng, graph, x = Generator(1), torch.cuda.CUDAGraph(), torch.zeros(4, device="cuda")
    with torch.cuda.graph(graph):
        x += 1
        with pytest.raises(ValueError, match="draw beforehand"):
            draw(rng, x)
        x += 1
    graph.replay()
    assert (x.tolist(), rng.position) == ([2] * 4, 0)


def test_the_host_refuses_what_it_can_see_and_the_card_marks_the_rest(torch):
    out, on_card = torch.zeros(2, device="cuda"), torch.tensor([1.0, -1.0], device="cuda")
    for arguments in ((on_card, [1, -1]), (on_card, -1)):
        with pytest.raises(ValueError, match="sd"):
            Generator(1).normal(*arguments, out=out)
    assert not out.any()
    assert Generator(1).normal(0, on_card, out=out).isnan().tolist() == [False, True]
    with pytest.raises(ValueError, match="on a device"):
        Generator(1).normal(on_card)
    with pytest.raises(TypeError, match="f32"):
        Generator(1).normal(on_card.double(), out=out)


@pytest.mark.usefixtures("cupy")
def test_eight_processes_share_a_new_cache_and_a_damaged_one_is_mended(tmp_path):
    from concurrent.futures import ThreadPoolExecutor

    def use(_):
        code = "import cupy; out = Generator(1).gamma(2, out=cupy.empty(999)).get()"
        code += "; assert np.array_equal(out, Generator(1).gamma(2, size=999))"
        python(code, env={"XDG_CACHE_HOME": str(tmp_path)})

    with ThreadPoolExecutor(8) as pool:
        list(pool.map(use, range(8)))
    (file,) = (tmp_path / "tandem").iterdir()
    whole = file.read_bytes()
    file.write_bytes(whole[:-5000] + bytes(5000))
    use(None)
    assert file.read_bytes() == whole
