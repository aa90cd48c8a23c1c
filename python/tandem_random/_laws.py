"""What the PyTorch and JAX functions know of each native call: its parameters, types and derivatives.

src/runtime/keyed/keyed.hpp lists the calls.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any

from . import _native


@dataclass(frozen=True)
class Parameter:
    name: str
    kind: str  # as `ParameterType` in tandem/stream/description.hpp, or "index", "logits" or "option"
    axes: int = 0  # of one value: 1 for a list

    def type_on_card(self, given: str, result: str) -> str:
        """A kernel reads an array in one type only. The CPU would convert it."""
        if self.kind == "real":
            return "float64" if result == "float64" else "float32"
        if self.kind == "option" and given not in ("float32", "float64", "int32", "int64"):
            return "float64"
        if self.kind == "uint64" and "int" in given:
            return "uint64" if "uint64" in (given, result) else "int64"
        return "float64" if self.kind in ("float64", "weights") else given


@dataclass(frozen=True)
class Law:
    name: str
    usual_type: str
    parameters: tuple[Parameter, ...]
    gives_vectors: bool = False  # as `split` does; the parameters do not broadcast to the result's last axis

    def full_rank(self, k: int, result_rank: int) -> int:
        """How many axes parameter `k` has if none is left to broadcasting. Batching needs them all."""
        return result_rank - self.gives_vectors + self.parameters[k].axes

    def native_type(self, result: str, has_arrays: bool) -> str:
        """The type that the native call writes, where that is not the result's."""
        if self.name == "bernoulli" and result == "bool" and has_arrays:
            return "uint8"  # a card shows a bad `p` as 255
        return self.usual_type if self.name in ("categorical", "choice", "weighted_sample") else result


def _described(name: str, usual_type: str, described: Sequence[tuple[str, str]]) -> Law:
    return Law(name, usual_type, tuple(Parameter(each, kind, int(kind == "weights")) for each, kind in described))


NUMBERED = tuple(_described(*each) for each in _native.describe_distributions())
LAWS = {law.name: law for law in NUMBERED}
LAWS["integers"] = replace(LAWS["uniform_int"], name="integers")
LAWS["weighted_sample"] = replace(LAWS["choice"], name="weighted_sample", usual_type="int64")
LAWS["sample"] = Law("sample", "int64", (Parameter("n", "uint64"),))
_OPTIONS = [Parameter(name, "option") for name in ("temperature", "top_k", "top_p", "min_p")]
LAWS["categorical"] = Law("categorical", "int64", (Parameter("logits", "logits", 1), *_OPTIONS))
LAWS["split"] = Law("split", "int32", (Parameter("index", "index"),), gives_vectors=True)
LAWS["sub"] = replace(LAWS["split"], name="sub")

# `draw(name, *parameters)` draws from the same key, in the same shape.
Slope = Callable[..., Any]


def _one(*_: Any) -> float:
    return 1.0


def _location_and_scale(name: str) -> tuple[Slope, Slope]:
    return _one, lambda draw, *_: draw(name, 0.0, 1.0)


# The derivative of a value by each parameter, with the random bits held fixed. None is one that we lack.
_SLOPES: dict[str, tuple[Slope | None, ...]] = {
    **{name: _location_and_scale(name) for name in ("normal", "laplace", "logistic", "gumbel")},
    "exponential_mean": (lambda draw, _: draw("exponential_mean", 1.0),),
    "rayleigh": (lambda draw, _: draw("rayleigh", 1.0),),
    "gamma": (None, lambda draw, shape, _: draw("gamma", shape, 1.0)),
    "log_gamma": (None, lambda _draw, _shape, scale: 1 / scale),
    "uniform": (lambda draw, *_: 1 - draw("uniform", 0.0, 1.0), lambda draw, *_: draw("uniform", 0.0, 1.0)),
    "log_normal": (
        lambda draw, mean, sigma: draw("log_normal", mean, sigma),
        lambda draw, mean, sigma: draw("log_normal", mean, sigma) * draw("normal", 0.0, 1.0),
    ),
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
