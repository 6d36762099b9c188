"""Timing and table-printing helpers for the benchmarks."""

import statistics
import time


def measure_seconds(action):
    start_time = time.perf_counter()
    action()
    return time.perf_counter() - start_time


def time_interleaved(*actions, rounds=3):
    """Return the median seconds of each of `actions`, interleaved so that noise affects all."""
    times = []
    for _ in range(rounds):
        times.append([])
        for action in actions:
            # Worker threads of the previous action busy-wait briefly after it returns.
            time.sleep(0.15)
            times[-1].append(measure_seconds(action))
    return [statistics.median(column) for column in zip(*times, strict=True)]


def measure_medians(*timers, rounds=11):
    """Return the median result of each of `timers`, which return their own elapsed time."""
    times = [[timer() for timer in timers] for _ in range(rounds)]
    return [statistics.median(column) for column in zip(*times, strict=True)]


def print_header(*names):
    print_row(*names)
    print_row(*["---"] * len(names))


def print_row(*cells):
    print("|", " | ".join(map(str, cells)), "|", flush=True)
