"""tandem_random.torch under PyTorch's own machinery. test_keyed.py has the values."""

import math

import pytest
from helpers import cuda_library

torch = pytest.importorskip("torch")

import tandem_random.torch as tt  # noqa: E402
from torch._dynamo.testing import CompileCounterWithBackend  # noqa: E402
from torch.fx.experimental.proxy_tensor import make_fx  # noqa: E402
from torch.utils._python_dispatch import TorchDispatchMode  # noqa: E402
from torch.utils.checkpoint import checkpoint  # noqa: E402


@pytest.fixture(params=["cpu", "cuda"])
def key(request):
    if request.param == "cuda":
        cuda_library("torch")
    torch.compiler.reset()
    return tt.key(7, request.param)


def same(found, expected):
    torch.testing.assert_close(found, expected, rtol=0, atol=0, equal_nan=True)


def leaf(key, *shape):
    return tt.uniform(tt.sub(key, str(shape)), 1, 2, shape).requires_grad_()


class Recorder(TorchDispatchMode):
    def __init__(self):
        super().__init__()
        self.calls = []

    def __torch_dispatch__(self, operator, _types, arguments=(), keywords=None):
        self.calls.append((operator, arguments))
        return operator(*arguments, **(keywords or {}))


def test_the_operators_pass_opcheck(key):
    x, loc, index = leaf(key, 4, 6), leaf(key, 6), torch.arange(4, device=key.device)
    with Recorder() as recorder:
        tt.normal(tt.split(key, index), loc, 2.0, 6)
        tt.dropout(key, x.T, 0.25)
        tt.round_stochastic(key, x, torch.bfloat16)
    ours = [call for call in recorder.calls if call[0].namespace == "tandem"]
    assert len(ours) == 4
    for operator, arguments in ours:
        leaves = [each.detach().requires_grad_() if getattr(each, "requires_grad", 0) else each for each in arguments]
        torch.library.opcheck(operator, leaves)


def layer(key, step, x, scale):
    key = tt.split(tt.sub(key, "layer"), step)
    noisy = x * tt.normal(tt.sub(key, 2**63 + 1), 1, scale, x.shape)
    return tt.dropout(key, noisy, 0.25)


def with_gradients(function, *arguments):
    result = function(*arguments)
    return result, torch.autograd.grad(result.sum(), arguments[2:])


@pytest.mark.parametrize("backend", ["aot_eager", pytest.param("inductor", marks=pytest.mark.slow)])
def test_a_compiled_function_follows_the_step_without_compiling_again(key, backend):
    counter = CompileCounterWithBackend(backend)
    compiled = torch.compile(layer, fullgraph=True, backend=counter)
    x, scale = leaf(key, 5, 8), leaf(key, 5, 8)
    for step in torch.arange(3, device=key.device):
        same(with_gradients(compiled, key, step, x, scale), with_gradients(layer, key, step, x, scale))
    assert counter.frame_count == 1
    # A Python number, and a shape, become symbols at their second value.
    for step in range(2, 7):
        x = leaf(key, step, 8)
        same(compiled(key, step, x, 0.5), layer(key, step, x, 0.5))
    assert counter.frame_count == 3


def test_all_kinds_of_call_compile_whole(key):
    def many(x, out):
        own = tt.key(3, x.device)
        tt.uniform(own, -1, 1, out=out.T)
        return [
            tt.round_stochastic(own, x, torch.float16),
            tt.integers(tt.key(4, x.device), 10, size=3),
            tt.sub(tt.sub(own, "one"), "another"),
            tt.bernoulli(own, x / 2),
            tt.choice(own, x, 2, p=[1, 2, 3]),
            tt.categorical(own, x, 0.5, top_p=x[:, 0] / 2),
            tt.permuted(own, x, axis=1),
            out,
        ]

    x = leaf(key, 3, 4).detach()
    compiled = torch.compile(many, fullgraph=True, backend="aot_eager")
    same(compiled(x, torch.empty_like(x)), many(x, torch.empty_like(x)))


