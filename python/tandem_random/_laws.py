"""What the PyTorch and JAX functions know of each native call: its parameters and types.

src/runtime/keyed/keyed.hpp lists the calls.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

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
