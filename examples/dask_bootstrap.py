"""A bootstrap over Dask's local cluster. Its answer does not depend on the workers or the chunking.

python dask_bootstrap.py WORKERS CHUNK
"""

import sys
from typing import Any

import numpy as np
import tandem_random
from distributed import Client

RESAMPLES = 1000


def medians(first: int, count: int, data: Any, rng: tandem_random.Generator) -> list[float]:
    """Resample `i` always takes child `i`, whichever task it falls to."""
    return [float(np.median(rng.split(i).choice(data, len(data)))) for i in range(first, min(first + count, RESAMPLES))]


def main(workers: int, chunk: int) -> None:
    rng = tandem_random.Generator(2027)
    data = rng.lognormal(size=501)
    with Client(n_workers=workers, threads_per_worker=1, host="127.0.0.1", dashboard_address=None) as client:
        tasks = client.map(medians, range(0, RESAMPLES, chunk), count=chunk, data=data, rng=rng)
        results = np.concatenate(client.gather(tasks))
    print("95% interval of the median:", np.quantile(results, [0.025, 0.975]).tolist(), "mean:", results.mean())


if __name__ == "__main__":
    main(int(sys.argv[1]), int(sys.argv[2]))
