"""How every benchmark is timed."""

import statistics
import time
from collections.abc import Callable

REPEATS = 5


def rate(work: Callable[[], float]) -> float:
    """The median of what `work` counts per CPU-second, after one run to warm up and compile."""
    work()
    rates = []
    for _ in range(REPEATS):
        began = time.process_time()
        count = work()
        rates.append(count / (time.process_time() - began))
    return statistics.median(rates)


def show(name: str, value: float, unit: str) -> None:
    number = f"{value:,.0f}" if value >= 1_000 else f"{value:.3g}"
    print(f"{name:<52} {number:>12} {unit}", flush=True)
