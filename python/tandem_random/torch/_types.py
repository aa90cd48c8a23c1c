"""Between PyTorch's types and their names."""

from typing import Any

import numpy as np
import torch

_INTEGERS = [f"{sign}int{bits}" for sign in ("", "u") for bits in (8, 16, 32, 64)]
TYPES = {name: getattr(torch, name) for name in ("bool", "float16", "bfloat16", "float32", "float64", *_INTEGERS)}
NAMES = {dtype: name for name, dtype in TYPES.items()}
FLOAT_TYPES = frozenset(dtype for dtype in NAMES if dtype.is_floating_point)


def torch_type(dtype: Any) -> torch.dtype:
    """From PyTorch's type, NumPy's, or a name."""
    if not isinstance(dtype, torch.dtype):
        name = dtype if isinstance(dtype, str) and dtype in TYPES else np.dtype(dtype).name
        dtype = TYPES.get(name, name)
    if dtype not in NAMES:
        raise TypeError(f"the type must be bool, an integer or a float of 8 to 64 bits, not {dtype}")
    return dtype
