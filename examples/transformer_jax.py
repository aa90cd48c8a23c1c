"""The model of transformer.py in JAX, with the same initial weights and dropout masks.

    JAX_NUM_CPU_DEVICES=2 python transformer_jax.py

Weights and batches are sharded over all the devices, and each device draws only its own part.
"""

import hashlib
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
import tandem_random.jax as tj
from jax.sharding import AxisType, PartitionSpec

SEED, TOKENS, WIDTH, HEADS, LAYERS, BATCH, LENGTH, DROPPED = 2027, 50, 32, 4, 2, 6, 10, 0.1
BY_ROWS = PartitionSpec("devices")


def digest(arrays: list[Any]) -> str:
    return hashlib.sha256(b"".join(np.asarray(each).tobytes() for each in arrays)).hexdigest()[:16]


@jax.jit  # type: ignore[untyped-decorator]
def initial_weights(key: Any) -> dict[str, Any]:
    block = dict.fromkeys(("query", "key", "value", "output"), (WIDTH, WIDTH))
    block |= {"up": (4 * WIDTH, WIDTH), "down": (WIDTH, 4 * WIDTH)}
    shapes = {f"h.{number}.{name}": shape for number in range(LAYERS) for name, shape in block.items()}
    shapes |= {"embedding": (TOKENS, WIDTH), "head": (TOKENS, WIDTH)}
    return {
        name: tj.normal(tj.sub(key, f"{name}.weight"), 0, 0.1, shape, out_sharding=BY_ROWS)
        for name, shape in shapes.items()
    }


def loss_and_masks(weights: dict[str, Any], text: Any, key: Any) -> tuple[Any, list[Any]]:
    masks = []

    def noise(site: str, x: Any) -> Any:
        y = tj.dropout(tj.sub(key, site), x, DROPPED, out_sharding=BY_ROWS)
        masks.append(y != 0)
        return y

    def normed(x: Any) -> Any:
        return x * jax.lax.rsqrt((x * x).mean(-1, keepdims=True) + np.finfo(np.float32).eps)

    x = weights["embedding"][text[:, :-1]]
    for name in (f"h.{number}" for number in range(LAYERS)):
        heads = [
            (normed(x) @ weights[f"{name}.{each}"].T).reshape(BATCH, LENGTH, HEADS, -1)
            for each in ("query", "key", "value")
        ]
        attended = jax.nn.dot_product_attention(*heads, is_causal=True).reshape(x.shape)
        x += noise(f"{name}.attention", attended @ weights[f"{name}.output"].T)
        hidden = jax.nn.silu(normed(x) @ weights[f"{name}.up"].T)
        x += noise(f"{name}.hidden", hidden) @ weights[f"{name}.down"].T
    likelihoods = jax.nn.log_softmax(x @ weights["head"].T)
    return -jnp.take_along_axis(likelihoods, text[:, 1:, None], -1).mean(), masks


@jax.jit  # type: ignore[untyped-decorator]
def train_step(weights: dict[str, Any], key: Any, step: Any) -> tuple[dict[str, Any], Any, list[Any]]:
    first = tj.integers(tj.split(tj.sub(key, "data"), step), TOKENS, size=(BATCH, 1), out_sharding=BY_ROWS)
    text = (first + jnp.arange(LENGTH + 1)) % TOKENS
    noise_key = tj.split(tj.sub(key, "dropout"), step)
    (loss, masks), gradients = jax.value_and_grad(loss_and_masks, has_aux=True)(weights, text, noise_key)
    return {name: weight - 0.5 * gradients[name] for name, weight in weights.items()}, loss, masks


def main() -> None:
    with jax.set_mesh(jax.make_mesh((jax.device_count(),), ("devices",), (AxisType.Auto,))):
        key = tj.key(SEED)
        weights = initial_weights(tj.sub(key, "weights"))
        print(f"weights {digest([weights[name] for name in sorted(weights)])}")
        for step in range(4):
            weights, loss, masks = train_step(weights, key, step)
            print(f"step {step} masks {digest(masks)} loss {loss:.4f}")


if __name__ == "__main__":
    main()
