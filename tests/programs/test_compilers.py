"""The same bits under every compiler and flag, on other processors, and under sanitizers."""

import json
import os
import platform
import re
import shlex
import sys
from pathlib import Path

import pytest
from helpers import CPU_LIBRARY, GCC_13, HOST, ROOT, icpx_flags, missing, need_cuda_device, pytorch, run, tool

SOURCES = ROOT / "tests/standalone"
HASHES = [SOURCES / "hashes.cpp", ROOT / "tests/support/model.cpp", "-Itests"]
slow = pytest.mark.slow
on_x86 = pytest.mark.skipif(platform.machine() != "x86_64", reason="this is not an x86 machine")


def compile_with(compiler, *words, standard=20, **options):
    path = Path(tool(compiler))
    own = {"icpx": [*icpx_flags(), f"-Wl,-rpath,{path.parents[1]}/lib"], "nvcc": ["-x", "cu"]}
    return run(path, f"-std=c++{standard}", "-Iinclude", *own.get(compiler, []), *words, **options)


def gcc_13():
    return GCC_13 if GCC_13.exists() else missing("GCC 13", "gcc13")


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


OFFLOAD = "-fopenmp -DTANDEM_OPENMP_OFFLOAD"


def test_openmp_target_regions_on_the_host(tmp_path):
    assert hashes(tmp_path, "g++", f"-O1 -ffast-math {OFFLOAD} -foffload=disable")[0] == recorded()[0]


def test_the_host_still_throws_beside_target_regions(tmp_path):
    source = """
        #include <cstdio>
        #include <tandem/distribution/gamma.hpp>
        int main() try { tandem::Gamma<float>(-1); } catch (const std::invalid_argument& e) { std::puts(e.what()); }
    """
    compile_with("g++", *OFFLOAD.split(), "-xc++", "-", "-o", tmp_path / "main", input=source)
    assert "shape must be finite" in run(tmp_path / "main").stdout


@slow
@pytest.mark.parametrize("flags", ["-O2", "-O3 -ffast-math"])
def test_openmp_target_regions_for_nvidia(tmp_path, flags):
    """The regions run on a card where there is one. The card's code is in the program as text."""
    if "nvptx-none" not in run(tool("g++"), "-v").stderr:
        missing("g++ that offloads to NVIDIA's cards", "offload")
    assert hashes(tmp_path, "g++", f"{flags} {OFFLOAD} -foffload=nvptx-none")[0] == recorded()[0]
    operations = set(
        re.findall(rb"\b(mul|mad|fma|div|rcp|r?sqrt)(\.[a-z.]+)?\.f(?:32|64)", (tmp_path / "hashes").read_bytes())
    )
    assert {rounding for _, rounding in operations} == {b".rn"}


@on_x86
@pytest.mark.parametrize("flags", ["-O2", "-O3 -flto", "-O3 -ffast-math"])
def test_exact_arithmetic_rounds_once_and_is_vectorised(tmp_path, flags):
    options = [*flags.split(), "-march=haswell", "-fopt-info-vec-optimized"]
    report = compile_with("g++", *options, SOURCES / "exact_in_a_loop.cpp", "-o", tmp_path / "loop").stderr
    run(tmp_path / "loop")
    if "fast-math" not in flags:
        source = (SOURCES / "exact_in_a_loop.cpp").read_text()
        line = source[: source.index("// the loop under test")].count("\n") + 1
        assert len(re.findall(rf"exact_in_a_loop.cpp:{line}:.*loop vectorized", report)) >= 2


HOST_FLAGS = [
    "-O0",
    "-Os -ffast-math",
    "-O3",
    "-O3 -march=native -ffp-contract=fast",
    "-O3 -ffast-math",
    "-O3 -march=native -ffast-math -DTANDEM_PORTABLE",
]
MATRIX = [(compiler, flags) for compiler in ("g++", "clang++-22", "icpx") for flags in HOST_FLAGS]
MATRIX += [("clang++-22", "-O3 -march=native -ffast-math"), ("icpx", "-O3 -march=native -fp-model=fast=2")]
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


