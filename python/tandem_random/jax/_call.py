"""The native call as a foreign function of XLA, on one device or on the shards of a mesh.

python/native/xla.cpp is the other side.
"""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
from jax.sharding import NamedSharding, PartitionSpec

from .. import _native
from .._keyed import Shape

_TARGET = "tandem_keyed"
jax.ffi.register_ffi_target(_TARGET, _native.xla_handler(False), platform="cpu")
jax.ffi.register_ffi_target(_TARGET, _native.xla_handler(True), platform="CUDA")


@dataclass(frozen=True)
class Call:
    """All that is known at tracing."""

    name: str
    words: tuple[str, ...]  # for each argument: a number, or "array"
    shape: Shape
    dtype: str
    sharding: NamedSharding | None

    def on_each_shard(self, local: Callable[..., Any], key: Any, shared: Sequence[Any], x: Any = None) -> jax.Array:
        """Runs `local(run, key, *shared)`, with the shard of `x` last if there is one.

        `run(dtype, key, *arrays)` makes the native call for that shard.
        """
        if self.sharding is None:
            return local(self._runner(self.shape, ()), key, *shared, *([] if x is None else [x]))
        mesh, spec = self.sharding.mesh, self.sharding.spec
        names = [_names_in(spec[i] if i < len(spec) else None) for i in range(len(self.shape))]
        parts = [math.prod(mesh.shape[name] for name in each) for each in names]
        if len(spec) > len(self.shape) or any(extent % count for extent, count in zip(self.shape, parts, strict=True)):
            raise ValueError(f"the shape {self.shape} cannot be split evenly as {spec} says, on {dict(mesh.shape)}")

        def on_shard(*operands: Any) -> Any:
            shape = tuple(extent // count for extent, count in zip(self.shape, parts, strict=True))
            numbers = [jax.lax.axis_index(each) if each else 0 for each in names]
            return local(
                self._runner(shape, () if shape == self.shape else (jnp.array(numbers, np.uint32),)), *operands
            )

        operands = [key, *shared, *([] if x is None else [x])]
        specs = (*[PartitionSpec()] * (1 + len(shared)), *([] if x is None else [spec]))
        operands = [lay_out(each, NamedSharding(mesh, own)) for each, own in zip(operands, specs, strict=True)]
        return jax.shard_map(on_shard, mesh=mesh, in_specs=specs, out_specs=spec, check_vma=False)(*operands)

    def _runner(self, shape: Shape, place: tuple[Any, ...]) -> Callable[..., jax.Array]:
        # Under `vmap` each operand gains a first axis, along which the native call broadcasts all but an `x`.
        method = "broadcast_all" if self.name in ("dropout", "round_stochastic") else "expand_dims"
        attributes = {
            "call": " ".join((self.name, *self.words)),
            "whole": np.array(self.shape if place else (), np.int64),
        }

        def run(dtype: str, *operands: Any) -> jax.Array:
            call = jax.ffi.ffi_call(_TARGET, jax.ShapeDtypeStruct(shape, jnp.dtype(dtype)), vmap_method=method)
            return call(*operands, *place, **attributes)

        return run


def _names_in(entry: Any) -> tuple[str, ...]:
    return () if entry is None else entry if isinstance(entry, tuple) else (entry,)


def lay_out(array: Any, sharding: NamedSharding) -> jax.Array:
    """A mesh's explicit axes are part of an array's type, and its other axes are left to the compiler."""
    if sharding.mesh.are_all_axes_explicit:
        return jax.sharding.reshard(array, sharding)
    return jax.lax.with_sharding_constraint(array, sharding)
