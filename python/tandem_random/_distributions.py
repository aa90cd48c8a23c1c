"""The distributions, under NumPy's names."""

import operator
from typing import Any

import numpy as np

from . import _arrays, _native
from ._arrays import Shape, Size

_NUMBERS = frozenset((int, float))


class Distributions:
    """Each method takes `size`, `dtype` and `out`, and its parameters may be arrays, which are broadcast.

    `out` is an array of NumPy, PyTorch or CuPy, on the CPU or a CUDA device, with any strides. Values follow its
    C order, and `dtype` defaults to its own.
    """

    _stream: _native.Stream
    _block: tuple[Shape, ...] | None = None  # the whole array's shape, and a part's starts, counts and steps
    _shape: Shape | None = None  # of a part

    def random(self, size: Size = None, dtype: Any = None, out: Any = None) -> Any:
        """Floats on [0, 1)."""
        return self._stream.draw(self, "unit", size, dtype, out)

    def standard_normal(self, size: Size = None, dtype: Any = None, out: Any = None) -> Any:
        """Normals with mean 0 and standard deviation 1."""
        return self._stream.draw(self, "standard_normal", size, dtype, out)

    def standard_exponential(self, size: Size = None, dtype: Any = None, method: str = "inv", out: Any = None) -> Any:
        """Exponentials with mean 1. Both of NumPy's methods give the same values here."""
        if method not in ("inv", "zig"):
            raise ValueError(f"method must be 'inv' or 'zig', not {method!r}")
        return self._stream.draw(self, "standard_exponential", size, dtype, out)

    def uniform(self, low: Any = 0.0, high: Any = 1.0, size: Size = None, dtype: Any = None, out: Any = None) -> Any:
        """Floats on [low, high)."""
        return self._stream.draw(self, "uniform", size, dtype, out, low, high)

    def open_uniform(self, size: Size = None, dtype: Any = None, out: Any = None) -> Any:
        """Floats on (0, 1) that keep their precision down to 2^-62."""
        return self._stream.draw(self, "open_uniform", size, dtype, out)

    def normal(self, loc: Any = 0.0, scale: Any = 1.0, size: Size = None, dtype: Any = None, out: Any = None) -> Any:
        """Normals with mean `loc` and standard deviation `scale`."""
        return self._stream.draw(self, "normal", size, dtype, out, loc, scale)

    def exponential(self, scale: Any = 1.0, size: Size = None, dtype: Any = None, out: Any = None) -> Any:
        """Exponentials with mean `scale`."""
        return self._stream.draw(self, "exponential_mean", size, dtype, out, scale)

    def lognormal(
        self, mean: Any = 0.0, sigma: Any = 1.0, size: Size = None, dtype: Any = None, out: Any = None
    ) -> Any:
        """Exponentials of normals."""
        return self._stream.draw(self, "log_normal", size, dtype, out, mean, sigma)

    def truncated_normal(
        self, loc: Any, scale: Any, low: Any, high: Any, size: Size = None, dtype: Any = None, out: Any = None
    ) -> Any:
        """Normals, given that they lie in [low, high]. The bounds are values, not multiples of `scale`."""
        return self._stream.draw(self, "truncated_normal", size, dtype, out, loc, scale, low, high)

    def gumbel(self, loc: Any = 0.0, scale: Any = 1.0, size: Size = None, dtype: Any = None, out: Any = None) -> Any:
        """Gumbel draws, with the long tail on the right."""
        return self._stream.draw(self, "gumbel", size, dtype, out, loc, scale)

    def standard_gamma(self, shape: Any, size: Size = None, dtype: Any = None, out: Any = None) -> Any:
        """Gammas with scale 1."""
        return self._stream.draw(self, "gamma", size, dtype, out, shape)

    def gamma(self, shape: Any, scale: Any = 1.0, size: Size = None, dtype: Any = None, out: Any = None) -> Any:
        """Gammas with mean `shape * scale`."""
        return self._stream.draw(self, "gamma", size, dtype, out, shape, scale)

    def log_gamma(self, shape: Any, scale: Any = 1.0, size: Size = None, dtype: Any = None, out: Any = None) -> Any:
        """Logarithms of gammas, which tiny shapes do not underflow."""
        return self._stream.draw(self, "log_gamma", size, dtype, out, shape, scale)

    def beta(self, a: Any, b: Any, size: Size = None, dtype: Any = None, out: Any = None) -> Any:
        """Betas on [0, 1]."""
        return self._stream.draw(self, "beta", size, dtype, out, a, b)

    def bernoulli(self, p: Any = 0.5, size: Size = None, dtype: Any = None, out: Any = None) -> Any:
        """True with probability `p`."""
        return self._stream.draw(self, "bernoulli", size, dtype, out, p)

    def poisson(self, lam: Any = 1.0, size: Size = None, dtype: Any = None, out: Any = None) -> Any:
        """Poisson counts with mean `lam`."""
        return self._stream.draw(self, "poisson", size, dtype, out, lam)

    def binomial(self, n: Any, p: Any, size: Size = None, dtype: Any = None, out: Any = None) -> Any:
        """Successes in `n` trials."""
        return self._stream.draw(self, "binomial", size, dtype, out, n, p)

    def integers(
        self, low: Any, high: Any = None, size: Size = None, dtype: Any = None, endpoint: bool = False, out: Any = None
    ) -> Any:
        """Integers on [low, high), or on [0, low) without `high`. With `endpoint` the upper bound is included."""
        if high is None:
            low, high = 0, low
        if not endpoint:
            if type(low) is not int or type(high) is not int:
                low, high = _whole(low), _whole(high)
            empty = low >= high
            if empty is not False and np.any(empty):
                raise ValueError("low must be below high")
            high = high - 1
        if dtype is not None and out is None and _arrays.dtype_name(dtype) == "bool":
            if np.any(np.less(low, 0)) or np.any(np.greater(high, 1)):
                raise ValueError("low and high are out of range for bool")
            return self._stream.draw(self, "uniform_int", size, np.uint8, None, low, high) != 0
        return self._stream.draw(self, "uniform_int", size, dtype, out, low, high)

    def _draw_any(self, name: str, size: Size, dtype: Any, out: Any, given: tuple[Any, ...]) -> Any:
        """What the native module calls for all but plain numbers, into `out` or a new array of one dimension."""
        parameters = [_number_or_array(each) for each in given]
        shape = None if size is None else _arrays.shape_of(size)
        if self._block is not None:
            if shape not in (None, self._shape):
                raise ValueError(f"this part has the shape {self._shape}, not {shape}")
            shape = self._shape
        shapes = [tuple(each.shape) for each in parameters if type(each) not in _NUMBERS]
        if shape is None and out is None and shapes:
            shape = np.broadcast_shapes(*shapes)
        array = _arrays.output(shape, dtype, out, _arrays.DTYPES[_native.usual_type(name)])
        if shapes:
            own_shape, own_type = _arrays.shape_and_type(array)
            if name == "bernoulli" and own_type == "bool" and _arrays.on_device(parameters[0]):
                raise TypeError("with p on a device, out must hold uint8, so that a bad p can show as 255")
            whole = own_shape if self._block is None else self._block[0]
            if 0 in whole:
                np.broadcast_shapes(whole, *shapes)
                return array
            parameters = [
                _column(each, _entry_type(name, i, each, own_type), whole, out is not None)
                for i, each in enumerate(parameters)
            ]
        self._stream.fill(name, array, self._block, tuple(parameters))
        return array.item() if out is None and shape is None else array


