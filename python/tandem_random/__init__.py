"""Random numbers with the same bits on every CPU and CUDA device, and the same as the C++ library's."""

from pathlib import Path

from ._batch import Batch, Walks
from ._bit_generator import BitGenerator
from ._distributions import Part
from ._generator import Generator
from ._native import torch_tmax
from ._order import Order
from ._sum import exact_sum
from ._torch_replay import TorchReplay

__all__ = [
    "Batch",
    "BitGenerator",
    "Generator",
    "Order",
    "Part",
    "TorchReplay",
    "Walks",
    "built_with_cuda",
    "exact_sum",
    "get_include",
    "torch_tmax",
]

# Every build has CUDA, since kernels are compiled at their first use.
built_with_cuda = True


def get_include() -> str:
    """Return the directory of the C++ headers, for a compiler's `-I`."""
    return str(Path(__file__).parent / "include")
