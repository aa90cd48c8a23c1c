"""Copies, pickles and assigned states."""

import copy
import copyreg
import json
import pickle

import pytest
from helpers import ROOT
from tandem_random import BitGenerator, Generator, TorchReplay

CLONES = [copy.copy, copy.deepcopy, lambda rng: pickle.loads(pickle.dumps(rng))]


@pytest.mark.parametrize("engine", ["tandem", "philox"])
@pytest.mark.parametrize("clone", CLONES)
def test_copies_keep_everything(engine, clone):
    rng = Generator(7, engine=engine, threads=2)
    rng.bytes(3)
    rng.spawn(2)
    other, assigned = clone(rng), Generator(0)
    assigned.state = json.loads(json.dumps(rng.state))
    assert other.threads == 2
    assert len({(each.seed, each.normal(), each.spawn(1)[0].random()) for each in (rng, other, assigned)}) == 1


class Named:
    def __init__(self, name, *arguments):
        super().__init__(*arguments)
        self.names, self.slot = [name], 5


class NamedGenerator(Named, Generator):
    __slots__ = ("slot",)


class NamedBitGenerator(Named, BitGenerator):
    pass


class NamedReplay(Named, TorchReplay):
    pass


@pytest.mark.parametrize("clone", CLONES)
def test_a_subclass_keeps_its_attributes(clone):
    for original, draw in [
        (NamedGenerator("a", 1), Generator.random),
        (NamedBitGenerator("a", 1), BitGenerator.random_raw),
        (NamedReplay("a", 1, 0, 256), TorchReplay.rand),
    ]:
        draw(original)
        other = clone(original)
        assert (type(other), other.names, other.slot, draw(other)) == (type(original), ["a"], 5, draw(original))
        assert (other.names is original.names) == (clone is copy.copy)


@pytest.mark.parametrize("make", [Generator, BitGenerator])
def test_a_line_with_the_same_key_does_not_repeat_children(make):
    rng, fresh = make(1), make(2)
    lines = [child.state["line"] for child in rng.spawn(2)]
    rng.state = rng.state["line"].upper()
    assert rng.seed == 1
    assert rng.spawn(1)[0].state["line"] not in lines
    rng.state = fresh.state["line"]
    assert (rng.seed, rng.spawn(1)[0].state) == (None, fresh.spawn(1)[0].state)


@pytest.mark.parametrize("protocol", range(pickle.HIGHEST_PROTOCOL + 1))
def test_a_pickle_that_makes_a_bare_object_still_opens(protocol):
    class Earlier:
        """Reduces as a generator did before it had NumPy's as a base."""

        def __reduce__(self):
            make = (
                (copyreg._reconstructor, (Generator, object, None))
                if protocol < 2
                else (Generator.__new__, (Generator,))
            )
            return *make, (Generator(7).state, 2, ({"name": "a"}, {}))

    rng = pickle.loads(pickle.dumps(Earlier(), protocol))
    assert (rng.threads, rng.name, rng.bit_generator.random_raw()) == (2, "a", BitGenerator(7).random_raw())
    assert rng.position == 64


def test_what_version_1_0_saved_still_opens():
    saved = json.loads((ROOT / "tests/fixtures/python_version_1.json").read_text())
    for each in saved["generators"]:
        loaded = pickle.loads(each["pickle"].encode("latin-1"))
        assigned = type(loaded)(0)
        assigned.state = each["state"]
        for rng in (loaded, assigned):
            assert rng.state | each["state"] == rng.state
            assert rng.spawn(1)[0].state["line"] == each["next_child"]
        assert getattr(loaded, "threads", None) == each["threads"]
    assert (
        pickle.loads(saved["replay"]["pickle"].encode("latin-1")).randint(0, 1000, 3).tolist()
        == saved["replay"]["next"]
    )
