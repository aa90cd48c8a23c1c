"""Every snippet of the manual runs, and every link in it leads somewhere."""

import os
import re
import sys
from pathlib import Path

import pytest
from helpers import CPU_LIBRARY, HOST, ROOT, icpx_flags, need_cuda_device, pytorch, run, snippets, tool

PAGES = [*sorted(ROOT.glob("*.md")), *sorted((ROOT / "docs").glob("*.md"))]

# What the guide says that its snippets take for granted.
FRAME = """
#include <cassert>
#include <fstream>
#include <sstream>
#include <tandem/state_io.hpp>
#include <tandem/torch_replay.hpp>
#include "examples/portable.hpp"
{includes}
int main() {{
  const size_t n = 1 << 20;
  const auto memory = shared_array<float>(n);
  float* out = memory.get();
  const auto where = ::where();
  {blocks}
}}
"""


def back_end_of(snippet):
    return "sycl" if "sycl::" in snippet else "cuda" if "cuda" in snippet else "cpu"


@pytest.mark.parametrize("back_end", ["cpu", "sycl", "cuda"])
def test_cpp(tmp_path, back_end):
    chosen = [
        each
        for page in PAGES
        for each in snippets(page, "cpp")
        if back_end_of(each) == back_end and "int main" not in each
    ]
    assert chosen
    include = re.compile(r"^#include.*$", re.M)
    blocks = [f"{{ tandem::Rng rng(1); {{\n{include.sub('', each)}\n}} finish(); }}" for each in chosen]
    source = tmp_path / ("manual.cu" if back_end == "cuda" else "manual.cpp")
    source.write_text(FRAME.format(includes="\n".join(include.findall("".join(chosen))), blocks="\n".join(blocks)))
    compiler = tool({"cpu": "g++", "sycl": "icpx", "cuda": "nvcc"}[back_end])
    flags = {
        "cpu": [CPU_LIBRARY],
        "sycl": ["-fsycl", *icpx_flags(), f"-Wl,-rpath,{Path(compiler).parents[1]}/lib"],
        "cuda": ["--extended-lambda"],
    }
    run(compiler, "-std=c++20", "-Iinclude", "-I.", source, *flags[back_end], "-o", tmp_path / "manual")
    if back_end == "cuda":
        need_cuda_device()
    run(tmp_path / "manual", cwd=tmp_path)


@pytest.mark.parametrize(
    "snippet", [each for page in PAGES for each in snippets(page, "python")], ids=lambda text: text.split("\n")[-2][:40]
)
def test_python(snippet):
    if "import torch" in snippet:
        pytorch()
    if '"cuda"' in snippet:
        need_cuda_device()
    run(sys.executable, "-c", snippet, env={"PYTHONPATH": str(HOST / "python")})


def test_the_readmes_programs_print_the_number_that_it_shows(tmp_path):
    pytorch()
    readme = ROOT / "README.md"
    (program,), scripts = snippets(readme, "cpp"), snippets(readme, "python")
    (tmp_path / "main.cpp").write_text(program)
    run("g++", "-std=c++20", "-Iinclude", tmp_path / "main.cpp", CPU_LIBRARY, "-o", tmp_path / "main")
    printed = [run(sys.executable, "-c", each, env={"PYTHONPATH": str(HOST / "python")}).stdout for each in scripts]
    printed.append(run(tmp_path / "main").stdout)
    shown = [re.search(r"(?:#|//) (-?\d\.\d{7})", each)[1] + "\n" for each in (*scripts, program)]
    assert printed == shown == shown[:1] * 3


def test_c(tmp_path):
    (snippet,) = (each for page in PAGES for each in snippets(page, "c"))
    body = (
        "int main(void) {\n  enum { n = 100 };\n  double out[n];\n"
        + re.sub(r"^#include.*$", "", snippet, flags=re.M)
        + "}"
    )
    (tmp_path / "manual.c").write_text("#include <stdio.h>\n#include <tandem/c_api.h>\n" + body)
    library = HOST / "src/c"
    flags = ["-Iinclude", f"-I{library}/include", f"-L{library}", f"-Wl,-rpath,{library}", "-ltandem_c"]
    run("gcc", "-std=c23", tmp_path / "manual.c", *flags, "-o", tmp_path / "manual")
    assert run(tmp_path / "manual").stdout == ""


def test_fortran(tmp_path):
    (snippet,) = (each for page in PAGES for each in snippets(page, "fortran"))
    (tmp_path / "manual.f90").write_text(snippet + "end\n")
    module, library = HOST / "src/fortran", HOST / "src/c"
    flags = [
        f"-I{module}/modules",
        module / "libtandem_fortran.a",
        f"-L{library}",
        f"-Wl,-rpath,{library}",
        "-ltandem_c",
    ]
    run(tool("gfortran"), "manual.f90", *flags, "-o", "manual", cwd=tmp_path)
    run(tmp_path / "manual")


def test_shell(tmp_path):
    lines = [
        line
        for page in PAGES
        for each in snippets(page, "sh")
        for line in each.splitlines()
        if line.startswith("tandem generate")
    ]
    assert lines
    for line in lines:
        run("bash", "-o", "pipefail", "-c", line, cwd=tmp_path, env={"PATH": f"{HOST}/cli:{os.environ['PATH']}"})


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links(page):
    prose = re.sub(r"^```.*?^```", "", page.read_text(), flags=re.M | re.S)
    for target, heading in re.findall(r"\]\(([^)#]*)#?([^)]*)\)", prose):
        path = page.parent / target if target else page
        assert path.exists(), target
        if heading:
            titles = re.findall(r"^#+ (.*)", path.read_text(), re.M)
            assert heading in [re.sub(r"[^\w -]", "", each.lower()).replace(" ", "-") for each in titles], heading
