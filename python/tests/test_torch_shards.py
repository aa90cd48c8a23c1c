"""Each rank of a `DTensor` draws its own shard. None communicates, so one process plays them in turn."""

import math

import pytest

torch = pytest.importorskip("torch")

import tandem_random.torch as tt  # noqa: E402
from torch.distributed.tensor import DeviceMesh, DTensor, Partial, Replicate, Shard, distribute_tensor  # noqa: E402
from torch.distributed.tensor.placement_types import _StridedShard  # noqa: E402
from torch.testing._internal.distributed.fake_pg import FakeStore  # noqa: E402

KEY = tt.key(7)


@pytest.fixture
def play():
    def stop():
        if torch.distributed.is_initialized():
            torch.distributed.destroy_process_group()

    def start(rank, shape, world=None):
        stop()
        size = world or math.prod(shape)
        torch.distributed.init_process_group("fake", store=FakeStore(), rank=rank, world_size=size)
        return DeviceMesh("cpu", torch.arange(math.prod(shape)).reshape(shape))

    yield start
    stop()


def shard(tensor, mesh, placements):
    return distribute_tensor(tensor, mesh, placements, src_data_rank=None)


@pytest.mark.parametrize(
    ("shape", "placements"),
    [
        ((12, 10), [Shard(0), Shard(1)]),
        ((7, 5), [Replicate(), Shard(1)]),
        ((7, 5), [Shard(0), Shard(0)]),
        ((1, 2), [Shard(0), Shard(1)]),
        ((12, 5), [_StridedShard(0, split_factor=3), Shard(0)]),
        ((11, 9), [_StridedShard(0, split_factor=3), _StridedShard(1, split_factor=2)]),
        ((), [Replicate(), Replicate()]),
    ],
    ids=str,
)
def test_a_rank_has_its_part_of_the_global_result(play, shape, placements):
    x, loc = tt.uniform(KEY, 1, 2, shape), tt.random(KEY, shape[-1:])
    keys = tt.split(KEY, torch.arange(math.prod(shape[:1])).reshape(shape[:1]))
    calls = [
        lambda x: tt.normal(KEY, loc, 2, out=x),
        lambda x: tt.gamma(keys, 0.5, out=x),
        lambda x: tt.dropout(KEY, x, 0.5),
        lambda x: tt.dropout(keys, x, 0.5),
        lambda x: tt.round_stochastic(KEY, x, torch.bfloat16),
    ]
    for rank in range(6):
        mesh = play(rank, (2, 3))
        for call in calls:
            found, expected = call(shard(x.clone(), mesh, placements)), shard(call(x.clone()), mesh, placements)
            assert (found.placements, found.shape) == (expected.placements, expected.shape)
            assert torch.equal(found.to_local(), expected.to_local())
        own, ones = shard(x.clone(), mesh, placements), shard(torch.ones(shape), mesh, placements)
        (gradient,) = torch.autograd.grad(tt.dropout(KEY, own.requires_grad_(), 0.5), own, ones)
        assert torch.equal(gradient.to_local(), tt.dropout(KEY, ones, 0.5).to_local())


def test_a_shard_costs_what_it_holds(play):
    mesh = play(3, (1 << 12,))
    local = torch.empty(1, 1 << 20)
    whole = DTensor.from_local(local, mesh, [Shard(0)])
    tt.random(KEY, out=whole)
    assert torch.equal(local[0], tt.random(KEY, 4 << 20)[3 << 20 :])


def test_shards_under_the_compiler(play):
    def step(x, out):
        return tt.dropout(KEY, x, 0.5), tt.normal(KEY, out=out)

    mesh, x = play(1, (2,)), tt.random(KEY, (5, 6))
    compiled = torch.compile(step, fullgraph=True, backend="aot_eager")
    out = shard(torch.zeros(5, 6), mesh, [Shard(0)])
    found, _ = compiled(shard(x, mesh, [Shard(1)]), out)
    assert torch.equal(found.to_local(), tt.dropout(KEY, x, 0.5)[:, 3:])
    assert torch.equal(out.to_local(), tt.normal(KEY, size=(5, 6))[3:])


def test_partial_is_refused_and_other_ranks_have_nothing(play):
    local = torch.ones(4)
    partial = DTensor.from_local(local, play(0, (2,)), [Partial()])
    for call in (lambda: tt.normal(KEY, out=partial), lambda: tt.dropout(KEY, partial, 0.5)):
        with pytest.raises(ValueError, match="has no shard of the global values"):
            call()
    assert local.eq(1).all()
    outside = shard(torch.ones(4, 3), play(2, (2,), world=3), [Shard(0)])
    assert tt.dropout(KEY, tt.normal(KEY, out=outside), 0.5).to_local().numel() == 0
