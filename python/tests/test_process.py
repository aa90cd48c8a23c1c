"""Threads, fork(), signals, and running out of memory."""

import threading

import numpy as np
import pytest
from helpers import python
from tandem_random import Generator


def test_threads_that_share_a_generator_never_get_the_same_numbers():
    rng, results = Generator(1), []

    def work():
        for size in (1, 50000) * 20:
            results.append(rng.integers(1 << 64, size=size, dtype=np.uint64))

    threads = [threading.Thread(target=work) for _ in range(4)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    got = np.sort(np.concatenate(results))
    assert np.array_equal(got, np.sort(Generator(1).integers(1 << 64, size=got.size, dtype=np.uint64)))


def test_other_threads_run_during_a_fill():
    out = np.zeros(20_000_000)
    thread = threading.Thread(target=lambda: Generator(1).gamma(0.5, out=out))
    thread.start()
    saw_it_half_done = False
    while thread.is_alive():
        saw_it_half_done |= bool(out[0] != 0 and out[-1] == 0)
    assert saw_it_half_done


def test_daemon_threads_may_draw_while_the_process_ends():
    python("""
        import itertools, threading, time
        rng, replay = Generator(1), TorchReplay(1, 0, 256)
        for draw in (lambda: rng.normal(size=10000), lambda: rng.permutation(10000), lambda: replay.rand(10000)):
            loop = lambda draw=draw: any(draw() is None for _ in itertools.count())
            threading.Thread(target=loop, daemon=True).start()
        time.sleep(0.1)
    """)


def test_a_child_draws_after_a_fork_during_another_threads_fill():
    python("""
        import os, signal, threading
        rng, numpys = Generator(1), np.random.Generator(BitGenerator(1))
        for fill in (rng.standard_gamma, numpys.standard_gamma):
            out = np.zeros(10**7)
            thread = threading.Thread(target=fill, args=(0.5,), kwargs={"out": out})
            thread.start()
            while out[0] == 0:
                pass
            if os.fork() == 0:
                signal.alarm(10)
                rng.spawn(1), rng.normal(), rng.normal(size=10000), numpys.spawn(1), numpys.normal()
                os._exit(0)
            assert os.wait()[1] == 0
            thread.join()
    """)


def test_running_out_of_memory_leaves_the_position():
    python("""
        import os, resource
        rng = Generator(1)
        batch = rng.split([0, 1])
        used = int(open("/proc/self/statm").read().split()[0]) * os.sysconf("SC_PAGE_SIZE")
        resource.setrlimit(resource.RLIMIT_AS, (used + 3 * 10**8,) * 2)
        huge = np.broadcast_to(0.0, (10**5, 10**6))
        for call in (
            lambda: rng.choice(np.zeros((2, 10**6)), 10**5),
            lambda: rng.choice(2, 4 * 10**7, p=[1, 2]),
            lambda: rng.permutation(huge),
            lambda: rng.bytes(4 * 10**8),
            lambda: batch.choice(np.zeros((2, 10**6)), 10**5),
            lambda: batch.choice(2, 2 * 10**7, p=[1, 2]),
        ):
            try:
                call()
            except MemoryError:
                assert rng.position == batch.position == 0
            else:
                raise AssertionError("there was memory enough")
        assert len(rng.bytes(2 * 10**8)) == rng.position // 8
    """)


@pytest.mark.parametrize(
    "call",
    [
        "rng.part(2**44, np.s_[:: 2**20]).gamma(0.5, out=out)",
        "rng.part((2**24, 2**20), np.s_[:, 0]).gamma(np.ones(2**20), out=out)",
    ],
)
@pytest.mark.parametrize("threads", [1, 2])
def test_a_long_fill_answers_an_interrupt(call, threads):
    # Each element is a long way into its chunk, so the whole fill would take minutes.
    python(f"""
        import signal
        rng, out = Generator(1, chunk_length=1024, threads={threads}), np.zeros(2**24)
        rng.position = 1000 * 1024
        signal.signal(signal.SIGALRM, signal.default_int_handler)
        signal.setitimer(signal.ITIMER_REAL, 0.05)
        try:
            {call}
        except KeyboardInterrupt:
            assert rng.position == 1000 * 1024 and out[-1] == 0
        else:
            raise AssertionError("nothing was interrupted")
    """)


def test_an_interrupted_shuffle_leaves_every_item_in_its_place():
    python("""
        import signal
        rng, items = Generator(1), np.tile(np.arange(256, dtype=np.uint8), 2**19)
        signal.signal(signal.SIGALRM, signal.default_int_handler)
        signal.setitimer(signal.ITIMER_REAL, 0.05)
        try:
            rng.shuffle(items)
        except KeyboardInterrupt:
            assert rng.position == 0 and (items.reshape(-1, 256) == np.arange(256, dtype=np.uint8)).all()
        else:
            raise AssertionError("nothing was interrupted")
    """)
