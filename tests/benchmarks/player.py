"""Benchmarks launch time, key latency, memory and idle CPU in a pseudo-terminal.

It reads /proc, so it requires Linux.
"""

import os
import re
import subprocess
import sys
import time
from pathlib import Path
from statistics import median, quantiles

import numpy as np

from tests.benchmarks.timing import measure_medians, print_header, print_row, time_interleaved
from tests.support.terminal import END, HOME, LEFT, PROGRAM_COMMAND, RIGHT, PseudoTerminal

EMPTY_APP = """import numpy
from textual.app import App
from textual.widgets import Static
class Empty(App):
    def compose(self):
        yield Static("step 0")
Empty().run()"""


def wait_for_bytes(terminal, expected):
    data = b""
    while expected not in data:
        data = data[-100:] + (chunk := terminal.read_output(60))
        assert chunk, f"{expected} never came"


def time_launch(*arguments, program=PROGRAM_COMMAND, until=b"step 0"):
    """Return the seconds from process start until the bytes `until` are output."""
    start_time = time.perf_counter()
    with PseudoTerminal(*arguments, size=(200, 50), program=program) as terminal:
        wait_for_bytes(terminal, until)
        return time.perf_counter() - start_time


def drain_output(terminal, idle_seconds):
    """Discard output until none has arrived for `idle_seconds`."""
    while terminal.read_output(idle_seconds):
        pass


def measure_key_latency(terminal, key):
    """Return the milliseconds from `key` to the frame's last byte, excluding any animation."""
    start_time = end_time = time.perf_counter()
    terminal.send_keys(key)
    timeout_seconds = 1.0
    while terminal.read_output(timeout_seconds):
        end_time, timeout_seconds = time.perf_counter(), 0.012
    drain_output(terminal, 0.08)
    return (end_time - start_time) * 1000


def read_cpu_seconds(terminal):
    fields = Path(f"/proc/{terminal.process.pid}/stat").read_text().split()
    return (int(fields[13]) + int(fields[14])) / os.sysconf("SC_CLK_TCK")


def benchmark_dataset(name, *arguments):
    with PseudoTerminal(*arguments, size=(200, 50)) as terminal:
        wait_for_bytes(terminal, b"step 0")
        drain_output(terminal, 0.05)
        startup_latencies = [measure_key_latency(terminal, key) for key in [RIGHT, LEFT] * 4]
        wait_for_bytes(terminal.send_keys(END), b"Converged")
        drain_output(terminal, 1.0)
        drain_output(terminal.send_keys(HOME), 0.2)
        forward_latencies = [
            latency for _ in range(30) if (latency := measure_key_latency(terminal, RIGHT))
        ]
        backward_latencies = [measure_key_latency(terminal, LEFT) for _ in forward_latencies]
        seek_latencies = [measure_key_latency(terminal, key) for key in [END, HOME] * 5]
        drain_output(terminal, 1.0)
        cpu_before = read_cpu_seconds(terminal)
        time.sleep(3)
        idle_cpu = read_cpu_seconds(terminal) - cpu_before
        status = Path(f"/proc/{terminal.process.pid}/status").read_text()
        peak_megabytes = int(re.search(r"VmHWM:\s+(\d+)", status)[1]) * 1024 / 1e6
    times = [
        f"{median(latencies):.1f}"
        for latencies in (startup_latencies, forward_latencies, backward_latencies, seek_latencies)
    ]
    p95_latency = quantiles(forward_latencies + backward_latencies, n=20)[-1]
    print_row(
        name,
        f"{time_launch(*arguments):.2f}",
        *times,
        f"{p95_latency:.1f}",
        f"{peak_megabytes:.0f}",
        f"{idle_cpu:.2f}",
    )


def run_benchmark(options):
    ours, empty = measure_medians(
        time_launch, lambda: time_launch("-c", EMPTY_APP, program=[sys.executable])
    )
    print_header("start", "ours (s)", "baseline (s)", "ratio")
    print_row(
        "first picture, against an empty app", f"{ours:.3f}", f"{empty:.3f}", f"{ours / empty:.2f}"
    )
    lesson, plain = measure_medians(
        lambda: time_launch("lesson", "course", until=b"scene 1"), time_launch
    )
    print_row(
        "lesson course, against a plain launch",
        f"{lesson:.3f}",
        f"{plain:.3f}",
        f"{lesson / plain:.2f}",
    )
    for arguments in (["print", "classic"], ["--help"]):
        commands = [*PROGRAM_COMMAND, *arguments], [sys.executable, "-c", "import numpy"]
        runs = (
            lambda command=command: subprocess.run(command, capture_output=True)
            for command in commands
        )
        ours, numpy = time_interleaved(*runs, rounds=15)
        print_row(
            f"{' '.join(arguments)}, against importing numpy",
            f"{ours:.3f}",
            f"{numpy:.3f}",
            f"{ours / numpy:.2f}",
        )

    print()
    keys = "key at once (ms)", "on (ms)", "back (ms)", "seek (ms)", "95th percentile (ms)"
    print_header("data", "step 0 (s)", *keys, "peak (MB)", "CPU in 3 s paused (s)")
    seed = "--seed", str(options.seed + 1)
    benchmark_dataset("classic", "classic")
    benchmark_dataset("photo", "photo", *seed)
    benchmark_dataset("digits", "digits", *seed)
    for name, count in [("blobs", 10_000), ("uniform", 10_000), ("uniform", 1_000_000)]:
        benchmark_dataset(
            f"{name} {count:,}, k=10", name, "--points", str(count), "-k", "10", *seed
        )
    points = np.random.default_rng(options.seed).normal(size=(1_000_000, 2))
    np.savetxt("big.csv", points, "%.5f", ",", header="a,b", comments="")
    benchmark_dataset("a CSV of 1,000,000, k=10", "big.csv", "-k", "10", *seed)
