"""What the Python tests share."""

import importlib.util
import os
import re
import shutil
import subprocess
import sys
import textwrap
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
HOST, SYCL = ROOT / "build/host", ROOT / "build/sycl"
CPU_LIBRARY = HOST / "src/cpu/libtandem_cpu.a"
SEARCH = os.pathsep.join([os.environ["PATH"], str(ROOT / "build/dpcpp/bin")])
GCC_13 = ROOT / "build/gcc13/bin/x86_64-conda-linux-gnu-g++"


def run(*command, cwd=ROOT, env=None, check=True, text=True, **options):
    result = subprocess.run(
        [str(word) for word in command],
        cwd=cwd,
        env=os.environ | (env or {}),
        capture_output=True,
        text=text,
        check=False,
        **options,
    )
    assert not check or result.returncode == 0, f"{command}\n{result.stdout[-6000:]}\n{result.stderr[-6000:]}"
    return result


def icpx_flags():
    """conda-forge's icpx finds no standard library by itself, so it takes that of g++."""
    directory = Path(run("g++", "-print-libgcc-file-name").stdout.strip()).parent
    return [f"--gcc-install-dir={directory}", "--sysroot=/"]


def missing(what, name):
    """Skip, unless TANDEM_REQUIRE lists the name."""
    assert name not in os.environ.get("TANDEM_REQUIRE", "").split(), f"there is no {what}"
    pytest.skip(f"there is no {what}")


def tool(name):
    return shutil.which(name, path=SEARCH) or missing(name, "sycl" if name == "icpx" else name)


def need_cuda_device():
    tool("nvcc")
    if not shutil.which("nvidia-smi") or run("nvidia-smi", "-L", check=False).returncode != 0:
        missing("CUDA device", "cuda")


def cuda_library(name):
    library = pytest.importorskip(name)
    if not library.cuda.is_available():
        missing("CUDA device", "cuda")
    return library


def python(code, **options):
    """Runs a program in a process of its own, with the package under test."""
    import tandem_random

    path = os.pathsep.join([str(Path(tandem_random.__file__).parents[1]), os.environ.get("PYTHONPATH", "")])
    program = "import numpy as np\nfrom tandem_random import *\n" + textwrap.dedent(code)
    return run(sys.executable, "-c", program, env={"PYTHONPATH": path} | options.pop("env", {}), timeout=120, **options)


class OnlyDlpack:
    """Hides an array's library, as a proxy does."""

    def __init__(self, inner):
        self.inner, self.shape, self.dtype = inner, inner.shape, inner.dtype
        self.__dlpack__, self.__dlpack_device__ = inner.__dlpack__, inner.__dlpack_device__


def built(name, back_end):
    """An example, for a back end that can run here."""
    if back_end == "cuda":
        need_cuda_device()
    if back_end == "sycl":
        tool("icpx")
    return (SYCL if back_end == "sycl" else HOST) / "examples" / name


def fnv1a(data):
    value = 0xCBF29CE484222325
    for byte in data:
        value = (value ^ byte) * 0x100000001B3 % (1 << 64)
    return f"{value:016x}"


def snippets(page, language):
    """The fenced blocks of a Markdown page."""
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text(), re.M | re.S)


def pytorch():
    if importlib.util.find_spec("torch") is None:
        missing("PyTorch", "torch")
    return importlib.import_module("torch")
