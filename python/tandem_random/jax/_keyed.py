"""From a function's arguments to the compiled calls: types and shardings."""

from collections.abc import Sequence
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
from jax.sharding import NamedSharding, PartitionSpec

from .. import _native
from .._indices import row_indices
from .._keyed import Keyed, Shape
from .._laws import Law
from . import _rules
from ._call import Call, lay_out


class JaxKeyed(Keyed):
    _xp = jnp

    def __init__(self, key: Any, sharding: Any = None) -> None:
        if not isinstance(key, (jax.Array, np.ndarray)):
            raise TypeError(f"key must be an array from key(), split() or sub(), not {type(key).__name__}")
        if key.dtype != np.uint32 or key.shape[-1:] != (4,):
            raise TypeError(
                f"a key has four uint32 along its last axis, but this holds {key.dtype} in the shape {key.shape}"
            )
        self._key, self._rows = key, key.shape[:-1]
        self._sharding = _named(sharding)

    def dropout(self, x: Any, p: Any) -> jax.Array:
        array, number = self._floats(x), self.probability(p)
        _native.check_keyed("dropout", array.dtype.name, [number])
        call = Call(
            "dropout", _rules.words_of([array, number]), array.shape, array.dtype.name, self._sharding_of(array)
        )
        return _rules.dropout(call, self._key, array)

    def round_stochastic(self, x: Any, dtype: Any) -> jax.Array:
        array, name = self._floats(x), self._type_name(dtype)
        _native.check_keyed("round_stochastic", name, [])
        call = Call("round_stochastic", (_rules.ARRAY,), array.shape, name, self._sharding_of(array))
        return _rules.round_stochastic(call, self._key, array)

    def child(self, name: str, index: Any) -> Any:
        return super().child(name, index if isinstance(index, jax.Array) else row_indices("index", index))

    def _floats(self, x: Any) -> Any:
        array = jnp.asarray(x)
        if array.dtype.name not in ("float16", "bfloat16", "float32", "float64"):
            raise TypeError(f"x must be an array of floats of 16 to 64 bits, not of {array.dtype}")
        self.check_rows_of(array)
        return array

    def _sharding_of(self, x: Any) -> NamedSharding | None:
        if self._sharding is not None:
            return self._sharding
        # A traced array knows only how it lies along a mesh's explicit axes.
        own = jax.typeof(x).sharding if isinstance(x, jax.core.Tracer) else x.sharding
        return own if isinstance(own, NamedSharding) and any(own.spec) else None

    def _array(self, value: Any) -> Any:
        # NumPy's arrays stay so, since JAX would round their doubles.
        is_traced = any(isinstance(each, jax.Array) for each in jax.tree.leaves(value))
        array = jnp.asarray(value) if is_traced else np.asarray(value)
        if not jnp.isdtype(array.dtype, ("bool", "integral", "real floating")):
            raise TypeError(f"expected real numbers or an array of them, not {value!r:.40}")
        return array

    def _constant(self, value: Any) -> Any:
        return jax.lax.stop_gradient(value) if isinstance(value, jax.core.Tracer) else value

    def _type_name(self, dtype: Any) -> str:
        if dtype in (int, float):
            return str(jax.dtypes.canonicalize_dtype(dtype).name)
        asked = jnp.dtype(dtype)
        if asked != jax.dtypes.canonicalize_dtype(asked):
            raise TypeError(f"JAX has {asked} only with jax_enable_x64, and a narrower type has other values")
        return str(asked.name)

    def _default_integer(self) -> str:
        return self._type_name(int)

    def _index(self, array: Any, indices: Any, axis: int) -> Any:
        return jnp.take(jnp.asarray(array), indices, axis)

    def _take_along_last_axis(self, array: Any, indices: Any) -> Any:
        return jnp.take_along_axis(array, indices, -1)

    def _deliver(self, result: Any, out: Any) -> Any:
        _refuse_out(out)
        return result if self._sharding is None else lay_out(result, self._sharding)

    def _draw(self, law: Law, size: Any, dtype: Any, out: Any, parameters: Sequence[Any]) -> Any:
        _refuse_out(out)
        return super()._draw(law, size, dtype, out, parameters)

    def _run(self, law: Law, values: Sequence[Any], shape: Shape, dtype: str, _out: Any) -> Any:
        _native.check_keyed(law.name, law.native_type(dtype, has_arrays=False), [self._known(each) for each in values])
        if law.parameters and law.parameters[0].kind == "index" and isinstance(values[0], int):
            values = [np.array(values[0] % (1 << 64), np.uint64)]  # so that each step is not compiled anew
        call = Call(law.name, _rules.words_of(values), shape, dtype, self._sharding)
        arrays = [each for each in values if not self._is_number(each)]
        with jax.enable_x64(True):
            return _rules.draw(call, self._key, *arrays)

    def _known(self, value: Any) -> Any:
        return value if self._is_number(value) else None


def _named(sharding: Any) -> NamedSharding | None:
    if isinstance(sharding, PartitionSpec):
        mesh = jax.sharding.get_abstract_mesh()
        if mesh.empty:
            raise ValueError("out_sharding is a PartitionSpec, which needs a mesh from jax.set_mesh")
        return NamedSharding(mesh, sharding)
    if sharding is not None and not isinstance(sharding, NamedSharding):
        raise TypeError(f"out_sharding must be a NamedSharding or a PartitionSpec, not {type(sharding).__name__}")
    return sharding


def _refuse_out(out: Any) -> None:
    if out is not None:
        raise TypeError("JAX's arrays cannot be written, so there is no out")
