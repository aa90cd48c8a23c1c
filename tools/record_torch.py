"""Print fresh random cases of PyTorch's CUDA generator, in the form of conformance/torch.json.

python tools/record_torch.py SEED COUNT [CALL] > cases.json
TANDEM_TORCH_CASES=cases.json build/host/tests/tandem_tests --gtest_filter='*GivesPyTorchs*'
"""

import hashlib
import json
import random
import sys
from typing import Any

import torch

FLOATS = ["float16", "bfloat16", "float32", "float64"]
BITS = {"bool": 1, "uint8": 8, "int8": 7, "int16": 15, "int32": 31, "int64": 62}
BITS |= {"float16": 11, "bfloat16": 8, "float32": 24, "float64": 53}


def run(name: str, n: int, chance: random.Random) -> tuple[str, str, Any]:
    """Return the call as text, the type, and the result."""
    dtype = chance.choice(FLOATS if name in ("uniform_", "native_dropout") else list(BITS))
    tensor = torch.ones(n, dtype=getattr(torch, dtype), device="cuda")
    if name == "uniform_":
        low = round(chance.uniform(-100, 100), 3)
        high = round(low + chance.choice([0.5, 3, 1000]) * chance.random(), 3)
        return f"uniform_({low},{high})", dtype, tensor.uniform_(low, high)
    if name == "randint":
        top = 1 + chance.randrange(1 << chance.choice([BITS[dtype], chance.randint(1, BITS[dtype])]))
        bottom = chance.randrange(0 if dtype in ("bool", "uint8") else -top, top)
        return f"randint({bottom},{top})", dtype, torch.randint(bottom, top, (n,), dtype=tensor.dtype, device="cuda")
    p = chance.choice([0, 1, 0.1, 0.5, *(round(chance.random(), 6) for _ in range(6))])
    return (
        f"{name}({p})",
        dtype,
        tensor.bernoulli_(p) if name == "bernoulli_" else torch.native_dropout(tensor, p, True)[1],
    )


def record(name: str, chance: random.Random) -> dict[str, Any]:
    n = chance.randrange(1, chance.choice([5, 300, 300000, 600000])) * chance.choice([1, 2, 4, 8, 16])
    seed, offset = chance.getrandbits(64), 4 * chance.getrandbits(chance.choice([4, 32, 50]))
    generator = torch.cuda.default_generators[0]
    generator.manual_seed(seed)
    generator.set_offset(offset)
    call, dtype, result = run(name, n, chance)
    data, size = result.view(torch.uint8).cpu().numpy().tobytes(), result.element_size()
    return {
        "call": call,
        "dtype": dtype,
        "n": n,
        "seed": f"{seed:x}",
        "offset_before": offset,
        "offset_after": generator.get_offset(),
        "first": " ".join(data[i * size : (i + 1) * size][::-1].hex() for i in range(min(n, 8))),
        "sha256": hashlib.sha256(data).hexdigest(),
    }


def main() -> None:
    chance = random.Random(int(sys.argv[1]))
    names = sys.argv[3:] or ["uniform_", "randint", "bernoulli_", "native_dropout"]
    card = torch.cuda.get_device_properties(0)
    tmax = 256 * card.multi_processor_count * (card.max_threads_per_multi_processor // 256)
    cases = ",\n  ".join(json.dumps(record(chance.choice(names), chance)) for _ in range(int(sys.argv[2])))
    print(f'{{"tmax": {tmax}, "cases": [\n  {cases}\n]}}')


if __name__ == "__main__":
    main()
