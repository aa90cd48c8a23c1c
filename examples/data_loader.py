"""A PyTorch `DataLoader` whose batches depend on the step alone: not on the workers, or on a restart.

python data_loader.py WORKERS FIRST_STEP

The order of each epoch and the augmentation of each sample are keyed, so the only state to save is the step.
"""

import hashlib
import sys

import tandem_random
import torch
from torch.utils.data import DataLoader

SAMPLES, BATCH, EPOCHS = 100, 16, 2
STEPS_PER_EPOCH = -(-SAMPLES // BATCH)


class Batches:
    """Item `step` is that step's whole batch."""

    def __init__(self, images: torch.Tensor, rng: tandem_random.Generator) -> None:
        self.images, self.rng = images, rng

    def __getitem__(self, step: int) -> torch.Tensor:
        epoch, place = divmod(step, STEPS_PER_EPOCH)
        samples = self.rng.sub("order").split(epoch).order(SAMPLES)[place * BATCH : (place + 1) * BATCH]
        images = self.images[samples]

        each = self.rng.sub("augment").split(epoch).split(samples)  # a generator for each sample
        flips = torch.from_numpy(each.bernoulli(0.5, size=(1, 1)))
        noise: torch.Tensor = each.normal(scale=0.1, out=torch.empty_like(images))
        return torch.where(flips, images.flip(-1), images) + noise


def main(workers: int, first_step: int) -> None:
    rng = tandem_random.Generator(2027)
    images = rng.sub("images").random(out=torch.empty(SAMPLES, 8, 8))
    steps = range(first_step, EPOCHS * STEPS_PER_EPOCH)
    loader = DataLoader(Batches(images, rng), batch_size=None, sampler=steps, num_workers=workers)
    for step, batch in zip(steps, loader, strict=True):
        print(step, len(batch), hashlib.sha256(batch.numpy().tobytes()).hexdigest()[:16])


if __name__ == "__main__":
    main(int(sys.argv[1]), int(sys.argv[2]))
