"""A token from each row of logits."""

from typing import Any

import numpy as np

from . import _native
from ._arguments import Size, shape_of
from ._indices import empty_beside, is_on_device


class Categorical:
    _source: _native.Source

    def categorical(
        self,
        logits: Any,
        temperature: Any = 1.0,
        top_k: Any = None,
        top_p: Any = None,
        min_p: Any = None,
        size: Size = None,
        out: Any = None,
    ) -> Any:
        """A token from each row of `logits`, whose last axis has the categories. It takes 128 bits.

        The law is the softmax of `logits / temperature`, after `top_k`, then `top_p` over what is left, then `min_p`.
        `-inf` masks a token, and a temperature of 0 takes the greatest logit. Each option is a number, or an array
        that is broadcast against the rows, as the rows themselves are. Tokens are on the device of the logits.
        """
        filters = (0 if top_k is None else top_k, 1 if top_p is None else top_p, 0 if min_p is None else min_p)
        return self._tokens(logits, (temperature, *filters), size, out)

    def _tokens(self, logits: Any, options: tuple[Any, ...], size: Size, out: Any) -> Any:
        if not hasattr(logits, "__dlpack_device__") or (isinstance(logits, np.ndarray) and logits.dtype.kind in "iu"):
            logits = np.asanyarray(logits, np.float64)
        elif str(logits.dtype) == "bfloat16" and not is_on_device(logits):
            logits = np.asarray(logits).astype(np.float32)  # NumPy has this type only through ml_dtypes
        rows, indices = self._rows_and_indices_on_device()
        if size is not None:
            shape = (*(rows or ()), *shape_of(size))
        elif out is not None or rows is not None:
            shape = tuple(rows if out is None else out.shape)  # type: ignore[arg-type]
        else:
            arrays = [np.shape(each) for each in options if not isinstance(each, (int, float))]
            shape = np.broadcast_shapes(logits.shape[:-1], *arrays) if arrays else tuple(logits.shape[:-1])
        beside = logits if is_on_device(logits) else indices
        if out is None and beside is not None:
            out = empty_beside(beside, shape, "int64")
        is_number = shape == () and size is None and out is None and rows is None
        return self._source.categorical((logits, *options), None if is_number else shape, out)

    def _rows_and_indices_on_device(self) -> tuple[tuple[int, ...] | None, Any]:
        """For a batch: its shape, and one of its arrays of indices that are on a device."""
        return None, None
