"""The same bits under every compiler and flag, on other processors, and under sanitizers."""

import platform
import re
from pathlib import Path

import pytest
from helpers import CPU_LIBRARY, HOST, ROOT, missing, need_cuda_device, run, tool

SOURCES = ROOT / "tests/standalone"
HASHES = [SOURCES / "hashes.cpp", ROOT / "tests/support/model.cpp", "-Itests"]
slow = pytest.mark.slow
on_x86 = pytest.mark.skipif(platform.machine() != "x86_64", reason="this is not an x86 machine")


def compile_with(compiler, *words):
    path = Path(tool(compiler))
    own = {"icpx": ["--gcc-toolchain=/usr", "--sysroot=/", f"-Wl,-rpath,{path.parents[1]}/lib"], "nvcc": ["-x", "cu"]}
    return run(path, "-std=c++17", "-Iinclude", *own.get(compiler, []), *words)


def hashes(directory, compiler, flags, library=CPU_LIBRARY, before=()):
    """The lines of the distributions, and the control's."""
    libraries = [] if compiler == "nvcc" or "-fsycl" in flags else [library, "-pthread"]
    compile_with(compiler, *flags.split(), *HASHES, *libraries, "-o", directory / "hashes")
    *lines, control = run(*before, directory / "hashes").stdout.splitlines()
    return lines, control


def recorded():
    *lines, control = (ROOT / "tests/fixtures/hashes.txt").read_text().splitlines()
    return lines, control


def test_strict_arithmetic_without_asm_gives_the_recorded_hashes(tmp_path):
    assert hashes(tmp_path, "g++", "-O1 -ffp-contract=off -DTANDEM_PORTABLE") == recorded()


def test_fast_math_changes_only_the_unfenced_control(tmp_path):
    lines, control = hashes(tmp_path, "g++", "-O3 -march=native -ffast-math")
    assert lines == recorded()[0]
    assert control != recorded()[1]


HOST_FLAGS = [
    "-O0",
    "-O3",
    "-O3 -march=native -ffp-contract=fast",
    "-O3 -ffast-math",
    "-O3 -march=native -ffast-math -DTANDEM_PORTABLE",
]
MATRIX = [(compiler, flags) for compiler in ("g++", "clang++", "icpx") for flags in HOST_FLAGS]
MATRIX += [("clang++", "-O3 -march=native -ffast-math"), ("icpx", "-O3 -march=native -fp-model=fast=2")]
MATRIX += [("icpx", f"-fsycl {flags}") for flags in ("-O0", "-O3", "-O3 -ffast-math")]
MATRIX += [
    ("nvcc", f"-arch=native {flags}") for flags in ("-O0 -G", "-O3", "-O3 --use_fast_math -Xcompiler -ffast-math")
]


@slow
@pytest.mark.parametrize(("compiler", "flags"), MATRIX)
def test_every_compiler_and_flag_gives_the_recorded_hashes(tmp_path, compiler, flags):
    if compiler == "nvcc":
        need_cuda_device()
    assert hashes(tmp_path, compiler, flags)[0] == recorded()[0]


@pytest.mark.parametrize("compiler", ["g++", "clang++", "nvcc", "icpx"])
def test_the_core_compiles_without_a_warning(tmp_path, compiler):
    warnings = ["-Wall", "-Wextra", "-Wshadow", "-Wconversion", "-Werror"]
    flags = (
        ["-Werror=all-warnings", f"-Xcompiler={','.join(warnings)}"]
        if compiler == "nvcc"
        else [*warnings, "-Wpedantic"]
    )
    compile_with(compiler, *flags, SOURCES / "core_only.cpp", "-o", tmp_path / "core")
    run(tmp_path / "core")


@pytest.mark.parametrize(("compiler", "flags"), [("nvcc", "-Werror=all-warnings"), ("icpx", "-fsycl -Wall -Werror")])
def test_the_cpu_back_end_beside_another(tmp_path, compiler, flags):
    link = f"-L{CPU_LIBRARY.parent}", "-ltandem_cpu"
    compile_with(compiler, *flags.split(), SOURCES / "two_back_ends.cpp", *link, "-o", tmp_path / "both")
    if compiler == "nvcc":
        need_cuda_device()
    run(tmp_path / "both")


def test_the_portable_path_has_no_extensions():
    text = compile_with("g++", "-E", "-DTANDEM_PORTABLE", SOURCES / "core_only.cpp").stdout
    ours = "".join(part for part in re.split(r'^# \d+ "', text, flags=re.M) if part.startswith("include/tandem"))
    assert "class Rng" in ours
    assert not re.search(r"\basm\b|__int128", ours)


