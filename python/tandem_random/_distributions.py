"""The distributions whose methods have more than their descriptions say, and the parts of larger arrays."""

from typing import Any

from . import _native
from ._arguments import Size, flag, shape_of, unsigned
from ._described import Described

UNIFORM_INT = _native.distribution_named("uniform_int")
CHOICE = _native.distribution_named("choice")
_STANDARD_EXPONENTIAL = _native.distribution_named("standard_exponential")
_GAMMA = _native.distribution_named("gamma")


class Distributions(Described):
    """Each method takes `size`, `dtype` and `out`, and its parameters may be arrays, which are broadcast.

    `out` is an array of NumPy, PyTorch or CuPy, on the CPU or a CUDA device, with any strides. Values follow its
    C order, and `dtype` defaults to its own.
    """

    def standard_exponential(self, size: Size = None, dtype: Any = None, method: str = "inv", out: Any = None) -> Any:
        """Exponentials with mean 1. Both of NumPy's methods give the same values here."""
        if not isinstance(method, str) or method not in ("inv", "zig"):
            raise ValueError(f"method must be 'inv' or 'zig', not {method!r:.40}")
        return self._source.draw(_STANDARD_EXPONENTIAL, size, dtype, out)

    def standard_gamma(self, shape: Any, size: Size = None, dtype: Any = None, out: Any = None) -> Any:
        """Gammas with scale 1."""
        return self._source.draw(_GAMMA, size, dtype, out, shape, 1.0)

    def integers(
        self, low: Any, high: Any = None, size: Size = None, dtype: Any = None, endpoint: bool = False, out: Any = None
    ) -> Any:
        """Integers on [low, high), or on [0, low) without `high`. With `endpoint` the upper bound is included."""
        if high is None:
            low, high = 0, low
        if endpoint is not False and flag("endpoint", endpoint):
            return self._source.draw(UNIFORM_INT, size, dtype, out, low, high)
        return self._source.draw_below(UNIFORM_INT, size, dtype, out, low, high)


class Positioned(Distributions):
    """Distributions from a stream whose position the user may read and set."""

    @property
    def position(self) -> int:
        """How many bits of the stream, or of each row's, are used. It may be set, in constant time."""
        return self._source.position

    @position.setter
    def position(self, position: int) -> None:
        self._source.position = unsigned("position", position, 63)


class Part(Distributions):
    """A block of a larger array. Each draw gives that block of the whole draw, and moves the generator past the whole.

    Arrays of parameters are broadcast to the whole array's shape.
    """

    def __init__(self, source: _native.Source, shape: Size, index: Any) -> None:
        whole = shape_of(shape)
        items = list(index) if isinstance(index, tuple) else [index]
        if any(isinstance(item, bool) for item in items):
            raise IndexError("a part takes integers and slices, and NumPy would read a bool as a mask")
        ellipses = [place for place, item in enumerate(items) if item is ...]
        at = ellipses[0] if ellipses else len(items)
        named = len(items) - len(ellipses)
        if named > len(whole) or len(ellipses) > 1:
            raise IndexError(f"{index} does not index an array of shape {whole}")
        items[at : at + 1] = [slice(None)] * (len(whole) - named)
        picked = [range(extent)[item] for extent, item in zip(whole, items, strict=True)]
        ranges = [each if isinstance(each, range) else range(each, each + 1) for each in picked]
        self._source = source.part(
            whole,
            [each.start if each else 0 for each in ranges],
            [len(each) for each in ranges],
            [each.step if len(each) > 1 else 1 for each in ranges],
            [len(each) for each in picked if isinstance(each, range)],
        )
