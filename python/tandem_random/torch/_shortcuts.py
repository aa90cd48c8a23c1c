"""The commonest eager calls, in a third of the time. Each returns None where the general way must serve, or refuse."""

from collections.abc import Sequence
from typing import Any

import torch

from .. import _native
from .._keyed import Shape, default_type
from .._laws import LAWS, Law
from ._operators import are_plain, needs_gradient
from ._types import NAMES, TYPES

_DEFAULT_TYPES = {name: TYPES[default_type(law, "int64")] for name, law in LAWS.items()}


def draw_at_once(
    key: torch.Tensor, rows: Shape, law: Law, size: Any, dtype: Any, out: Any, parameters: Sequence[Any]
) -> torch.Tensor | None:
    """For parameters that are Python's numbers, and a result on the key's device."""
    if not are_plain((key, out)) or key.is_meta:
        return None
    for each in parameters:
        if type(each) is not float and type(each) is not int:
            return None
    is_new = out is None
    if is_new:
        if dtype is not None and (type(dtype) is not torch.dtype or dtype not in NAMES):
            return None
        shape = (size,) if type(size) is int else () if size is None else size
        if not isinstance(shape, tuple):
            return None
        try:
            out = written = key.new_empty(rows + shape, dtype=dtype or _DEFAULT_TYPES[law.name])
        except (TypeError, RuntimeError):
            return None
    elif size is None and dtype is None and not rows and out.device == key.device and not needs_gradient((out,)):
        written = out.detach() if out.requires_grad else out
    else:
        return None
    _native.run_keyed(law.name, key.contiguous(), parameters, written, is_new, (), (), torch.get_num_threads())
    return out


def child_at_once(key: torch.Tensor, name: str, index: Any) -> torch.Tensor | None:
    if type(index) is not int or not are_plain((key,)) or key.is_meta or not 0 <= index < 1 << 64:
        return None
    key = key.contiguous()
    child = torch.empty_like(key)
    _native.run_keyed(name, key, (index,), child, True, (), (), 1)
    return child