def test_nvrtc_compiles_the_kernel_side(tmp_path):
    cuda = Path(tool("nvcc")).resolve().parents[1]
    run(tool("nvcc"), SOURCES / "under_nvrtc.cpp", "-lnvrtc", f"-Xlinker=-rpath,{cuda}/lib64", "-o", tmp_path / "nvrtc")
    run(tmp_path / "nvrtc", "--std=c++17", "-Iinclude", f"-I{cuda}/include", f"-I{cuda}/include/cccl")


@pytest.mark.parametrize("with_double", [False, pytest.param(True, marks=slow)])
def test_float_and_integer_kernels_have_no_double_and_no_estimate(tmp_path, with_double):
    flags = ["-fsycl", "-O2", "-fsycl-device-only", "-fsycl-device-obj=spirv", *["-DWITH_DOUBLE"] * with_double]
    compile_with("icpx", *flags, SOURCES / "without_double.cpp", "-o", tmp_path / "kernels.spv")
    text = run(
        Path(tool("icpx")).parent / "compiler/llvm-spirv", "-to-text", tmp_path / "kernels.spv", "-o", "-"
    ).stdout
    assert ("Capability Float64" in text) == with_double
    # The CPU device rounds these correctly, so only the code can show that another device might not.
    assert with_double or not re.search(r"ExtInst .*(sqrt|native_|half_)| FDiv ", text)


def test_vector_code_is_invisible_to_the_linker():
    objects = list((HOST / "src/cpu").rglob("vector.cpp.o"))
    assert objects
    for each in objects:
        symbols = run("nm", "--defined-only", "--extern-only", each).stdout.splitlines()
        assert [line for line in symbols if line.split()[1] in "TW"] == []
        assert sum("_kernels" in line for line in symbols) == 1


@slow
def test_the_engine_equals_pytorchs_header(tmp_path):
    headers = ROOT / "build/torch/torch/include"
    if not headers.exists():
        missing("PyTorch header", "torch")
    compile_with("g++", "-O2", "-isystem", headers, SOURCES / "beside_pytorch.cpp", "-o", tmp_path / "beside")
    run(tmp_path / "beside")


def build(directory, target, *options):
    run(
        "cmake",
        "-S",
        ROOT,
        "-B",
        directory,
        "-G",
        "Ninja",
        "-DTANDEM_CUDA=OFF",
        "-DCMAKE_CXX_FLAGS_RELEASE=-O1",
        *options,
    )
    run("cmake", "--build", directory, "--target", target)
    return directory / "src/cpu/libtandem_cpu.a"


@slow
@on_x86
def test_a_processor_without_avx_or_fma():
    rows = run(tool("qemu-x86_64"), "-cpu", "Nehalem", HOST / "cli/tandem", "check").stdout
    assert "cpu_baseline" in rows
    assert "avx" not in rows


@slow
@on_x86
def test_aarch64(tmp_path):
    compiler, qemu = "aarch64-linux-gnu-g++", [tool("qemu-aarch64"), "-L", "/usr/aarch64-linux-gnu"]
    target = ["-DCMAKE_SYSTEM_NAME=Linux", "-DCMAKE_SYSTEM_PROCESSOR=aarch64", f"-DCMAKE_CXX_COMPILER={tool(compiler)}"]
    library = build(tmp_path, "tandem", *target, "-DTANDEM_PROGRAM=ON")
    assert "cpu_neon" in run(*qemu, tmp_path / "cli/tandem", "check").stdout
    assert hashes(tmp_path, compiler, "-O3 -ffast-math", library, qemu)[0] == recorded()[0]


@slow
def test_thread_sanitizer(tmp_path):
    library = build(tmp_path, "tandem_cpu", "-DCMAKE_CXX_FLAGS=-fsanitize=thread")
    assert hashes(tmp_path, "g++", "-O1 -fsanitize=thread", library, ["setarch", "-R"])[0] == recorded()[0]


@slow
def test_address_and_undefined_behaviour_sanitizers(tmp_path):
    flags = "-DCMAKE_CXX_FLAGS=-fsanitize=address,undefined -fno-sanitize-recover=all"
    build(tmp_path, "tandem_tests", flags, "-DTANDEM_TESTS=ON", f"-DCMAKE_CXX_COMPILER={tool('clang++')}")
    run(
        "setarch",
        "-R",
        tmp_path / "tests/tandem_tests",
        "--gtest_filter=-*Slow*:Of/BackEnd*:Process.ThreadsThatCannot*",
    )
