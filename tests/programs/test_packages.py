"""Each way to install, from outside the checkout, by running the README's examples."""

import shutil
import sys

import pytest
from helpers import ROOT, run, snippets, tool

slow = pytest.mark.slow
README = ROOT / "README.md"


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


def use_from_cmake(directory, lines, back_end="cpu", options=()):
    source = "main.cu" if back_end == "cuda" else "main.cpp"
    text = snippets(README, "cpp")[0] if back_end == "cpu" else f'#include "{ROOT}/examples/sharded_weights.cpp"'
    (directory / source).write_text(text)
    (directory / "CMakeLists.txt").write_text(
        f"cmake_minimum_required(VERSION 3.22)\nproject(user CXX {'CUDA' if back_end == 'cuda' else ''})\n{lines}\n"
        f"add_executable(main {source})\ntarget_link_libraries(main tandem::{back_end})\n"
    )
    compiler = [f"-DCMAKE_CXX_COMPILER={tool('icpx')}"] if back_end == "sycl" else []
    run("cmake", "-S", directory, "-B", directory / "build", "-G", "Ninja", *compiler, *options)
    run("cmake", "--build", directory / "build")
    if back_end != "cuda" or shutil.which("nvidia-smi"):
        assert run(directory / "build/main").stdout


@pytest.fixture(scope="module")
def moved_prefix(tmp_path_factory):
    place = tmp_path_factory.mktemp("prefix")
    run("cmake", "--install", ROOT / "build/host", "--prefix", place / "first")
    return (place / "first").rename(place / "moved")


@pytest.mark.parametrize("back_end", ["cpu", pytest.param("cuda", marks=slow), pytest.param("sycl", marks=slow)])
def test_find_package_from_a_moved_prefix(tmp_path, moved_prefix, back_end):
    if back_end == "cuda":
        tool("nvcc")
    use_from_cmake(tmp_path, "find_package(tandem 1 REQUIRED)", back_end, [f"-DCMAKE_PREFIX_PATH={moved_prefix}"])
    assert run(moved_prefix / "bin/tandem", "generate", "-n", "2", "-f", "text").stdout.count("\n") == 2


@slow
def test_pkg_config(tmp_path, moved_prefix):
    search = {"PKG_CONFIG_PATH": str(next(moved_prefix.rglob("tandem.pc")).parent)}
    flags = run(tool("pkg-config"), "--cflags", "--libs", "tandem", env=search).stdout.split()
    (tmp_path / "main.cpp").write_text(snippets(README, "cpp")[0])
    run("g++", "main.cpp", *flags, cwd=tmp_path)
    assert run(tmp_path / "a.out").stdout


@slow
@pytest.mark.parametrize("back_end", ["cpu", "cuda", "sycl"])
def test_add_subdirectory(tmp_path, back_end):
    if back_end == "cuda":
        tool("nvcc")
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
    check = "open(tandem_random.get_include() + '/tandem/core.hpp'); print(tandem_random.built_with_cuda)"
    return run(python, "-c", snippets(README, "python")[0] + check, cwd=directory).stdout.split()[-1] == "True"


@slow
def test_pip_from_a_git_url(tmp_path, repository):
    assert use_from_pip(tmp_path, f"git+{repository.as_uri()}") == bool(shutil.which("nvcc"))


@slow
def test_pip_from_a_wheel_made_from_the_sdist(tmp_path, repository):
    run(sys.executable, "-m", "build", "--sdist", "--outdir", tmp_path, repository, cwd=tmp_path)
    run(
        sys.executable,
        "-m",
        "pip",
        "wheel",
        "--no-deps",
        "-Ccmake.define.TANDEM_CUDA=OFF",
        next(tmp_path.glob("*.tar.gz")),
        cwd=tmp_path,
    )
    assert not use_from_pip(tmp_path, next(tmp_path.glob("*.whl")))
