"""Runs the selected benchmarks in a temporary directory and prints Markdown tables."""

import argparse
import compileall
import os
import tempfile
from pathlib import Path

import asciikmeans
from tests.benchmarks import (
    engine,
    features,
    interfaces,
    mixture,
    other_searches,
    player,
    python_api,
    reading,
    search,
    variants,
)

BENCHMARKS = {
    "engine": engine,
    "search": search,
    "other-searches": other_searches,
    "mixture": mixture,
    "variants": variants,
    "python": python_api,
    "player": player,
    "reading": reading,
    "features": features,
    "interfaces": interfaces,
}

parser = argparse.ArgumentParser(description="Measure speed, beside the peers.")
parser.add_argument("parts", nargs="*", help=f"any of {', '.join(BENCHMARKS)} (default: all)")
parser.add_argument("--seed", type=int, default=0, help="other data of the same kinds")
parser.add_argument(
    "--sets",
    type=lambda text: Path(text).resolve(),
    help="a directory with the SIPU sets (s1.data.gz and so on), for the search",
)
options = parser.parse_args()
# Compile the bytecode first, as pip does at installation.
compileall.compile_dir(Path(asciikmeans.__file__).parent, quiet=1)
with tempfile.TemporaryDirectory() as directory:
    os.chdir(directory)
    for name in options.parts or BENCHMARKS:
        print(f"\n## {name}\n", flush=True)
        BENCHMARKS[name].run_benchmark(options)
