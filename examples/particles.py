"""Particles that diffuse in a double well. Each one's path depends on its id, and not on where it is stored.

python particles.py PARTS

With more than one part, the particles are sorted by position before each step, and shared out anew, as the domains of a
parallel simulation would be. The hash of the trajectories stays the same.
"""

import hashlib
import sys

import numpy as np
import tandem_random
from numpy.typing import NDArray

COUNT, STEPS, DT = 10_000, 50, 0.01

Positions = NDArray[np.float64]
Ids = NDArray[np.int64]


def move(rng: tandem_random.Generator, step: int, ids: Ids, x: Positions) -> Positions:
    """One step of overdamped Langevin dynamics. The kick comes from the walk of this step and id."""
    kicks: Positions = rng.walks(step, ids).normal(scale=(2 * DT) ** 0.5, size=3)
    return x + (x - x * x * x) * DT + kicks


def main(parts: int) -> None:
    rng = tandem_random.Generator(2027)
    ids = np.arange(COUNT)
    x = rng.sub("start").split(ids).uniform(-1, 1, size=3)
    trajectories = hashlib.sha256()
    for step in range(STEPS):
        if parts > 1:
            by_position = np.argsort(x[:, step % 3])
            ids, x = ids[by_position], x[by_position]
        domains = zip(np.array_split(ids, parts), np.array_split(x, parts), strict=True)
        x = np.concatenate([move(rng, step, *domain) for domain in domains])
        trajectories.update(x[np.argsort(ids)].tobytes())
    print("trajectories:", trajectories.hexdigest()[:16], "spread:", round(float(x[np.argsort(ids)].std()), 3))


if __name__ == "__main__":
    main(int(sys.argv[1]))
