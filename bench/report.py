"""Sort the benchmarks' lines by the worst gap, and draw the manual's plots.

    python bench/report.py RESULTS.csv... [--plot GROUP FILE.svg]

The aim is twice the fastest peer, or the write limit if that is less. Against the library's own
other ways, it is to be level.
"""

import argparse
import csv
from collections import defaultdict
from pathlib import Path

Rates = dict[str, float]
OWN = ("limit", "plain_fill", "scalar_draws", "uncached")


def read(paths: list[Path]) -> dict[tuple[str, str], Rates]:
    cases: dict[tuple[str, str], Rates] = defaultdict(dict)
    for path in paths:
        for group, case, side, rate in csv.reader(path.read_text().splitlines()):
            cases[group, case][side] = float(rate)
    return cases


def fastest_peer(rates: Rates) -> str | None:
    peers = [side for side in rates if not side.startswith("tandem") and side not in OWN]
    return max(peers, key=rates.__getitem__, default=None)


def aim(rates: Rates) -> tuple[float, str] | None:
    aims = [(rates[side], side) for side in OWN if side in rates]
    if peer := fastest_peer(rates):
        aims.append((2 * rates[peer], f"2 x {peer}"))
    return min(aims, default=None)


def print_gaps(cases: dict[tuple[str, str], Rates]) -> None:
    rows = []
    for (group, case), rates in cases.items():
        if target := aim(rates):
            ours = [side for side in rates if side.startswith("tandem")]
            rows += [(rates[side] / target[0], f"{group}: {case}", side, rates[side], target[1]) for side in ours]
    print(f"{'of aim':>6}  {'case':62}{'side':15}{'rate':>9}  aim")
    for share, case, side, rate, source in sorted(rows):
        print(f"{share:6.0%}  {case:62}{side:15}{rate:9.4g}  {source}")


def plot(cases: dict[tuple[str, str], Rates], group: str, path: str) -> None:
    import matplotlib.pyplot as plt

    chosen = {
        case: rates
        for (own, case), rates in cases.items()
        if own == group and case.startswith("standard") and fastest_peer(rates)
    }
    plt.rcParams.update({"svg.fonttype": "none", "svg.hashsalt": "tandem"})
    figure, axes = plt.subplots(figsize=(8, 1 + 0.55 * len(chosen)), layout="constrained")
    bars = {
        "Tandem8x32": [rates["tandem"] for rates in chosen.values()],
        "our Philox": [rates["tandem_philox"] for rates in chosen.values()],
        "the peer's Philox": [
            next(v for k, v in rates.items() if k in ("mkl_philox", "curand_philox")) for rates in chosen.values()
        ],
        "the peer's fastest engine": [rates[fastest_peer(rates) or ""] for rates in chosen.values()],
    }
    for i, (label, color) in enumerate(zip(bars, ("#0b5394", "#6fa8dc", "#bbbbbb", "#666666"), strict=True)):
        axes.barh([row + 0.2 * (i - 1.5) for row in range(len(chosen))], bars[label], 0.2, label=label, color=color)
    if limit := next(iter(chosen.values())).get("limit"):
        axes.axvline(limit, color="black", linestyle=":", label="only storing")
    axes.set_yticks(range(len(chosen)), list(chosen))
    axes.invert_yaxis()
    axes.set(xlabel="GB/s written", title=group)
    figure.legend(loc="outside right center", frameon=False)
    figure.savefig(path, metadata={"Date": None, "Creator": None})


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("results", type=Path, nargs="+")
    parser.add_argument("--plot", nargs=2, metavar=("GROUP", "FILE"))
    arguments = parser.parse_args()
    cases = read(arguments.results)
    if arguments.plot:
        plot(cases, *arguments.plot)
    else:
        print_gaps(cases)


if __name__ == "__main__":
    main()
