import os
import signal
import subprocess
import sys
import time

import pytest
from helpers import CPU_LIBRARY, HOST, ROOT, built, cuda_library, need_cuda_device, pytorch, run, tool

BACK_ENDS = ["cpu", "sycl", "cuda"]
PYTHON = {"PYTHONPATH": str(HOST / "python")}
STEPS = 400


@pytest.mark.parametrize("back_end", BACK_ENDS)
def test_own_distribution(back_end):
    output = run(built(f"own_distribution_{back_end}", back_end)).stdout
    assert output == run(built("own_distribution_cpu", "cpu")).stdout
    assert abs(float(output.split()[1].rstrip(",")) - 0.25) < 0.00125


@pytest.mark.parametrize("back_end", BACK_ENDS)
def test_sharded_weights(back_end):
    assert run(built(f"sharded_weights_{back_end}", back_end)).stdout == run(built("sharded_weights_cpu", "cpu")).stdout


def langevin(back_end, ranks, path, steps):
    return over_mpi(built(f"langevin_{back_end}", back_end), ranks, path, steps)


def over_mpi(program, ranks, path, count):
    alone = ["--mca", "plm", "isolated", "--mca", "btl", "self,vader", "--oversubscribe", "--allow-run-as-root"]
    return [tool("mpirun"), *alone, "-n", str(ranks), program, path, str(count)]


@pytest.fixture(scope="module")
def unbroken(tmp_path_factory):
    path = tmp_path_factory.mktemp("langevin") / "state"
    run(*langevin("cpu", 1, path, STEPS))
    return path.read_bytes()


@pytest.mark.parametrize(("back_end", "ranks"), [("cpu", 2), ("cpu", 4), ("sycl", 2), ("cuda", 1), ("cuda", 4)])
def test_langevin_on_any_ranks_and_back_end(unbroken, tmp_path, back_end, ranks):
    run(*langevin(back_end, ranks, tmp_path / "state", STEPS))
    assert (tmp_path / "state").read_bytes() == unbroken


def test_langevin_killed_and_restarted(tmp_path):
    path, expected = tmp_path / "state", tmp_path / "expected"
    with subprocess.Popen(langevin("cpu", 2, path, 10**9), stderr=subprocess.DEVNULL) as job:
        while not path.exists() and job.poll() is None:
            time.sleep(0.01)
        job.send_signal(signal.SIGTERM)
    steps = int(path.read_bytes().split()[0]) + 70
    run(*langevin("cpu", 3, path, steps))
    run(*langevin("cpu", 1, expected, steps))
    assert path.read_bytes() == expected.read_bytes()


PATHS, PRICE = 30011, "5.78581 0x1.724abbeeecc7fp+2\n"


@pytest.mark.parametrize(("back_end", "ranks"), [("cpu", 1), ("cpu", 2), ("cpu", 3), ("sycl", 2), ("cuda", 1)])
def test_the_price_on_any_ranks_and_back_end(tmp_path, back_end, ranks):
    assert run(*over_mpi(built(f"pricer_{back_end}", back_end), ranks, tmp_path / "sum", PATHS)).stdout == PRICE


def test_the_price_on_one_thread_and_after_a_restart(tmp_path):
    program, path = built("pricer_cpu", "cpu"), tmp_path / "sum"
    assert run(*over_mpi(program, 2, path, 777)).stdout != PRICE
    one_core = ["taskset", "-c", min(os.sched_getaffinity(0))]
    assert run(*over_mpi(program, 1, path, PATHS)[:-3], *one_core, program, path, PATHS).stdout == PRICE


MATRIX = [("g++", "-O0"), ("clang++-22", "-O3 -march=native -ffast-math"), ("g++", "-O3 -march=native")]