class Part(Distributions):
    """A block of a larger array. Each draw gives that block of the whole draw, and moves the generator past the whole.

    Arrays of parameters are broadcast to the whole array's shape.
    """

    def __init__(self, stream: _native.Stream, shape: Size, index: Any) -> None:
        whole = _arrays.shape_of(shape)
        items = list(index) if isinstance(index, tuple) else [index]
        at = items.index(...) if ... in items else len(items)
        named = len(items) - items.count(...)
        if named > len(whole) or items.count(...) > 1:
            raise IndexError(f"{index} does not index an array of shape {whole}")
        items[at : at + 1] = [slice(None)] * (len(whole) - named)
        picked = [range(extent)[item] for extent, item in zip(whole, items, strict=True)]
        ranges = [each if isinstance(each, range) else range(each, each + 1) for each in picked]
        self._stream = stream.for_part()
        self._shape = tuple(len(each) for each in picked if isinstance(each, range))
        self._block = (
            whole,
            tuple(each.start if each else 0 for each in ranges),
            tuple(len(each) for each in ranges),
            tuple(each.step for each in ranges),
        )


def _whole(value: Any) -> Any:
    array = np.asarray(value)
    if array.ndim != 0:
        return array
    return int(value) if array.dtype.kind == "f" and float(value).is_integer() else operator.index(value)


def _number_or_array(value: Any) -> Any:
    if type(value) in _NUMBERS or _arrays.on_device(value):
        return value
    array = np.asarray(value)
    if array.dtype.kind not in "biuf":
        raise TypeError(f"a parameter must be a real number or an array of them, not {array.dtype}")
    return array.item() + 0 if array.ndim == 0 else array


def _entry_type(name: str, place: int, parameter: Any, output_type: str) -> Any:
    """The type in which the native module reads an array of parameters."""
    float32 = _arrays.TYPES["float32"]
    code = _native.array_type(name, place, float32 if output_type == "float32" else _arrays.TYPES["float64"])
    if output_type not in ("float32", "float64") and _native.array_type(name, place, float32) == float32:
        raise TypeError(f"with arrays of parameters, {name} gives float32 or float64, not {output_type}")
    if not isinstance(parameter, np.ndarray):
        return None
    if name == "uniform_int" and parameter.dtype.kind != "f":
        return np.uint64 if parameter.dtype.kind == "u" else np.int64
    if code == _arrays.TYPES["int64"] and (np.any(parameter < 0) or np.any(parameter != np.floor(parameter))):
        raise ValueError("n must be whole and not negative")
    return np.float64 if code is None else _arrays.DTYPES[code]


def _column(parameter: Any, dtype: Any, shape: Shape, may_be_out: bool) -> Any:
    if isinstance(parameter, np.ndarray):
        whole = np.broadcast_to(parameter, shape)
        return np.array(whole, dtype, order="C", copy=may_be_out or not whole.flags.aligned or None)
    if type(parameter) not in _NUMBERS and tuple(parameter.shape) != shape:
        raise ValueError(f"an array of parameters on a device must have the shape {shape}; it is not broadcast")
    return parameter
