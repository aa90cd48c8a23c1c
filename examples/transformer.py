"""A small transformer whose initial weights and dropout masks do not depend on how it is sharded.

    python transformer.py                                               # one process; add --device cuda for a card
    torchrun --nproc-per-node 2 transformer.py --parallel fsdp --stop 2 --save run
    torchrun --nproc-per-node 3 transformer.py --parallel fsdp --resume run
    torchrun --nproc-per-node 2 transformer.py --parallel tensor

Each weight is drawn from the key of its name, and each mask from the key of its site and step. So every run prints the
same digests, and so does transformer_jax.py. A checkpoint needs no random state but the number of the step.

The losses are close, and not equal: PyTorch's own sums and matrix products depend on the device and on the sharding.
"""

import argparse
import hashlib
from typing import Any

import tandem_random.torch as tt
import torch
import torch.distributed.checkpoint as checkpoint
from torch import nn
from torch.distributed.fsdp import fully_shard
from torch.distributed.tensor import DTensor, Replicate, Shard, distribute_tensor, init_device_mesh
from torch.distributed.tensor.parallel import ColwiseParallel, RowwiseParallel, parallelize_module

SEED, TOKENS, WIDTH, HEADS, LAYERS, BATCH, LENGTH, DROPPED = 2027, 50, 32, 4, 2, 6, 10, 0.1


def whole(tensor: torch.Tensor) -> torch.Tensor:
    return tensor.full_tensor() if isinstance(tensor, DTensor) else tensor


class Noise:
    """Dropout at one step. It keeps each site's mask, only so that this example can print a digest."""

    def __init__(self, key: torch.Tensor, mesh: Any) -> None:
        self.key, self.mesh = key, mesh
        self.masks: list[torch.Tensor] = []

    def __call__(self, site: str, x: torch.Tensor, placement: Any) -> torch.Tensor:
        """`placement` says how this rank's `x` lies in the activation of the whole batch and the whole model."""
        if self.mesh is not None:
            x = DTensor.from_local(x, self.mesh, [placement])
        y = tt.dropout(tt.sub(self.key, site), x, DROPPED)
        self.masks.append(whole(y.detach()) != 0)
        return y.to_local() if self.mesh is not None else y


class Block(nn.Module):  # type: ignore[misc]
    def __init__(self) -> None:
        super().__init__()
        self.query, self.key, self.value, self.output = (nn.Linear(WIDTH, WIDTH, bias=False) for _ in range(4))
        self.up, self.down = nn.Linear(WIDTH, 4 * WIDTH, bias=False), nn.Linear(4 * WIDTH, WIDTH, bias=False)

    def forward(self, x: torch.Tensor, name: str, noise: Noise, by_tensor: bool) -> torch.Tensor:
        normed = nn.functional.rms_norm(x, (WIDTH,))
        heads = [
            each(normed).unflatten(2, (-1, WIDTH // HEADS)).transpose(1, 2)
            for each in (self.query, self.key, self.value)
        ]
        attended = nn.functional.scaled_dot_product_attention(*heads, is_causal=True).transpose(1, 2).flatten(2)
        x = x + noise(f"{name}.attention", self.output(attended), Replicate() if by_tensor else Shard(0))
        hidden = nn.functional.silu(self.up(nn.functional.rms_norm(x, (WIDTH,))))
        return x + self.down(noise(f"{name}.hidden", hidden, Shard(2) if by_tensor else Shard(0)))


class Transformer(nn.Module):  # type: ignore[misc]
    def __init__(self) -> None:
        super().__init__()
        self.embedding, self.head = nn.Embedding(TOKENS, WIDTH), nn.Linear(WIDTH, TOKENS, bias=False)
        self.h = nn.ModuleList(Block() for _ in range(LAYERS))

    def forward(self, tokens: torch.Tensor, noise: Noise, by_tensor: bool) -> torch.Tensor:
        x = self.embedding(tokens)
        for number, block in enumerate(self.h):
            x = block(x, f"h.{number}", noise, by_tensor)
        return self.head(x)


def digest(tensors: list[torch.Tensor]) -> str:
    return hashlib.sha256(b"".join(each.cpu().numpy().tobytes() for each in tensors)).hexdigest()[:16]


def build(key: torch.Tensor, parallel: str, mesh: Any) -> Transformer:
    """No rank ever holds a whole weight: the model is sharded while it has no memory."""
    with torch.device("meta"):
        model = Transformer()
    if parallel == "fsdp":
        fully_shard(model, mesh=mesh)
    elif parallel == "tensor":
        plan = {f"h.*.{name}": ColwiseParallel() for name in ("query", "key", "value", "up")}
        parallelize_module(model, mesh, plan | {f"h.*.{name}": RowwiseParallel() for name in ("output", "down")})
    model.to_empty(device=key.device)
    with torch.no_grad():
        for name, weight in model.named_parameters():
            tt.normal(tt.sub(key, name), 0, 0.1, out=weight)
    return model


def train(options: argparse.Namespace, mesh: Any) -> None:
    def report(text: str) -> None:
        if mesh is None or mesh.get_rank() == 0:
            print(text)

    key = tt.key(SEED, options.device)
    model = build(tt.sub(key, "weights"), options.parallel, mesh)
    report(f"weights {digest([whole(weight) for _, weight in sorted(model.state_dict().items())])}")
    state = {"model": model.state_dict(), "step": 0}
    if options.resume:
        checkpoint.load(state, checkpoint_id=options.resume)

    optimizer = torch.optim.SGD(model.parameters(), lr=0.5, foreach=False)
    for step in range(state["step"], options.stop):
        # The task is to count on from a random token.
        first = tt.integers(tt.split(tt.sub(key, "data"), step), TOKENS, size=(BATCH, 1))
        text = (first + torch.arange(LENGTH + 1, device=key.device)) % TOKENS
        if options.parallel == "fsdp":
            text = distribute_tensor(text, mesh, [Shard(0)], src_data_rank=None).to_local()
        noise = Noise(tt.split(tt.sub(key, "dropout"), step), mesh)
        logits = model(text[:, :-1], noise, options.parallel == "tensor")
        loss = nn.functional.cross_entropy(logits.flatten(0, 1), text[:, 1:].flatten())
        optimizer.zero_grad()
        loss.backward()
        optimizer.step()
        mean = loss.detach()
        if mesh is not None:
            torch.distributed.all_reduce(mean.div_(mesh.size()))
        report(f"step {step} masks {digest(noise.masks)} loss {mean:.4f}")
    if options.save:
        checkpoint.save({"model": model.state_dict(), "step": options.stop}, checkpoint_id=options.save)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--parallel", choices=["none", "fsdp", "tensor"], default="none")
    parser.add_argument("--device", default="cpu")
    parser.add_argument("--stop", type=int, default=4, help="the step to stop before")
    parser.add_argument("--save", help="a directory for a checkpoint")
    parser.add_argument("--resume", help="the directory of a checkpoint")
    options = parser.parse_args()
    if options.parallel == "none":
        train(options, None)
        return
    torch.distributed.init_process_group()
    train(options, init_device_mesh(options.device, (torch.distributed.get_world_size(),)))
    torch.distributed.destroy_process_group()


if __name__ == "__main__":
    main()
