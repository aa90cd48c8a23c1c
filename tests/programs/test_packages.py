"""Each way to install, from outside the checkout, by running the README's examples."""

import os
import shutil
import sys

import pytest
from helpers import ROOT, icpx_flags, run, snippets, tool
from tandem_random import Generator

slow = pytest.mark.slow
README = ROOT / "README.md"
NO_CUDA = ["-DTANDEM_CUDA=OFF"]  # looking for its compiler takes seconds
LIFETIME = 4.5556849157630976  # C++: Gamma<double>(2.5) from the walk (7, 123456) of Rng(2027)


@pytest.fixture(scope="module")
def repository(tmp_path_factory):
    """A git repository with the files of the working tree."""
    copy = tmp_path_factory.mktemp("repository")
    for name in run("git", "ls-files", "-co", "--exclude-standard").stdout.splitlines():
        (copy / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(ROOT / name, copy / name)
    run("git", "init", "-b", "main", cwd=copy)
    run("git", "add", ".", cwd=copy)
    run("git", "-c", "user.name=test", "-c", "user.email=", "commit", "-m", "Copy", cwd=copy)
    return copy


LANGUAGES = {"cpu": "CXX", "sycl": "CXX", "cuda": "CUDA", "c": "C", "fortran": "Fortran"}
EXAMPLES = {"c": ROOT / "examples/normals.c", "fortran": ROOT / "examples/normals.f90"}


def configure(directory, languages, lines, *options, **how):
    (directory / "CMakeLists.txt").write_text(
        f"cmake_minimum_required(VERSION 4.4)\nproject(user {languages})\n{lines}\n"
    )
    return run("cmake", "-S", directory, "-B", directory / "build", "-G", "Ninja", *options, **how)


def sycl_compiler():
    return [f"-DCMAKE_CXX_COMPILER={tool('icpx')}", f"-DCMAKE_CXX_FLAGS={' '.join(icpx_flags())}"]


def check_normals(output):
    rng = Generator(2027)
    last, die, lifetime = output.split()
    assert last == f"{rng.normal(1.5, 3, 300)[-1]:.17f}"
    assert int(die) == rng.split(3).integers(1, 7, 5)[-1]
    assert float(lifetime) == LIFETIME


def use_from_cmake(directory, lines, back_end="cpu", options=()):
    """A project that enables only the language that it uses."""
    tool({"cuda": "nvcc", "fortran": "gfortran"}.get(back_end, "g++"))
    source = EXAMPLES.get(back_end, directory / ("main.cu" if back_end == "cuda" else "main.cpp"))
    if back_end not in EXAMPLES:
        source.write_text(
            snippets(README, "cpp")[0] if back_end == "cpu" else f'#include "{ROOT}/examples/own_distribution.cpp"'
        )
    lines += f"\nadd_executable(main {source})\ntarget_link_libraries(main tandem::{back_end})"
    configure(directory, LANGUAGES[back_end], lines, *(sycl_compiler() if back_end == "sycl" else []), *options)
    run("cmake", "--build", directory / "build")
    if back_end in EXAMPLES:
        check_normals(run(directory / "build/main").stdout)
    elif back_end != "cuda" or shutil.which("nvidia-smi"):
        assert run(directory / "build/main").stdout


@pytest.fixture(scope="module")
def moved_prefix(tmp_path_factory):
    place = tmp_path_factory.mktemp("prefix")
    run("cmake", "--install", ROOT / "build/host", "--prefix", place / "first")
    return (place / "first").rename(place / "moved")


@pytest.mark.parametrize("back_end", ["cpu", "c", "fortran", "cuda", pytest.param("sycl", marks=slow)])
def test_find_package_from_a_moved_prefix(tmp_path, moved_prefix, back_end):
    find = f"find_package(tandem 1 REQUIRED COMPONENTS {back_end})"
    use_from_cmake(tmp_path, find, back_end, [f"-DCMAKE_PREFIX_PATH={moved_prefix}", *NO_CUDA * (back_end != "cuda")])
    assert run(moved_prefix / "bin/tandem", "generate", "-n", "2", "-f", "text").stdout.count("\n") == 2


def test_a_component_that_is_absent_fails(tmp_path, moved_prefix):
    options = [f"-DCMAKE_PREFIX_PATH={moved_prefix}", *NO_CUDA]
    for name in ("sycl", "nonesuch"):
        result = configure(
            tmp_path, "NONE", f"find_package(tandem REQUIRED COMPONENTS cpu {name})", *options, check=False
        )
        assert f"no component {name}" in result.stderr
    configure(tmp_path, "NONE", "find_package(tandem REQUIRED OPTIONAL_COMPONENTS sycl)", *options)


def test_a_library_that_links_ours_can_be_exported(tmp_path):
    (tmp_path / "mine.cpp").write_text("")
    lines = f"""add_subdirectory({ROOT} tandem)
        add_library(mine mine.cpp)
        target_link_libraries(mine PUBLIC tandem::cpu tandem::c)
        install(TARGETS mine EXPORT mine)
        install(EXPORT mine DESTINATION lib/cmake/mine)"""
    configure(tmp_path, "CXX", lines, "-DTANDEM_INSTALL=ON", *NO_CUDA)


def test_an_option_names_sycls_card(tmp_path, moved_prefix):
    (tmp_path / "main.cpp").write_text("")
    lines = "find_package(tandem REQUIRED)\nadd_executable(main main.cpp)\ntarget_link_libraries(main tandem::sycl)"
    options = [f"-DCMAKE_PREFIX_PATH={moved_prefix}", "-DTANDEM_SYCL_TARGETS=nvidia_gpu_sm_90;spir64", *NO_CUDA]
    configure(tmp_path, "CXX", lines, *sycl_compiler(), *options)
    commands = run("ninja", "-C", tmp_path / "build", "-t", "commands", "main").stdout.splitlines()
    assert sum("-fsycl-targets=nvidia_gpu_sm_90,spir64" in each for each in commands) == 2


def test_a_card_too_old_for_nvcc_is_left_out_with_a_line(tmp_path):
    (tmp_path / "nvidia-smi").write_text("#!/bin/sh\necho 3.0\n")
    (tmp_path / "nvidia-smi").chmod(0o755)
    options = ["-DTANDEM_TESTS=ON", "-DTANDEM_FORTRAN=OFF", f"-DCMAKE_CUDA_COMPILER={tool('nvcc')}"]
    output = run("cmake", "-S", ROOT, "-B", tmp_path, *options, env={"PATH": f"{tmp_path}:{os.environ['PATH']}"}).stdout
    assert "tandem::cuda is left out: the card (compute capability 30) is older" in output


@pytest.mark.parametrize(("language", "compiler"), [("c", "gcc"), ("fortran", "gfortran")])
def test_pkg_config_for_c_and_fortran(tmp_path, moved_prefix, language, compiler):
    directory = next(moved_prefix.rglob("tandem.pc")).parent
    flags = run(tool("pkg-config"), "--cflags", "--libs", f"tandem-{language}", env={"PKG_CONFIG_PATH": str(directory)})
    run(tool(compiler), EXAMPLES[language], *flags.stdout.split(), cwd=tmp_path)
    check_normals(run(tmp_path / "a.out", env={"LD_LIBRARY_PATH": str(directory.parent)}).stdout)


@slow
def test_pkg_config(tmp_path, moved_prefix):
    search = {"PKG_CONFIG_PATH": str(next(moved_prefix.rglob("tandem.pc")).parent)}
    flags = run(tool("pkg-config"), "--cflags", "--libs", "tandem", env=search).stdout.split()
    (tmp_path / "main.cpp").write_text(snippets(README, "cpp")[0])
    run("g++", "-std=c++20", "main.cpp", *flags, cwd=tmp_path)
    assert run(tmp_path / "a.out").stdout


@slow
@pytest.mark.parametrize("back_end", LANGUAGES)
def test_add_subdirectory(tmp_path, back_end):
    use_from_cmake(tmp_path, f"add_subdirectory({ROOT} tandem)", back_end)


@slow
def test_fetch_content(tmp_path, repository):
    declare = f"FetchContent_Declare(tandem GIT_REPOSITORY {repository.as_uri()} GIT_TAG main)"
    use_from_cmake(tmp_path, f"include(FetchContent)\n{declare}\nFetchContent_MakeAvailable(tandem)")


def test_a_missing_back_end_is_left_out_with_a_line(tmp_path):
    nowhere = [
        f"-DTANDEM_HIGHWAY_REPOSITORY={tmp_path}/none",
        f"-DCMAKE_FIND_ROOT_PATH={tmp_path}",
        "-DCMAKE_FIND_ROOT_PATH_MODE_INCLUDE=ONLY",
    ]
    output = run("cmake", "-S", ROOT, "-B", tmp_path, "-DCMAKE_CUDA_COMPILER=NOTFOUND", *nowhere).stdout
    assert all(f"tandem::{name} is left out" in output for name in ("cpu", "cuda", "sycl"))


def use_from_pip(directory, requirement):
    run(sys.executable, "-m", "venv", directory / "venv")
    python = directory / "venv/bin/python"
    run(python, "-m", "pip", "install", requirement, cwd=directory)
    check = "open(tandem_random.get_include() + '/tandem/core.hpp')"
    output = run(python, "-c", snippets(README, "python")[0] + check, cwd=directory).stdout
    assert output == f"{Generator(2027).standard_normal(1000, 'f4')[999]:.7f}\n"


@slow
def test_pip_from_a_git_url(tmp_path, repository):
    use_from_pip(tmp_path, f"git+{repository.as_uri()}")


@slow
@pytest.mark.parametrize("versions", [("torch==2.11.0", "jax==0.10.0"), ("torch", "jax")], ids=["oldest", "latest"])
def test_a_wheel_serves_each_pytorch_and_jax(tmp_path, repository, versions):
    use_from_pip(tmp_path, repository)
    python = tmp_path / "venv/bin/python"
    run(python, "-m", "pip", "install", "pytest", *versions)
    tests = [f"python/tests/test_{name}.py" for name in ("keyed", "torch_functions", "torch_shards", "jax_functions")]
    run(python, "-m", "pytest", "-o", "pythonpath=tests/programs", *tests)


@slow
def test_pip_from_a_wheel_made_from_the_sdist(tmp_path, repository):
    run(sys.executable, "-m", "build", "--sdist", "--outdir", tmp_path, repository, cwd=tmp_path)
    run(
        sys.executable,
        "-m",
        "pip",
        "wheel",
        "--no-deps",
        next(tmp_path.glob("*.tar.gz")),
        cwd=tmp_path,
    )
    use_from_pip(tmp_path, next(tmp_path.glob("*.whl")))
