"""What the Python benchmarks share. They print the lines of timing.hpp, in values a nanosecond."""

import math
import statistics
import time
from collections.abc import Callable
from typing import Any

Sides = dict[str, Callable[[], Any]]

ROW_LENGTHS = (1, 3, 4, 16, 128, 4096, 10**6)


def compare(group: str, name: str, values: int, sides: Sides, wait: Callable[[], Any] = lambda: None) -> None:
    def clock(run: Callable[[], Any], calls: int) -> float:
        wait()
        start = time.perf_counter()
        for _ in range(calls):
            run()
        wait()
        return (time.perf_counter() - start) / calls

    first = {side: min(clock(run, 1), clock(run, 1)) for side, run in sides.items()}
    rounds = 1 if max(first.values()) > 0.3 else 7
    times = [{side: clock(run, math.ceil(0.003 / first[side])) for side, run in sides.items()} for _ in range(rounds)]
    for side in sides:
        print(
            f"{group},{name},{side},{values * 1e-9 / statistics.median(each[side] for each in times):.5g}", flush=True
        )