@pytest.mark.parametrize("strict", [False, True])
def test_export(key, strict, tmp_path):
    class Layer(torch.nn.Module):
        def forward(self, key, step, x):
            return layer(key, step, x, 0.5) + tt.truncated_normal(key, 0, 1, 0.5, math.inf)

    step, x = torch.tensor(1, device=key.device), leaf(key, 5, 8).detach()
    shapes = (None, None, {0: torch.export.Dim("batch", max=1 << 20)})
    program = torch.export.export(Layer(), (key, step, x), dynamic_shapes=shapes, strict=strict)
    torch.export.save(program, tmp_path / "layer.pt2")
    other = (tt.split(key, 1), step + 1, x[:3])
    same(torch.export.load(tmp_path / "layer.pt2").module()(*other), Layer()(*other))


def test_other_tracers_record_the_draw(key):
    def noise(key):
        return tt.normal(key, size=3)

    same(make_fx(noise)(key)(tt.split(key, 1)), noise(tt.split(key, 1)))


@pytest.mark.parametrize("reentrant", [False, True])
def test_checkpointing_needs_no_saved_state(key, reentrant):
    x, scale = leaf(key, 5, 8), leaf(key, 8)
    result = checkpoint(layer, key, 3, x, scale, use_reentrant=reentrant, preserve_rng_state=False)
    result.sum().backward()
    same((result, (x.grad, scale.grad)), with_gradients(layer, key, 3, x, scale))


def test_dropout_is_one_call_each_way_and_saves_only_the_key(key):
    x, saved = leaf(key, 2, 3, 4, 5).detach().contiguous(memory_format=torch.channels_last).requires_grad_(), []
    gradient = torch.full_like(x, 3)
    with torch.autograd.graph.saved_tensors_hooks(lambda t: saved.append(t) or t, lambda t: t), Recorder() as recorder:
        y = tt.dropout(key, x, 0.5)
        (found,) = torch.autograd.grad(y, x, gradient)
    assert [tensor.shape for tensor in saved] == [(4,)]
    assert [each.name() for each, _ in recorder.calls if not each.is_view] == ["tandem::dropout"] * 2
    assert y.stride() == x.stride()
    same(found, tt.bernoulli(key, 0.5, x.shape) * gradient * 2)


def test_transforms_of_any_layout(key):
    whole = leaf(key, 70, 3, 2600).detach()
    for x in (whole.permute(2, 0, 1), whole[::2, :, 1:], whole[:1].expand(4, -1, -1), whole.flatten()[1:]):
        same(tt.dropout(key, x, 0.3), tt.dropout(key, x.clone(memory_format=torch.contiguous_format), 0.3))
        same(tt.round_stochastic(key, x, torch.half), tt.round_stochastic(key, x.contiguous().clone(), torch.half))


GRADIENTS = ["normal", "laplace", "logistic", "gumbel", "uniform", "lognormal", "exponential", "rayleigh"]


@pytest.mark.parametrize("name", [*GRADIENTS, "gamma", "log_gamma", "dropout"])
def test_gradients_are_those_of_the_values(key, name):
    def draw(a, b):
        if name == "dropout":
            return tt.dropout(key, a * b, 0.5)
        first = () if name in ("exponential", "rayleigh") else (2.5,) if "gamma" in name else (a,)
        return getattr(tt, name)(key, *first, b + 2, (3, 2), torch.float64) + a

    inputs = [leaf(key, *shape).detach().double().requires_grad_() for shape in ((3, 1), (2,))]
    assert torch.autograd.gradcheck(draw, inputs, check_forward_ad=True, check_batched_grad=True)
    assert torch.autograd.gradgradcheck(draw, inputs)


