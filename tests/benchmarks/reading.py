"""Benchmarks the time to first frame for a million CSV rows against `pandas.read_csv`."""

import subprocess
import sys

import numpy as np
import pandas as pd

from tests.benchmarks.player import time_launch
from tests.benchmarks.timing import measure_medians, measure_seconds, print_header, print_row

ROW_COUNT = 1_000_000


def generate_tables(seed):
    """Yield (name, table, `to_csv` options) for each kind of CSV file."""
    rng = np.random.default_rng(seed)
    groups = rng.integers(5, size=ROW_COUNT)
    numbers = pd.DataFrame(
        rng.normal(size=(ROW_COUNT, 2)) + 4 * groups[:, None], columns=["a", "b"]
    )
    numbers = numbers.round(4)
    named = numbers.assign(name=[f"item {n:x}" for n in rng.permutation(ROW_COUNT)])[
        ["name", "a", "b"]
    ]
    species = np.array(["ash", "beech", "elm", "oak", "yew"])[groups]
    yield "numbers", numbers, {}
    yield "names", named, {}
    yield "gaps", numbers.mask(rng.random((ROW_COUNT, 2)) < 0.02), {}
    yield "names and gaps", named.mask(rng.random((ROW_COUNT, 3)) < 0.01), {}
    yield "classes", numbers.assign(species=species), {}
    yield (
        "quoted names, NA",
        named.mask(rng.random((ROW_COUNT, 3)) < 0.01),
        {"quoting": 2, "na_rep": "NA"},
    )
    yield "names, decimal commas", named, {"sep": ";", "decimal": ","}


def run_benchmark(options):
    print_header("1,000,000 rows of", "ours (s)", "pandas (s)", "ratio")
    for name, table, write_options in generate_tables(options.seed):
        table.to_csv("big.csv", index=False, **write_options)
        read_options = {
            option: write_options[option]
            for option in ("sep", "decimal")
            if option in write_options
        }
        command = [
            sys.executable,
            "-c",
            f"import pandas; pandas.read_csv('big.csv', **{read_options})",
        ]
        our_seconds, peer_seconds = measure_medians(
            lambda: time_launch("big.csv", "-k", "5"),
            lambda command=command: measure_seconds(lambda: subprocess.run(command, check=True)),
            rounds=5,
        )
        print_row(
            name, f"{our_seconds:.2f}", f"{peer_seconds:.2f}", f"{our_seconds / peer_seconds:.2f}"
        )