@pytest.mark.parametrize("compiler", ["g++", "clang++-22", "nvcc", "icpx"])
def test_the_core_compiles_without_a_warning(tmp_path, compiler):
    warnings = ["-Wall", "-Wextra", "-Wshadow", "-Wconversion", "-Werror"]
    flags = (
        ["-Werror=all-warnings", f"-Xcompiler={','.join(warnings)}"]
        if compiler == "nvcc"
        else [*warnings, "-Wpedantic"]
    )
    compile_with(compiler, *flags, SOURCES / "core_only.cpp", "-o", tmp_path / "core")
    run(tmp_path / "core")
    (tmp_path / "old.cpp").write_text("#include <tandem/core.hpp>\n#include <tandem/philox.hpp>\nint main() {}\n")
    compile_with(compiler, *flags, tmp_path / "old.cpp", "-o", tmp_path / "old", standard=17)


@pytest.mark.parametrize(
    ("header", "standard", "needed"),
    [("core", 14, 17), *((name, 17, 20) for name in ("cpu", "distributions", "state_io", "torch_replay"))],
)
def test_an_older_standard_gets_an_error_that_names_the_flag(header, standard, needed):
    source = f"#include <tandem/{header}.hpp>"
    result = compile_with(
        "g++", "-Wfatal-errors", "-fsyntax-only", "-xc++", "-", standard=standard, input=source, check=False
    )
    assert f"-std=c++{needed}" in result.stderr


def test_calls_that_would_give_wrong_values_do_not_compile():
    source = """#include <tandem/cpu.hpp>
        using namespace tandem;
        struct Throwing { Throwing& operator=(const Throwing&); };
        void misuse(Rng& rng, Throwing* data, float f, double d, long double l) {
          exact::fma(f, 0.1, d);
          exact::add(d, l);
          shuffle(Cpu{}, data, 2, rng);
          rng.sample(PerElement<Normal<float>>(1, &f, 1));
          rng.skip(1, PerElement<TruncatedNormal<float>>(1, &f, 1, 0, 1));
        }"""
    errors = compile_with("g++", "-fsyntax-only", "-xc++", "-", input=source, check=False).stderr
    for cause in ("mixes float and double", "long double", "would lose elements", "use rng.at", "use a fill"):
        assert re.search(f"static assertion failed: .*{cause}", errors)


def test_gcc_13_reads_what_users_build():
    """The run-time layer, which is compiled as one file, and a file of each other part. The full tier builds all."""
    parts = (
        "tandem_runtime.dir/Unity/unity_0_cxx.cxx",
        "_native.dir/Unity/unity_0_cxx.cxx",
        "tandem_cpu.dir/Unity/unity_0_cxx.cxx",
        "cli/CMakeFiles/tandem.dir/Unity/unity_0_cxx.cxx",
        "cli/generate.cpp",
        "c_api.cpp",
    )
    entries = [
        each for each in json.loads((HOST / "compile_commands.json").read_text()) if each["file"].endswith(parts)
    ]
    assert len(entries) == len(parts)
    for entry in entries:
        flags = [
            word for word in shlex.split(entry["command"]) if word.startswith(("-I", "-D", "-std", "-isystem", "/"))
        ]
        flags = [word for word in flags[1:] if word != entry["file"]]
        run(
            gcc_13(), "--sysroot=/", "-isystem", "/usr/include/x86_64-linux-gnu", "-fsyntax-only", *flags, entry["file"]
        )


def test_the_python_module_needs_no_cpp_library():
    (module,) = (HOST / "python/tandem_random").glob("_native*.so")
    symbols = run("nm", "-D", module).stdout
    assert "PyInit__native" in symbols
    assert not re.search(r"CXXABI|GLIBCXX|GCC_1[4-9]", symbols)
    assert run("nm", "-D", "--defined-only", "--format=just-symbols", module).stdout.split() == ["PyInit__native"]


def test_openmps_binding_does_not_hold_a_fill_to_one_core(tmp_path):
    cores = len(os.sched_getaffinity(0))
    if cores < 2:
        pytest.skip("this process has one core")
    compile_with("g++", "-fopenmp", SOURCES / "with_openmp.cpp", CPU_LIBRARY, "-o", tmp_path / "bound")
    unbound = run(tmp_path / "bound").stdout.split()[1]
    assert run(tmp_path / "bound", env={"OMP_PROC_BIND": "true"}).stdout.split() == [str(cores), unbound, str(cores)]
    first = min(os.sched_getaffinity(0))
    assert run("taskset", "-c", first, tmp_path / "bound", env={"OMP_PROC_BIND": "true"}).stdout.split()[1] == "1"


