"""What PyTorch knows of a tensor beyond its memory, on the CPU."""

import numpy as np
import pytest
from helpers import python, pytorch
from tandem_random import Generator, TorchReplay


@pytest.fixture(scope="module")
def torch():
    return pytorch()


def test_bfloat16(torch):
    out = Generator(1).normal(out=torch.empty(100, dtype=torch.bfloat16))
    assert torch.equal(out, torch.tensor(Generator(1).normal(size=100, dtype="f4")).bfloat16())
    assert np.array_equal(Generator(2).normal(out), Generator(2).normal(out.float().numpy()))


def test_a_tensor_that_needs_a_gradient_is_refused(torch):
    weights = torch.zeros(3, requires_grad=True)
    for arguments in ({"out": weights}, {"loc": weights}):
        with pytest.raises(ValueError, match="detach"):
            Generator(1).normal(**arguments)


@pytest.mark.parametrize(
    "write",
    [
        lambda x: Generator(1).normal(out=x),
        lambda x: Generator(1).random(out=x.detach()[1:]),
        lambda x: Generator(1).permutation(3, out=x.view(dtype=x.int().dtype)),
        lambda x: Generator(1).shuffle(x),
        lambda x: TorchReplay(1, 0, 256).rand(out=x),
    ],
)
def test_autograd_sees_a_write(torch, write):
    weights, x = torch.ones(3, requires_grad=True), torch.arange(3.0)
    y = (weights * x).sum()
    write(x)
    with pytest.raises(RuntimeError, match="modified by an inplace operation"):
        y.backward()


def test_inference_mode_and_other_modes_work(torch):
    from torch.utils.flop_counter import FlopCounterMode

    for mode in (torch.inference_mode(), torch.device("cpu"), FlopCounterMode(display=False)):
        with mode:
            assert Generator(1).random(out=torch.zeros(2, dtype=torch.float64))[0].item() == Generator(1).random()


def test_shuffle_follows_the_permutation(torch):
    grid = torch.arange(600).reshape(2, 300)
    Generator(1).shuffle(grid, axis=-1)
    assert np.array_equal(grid[0], Generator(1).permutation(300))


def test_a_negated_view_is_refused(torch):
    view = torch.ones(4, dtype=torch.complex64).conj().imag
    for arguments in ({"out": view}, {"loc": view}):
        with pytest.raises(ValueError, match="resolve_neg"):
            Generator(1).normal(**arguments)


@pytest.mark.filterwarnings("ignore:.*torch.jit.trace")
@pytest.mark.parametrize("tracer", ["real", "pre_dispatch", "jit"])
def test_tracing_is_refused(torch, tracer):
    from torch.fx.experimental.proxy_tensor import make_fx

    rng, x = Generator(1), torch.zeros(3)

    def noisy(x):
        return x + rng.normal(out=torch.empty(3))

    with pytest.raises(ValueError, match="tracing"):
        torch.jit.trace(noisy, x) if tracer == "jit" else make_fx(noisy, pre_dispatch=tracer == "pre_dispatch")(x)
    assert rng.position == 0


@pytest.mark.usefixtures("torch")
def test_a_tensor_without_memory_is_refused():
    printed = python("""
        import torch, torch.distributed as dist
        from torch._subclasses.fake_tensor import FakeTensorMode
        from torch.distributed.device_mesh import init_device_mesh
        from torch.distributed.tensor import Replicate, distribute_tensor
        from torch.testing._internal.distributed.fake_pg import FakeStore

        dist.init_process_group("fake", rank=0, world_size=1, store=FakeStore())
        with FakeTensorMode():
            fake = torch.zeros(9)[1:]
        freed, shrunk = torch.zeros(9)[1:], torch.zeros(10**6)
        freed.untyped_storage().resize_(0)
        shrunk.untyped_storage().resize_(8)
        rng = Generator(1)
        sharded = distribute_tensor(torch.zeros(9), init_device_mesh("cpu", (1,)), [Replicate()])
        for tensor in (sharded[1:], fake, freed, shrunk):
            for name in ("out", "loc"):
                try:
                    rng.normal(**{name: tensor})
                except (TypeError, ValueError) as error:
                    print(error)
        assert rng.position == 0
    """).stdout.splitlines()
    causes = ["DTensor", "FakeTensor", "freed", "too small"]
    assert len(printed) == 2 * len(causes)
    assert all(causes[i // 2] in line for i, line in enumerate(printed))


@pytest.mark.usefixtures("torch")
def test_a_compiled_function_draws_afresh_and_the_process_ends_quietly():
    result = python("""
        import torch
        rng, reference = Generator(1), Generator(1)
        noisy = torch.compile(lambda x: x + rng.normal(out=torch.empty(3)), backend="eager")
        for _ in range(3):
            assert np.array_equal(noisy(torch.zeros(3)), reference.normal(size=3, dtype="f4"))
    """)
    assert "leaked" not in result.stderr