@pytest.mark.parametrize(
    ("compiler", "flags"),
    [("g++", "-O3 -march=native -ffast-math"), *[pytest.param(*each, marks=pytest.mark.slow) for each in MATRIX]],
)
def test_the_price_under_other_flags(tmp_path, compiler, flags):
    options = ["-std=c++20", "-Iinclude", "-DOMPI_SKIP_MPICXX", *flags.split()]
    program = tmp_path / "pricer"
    run(tool("mpicxx"), *options, "examples/pricer.cpp", CPU_LIBRARY, "-o", program, env={"OMPI_CXX": tool(compiler)})
    assert run(*over_mpi(program, 1, tmp_path / "sum", PATHS)).stdout == PRICE


def test_dropout_under_a_graph():
    assert "0 elements differ" in run(built("dropout_graph", "cuda")).stdout


def test_dask_bootstrap():
    script = ROOT / "examples/dask_bootstrap.py"
    answers = {
        run(sys.executable, script, workers, chunk, env=PYTHON).stdout for workers, chunk in [(1, 1000), (3, 37)]
    }
    assert len(answers) == 1
    assert "interval" in answers.pop()


def test_particles_survive_sorting_and_sharing_out():
    answers = {run(sys.executable, ROOT / "examples/particles.py", parts, env=PYTHON).stdout for parts in (1, 2, 7)}
    assert len(answers) == 1
    assert "trajectories" in answers.pop()


def test_data_loader_on_any_workers_and_after_a_restart():
    pytorch()
    alone, shared, resumed = (
        run(sys.executable, ROOT / "examples/data_loader.py", workers, step, env=PYTHON).stdout.splitlines()
        for workers, step in [(0, 0), (2, 0), (1, 9)]
    )
    assert len({line.split()[-1] for line in alone}) == 14
    assert shared == alone
    assert resumed == alone[9:]


def transformer(*options, ranks=None, script="transformer.py"):
    """Each line's digests, and the losses."""
    launcher = ["-m", "torch.distributed.run", "--standalone", "--local-addr=127.0.0.1", f"--nproc-per-node={ranks}"]
    command = sys.executable, *(launcher if ranks else []), ROOT / "examples" / script, *options
    output = run(*command, env=PYTHON | {"JAX_NUM_CPU_DEVICES": "2", "JAX_PLATFORMS": "cpu"}).stdout
    lines = [line.partition(" loss ") for line in output.splitlines()]
    return [digests for digests, _, _ in lines], [float(loss) for _, _, loss in lines if loss]


def test_transformer_however_it_is_sharded_and_in_jax(tmp_path):
    pytorch()
    digests, losses = transformer()
    assert len({line.split()[-1] for line in digests}) == 5
    assert losses[-1] < losses[0] - 0.5
    before = transformer("--parallel=fsdp", "--stop=2", f"--save={tmp_path}", ranks=2)
    after = transformer("--parallel=fsdp", f"--resume={tmp_path}", ranks=3)
    assert after[0][0] == digests[0]
    restarted = before[0] + after[0][1:], before[1] + after[1]
    for found in (restarted, transformer("--parallel=tensor", ranks=2), transformer(script="transformer_jax.py")):
        # The losses come from the libraries' own sums, whose order we do not fix.
        assert found == (digests, pytest.approx(losses, abs=2e-3))


def test_transformer_on_a_card():
    cuda_library("torch")
    assert transformer("--device=cuda")[0] == transformer()[0]


def generated(*options):
    return run(sys.executable, ROOT / "examples/generate_text.py", *options, env=PYTHON).stdout.splitlines()


@pytest.mark.parametrize("device", ["cpu", "cuda"])
def test_a_request_gets_its_text_in_any_batch(device):
    cuda_library("torch") if device == "cuda" else pytorch()
    together = generated("--tiny", f"--device={device}", "a", "a", "long")
    assert len(set(together)) == 3
    assert generated("--tiny", "--first-seed=2", "a") == together[1:2]


def test_cupy_kernel():
    need_cuda_device()
    pytest.importorskip("cupy")
    assert "equal" in run(sys.executable, ROOT / "examples/cupy_kernel.py", env=PYTHON).stdout
