"""The native calls on plain tensors, and their checks for tensors that have no memory."""

from collections.abc import Sequence
from typing import Any

import torch

from .. import _native
from .._laws import LAWS, Law
from ._types import NAMES, TYPES

# Empty, or for a block of a larger array its shape and the block's first index along each axis.
Extents = Sequence[int]


def check_draw(law: Law, values: Sequence[Any], dtype: torch.dtype) -> None:
    # A symbolic number counts as unknown, as a tensor does.
    known = [each if isinstance(each, (int, float)) else None for each in values]
    _native.check_keyed(law.name, law.native_type(NAMES[dtype], has_arrays=False), known)


def fill(out: torch.Tensor, name: str, key: torch.Tensor, values: list[Any], whole: Extents, start: Extents) -> None:
    law, dtype = LAWS[name], NAMES[out.dtype]
    if out.is_meta:
        check_draw(law, values, out.dtype)
        return
    on_card = False
    for k, value in enumerate(values):
        if isinstance(value, torch.Tensor):
            values[k] = value = value.detach()
            if value.is_cuda:
                on_card = True
                values[k] = value.to(TYPES[law.parameters[k].type_on_card(NAMES[value.dtype], dtype)])
    native_type = law.native_type(dtype, on_card)
    written = out if native_type == dtype else torch.empty_like(out, dtype=TYPES[native_type])
    _native.run_keyed(name, key.contiguous(), values, written, False, whole, start, torch.get_num_threads())
    if written is not out:
        out.copy_(written)


def transform(
    name: str,
    key: torch.Tensor,
    x: torch.Tensor,
    numbers: list[Any],
    dtype: torch.dtype,
    whole: Extents,
    start: Extents,
) -> torch.Tensor:
    out = torch.empty_like(x) if dtype == x.dtype else torch.empty_like(x, dtype=dtype)
    if x.is_meta:
        _native.check_keyed(name, NAMES[dtype], numbers)
        return out
    if x.requires_grad and torch.is_grad_enabled():
        x = x.detach()
    read_type = torch.float32 if name == "round_stochastic" and x.itemsize == 2 else x.dtype
    if x.stride() != out.stride() or x.dtype != read_type:
        x = torch.empty_like(out, dtype=read_type).copy_(x)
    _native.run_keyed(name, key.contiguous(), [x, *numbers], out, True, whole, start, torch.get_num_threads())
    return out
