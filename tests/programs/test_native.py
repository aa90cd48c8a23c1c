"""Runs the C++ tests, which may also be run directly: build/host/tests/tandem_tests."""

import re
import warnings

import pytest
from helpers import HOST, ROOT, SYCL, need_cuda_device, run, tool

QUICK = "--gtest_filter=-*Slow*"


def run_tests(build, selection, before=(), env=None):
    output = run(*before, build / "tests/tandem_tests", selection, env=env).stdout
    assert re.search(r"PASSED  \] [1-9]", output)
    for cause in sorted(set(re.findall(r"Skipped\n(.*)", output))):
        warnings.warn(f"SKIPPED in {build.name}: {cause}", stacklevel=1)


def test_sycl_suite():
    tool("icpx")
    run_tests(SYCL, "--gtest_filter=On/*:Of/*sycl-*Slow*")


def test_sycl_own_kernels():
    tool("icpx")
    run_tests(SYCL, "--gtest_filter=-On/*:Of/*")


def test_host_cpu_and_cuda():
    run_tests(HOST, QUICK + ":Of/BackEnd*sycl")


def test_cuda_was_compiled():
    tool("nvcc")
    assert "on_cuda_InKernels" in run(HOST / "tests/tandem_tests", "--gtest_list_tests").stdout


@pytest.mark.slow
@pytest.mark.parametrize("build", [HOST, SYCL], ids=["host", "sycl"])
def test_huge_fills_and_long_statistics(build):
    if build == SYCL:
        tool("icpx")
    run_tests(build, "--gtest_filter=*Slow*")


@pytest.mark.slow
def test_sycl_suite_with_every_sampler():
    tool("icpx")
    run_tests(ROOT / "build/sycl-all", "--gtest_filter=On/*-*Slow*")


@pytest.mark.slow
@pytest.mark.parametrize("sub_group_size", ["16", "32", "64"])
def test_the_gpus_kernels_on_sycls_cpu_device(sub_group_size):
    """For one sampler of each kind, since the device takes up to a minute to compile each of these kernels."""
    tool("icpx")
    run_tests(SYCL, "--gtest_filter=On/*teams-*Slow*", env={"TANDEM_TEAMS": sub_group_size})


@pytest.mark.slow
@pytest.mark.parametrize("checker", ["memcheck", "racecheck", "synccheck"])
def test_compute_sanitizer(checker):
    need_cuda_device()
    before = [tool("compute-sanitizer"), "--tool", checker, "--error-exitcode", "1"]
    run_tests(HOST, "--gtest_filter=On/*cuda*:on_cuda_Calls*:Cuda.*-*Slow*:*KnownAnswers*", before)
