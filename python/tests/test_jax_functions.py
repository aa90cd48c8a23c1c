"""tandem_random.jax under JAX's transformations, and on meshes. test_keyed.py has the values."""

from functools import partial

import jax
import jax.numpy as jnp
import numpy as np
import pytest
import tandem_random.jax as tj
from jax.sharding import AxisType, NamedSharding
from jax.sharding import PartitionSpec as P
from jax.test_util import check_grads
from tandem_random import Generator

KEY = np.asarray(tj.key(7))
NEAR = 1e6 + np.linspace(0, 0.01, 800).reshape(100, 8)  # float32 cannot tell these apart


def same(found, expected):
    jax.tree.map(lambda a, b: np.testing.assert_array_equal(a, b, strict=True), found, expected)


def layer(key, step, x, scale):
    key = tj.split(tj.sub(key, "layer"), step)
    return tj.dropout(key, x * tj.normal(tj.sub(key, 1), 1, scale, x.shape), 0.25)


def several(key, step, x, scale):
    return (
        layer(key, step, x, scale),
        jax.grad(lambda scale: layer(key, step, x, scale)[0, 0])(scale),
        tj.round_stochastic(key, x, jnp.bfloat16),
        tj.bernoulli(key, scale / 2, 5),
        tj.poisson(key, NEAR),
        tj.binomial(key, step, 0.3, 4),
        tj.choice(key, 3, 4, p=[1, 2, 3]),
        tj.permutation(key, 7),
        tj.categorical(key, x, scale, top_k=step),
        tj.random(tj.split(key, jnp.arange(3)), 2),
    )


def inputs():
    steps = jnp.arange(3)
    return tj.split(KEY, steps + 9), steps, tj.uniform(KEY, 1, 2, (3, 5, 8)), tj.uniform(KEY, 1, 2, 3)


def by_loop(*arguments):
    return jax.tree.map(lambda *rows: jnp.stack(rows), *[several(*row) for row in zip(*arguments, strict=True)])


def test_jit_scan_and_remat_change_nothing():
    given = inputs()
    expected = by_loop(*given)
    same(expected[4][0], Generator(7).split(9).poisson(NEAR, dtype=np.int32))
    first = [each[0] for each in given]
    same(jax.jit(several)(*first), several(*first))
    same(jax.lax.scan(lambda _, row: (None, jax.checkpoint(several)(*row)), None, given)[1], expected)
    text = jax.jit(several).lower(*first).as_text()
    assert "tandem_keyed" in text
    assert "callback" not in text


@pytest.mark.parametrize("axes", [(0, 0, 0, 0), (None, 0, None, None), (0, None, None, None), (None, None, 0, 0)])
def test_vmap_equals_a_loop(axes):
    given = [each[0] if axis is None else each for each, axis in zip(inputs(), axes, strict=True)]
    repeated = [[each] * 3 if axis is None else each for each, axis in zip(given, axes, strict=True)]
    same(jax.jit(jax.vmap(several, axes))(*given), by_loop(*repeated))


@pytest.mark.parametrize("name", ["normal", "uniform", "lognormal", "gamma", "log_gamma", "dropout"])
def test_gradients_are_those_of_the_values(name):
    def draw(a, b):
        if name == "dropout":
            return tj.dropout(KEY, a * b, 0.5)
        return getattr(tj, name)(KEY, 2.5 if "gamma" in name else a, b + 2, (3, 2), jnp.float64) + a

    with jax.enable_x64(True):
        check_grads(draw, (jnp.array([[0.1], [0.2], [0.3]]), jnp.array([0.1, 0.4])), order=1)


def test_dropout_keeps_no_mask_and_other_gradients():
    x = tj.uniform(KEY, 1, 2, (50, 8))
    _, backward = jax.vjp(lambda x: tj.dropout(KEY, x, 0.5), x)
    assert all(each.size <= 4 for each in jax.tree.leaves(backward))
    same(backward(x)[0], tj.dropout(KEY, x, 0.5))

    def loss(x):
        return layer(KEY, 3, x, 0.5).sum()

    same(jax.grad(jax.checkpoint(loss))(x), jax.grad(loss)(x))
    same(jax.grad(lambda x: tj.round_stochastic(KEY, x, jnp.float16).sum())(x), jnp.ones_like(x))
    with pytest.raises(TypeError, match="gamma has no gradient by its parameter shape"):
        jax.grad(lambda a: tj.gamma(KEY, a))(2.0)


