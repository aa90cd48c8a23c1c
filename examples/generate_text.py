"""Generates text with a seed for each request, so that a request's tokens do not depend on its batch.

    pip install transformers
    python generate_text.py "Once upon a time" "The weather today"     # downloads DistilGPT2
    python generate_text.py --tiny a b c                               # random weights, and no download

Given the same logits, a request gets the same token alone, in any batch, and on the CPU or a card. This checks that at
each step. The logits themselves come from PyTorch's matrix products, which may differ with the batch and the device.
"""

import argparse
from collections.abc import Callable
from typing import Any

import tandem_random.torch as tt
import torch

SAMPLING = {"temperature": 0.8, "top_k": 50, "top_p": 0.95}

# From each request's tokens so far to the logits of its next one.
Model = Callable[[list[list[int]]], torch.Tensor]


def tiny_model(device: str) -> tuple[Model, Callable[[str], list[int]], Callable[[list[int]], str]]:
    table = tt.normal(tt.key(0, device), 0, 2, (95, 95))
    return (
        lambda texts: table[[text[-1] for text in texts]],
        lambda text: [(ord(letter) - 32) % 95 for letter in text],
        lambda tokens: "".join(chr(32 + token) for token in tokens),
    )


def public_model(device: str) -> tuple[Model, Any, Any]:
    from transformers import AutoModelForCausalLM, AutoTokenizer

    name = "distilbert/distilgpt2"
    network, tokenizer = AutoModelForCausalLM.from_pretrained(name).to(device), AutoTokenizer.from_pretrained(name)

    def next_logits(texts: list[list[int]]) -> torch.Tensor:
        return torch.stack([network(torch.tensor([text], device=device)).logits[0, -1] for text in texts])

    return next_logits, tokenizer.encode, tokenizer.decode


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("prompts", nargs="+")
    parser.add_argument("--first-seed", type=int, default=1, help="the requests' seeds count from this")
    parser.add_argument("--tiny", action="store_true")
    parser.add_argument("--device", default="cpu")
    options = parser.parse_args()
    if not all(options.prompts):
        parser.error("a prompt is empty")
    model, encode, decode = (tiny_model if options.tiny else public_model)(options.device)

    texts = [encode(prompt) for prompt in options.prompts]
    seeds = options.first_seed + torch.arange(len(texts), device=options.device)
    requests = tt.split(tt.key(2027, options.device), seeds)
    for _ in range(24):
        keys = tt.split(requests, torch.tensor([len(text) for text in texts], device=options.device))
        with torch.no_grad():
            logits = model(texts)
        tokens = tt.categorical(keys, logits, **SAMPLING).tolist()
        for text, token, key, row in zip(texts, tokens, keys.cpu(), logits.cpu(), strict=True):
            assert token == tt.categorical(key, row, **SAMPLING), "alone on the CPU, the token differs"
            text.append(token)
    for text in texts:
        print(repr(decode(text)))


if __name__ == "__main__":
    main()
