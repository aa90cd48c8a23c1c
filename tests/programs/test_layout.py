"""Rules about the source tree."""

import re
import sys

import pytest
from helpers import ROOT, run

HEADERS = ROOT / "include/tandem"

# A header may include only those of its own line, and of earlier ones.
LAYERS = [
    "base",
    "math sum",
    "engine",
    "stream",
    "distribution",
    "generator",
    "categorical",
    "core.hpp exact.hpp philox.hpp torch",
    "distributions.hpp state_io.hpp",
    "catalogue.hpp fill gpu",
    "cpu",
    "cuda hip sycl",
    "cpu.hpp cuda.hpp hip.hpp sycl.hpp torch_replay.hpp",
]
HEIGHT = {name: height for height, line in enumerate(LAYERS) for name in line.split()}


def test_includes_point_one_way():
    for header in HEADERS.rglob("*.hpp"):
        for included in re.findall(r'#include "tandem/([^/"]+)', header.read_text()):
            assert HEIGHT[included] <= HEIGHT[header.relative_to(HEADERS).parts[0]], f"{header} includes {included}"


@pytest.mark.parametrize(
    ("program", "header"), [("ziggurat_table", "distribution/ziggurat_table"), ("polynomials", "math/coefficients")]
)
def test_a_table_is_what_its_tool_writes(program, header):
    assert run(sys.executable, f"tools/{program}.py").stdout == (HEADERS / f"{header}.hpp").read_text()
