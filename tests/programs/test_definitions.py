"""A model written from the manual gives the known answers of the values that this library defines."""

import copy
import json
import math
import platform

import numpy as np
import pytest
from helpers import ROOT, fnv1a, run
from model import categorical, exact, from_gammas, integers, inversion, more_counts, reals
from model.engines import Philox, Stream, Tandem, number
from tandem_random import Generator

FAMILIES = {
    reals: "open_uniform gumbel log_normal gamma log_gamma beta truncated_normal",
    integers: "bernoulli poisson binomial",
    inversion: "laplace logistic rayleigh standard_cauchy pareto power weibull triangular",
    from_gammas: "chi_square",
    more_counts: "geometric",
}
MODELS = {name: getattr(family, name) for family, names in FAMILIES.items() for name in names.split()}
TYPES = {"f32": np.float32, "f64": np.float64, "bool": np.bool_, "i32": np.int32, "u32": np.uint32, "i64": np.int64}
OTHER_KINDS = ("walk", "sample", "weighted_sample", "categorical", "exact_sum")


def words_of(case):
    return case.get("distribution", case["kind"] + " u64").split()


CASES = [
    pytest.param(case, id=" ".join(words_of(case)), marks=[pytest.mark.slow] * (case.get("engine") == "philox"))
    for case in json.loads((ROOT / "conformance/tandem.json").read_text())["cases"]
    if case["kind"] in OTHER_KINDS or (words_of(case)[0] in MODELS and words_of(case)[1] in TYPES)
]


def logits_and_options(case):
    logits = ((np.arange(case["categories"]) * 7919 % 1009) - 504) / 64 * case["scale"]
    return logits, {name: case[name] for name in ("temperature", "top_k", "top_p", "min_p") if name in case}


def values_of(case, stream):
    name, type_name, *parameters = words_of(case)
    n = case["n"]
    if name == "sample":
        return np.array(integers.permutation(stream, n, case["range"]), np.uint64)
    if name == "weighted_sample":
        weights = np.array([int(each, 16) for each in case["weights"]], np.uint64).view(np.float64)
        return np.array(reals.weighted_sample(stream, n, weights), np.int64)
    if name == "categorical":
        logits, options = logits_and_options(case)
        return np.array([categorical.token(stream.draw(128), logits, **options) for _ in range(n)], np.int64)
    if name == "exact_sum":
        law, _, *parameters = case["terms"].split()
        return np.float64(math.fsum(modelled(stream, n, law, np.float64, parameters)))
    if name == "walk":
        walks = stream.engine.sub(int.from_bytes(b"WALKS", "big"))
        blocks = walks.walk(case["index"], 2**64 - 2 - case["index"], n // 2)
        return np.array([number(block[i : i + 2]) for block in blocks for i in (0, 2)], np.uint64)
    return modelled(stream, n, name, TYPES[type_name], parameters)


def modelled(stream, n, name, kind, parameters):
    if name in FAMILIES[integers].split():
        arguments = map(float, parameters)
    else:
        takes_doubles = np.issubdtype(kind, np.integer)
        arguments = kind, *map(np.float64 if takes_doubles else kind, parameters)
    with np.errstate(over="ignore"):
        return np.array(list(MODELS[name](stream, n, *arguments)), kind)


def test_every_distribution_has_a_case():
    assert {words_of(case.values[0])[0] for case in CASES} == {*MODELS, *OTHER_KINDS}


@pytest.mark.parametrize("case", CASES)
def test_known_answer(case):
    key = [int(case["key"][i : i + 8], 16) for i in range(0, 32, 8)]
    stream = Stream(Philox(key) if case.get("engine") == "philox" else Tandem(key, case["K"]), case["start"])
    data = values_of(case, stream).tobytes()
    assert (data[:32].hex(), fnv1a(data), stream.position) == (case["first_bytes"], case["fnv1a"], case["end"])


@pytest.mark.parametrize("case", [each for each in CASES if each.values[0]["kind"] == "categorical"])
def test_known_tokens_through_python_in_every_type_that_holds_the_logits(case):
    logits, options = logits_and_options(case)
    key = " ".join(case["key"][i : i + 8] for i in range(0, 32, 8))
    for dtype in ["f2", "f4", "f8"] if case["type"] == "f32" else ["f8"]:
        rng = Generator(0)
        rng.state = f"tandem 1 tandem8x32 {key} {case['K']:08x} {case['start']:016x};"
        tokens = rng.categorical(logits.astype(dtype), size=case["n"], **options)
        assert fnv1a(tokens.tobytes()) == case["fnv1a"]


def test_a_weighted_sample_drops_only_clocks_that_cannot_be_first():
    rng = Generator(5)
    weights = rng.lognormal(0, 0.3, 5000) * rng.choice([0, 1e-320, 1], 5000)
    rng.state = f"tandem 1 tandem8x32 00000001 00000002 00000003 00000004 00000020 {0:016x};"
    order = reals.weighted_sample(Stream(Tandem([1, 2, 3, 4], 32)), len(weights), weights)
    for k in (1, 40, 1000, 2500):
        assert copy.copy(rng).choice(len(weights), k, replace=False, p=weights).tolist() == order[:k]


@pytest.mark.skipif(platform.machine() != "x86_64", reason="this is not an x86 machine")
def test_the_exact_functions_in_vectors_follow_the_manual(tmp_path):
    flags = ["-std=c++23", "-O1", "-march=haswell", "-maes", "-ffp-contract=off", "-Iinclude", "-Isrc", "-Itests"]
    run("g++", *flags, "tests/standalone/exact_in_lanes.cpp", "-o", tmp_path / "lanes")
    lines = run(tmp_path / "lanes").stdout.splitlines()
    assert len(lines) == 2048
    for line in lines:
        x, *results = (np.frombuffer(bytes.fromhex(word), f">f{len(word) // 2}")[0] for word in line.split())
        with np.errstate(all="ignore"):
            expected = [each(x) for each in (exact.exp, exact.log, exact.sin, exact.cos, exact.normal_quantile)]
        assert np.array(results).tobytes() == np.array(expected).tobytes(), line
