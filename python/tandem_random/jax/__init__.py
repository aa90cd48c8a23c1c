"""Pure functions of a key for JAX, with the values of `tandem_random.Generator`. docs/jax.md is their manual.

    import tandem_random.jax as tj

    key = tj.key(42)
    weight = tj.normal(tj.sub(key, "embedding"), 0, 0.02, (50257, 768))
    y = tj.dropout(tj.split(key, step), x, 0.1)

Each method of `Generator` is a function here, whose first argument is a key, or an array of keys for a row each.
"""

import builtins
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import jax
import numpy as np

from .._arguments import purpose_of
from .._keyed import functions, key_words
from .._seeds import Seed
from ._keyed import JaxKeyed


def key(seed: Seed, device: Any = None) -> jax.Array:
    """The key of `Generator(seed)`: four words, as uint32. `device` may also be a sharding."""
    return jax.device_put(np.array(key_words(seed), np.uint32), device)


def split(key: jax.Array, index: Any) -> jax.Array:
    """The key of the child of this index. An array of indices is broadcast against the keys, and gives a key each."""
    return JaxKeyed(key).child("split", index)


def sub(key: jax.Array, purpose: Any) -> jax.Array:
    """The key of the child for this purpose: text, a number, or an array of numbers."""
    return JaxKeyed(key).child("sub", purpose_of(purpose) if isinstance(purpose, (str, builtins.bytes)) else purpose)


def dropout(key: jax.Array, x: Any, p: float, *, out_sharding: Any = None) -> jax.Array:
    """`x / (1 - p)` where `bernoulli(key, 1 - p, x.shape)` holds, and else 0. Its gradient stores only the key."""
    return JaxKeyed(key, out_sharding).dropout(x, p)


def round_stochastic(key: jax.Array, x: Any, dtype: Any, *, out_sharding: Any = None) -> jax.Array:
    """Each entry as one of its two neighbours in bfloat16 or float16, with the mean `x`. The gradient is a cast's."""
    return JaxKeyed(key, out_sharding).round_stochastic(x, dtype)


def shuffle(key: jax.Array, x: Any, axis: int = 0, *, out_sharding: Any = None) -> jax.Array:
    """`x` reordered along an axis, as by `permutation`. JAX's arrays cannot be written, so use the result."""
    return JaxKeyed(key, out_sharding).permutation(jax.numpy.asarray(x), axis)


def _as_function(method: Callable[..., Any]) -> Callable[..., Any]:
    def function(key: jax.Array, *arguments: Any, out_sharding: Any = None, **keywords: Any) -> Any:
        return method(JaxKeyed(key, out_sharding), *arguments, **keywords)

    return function


_DRAWS = functions(__name__, _as_function, "out_sharding")
globals().update(_DRAWS)
__all__ = ["dropout", "key", "round_stochastic", "shuffle", "split", "sub"]
__all__ += _DRAWS

if TYPE_CHECKING:

    def __getattr__(name: str) -> Callable[..., jax.Array]: ...
