"""The compiled calls, with their derivatives."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import jax
import jax.numpy as jnp
from jax.custom_derivatives import SymbolicZero
from jax.scipy.special import log_ndtr

from .._laws import LAWS
from .._slopes import Tools, slope_of, slope_type
from ._call import Call, lay_out

ARRAY = "array"


def words_of(values: Sequence[Any]) -> tuple[str, ...]:
    return tuple(map(_word_for, values))


def _word_for(value: Any) -> str:
    if isinstance(value, (int, float)):
        return repr(int(value) if isinstance(value, int) else float(value))
    return ARRAY


def _array_places(call: Call) -> list[int]:
    return [k for k, word in enumerate(call.words) if word == ARRAY]


@partial(jax.custom_jvp, nondiff_argnums=(0,))
def _draw(call: Call, key: Any, *arrays: Any) -> jax.Array:
    law = LAWS[call.name]

    def local(run: Callable[..., Any], key: Any, *arrays: Any) -> Any:
        # A kernel may read a parameter as a double, whatever JAX's mode is.
        with jax.enable_x64(True):
            operands = [
                array.astype(law.parameters[k].type_on_card(array.dtype.name, call.dtype)).reshape(
                    (1,) * (law.full_rank(k, len(call.shape)) - array.ndim) + array.shape
                )
                for k, array in zip(_array_places(call), arrays, strict=True)
            ]
            return run(law.native_type(call.dtype, bool(arrays)), key, *operands).astype(call.dtype)

    return call.on_each_shard(local, key, arrays)


def _draw_with_tangent(call: Call, primals: Sequence[Any], tangents: Sequence[Any]) -> tuple[Any, Any]:
    key, *arrays = primals
    given = iter(arrays)
    values = [next(given) if word == ARRAY else float(word) for word in call.words]

    def draw_again(name: str, *values: Any) -> jax.Array:
        other = replace(call, name=name, words=words_of(values), dtype=slope_type(call.dtype))
        return _draw(other, key, *[each for each in values if not isinstance(each, float)])

    tools = Tools(draw_again, jnp, log_ndtr, partial(jnp.asarray, dtype=jnp.float64))
    result = _draw(call, *primals)
    total = jnp.zeros_like(result, slope_type(call.dtype))
    for k, tangent in zip(_array_places(call), tangents[1:], strict=True):
        if not isinstance(tangent, SymbolicZero):
            with jax.enable_x64(True):
                slope = jnp.asarray(slope_of(LAWS[call.name], k)(tools, *values), total.dtype)
            total += (tangent * slope).astype(total.dtype)
    return result, total.astype(result.dtype)


_draw.defjvp(_draw_with_tangent, symbolic_zeros=True)


def _dropout(call: Call, key: Any, x: Any) -> jax.Array:
    def local(run: Callable[..., Any], key: Any, x: Any) -> Any:
        # Dropout is linear in `x`, and its own transpose. This is JAX's public way to say so of a function that it
        # cannot look into, for both modes of differentiation and for `vmap`. It never runs the first argument.
        return jax.lax.custom_linear_solve(lambda v: v, x, lambda _, v: run(call.dtype, key, v), symmetric=True)

    return call.on_each_shard(local, key, (), x)


@partial(jax.custom_jvp, nondiff_argnums=(0,))
def _round_stochastic(call: Call, key: Any, x: Any) -> jax.Array:
    wide = x.astype(jnp.float32) if x.dtype.itemsize == 2 else x
    return call.on_each_shard(lambda run, key, x: run(call.dtype, key, x), key, (), wide)


def _round_with_tangent(call: Call, primals: Sequence[Any], tangents: Sequence[Any]) -> tuple[Any, Any]:
    tangent = tangents[1].astype(call.dtype)
    return _round_stochastic(call, *primals), tangent if call.sharding is None else lay_out(tangent, call.sharding)


_round_stochastic.defjvp(_round_with_tangent)

draw, dropout, round_stochastic = (jax.jit(each, static_argnums=0) for each in (_draw, _dropout, _round_stochastic))