def test_a_gradient_that_we_lack_is_refused(key):
    a = leaf(key, 3)
    for call in (
        lambda: tt.gamma(key, a),
        lambda: torch.func.grad(lambda a: tt.beta(key, 1, a).sum())(a.detach()),
        lambda: torch.func.jvp(lambda a: tt.gamma(key, a), (a.detach(),), (a.detach(),)),
        lambda: tt.poisson(key, a),
    ):
        with pytest.raises(TypeError, match="has no gradient by its parameter"):
            call()
    with pytest.raises(Exception, match="has no gradient by its parameter"):
        torch.compile(lambda a: tt.gamma(key, a), fullgraph=True, backend="aot_eager")(a)
    with torch.no_grad():
        same(tt.gamma(key, a), tt.gamma(key, a.detach()))
    (through,) = torch.autograd.grad(tt.round_stochastic(key, a, torch.bfloat16).sum(), a)
    same(through, torch.ones_like(a))


def test_vmap_equals_a_loop(key):
    steps, xs, scales = torch.arange(3, device=key.device), leaf(key, 5, 3, 8).detach(), leaf(key, 3).detach()
    keys = tt.split(key, steps + 9)

    def several(key, step, x, scale):
        return (
            layer(key, step, x, scale),
            torch.func.grad(lambda scale: layer(key, step, x, scale)[0, 0])(scale),
            tt.round_stochastic(key, x, torch.bfloat16),
            tt.permutation(key, 7),
            tt.categorical(key, x, scale, top_k=step),
            tt.random(tt.split(key, steps), 2),
        )

    for axes in ((0, 0, 1, 0), (None, 0, None, None), (0, None, None, None), (None, None, 1, 0)):
        choices = zip((keys, steps, xs, scales), (keys[0], steps[0], xs[:, 0], scales[0]), axes, strict=True)
        given = [one if axis is None else many for many, one, axis in choices]
        rows = [
            several(*[each if axis is None else each.select(axis, i) for each, axis in zip(given, axes, strict=True)])
            for i in range(3)
        ]
        same(torch.vmap(several, axes)(*given), tuple(map(torch.stack, zip(*rows, strict=True))))


def test_out_takes_parameters_strides_and_meta_tensors(key):
    weight = torch.nn.Parameter(torch.zeros(6, 10, device=key.device, dtype=torch.bfloat16))
    with pytest.raises(ValueError, match="no_grad"):
        tt.normal(key, out=weight)
    assert not weight.any()
    used = (weight * weight).sum()
    with torch.no_grad():
        assert tt.normal(key, 0, 0.02, out=weight) is weight
        same(weight.detach(), tt.normal(key, 0, 0.02, (6, 10), torch.bfloat16))
        tt.uniform(key.cpu(), out=weight.T[::2])
        same(weight.T[::2], tt.uniform(key, size=(5, 6), dtype=torch.bfloat16))
    with pytest.raises(RuntimeError, match="modified by an inplace operation"):
        used.backward()

    ghost = torch.empty(1 << 40, device="meta")
    assert tt.normal(key, out=ghost) is ghost
    assert tt.dropout(key, ghost, 0.5).is_meta
    with pytest.raises(ValueError, match="not negative"):
        tt.normal(key, 0, -1, out=ghost)
    with torch.device("meta"):
        assert tt.normal(tt.sub(tt.key(1), "w"), size=(2, 3)).is_meta
    with pytest.raises(ValueError, match="cannot be on meta"):
        tt.normal(tt.key(1, "meta"), out=weight.detach())
    with pytest.raises(ValueError, match="out has the shape"):
        tt.normal(key, size=3, out=weight.detach())
    with torch.inference_mode():
        same(tt.normal(key, out=torch.empty(3, device=key.device)), tt.normal(key, size=3))


def test_a_graph_follows_its_step():
    cuda_library("torch")
    key, step = tt.key(7, "cuda"), torch.zeros((), dtype=torch.int64, device="cuda")
    x, scale = leaf(key, 50, 80).detach(), leaf(key, 80).detach()
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        step += 1
        result = layer(key, step, x, scale)
        order = tt.permutation(tt.split(key, step), 300)
    for number in (1, 2):
        graph.replay()
        same(result.cpu(), layer(key.cpu(), number, x.cpu(), scale.cpu()))
        same(order.cpu(), tt.permutation(tt.split(key.cpu(), number), 300))
    with pytest.raises(ValueError, match="cannot be on cuda"):
        tt.dropout(key, x.cpu(), 0.5)