def test_double_division_for_amds_cards_is_scaled_and_fixed_up(tmp_path):
    target = ["-fsycl", "-fsycl-targets=amd_gpu_gfx90a", "-fsycl-device-only", "-nogpulib", "-fno-sycl-libspirv"]
    compile_with("icpx", *target, "-O2", SOURCES / "exact_on_a_gpu.cpp", "-o", tmp_path / "kernel.bc")
    backend = ["--target=amdgcn-amd-amdhsa", "-mcpu=gfx90a", "-nogpulib", "-O2", "-S", "-o", "-"]
    code = run(tool("clang++-22"), *backend, tmp_path / "kernel.bc").stdout
    assert all(f"v_div_{step}_f64" in code for step in ("scale", "fmas", "fixup"))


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
    for standard in (17, 20):
        run(tmp_path / "nvrtc", f"--std=c++{standard}", "-Iinclude")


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
    objects = [each for name in ("vector", "loops") for each in (HOST / "src/cpu").rglob(f"{name}.cpp.o")]
    objects = [each for each in objects if "baseline" not in each.parent.name]
    assert objects
    for each in objects:
        symbols = run("nm", "--defined-only", "--extern-only", each).stdout.splitlines()
        assert [line for line in symbols if line.split()[1] in "TW"] == []
        assert sum("_kernels" in line or "_loops" in line for line in symbols) == 1


@slow
def test_the_engine_equals_pytorchs_header(tmp_path):
    pytorch()
    headers = Path(sys.prefix) / "include"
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
    tools = ROOT / "build/aarch64"
    compiler = str(tools / "bin/aarch64-conda-linux-gnu-g++")
    libraries = tools / "aarch64-conda-linux-gnu"
    qemu = [tool("qemu-aarch64"), "-L", libraries / "sysroot", "-E", f"LD_LIBRARY_PATH={libraries}/lib"]
    target = ["-DCMAKE_SYSTEM_NAME=Linux", "-DCMAKE_SYSTEM_PROCESSOR=aarch64", f"-DCMAKE_CXX_COMPILER={tool(compiler)}"]
    # Debian's header-only libraries serve any processor.
    for name in ("hwy", "CLI", "nlohmann"):
        (tmp_path / name).symlink_to(f"/usr/include/{name}")
    headers = [f"-DCMAKE_CXX_FLAGS=-isystem {tmp_path}", f"-DTANDEM_HIGHWAY_INCLUDE_DIR={tmp_path}"]
    library = build(tmp_path / "build", "tandem", *target, *headers, "-DTANDEM_PROGRAM=ON", "-DTANDEM_FORTRAN=OFF")
    assert "cpu_neon" in run(*qemu, tmp_path / "build/cli/tandem", "check").stdout
    assert hashes(tmp_path, compiler, "-O3 -ffast-math", library, qemu)[0] == recorded()[0]


@slow
def test_gcc_13_builds_everything_and_gives_the_same_values(tmp_path):
    flags = "--sysroot=/ -isystem /usr/include/x86_64-linux-gnu -B/usr/lib/x86_64-linux-gnu"
    options = [
        f"-DCMAKE_CXX_COMPILER={gcc_13()}",
        f"-DCMAKE_CXX_FLAGS={flags}",
        f"-DPython_EXECUTABLE={sys.executable}",
    ]
    build(tmp_path, "all", *options, "-DTANDEM_PROGRAM=ON", "-DTANDEM_PYTHON=ON")
    run(tmp_path / "cli/tandem", "check")
    run(
        sys.executable,
        "-m",
        "pytest",
        "-o",
        f"pythonpath={tmp_path}/python tests/programs",
        "python/tests/test_generator.py",
    )


@slow
def test_thread_sanitizer(tmp_path):
    library = build(tmp_path, "tandem_cpu", "-DCMAKE_CXX_FLAGS=-fsanitize=thread")
    assert hashes(tmp_path, "g++", "-O1 -fsanitize=thread", library, ["setarch", "-R"])[0] == recorded()[0]


@slow
def test_address_and_undefined_behaviour_sanitizers(tmp_path):
    flags = "-DCMAKE_CXX_FLAGS=-fsanitize=address,undefined -fno-sanitize-recover=all"
    build(tmp_path, "tandem_tests", flags, "-DTANDEM_TESTS=ON", f"-DCMAKE_CXX_COMPILER={tool('clang++-22')}")
    run(
        "setarch",
        "-R",
        tmp_path / "tests/tandem_tests",
        "--gtest_filter=-*Slow*:Of/BackEnd*:Process.ThreadsThatCannot*",
    )