def test_mistakes_show_at_tracing():
    for error, words, function in [
        (ValueError, "not negative", lambda key: tj.normal(key, 0, -1)),
        (TypeError, "jax_enable_x64", lambda key: tj.normal(key, dtype=np.float64)),
        (TypeError, "a key has four", lambda _: tj.normal(jax.random.key(0))),
        (TypeError, "there is no out", lambda key: tj.normal(key, out=np.empty(3))),
        (ValueError, "needs a mesh", lambda key: tj.normal(key, size=4, out_sharding=P("x"))),
    ]:
        with pytest.raises(error, match=words):
            jax.eval_shape(function, KEY)
    with jax.default_device(jax.devices("cpu")[0]), pytest.raises(jax.errors.JaxRuntimeError, match="not negative"):
        tj.normal(KEY, 0, jnp.array([1.0, -1.0])).block_until_ready()


def mesh_of(kind):
    return jax.make_mesh((2, 2), ("x", "y"), (kind, kind), devices=jax.devices("cpu"))


@pytest.mark.parametrize("kind", [AxisType.Auto, AxisType.Explicit])
@pytest.mark.parametrize("spec", [P("x", "y"), P(None, "x"), P(("y", "x")), P()], ids=str)
def test_each_device_makes_its_own_part(kind, spec):
    def draws(key, x, scale, sharding):
        keys, laid = tj.split(key, jnp.arange(12)), {"out_sharding": sharding}
        return (
            tj.normal(key, 0, scale, (12, 10), **laid),
            tj.gamma(keys, 0.5, size=10, **laid),
            tj.dropout(key, x, 0.5, **laid),
            tj.round_stochastic(keys, x, jnp.bfloat16, **laid),
        )

    def gradients(key, x, scale, sharding):
        _, backward = jax.vjp(lambda x, scale: draws(key, x, scale, sharding), x, scale)
        # With one entry in each column, the order of a sum cannot show.
        diagonal = [jnp.eye(12, 10, dtype=each.dtype) for each in jax.eval_shape(partial(draws, sharding=None), *given)]
        return backward(tuple(diagonal if sharding is None else jax.device_put(diagonal, sharding)))

    given = KEY, np.asarray(tj.uniform(KEY, 1, 2, (12, 10))), np.arange(1, 11, dtype=np.float32)
    sharding = NamedSharding(mesh_of(kind), spec)
    compiled = jax.jit(draws, static_argnums=3)
    for found in (draws(*given, sharding), compiled(*given, sharding)):
        same(found, draws(*given, None))
        assert all(each.sharding.is_equivalent_to(sharding, 2) for each in found)
    text = compiled.lower(*given, sharding).compile().as_text()
    assert "all-gather" not in text
    assert ("f32[12,10]{1,0} custom-call" in text) == (spec == P())
    with jax.set_mesh(sharding.mesh):
        found = gradients(*given, sharding)
    same(found, gradients(*given, None))


def test_a_mesh_in_context_and_arrays_that_are_sharded_already():
    x = np.asarray(tj.uniform(KEY, 1, 2, (12, 10)))
    expected = tj.normal(KEY, size=(12, 10)), tj.dropout(KEY, x, 0.5), tj.permutation(KEY, 8)
    rows = tj.normal(tj.split(KEY, jnp.arange(4)), size=6)
    with jax.set_mesh(mesh_of(AxisType.Explicit)):
        sharded = jax.device_put(x, P("x", "y"))
        found = jax.jit(
            lambda x: (
                tj.normal(KEY, size=(12, 10), out_sharding=P("x", "y")),
                tj.dropout(KEY, x, 0.5),
                tj.permutation(KEY, 8, out_sharding=P("y")),
            )
        )(sharded)
        assert [each.sharding.spec for each in found] == [P("x", "y"), P("x", "y"), P("y")]
        same(found, expected)
        same(tj.dropout(KEY, sharded, 0.5), expected[1])
        same(jax.vmap(lambda i: tj.normal(tj.split(KEY, i), size=6, out_sharding=P("y")))(jnp.arange(4)), rows)
        ids = jax.device_put(np.arange(4, dtype=np.int32), P("x"))
        same(tj.normal(tj.split(KEY, ids), size=6), rows)
        same(jax.shard_map(lambda i: tj.normal(tj.split(KEY, i), size=6), out_specs=P("x"))(ids), rows)
        same(jax.vmap(lambda i: tj.normal(tj.split(KEY, i), size=6))(ids), rows)
        with pytest.raises(ValueError, match="cannot be split evenly"):
            tj.normal(KEY, size=3, out_sharding=P("x"))
