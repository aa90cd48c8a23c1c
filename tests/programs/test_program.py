"""The command `tandem`."""

import json
import os
import pty
import resource
import signal
import subprocess
import time

import numpy as np
import pytest
from helpers import HOST, ROOT, run
from tandem_random import Generator

TANDEM = HOST / "cli/tandem"


def generate(words, *more, **options):
    return run(TANDEM, "generate", *words.split(), *more, **options)


def test_raw_bytes_across_pieces():
    rng = Generator(42 + (7 << 64), chunk_length=8)
    rng.position = 77
    output = generate("normal -1.5 2 -t f32 -n 200001 -s 42 --seed-high 7 -K 8 -p 77", text=False).stdout
    assert output == rng.normal(-1.5, 2, 200001, np.float32).tobytes()
    assert generate("-e PHILOX -s 0x10 -n 1e2", text=False).stdout == Generator(16, engine="philox").bytes(800)


@pytest.mark.parametrize(
    ("words", "expected"),
    [
        ("gamma 0.001", Generator(0).gamma(0.001, size=999)),
        ("log_normal 0 20 -t f32", Generator(0).lognormal(0, 20, 999, "f4")),
        ("standard -t f16", Generator(0).random(999, "f2")),
        ("uniform_int -128 127 -t i8", Generator(0).integers(-128, 128, 999, "i1")),
        ("bernoulli", Generator(0).bernoulli(size=999)),
        ("Normal -.5 2 -t float32", Generator(0).normal(-0.5, 2, 999, "f4")),
        ("LogNormal -1e-1 +.5 -t F64", Generator(0).lognormal(-0.1, 0.5, 999)),
        ("truncated-normal 0 1 -inf -2", Generator(0).truncated_normal(0, 1, -np.inf, -2, 999)),
        ("gamma 0", np.zeros(999)),
        ("truncated_normal -- 0 1 -inf -2", Generator(0).truncated_normal(0, 1, -np.inf, -2, 999)),
    ],
)
def test_text_and_npy_round_trip(tmp_path, words, expected):
    for name in ("values.TXT", "values.npy"):
        generate(f"-n 999 -o {tmp_path / name} {words}")
    text = np.array([float(line) for line in (tmp_path / "values.TXT").read_text().splitlines()], expected.dtype)
    saved = np.load(tmp_path / "values.npy")
    assert text.tobytes() == saved.tobytes() == expected.tobytes()
    assert saved.dtype == expected.dtype


@pytest.mark.parametrize(
    "text", ["9007199254740993.0", "9.007199254740993e15", "90071992547409930E-1", "0x20000000000001"]
)
def test_whole_numbers_are_read_exactly(text):
    assert generate(f"-s {text} -n 1", text=False).stdout == Generator(2**53 + 1).bytes(8)
    assert generate(f"uniform_int {text} {text} -n 1 -f text").stdout == f"{2**53 + 1}\n"


@pytest.mark.parametrize("name", ["/dev/stdout", "/dev/fd/1", "/proc/self/fd/1"])
def test_a_name_for_standard_output_keeps_what_is_there(tmp_path, name):
    command = f"{TANDEM} generate -n 2 -f text -o {name}"
    run("bash", "-c", f"echo kept > log; {command} >> log; (echo first; {command}; echo last) > group", cwd=tmp_path)
    values = generate("-n 2 -f text").stdout
    assert (tmp_path / "log").read_text() == "kept\n" + values
    assert (tmp_path / "group").read_text() == f"first\n{values}last\n"


def test_a_dangling_link_is_followed_and_a_stale_draft_blocks_nothing(tmp_path):
    (tmp_path / "link").symlink_to("target")
    run("bash", "-c", f"umask 027; touch .tandem-$$.part; exec {TANDEM} generate -n 2 -o link", cwd=tmp_path)
    assert (tmp_path / "link").is_symlink()
    assert (tmp_path / "target").read_bytes() == Generator(0).bytes(16)
    assert (tmp_path / "target").stat().st_mode & 0o777 == 0o640


def test_related_streams():
    rng = Generator(3)
    members = {
        "split": rng.split,
        "sub": rng.sub,
        "layers": lambda i: rng.sub(f"layer.{i}"),
        "seeds": lambda i: Generator(3 + i),
    }
    for kind, member in members.items():
        output = generate(f"-s 3 --across {kind} --words 2 -n 40000", text=False).stdout
        assert output[-16:] == member(19999).bytes(16)
    kinds = [*members, "fork", "fallbacks", "ids", "steps"]
    assert len({generate(f"--across {kind} -n 8", text=False).stdout for kind in kinds}) == len(kinds)


