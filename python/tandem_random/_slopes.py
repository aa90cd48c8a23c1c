"""The derivative of a draw by each of its parameters, for PyTorch and JAX."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from ._laws import Law


@dataclass(frozen=True)
class Tools:
    """What a slope needs of an array library."""

    draw: Callable[..., Any]  # `draw(name, *parameters)` draws from the same key, in the same shape
    xp: Any
    log_ndtr: Callable[[Any], Any]
    as_doubles: Callable[[Any], Any]  # of a number or an array


# It takes the tools, and then the draw's parameters.
Slope = Callable[..., Any]


def _one(*_: Any) -> float:
    return 1.0


def _standard(name: str, *parameters: float) -> Slope:
    return lambda tools, *_: tools.draw(name, *parameters)


def _of_truncated_normal(k: int) -> Slope:
    """Its bits decide which attempt is accepted, so here it is the value's quantile that is held fixed.

    That gives unbiased gradients whatever the method (Figurnov, Mohamed and Mnih, 2018). In standard units, a value z
    between the bounds a and b moves with a by (1 - F(z)) phi(a) / phi(z), and with b by F(z) phi(b) / phi(z).
    """

    def slope(tools: Tools, *parameters: Any) -> Any:
        xp = tools.xp
        x, loc, scale, low, high = map(tools.as_doubles, (tools.draw("truncated_normal", *parameters), *parameters))
        z = (x - loc) / scale
        # A bound may be infinite. One that is 40 beyond the value has no effect on it either.
        reach = abs(z) + 40
        a = (xp.maximum(low, loc - reach * scale) - loc) / scale
        b = (xp.minimum(high, loc + reach * scale) - loc) / scale

        def log_mass(start: Any, end: Any) -> Any:
            # Masses are precise in the lower tail, so an interval in the upper one is mirrored.
            is_upper = start + end > 0
            lower = tools.log_ndtr(xp.where(is_upper, -end, start))
            upper = tools.log_ndtr(xp.where(is_upper, -start, end))
            return upper + xp.log(xp.maximum(-xp.expm1(lower - upper), xp.full_like(upper, 1e-300)))

        log_total = log_mass(a, b)

        def pull(bound: Any, start: Any, end: Any) -> Any:
            return xp.exp(log_mass(start, end) - log_total + (z - bound) * (z + bound) / 2)

        by_low, by_high = pull(a, z, b), pull(b, a, z)
        return (1 - by_low - by_high, z - a * by_low - b * by_high, by_low, by_high)[k]

    return slope


# The random bits are held fixed. None is a derivative that we lack.
_SLOPES: dict[str, tuple[Slope | None, ...]] = {
    **{name: (_one, _standard(name, 0.0, 1.0)) for name in ("normal", "laplace", "logistic", "gumbel")},
    **{name: (_standard(name, 1.0),) for name in ("exponential_mean", "rayleigh")},
    "gamma": (None, lambda tools, shape, _: tools.draw("gamma", shape, 1.0)),
    "log_gamma": (None, lambda _tools, _shape, scale: 1 / scale),
    "uniform": (lambda tools, *_: 1 - tools.draw("uniform", 0.0, 1.0), _standard("uniform", 0.0, 1.0)),
    "log_normal": (
        lambda tools, mean, sigma: tools.draw("log_normal", mean, sigma),
        lambda tools, mean, sigma: tools.draw("log_normal", mean, sigma) * tools.draw("normal", 0.0, 1.0),
    ),
    "truncated_normal": tuple(map(_of_truncated_normal, range(4))),
}


def slope_of(law: Law, k: int) -> Slope:
    slope = _SLOPES[law.name][k] if law.name in _SLOPES else None
    if slope is None:
        raise TypeError(
            f"{law.name} has no gradient by its parameter {law.parameters[k].name}; "
            "detach that, or stop its gradient, if you need none"
        )
    return slope


def slope_type(result: str) -> str:
    """The 16-bit floats are float32 values, rounded."""
    return "float64" if result == "float64" else "float32"
