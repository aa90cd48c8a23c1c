"""C and Fortran give the values of Python and C++, and no distribution is missing from anything."""

import re

import numpy as np
import pytest
from helpers import HOST, ROOT, run, tool
from model.engines import Tandem, number
from tandem_random import Generator

NAMES = re.findall(r"^  (\w+) ", run(HOST / "cli/tandem", "generate", "--help").stdout.split("Distributions:")[1], re.M)


def test_fortran():
    tool("gfortran")
    rows = [[int(word) for word in line.split()] for line in run(HOST / "tests/fortran_test").stdout.splitlines()]
    rng = Generator(2027 + (1 << 64), chunk_length=8)
    assert rows[0] == rng.gamma(2.5, size=3).view("i8").tolist()
    assert rows[1] == rng.split(3).sub(4).sub(" h.0.attn").binomial(100, 0.3, 3).tolist()
    assert rows[2] == rng.choice(4, 3, p=[1, 2, 3, 4]).tolist()
    key = [int(word, 16) for word in Generator(2027).state["line"].split()[3:7]]
    blocks = Tandem(key, 32).sub(int.from_bytes(b"WALKS", "big")).walk(7, 123456, 2)
    words = np.array([number(block[i : i + 2]) for block in blocks for i in (0, 2)], "u8")
    assert rows[3] == words.view("i8")[:3].tolist()


def test_c99_programs_can_include_the_header(tmp_path):
    (tmp_path / "old.c").write_text("#include <tandem/c_api.h>\nint main(void) { return 0; }\n")
    includes = ["-Iinclude", f"-I{HOST}/src/c/include"]
    run(
        "gcc",
        "-std=c99",
        "-pedantic-errors",
        "-Wall",
        "-Wextra",
        "-Werror",
        "-fsyntax-only",
        *includes,
        tmp_path / "old.c",
    )


def test_the_c_library_exports_only_its_functions():
    functions = run("nm", "-D", "--defined-only", "--format=just-symbols", HOST / "src/c/libtandem_c.so").stdout.split()
    assert "tandem_fill_normal_f64" in functions
    assert [name for name in functions if not name.startswith("tandem_")] == []


def test_every_description_is_in_the_catalogue():
    headers = "".join(each.read_text() for each in (ROOT / "include/tandem").rglob("*.hpp"))
    assert sorted(re.findall(r'\bname(?:=\*/| = )\s*"(\w+)"', headers)) == sorted(NAMES)


@pytest.mark.parametrize("name", NAMES)
def test_a_distribution_has_its_law_test_and_known_answers(name):
    laws = (ROOT / "tests/host").glob("*laws_test.cpp")
    assert any(re.search(rf'"{name}[ "]', each.read_text()) for each in laws)
    assert f'"distribution": "{name} ' in (ROOT / "conformance/tandem.json").read_text()


def test_the_manual_and_the_docstrings_follow_the_descriptions(tmp_path):
    run(HOST / "src/generate/tandem_generator", "manual", tmp_path / "page.md")
    page = (ROOT / "docs/distributions.md").read_text()
    assert page == (tmp_path / "page.md").read_text()
    assert "``" not in page  # an empty density
    assert "(1 - p)^(k - 1)" in Generator.geometric.__doc__
    for example in re.findall(r"Example: `(.*)`", page):
        if example.startswith("tandem"):
            assert len(run(HOST / "cli/tandem", *example.split()[1:]).stdout.split()) == 3
        else:
            assert len(eval(example, {"rng": Generator(1), "np": np})) == 3
