"""A generator and its `bit_generator` are one stream."""

import copy
import pickle
import threading

import numpy as np
import pytest
from helpers import python
from tandem_random import BitGenerator, Generator

STREAMS = [{}, {"chunk_length": 1}, {"chunk_length": 1024}, {"engine": "philox"}]


def words(rng, size=None, dtype=np.uint64):
    return rng.integers(0, np.iinfo(dtype).max, size, dtype, endpoint=True)


@pytest.mark.parametrize("options", STREAMS, ids=str)
def test_raw_words_and_draws_take_turns(options):
    rng, alone = Generator(3, **options), Generator(3, **options)
    bits = rng.bit_generator
    numpys, raw = np.random.Generator(bits), bits.ctypes
    for size in (1, 3, 2047, 1024, 5000):
        assert rng.bytes(size) == alone.bytes(size)
        assert bits.random_raw(size).tobytes() == words(alone, size).tobytes()
        assert rng.normal() == alone.normal()
        assert numpys.random(size, np.float32).tobytes() == alone.random(size, np.float32).tobytes()
        assert rng.part(9, 2).random() == alone.part(9, 2).random()
        assert raw.next_uint32(raw.state) == words(alone, dtype=np.uint32)
        assert rng.permutation(size).tolist() == alone.permutation(size).tolist()
        assert raw.next_double(raw.state) == alone.random()
        assert rng.position == alone.position
        rng.position = alone.position = alone.position - 77
        assert bits.state["line"] == alone.state["line"]


def test_numpys_own_method_on_a_new_generator_shares_its_stream():
    rng = Generator(3)
    got = np.random.Generator.standard_normal(rng, 5)
    numpys = np.random.Generator(BitGenerator(3))
    assert got.tolist() == numpys.standard_normal(5).tolist()
    assert rng.random() == numpys.random()


@pytest.mark.parametrize("options", STREAMS, ids=str)
def test_assigning_either_state_changes_both(options):
    other = Generator(9, **options)
    other.spawn(2)
    for pick in (lambda rng: rng, lambda rng: rng.bit_generator):
        rng, model = Generator(1), copy.copy(other)
        rng.bit_generator.random_raw()
        pick(rng).state = pick(other).state
        assert (rng.state, rng.bit_generator.seed) == (other.state, 9)
        assert (rng.bit_generator.random_raw(), rng.random()) == (words(model), model.random())


def test_children_are_counted_together():
    rng = Generator(1, engine="philox")
    children = [*rng.spawn(1), *rng.bit_generator.spawn(1), *rng.spawn(1)]
    assert [each.state["line"] for each in children] == [
        each.state["line"] for each in Generator(1, engine="philox").spawn(3)
    ]
    assert children[1].state["bit_generator"] == "Philox4x32"


def test_a_generator_may_be_made_over_a_bit_generator():
    bits = BitGenerator(4)
    first, second = Generator(bits), Generator(bits, threads=2)
    assert first.bit_generator is bits
    assert (first.threads, second.threads) == (1, 2)
    assert [words(first), bits.random_raw(), words(second)] == words(Generator(4), 3).tolist()
    with pytest.raises(ValueError, match="already"):
        Generator(bits, engine="philox")


@pytest.mark.parametrize("protocol", [None, *range(pickle.HIGHEST_PROTOCOL + 1)])
@pytest.mark.parametrize("step", [1, -1])
def test_what_is_cloned_together_stays_together(protocol, step):
    rng = Generator(5, threads=2)
    group = [rng, rng.bit_generator, np.random.Generator(rng.bit_generator)][::step]
    rng.bit_generator.random_raw(3)
    clones = copy.deepcopy(group) if protocol is None else pickle.loads(pickle.dumps(group, protocol))
    ours, bits, numpys = clones[::step]
    assert ours.bit_generator is bits is numpys.bit_generator
    assert [ours.random(), numpys.random(), ours.random()] == rng.random(3).tolist()
    assert ours.threads == 2


def test_a_copy_has_a_bit_generator_of_its_own():
    rng = Generator(5)
    rng.bit_generator.random_raw()
    other = copy.copy(rng)
    other.bit_generator.random_raw()
    assert (rng.position, other.position) == (64, 128)


def test_words_outlive_their_generator_and_a_second_constructor_call():
    numpys = np.random.Generator(Generator(5).bit_generator)
    assert numpys.random() == Generator(5).random()
    numpys.bit_generator.__init__(6)
    assert numpys.random() == Generator(6).random()


@pytest.mark.parametrize(
    "call",
    [
        lambda rng: rng.random(),
        lambda rng: rng.normal(np.zeros(5000)),
        lambda rng: rng.part(4, 1).random(),
        lambda rng: rng.bytes(1),
        lambda rng: rng.shuffle([1, 2, 3]),
        lambda rng: rng.permuted([1, 2, 3]),
        lambda rng: rng.permutation(3),
        lambda rng: rng.choice(2, 1, False, [1, 1]),
        lambda rng: rng.order(3),
        lambda rng: rng.spawn(1),
        lambda rng: setattr(rng, "position", 5),
        lambda rng: setattr(rng, "state", Generator(2).state),
    ],
)
def test_a_call_waits_for_the_thread_that_holds_the_lock(call):
    rng, alone = Generator(1), Generator(1)
    thread = threading.Thread(target=call, args=(rng,))
    with rng.bit_generator.lock:
        thread.start()
        thread.join(0.03)
        assert thread.is_alive()
        raw = rng.bit_generator.ctypes
        assert raw.next_uint64(raw.state) == words(alone)
    thread.join()
    call(alone)
    assert rng.state == alone.state


def test_threads_on_both_sides_never_get_the_same_numbers():
    rng, results = Generator(1), []

    def work(draw):
        for size in (1, 30000) * 25:
            results.append(draw(size))

    draws = [
        rng.random,
        lambda size: rng.uniform(np.zeros(size), 1),  # it lets go of the GIL before it moves the generator
        lambda size: np.random.Generator(rng.bit_generator).random(size),
        lambda size: np.random.Generator.random(rng, size),
    ]
    threads = [threading.Thread(target=work, args=(draw,)) for draw in draws]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    got = np.sort(np.concatenate(results))
    assert np.array_equal(got, np.sort(Generator(1).random(4 * 25 * 30001)))


def test_a_held_lock_stops_neither_a_fork_nor_an_interrupt_nor_the_exit():
    python("""
        import os, signal, threading
        rng = Generator(1)
        holder = threading.Thread(target=rng.bit_generator.lock.acquire)
        holder.start()
        holder.join()
        if os.fork() == 0:
            signal.alarm(10)
            os._exit(rng.random() != Generator(1).random())
        assert os.wait()[1] == 0
        signal.signal(signal.SIGALRM, signal.default_int_handler)
        signal.setitimer(signal.ITIMER_REAL, 0.05)
        try:
            rng.random()
        except KeyboardInterrupt:
            threading.Thread(target=rng.random, daemon=True).start()
        else:
            raise AssertionError("the draw did not wait")
    """)
