"""HIP on AMD's cards, as far as the generated code shows it. No test runs on such a card."""

import collections
import re

import pytest
from helpers import ROOT, run, tool

slow = pytest.mark.slow
SOURCE = "tests/standalone/on_amd.hip"
FLAGS = ["-std=c++20", "-O3", "-DNDEBUG", "-Iinclude"]


def compiler_for(card):
    hipcc = tool("hipcc")
    if card == "gfx90a":
        return [hipcc, f"--offload-arch={card}"]
    # Debian's hipcc is too old for these cards. Its headers expect a macro that later compilers have dropped.
    width = f"-D__AMDGCN_WAVEFRONT_SIZE={32 if card == 'gfx1100' else 64}"
    return [tool("clang++-22"), "-xhip", f"--offload-arch={card}", "--rocm-path=/usr", "-nogpulib", width]


def kernels_of(card, *flags):
    """For each function, the counts of its operations on floats, and its bytes of scratch memory."""
    code = run(*compiler_for(card), *FLAGS, *flags, "--cuda-device-only", "-S", SOURCE, "-o", "-").stdout
    kernels = {}
    for name, body, scratch in re.findall(r"^(\w+):.*?\n(.*?); ScratchSize: (\d+)", code, re.S | re.M):
        operations = r"\bv_(?:dual_|pk_)?(add|sub|mul|fma|ma[cd]|rcp|rsq|sqrt|exp|log|div_fixup)\w*?_f(?:32|64)"
        kernels[name] = collections.Counter(re.findall(operations, body)), int(scratch)
    return kernels


@pytest.mark.parametrize("card", ["gfx90a", pytest.param("gfx942", marks=slow), pytest.param("gfx1100", marks=slow)])
def test_no_operation_is_fused_or_estimated(card):
    strict, fast = kernels_of(card), kernels_of(card, "-ffast-math")
    assert strict["control"][0]["div_fixup"] == 1
    assert fast["control"][0] == {"fma": 1, "mul": 1, "rcp": 1}
    for kernels in (strict, fast):
        assert kernels["product_and_sum"][0] == {"add": 2, "mul": 2}
        assert set(kernels["float_maps"][0]) == {"add", "sub", "mul", "fma"}
        # The estimates here start Newton's steps.
        steps = kernels["double_division_and_root"][0]
        assert (steps["div_fixup"], steps["rsq"], steps["fma"], steps["sqrt"]) == (1, 1, 12, 0)
        assert [scratch for name, (_, scratch) in kernels.items() if "cuda_fill" in name] == [0] * 4
    assert {**fast, "control": None} == {**strict, "control": None}


@slow
def test_every_kind_of_kernel_compiles_and_the_hashes_link(tmp_path):
    run(*compiler_for("gfx90a"), *FLAGS, "-DALL_KERNELS", "-c", SOURCE, "-o", tmp_path / "kernels.o")
    sources = "tests/standalone/hashes.cpp", "tests/support/model.cpp"
    run(*compiler_for("gfx90a"), "-std=c++20", "-O2", "-Iinclude", "-Itests", *sources, "-o", tmp_path / "hashes")


@slow
def test_the_cmake_target(tmp_path):
    (tmp_path / "CMakeLists.txt").write_text(f"""
        cmake_minimum_required(VERSION 4.4)
        project(user LANGUAGES C CXX)
        add_subdirectory({ROOT} tandem)
        add_executable(user {ROOT}/examples/own_distribution.cpp)
        target_link_libraries(user tandem::hip)
    """)
    options = [
        f"-DCMAKE_CXX_COMPILER={tool('hipcc')}",
        "-DCMAKE_CXX_FLAGS=--offload-arch=gfx90a -O2",
        "-DTANDEM_CPU=OFF",
    ]
    run("cmake", "-S", tmp_path, "-B", tmp_path / "build", *options)
    run("cmake", "--build", tmp_path / "build")


@slow
def test_the_command_line_builds_with_kernels_for_a_card(tmp_path):
    tool("hipcc")
    run("cmake", "--preset", "demo", "-B", tmp_path, "-DTANDEM_HIP_CARDS=gfx90a", "-DTANDEM_SAMPLERS=typical")
    run("cmake", "--build", tmp_path, "--target", "tandem")
    assert b"amdgcn-amd-amdhsa--gfx90a" in (tmp_path / "cli/tandem").read_bytes()
    run(tmp_path / "cli/tandem", "check")
