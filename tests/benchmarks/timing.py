"""Timing for benchmarks on a machine that is doing other things too."""

import gc
import os
import platform
import statistics
import time
from collections.abc import Callable, Mapping

Case = Callable[[], Callable[[], object]]
"""Prepares a round, untimed, and returns the call to time."""


def ready(call: Callable[[], object]) -> Case:
    """A case that needs no preparing."""
    return lambda: call


def medians(
    cases: Mapping[str, Case], rounds: int = 9, clock: Callable[[], float] = time.perf_counter
) -> dict[str, float]:
    """Each case's median seconds. Cases take turns, so that a busy spell slows all alike; a first round warms up."""
    seconds: dict[str, list[float]] = {name: [] for name in cases}
    for _ in range(rounds + 1):
        for name, prepare in cases.items():
            gc.collect()  # no case pays for another's garbage
            call = prepare()
            started = clock()
            call()
            seconds[name].append(clock() - started)
    return {name: statistics.median(times[1:]) for name, times in seconds.items()}


def machine() -> str:
    return f"Python {platform.python_version()}, {platform.system()} {platform.machine()}, {os.cpu_count()} cores"