def test_it_feeds_a_pipe_in_constant_memory_and_ends_quietly():
    with subprocess.Popen([TANDEM, "generate"], stdout=subprocess.PIPE, stderr=subprocess.PIPE) as job:
        for _ in range(500):
            job.stdout.read(1 << 20)
        with open(f"/proc/{job.pid}/status") as status:  # noqa: PTH123
            assert next(int(line.split()[1]) for line in status if line.startswith("VmHWM")) < 100_000
        job.stdout.close()
        assert (job.stderr.read(), job.wait()) == (b"", 0)


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("nonesuch", "no distribution"),
        ("gamma -1", "shape"),
        ("gamma", "takes the parameters"),
        ("normal 0,5", "not a number"),
        ("poisson 3 -t f32", "cannot give"),
        ("below 300 -t u8", "range"),
        ("uniform 0 100000 -t f16", "cannot hold"),
        ("uniform_int 0 9007199254740992.5", "whole number"),
        ("-s 1.0000000000000000001", "whole number"),
        ("-t float128", "no type"),
        ("-K 3", "K must"),
        ("-K 4294967328", "K must"),
        ("-s -1", "whole number"),
        ("-s 18446744073709551616", "whole number"),
        ("-p 0x8000000000000000", "position"),
        ("standard -t bf16", "bf16"),
        ("normal --across split", "--across"),
    ],
)
def test_bad_input_leaves_the_file_alone(tmp_path, words, cause):
    path = tmp_path / "old.npy"
    path.write_text("old")
    result = generate(f"-n 5 -o {path} {words}", check=False)
    assert result.returncode != 0
    assert cause in result.stderr
    assert [each.read_text() for each in tmp_path.iterdir()] == ["old"]


def test_counts_without_an_end_are_refused(tmp_path):
    assert "--count" in generate(f"-o {tmp_path}/x", check=False).stderr
    assert "too large" in generate("-n 0xffffffffffffffff", check=False).stderr
    assert not any(tmp_path.iterdir())


def test_a_full_disk_is_an_error_and_leaves_no_file(tmp_path):
    assert "No space left" in generate("-n 1e6 -o /dev/full", check=False).stderr
    limit = lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (100000, 100000))  # noqa: E731
    result = generate(f"-n 1e6 -o {tmp_path}/x.npy", check=False, preexec_fn=limit)
    assert (result.returncode, "cannot write" in result.stderr) == (1, True)
    assert not any(tmp_path.iterdir())


@pytest.mark.parametrize("name", ["SIGTERM", "SIGQUIT", "SIGUSR1", "SIGALRM", "SIGXCPU", "SIGRTMIN"])
def test_a_signal_leaves_no_file(tmp_path, name):
    command = ["prlimit", "--core=0", "env", "--default-signal", TANDEM, "generate", "beta", "1", "1", "-n", "1e12"]
    with subprocess.Popen([*command, "-o", tmp_path / "x.txt"]) as job:
        while not any(each.stat().st_size for each in tmp_path.iterdir()) and job.poll() is None:
            time.sleep(0.01)
        job.send_signal(signal.Signals[name])
    assert job.returncode == -signal.Signals[name]
    assert not any(tmp_path.iterdir())


def test_a_long_run_shows_progress_on_a_terminal():
    ours, theirs = pty.openpty()
    with subprocess.Popen([TANDEM, "generate", "-n", "1e15"], stdout=subprocess.DEVNULL, stderr=theirs) as job:
        os.close(theirs)
        shown = b""
        while b"%" not in shown:
            shown += os.read(ours, 100)
        job.kill()
    os.close(ours)
    assert b" values, 0%" in shown


def test_check_passes_and_can_fail(tmp_path):
    rows = run(TANDEM, "check").stdout.splitlines()[1:]
    assert len(rows) >= 2
    assert all(" ok " in row for row in rows)
    case = json.loads((ROOT / "conformance/tandem.json").read_text())["cases"][0]
    (tmp_path / "wrong.json").write_text(json.dumps({"cases": [case | {"fnv1a": "0" * 16}]}))
    result = run(TANDEM, "check", "--answers", tmp_path / "wrong.json", check=False)
    assert (result.returncode, "FAILED" in result.stdout) == (1, True)
