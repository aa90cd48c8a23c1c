"""Which entries of the global array a `DTensor` has on this rank."""

from collections.abc import Callable, Sequence
from typing import Any

import torch
from torch.distributed.tensor import DTensor, Shard
from torch.distributed.tensor.placement_types import _StridedShard

# Consecutive indices along one axis: the first, and how many.
Stretch = tuple[int, int]


def stretches_of(tensor: DTensor) -> list[list[Stretch]]:
    """For each axis, the global indices that the local tensor has, in its order."""
    for placement in tensor.placements:
        if not isinstance(placement, (Shard, _StridedShard)) and not placement.is_replicate():
            raise ValueError(
                f"a DTensor with the placement {placement} has no shard of the global values; "
                "redistribute it to Shard or Replicate first"
            )
    mesh = tensor.device_mesh
    place = mesh.get_coordinate()
    if place is None:
        return [[] for _ in tensor.shape]
    axes = [[(0, extent)] for extent in tensor.shape]
    for i, placement in enumerate(tensor.placements):
        if not placement.is_replicate():
            # A strided shard takes its share of each of several pieces.
            held = axes[placement.dim]
            pieces = placement.split_factor if isinstance(placement, _StridedShard) else 1
            whole = (0, sum([count for _, count in held]))
            shares = [_chunk(_chunk(whole, pieces, piece), mesh.size(i), place[i]) for piece in range(pieces)]
            axes[placement.dim] = _select(held, shares)
    return axes


def _chunk(stretch: Stretch, parts: int, which: int) -> Stretch:
    """As `torch.chunk` cuts, with empty parts at the end."""
    first, count = stretch
    size = (count + parts - 1) // parts
    begin = min(which * size, count)
    return first + begin, min(size, count - begin)


def _select(held: Sequence[Stretch], wanted: Sequence[Stretch]) -> list[Stretch]:
    """The global indices of some places in the list that `held` spells out."""
    selected: list[Stretch] = []
    for place, length in wanted:
        offset = 0
        for first, count in held:
            begin, end = max(place, offset), min(place + length, offset + count)
            if begin < end and selected and sum(selected[-1]) == first + begin - offset:
                selected[-1] = (selected[-1][0], selected[-1][1] + end - begin)
            elif begin < end:
                selected.append((first + begin - offset, end - begin))
            offset += count
    return selected


def for_each_block(
    local: torch.Tensor,
    axes: Sequence[Sequence[Stretch]],
    use: Callable[[torch.Tensor, list[int]], Any],
    join: Callable[[list[Any], int], Any],
    start: Sequence[int] = (),
) -> Any:
    """Calls `use(view, start)` for each part of `local` that is one block of the global array.

    The results for the blocks along an axis go to `join(results, axis)`.
    """
    axis = len(start)
    if axis == len(axes):
        return use(local, list(start))
    if len(axes[axis]) < 2:
        return for_each_block(local, axes, use, join, (*start, axes[axis][0][0] if axes[axis] else 0))
    results, offset = [], 0
    for first, count in axes[axis]:
        results.append(for_each_block(local.narrow(axis, offset, count), axes, use, join, (*start, first)))
        offset += count
    return join(results, axis)
