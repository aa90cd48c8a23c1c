"""Pure functions of a key for PyTorch, with the values of `tandem_random.Generator`. docs/pytorch.md is their manual.

    import tandem_random.torch as tt

    key = tt.key(42, device="cuda")
    tt.normal(tt.sub(key, "embedding"), 0, 0.02, out=weight)
    y = tt.dropout(tt.split(key, step), x, 0.1)

Each method of `Generator` is a function here, whose first argument is a key, or an array of keys for a row each.
"""

import builtins
import operator
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import torch

from .._arguments import purpose_of
from .._keyed import functions, key_words
from .._seeds import Seed
from ._keyed import TorchKeyed
from ._operators import DROPOUT, ROUND_STOCHASTIC
from ._types import torch_type


@torch.compiler.assume_constant_result  # type: ignore[untyped-decorator]
def _signed_words(seed: Seed) -> tuple[int, ...]:
    return tuple(word - (word >> 31 << 32) for word in key_words(seed))


@torch.compiler.assume_constant_result  # type: ignore[untyped-decorator]
def _text_purpose(text: str | builtins.bytes) -> int:
    return purpose_of(text)


def key(seed: Seed, device: Any = None) -> torch.Tensor:
    """The key of `Generator(seed)`: four words, as int32."""
    # A compiler must know the seed's value, and `operator.index` tells it so.
    words = _signed_words(operator.index(seed) if isinstance(seed, int) else seed)
    return torch.tensor(words, dtype=torch.int32, device=device)


def split(key: torch.Tensor, index: Any) -> torch.Tensor:
    """The key of the child of this index. A tensor of indices is broadcast against the keys, and gives a key each."""
    return TorchKeyed(key).child("split", index)


def sub(key: torch.Tensor, purpose: Any) -> torch.Tensor:
    """The key of the child for this purpose: text, a number, or a tensor of numbers."""
    if isinstance(purpose, (str, builtins.bytes)):
        # The compiler of PyTorch 2.11 cannot ask for the type of a constant result, but can for that of a sum.
        purpose = _text_purpose(purpose) + 0
    return TorchKeyed(key).child("sub", purpose)


def dropout(key: torch.Tensor, x: torch.Tensor, p: float) -> torch.Tensor:
    """`x / (1 - p)` where `bernoulli(key, 1 - p, x.shape)` holds, and else 0. Its gradient stores only the key."""
    keyed = TorchKeyed(key)
    return keyed.transform(DROPOUT, x, keyed.probability(p))


def round_stochastic(key: torch.Tensor, x: torch.Tensor, dtype: Any) -> torch.Tensor:
    """Each entry as one of its two neighbours in bfloat16 or float16, with the mean `x`. The gradient is a cast's."""
    return TorchKeyed(key).transform(ROUND_STOCHASTIC, x, torch_type(dtype))


def shuffle(key: torch.Tensor, x: torch.Tensor, axis: int = 0) -> torch.Tensor:
    """Reorder `x` in place along an axis, as `permutation` would, and return it."""
    return TorchKeyed(key).permutation(x, axis, out=x)


def _as_function(method: Callable[..., Any]) -> Callable[..., Any]:
    def function(key: torch.Tensor, *arguments: Any, **keywords: Any) -> Any:
        return method(TorchKeyed(key), *arguments, **keywords)

    return function


_DRAWS = functions(__name__, _as_function, "out")
globals().update(_DRAWS)
__all__ = ["dropout", "key", "round_stochastic", "shuffle", "split", "sub"]
__all__ += _DRAWS

if TYPE_CHECKING:

    def __getattr__(name: str) -> Callable[..., torch.Tensor]: ...
