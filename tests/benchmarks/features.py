"""Benchmarks the remaining features at two sizes, a factor of ten apart, to show scaling."""

import shutil
import subprocess
import sys
from pathlib import Path
from statistics import median

import numpy as np
from PIL import Image
from sklearn.datasets import load_sample_image

from asciikmeans import best, kmeans, load, record, render, restarts, save, textbook
from asciikmeans.engine.initialization import INITIALIZERS
from asciikmeans.exporters.formats import EXPORT_FORMATS
from asciikmeans.figures.display import OVERLAYS, DisplayOptions
from tests.benchmarks.timing import measure_seconds, print_header, print_row
from tests.support.drivers import PlayerDriver
from tests.support.terminal import PROGRAM_COMMAND

SIZES = 10_000, 100_000
SCIKIT_LEARN_ELBOW = """import numpy
from sklearn.cluster import KMeans
from sklearn.metrics import silhouette_score
points = numpy.loadtxt("data.csv", delimiter=",", skiprows=1)
for k in range(1, 11):
    labels = KMeans(k, n_init=10).fit_predict(points)
    k > 1 and silhouette_score(points, labels, sample_size=5000)"""


def time_command(line):
    return measure_seconds(
        lambda: subprocess.run([*PROGRAM_COMMAND, *line.split()], capture_output=True, check=True)
    )


def measure_peak_megabytes(line):
    # Use a small intermediate process, because a child inherits its parent's peak RSS.
    script = "import resource, subprocess, sys; subprocess.run(sys.argv[1:], capture_output=True);"
    script += "print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"
    kilobytes = subprocess.check_output(
        [sys.executable, "-c", script, *PROGRAM_COMMAND, *line.split()]
    )
    return int(kilobytes) * 1024 / 1e6


def iter_api_timings(points, k):
    for init in INITIALIZERS:
        states = kmeans(points, k, init=init, seed=1)
        yield (
            f"start: {init}",
            measure_seconds(lambda s=states: next(x for x in s if x.phase == "assign")),
        )
    for metric in ("euclidean", "manhattan"):
        run = record(points, k, seed=1, metric=metric)
        yield f"an iteration, {metric}", measure_seconds(run.__len__) / run[-1].iteration
    yield "best()", measure_seconds(lambda: best(points, k, seed=1)[-1])
    yield "predict()", measure_seconds(lambda: run.predict(points))
    yield "a mixture", measure_seconds(lambda: record(points, k, seed=1, algorithm="gmm")[-1])
    subset = points[: len(points) // 5]
    yield (
        "medoids, of a fifth",
        measure_seconds(lambda: record(subset, k, seed=1, center="medoid")[-1]),
    )
    yield "a notebook's stepper", measure_seconds(run._repr_html_)
    yield "restarts()", measure_seconds(lambda: restarts(points, k, seed=1))
    yield "render()", measure_seconds(lambda: render(points, run[-1]))
    yield "save()", measure_seconds(lambda: save(run, "run.json", force=True))
    yield "load()", measure_seconds(lambda: load("run.json"))


def iter_command_timings(k):
    single_run_arguments = f"data.csv -k {k} --seed 1 --restarts 1"
    for line in (
        f"print {single_run_arguments}",
        f"print {single_run_arguments} --rescue --json",
        "replay run.json",
    ):
        yield line.replace(single_run_arguments, "FILE"), time_command(line)
    for options in ("", "--restarts 10", "--metric manhattan", "--algorithm gmm", "--code own.py"):
        yield (
            f"print FILE --json {options}",
            time_command(f"print data.csv -k {k} --seed 1 --json {options}"),
        )
    for suffix in [suffix for suffix in EXPORT_FORMATS if suffix != ".md"]:
        yield (
            f"export FILE -o {suffix}",
            time_command(f"export {single_run_arguments} -o out{suffix} --force"),
        )
    yield "elbow FILE --max-k 10", time_command("elbow data.csv --seed 1 --max-k 10")
    peer = [sys.executable, "-c", SCIKIT_LEARN_ELBOW]
    yield "the same in scikit-learn", measure_seconds(lambda: subprocess.run(peer, check=True))


def iter_image_timings(point_count):
    """Yield (name, seconds) for 120 * `point_count` pixels and a worksheet per 3,000 points."""
    width = int((point_count * 120 * 4 / 3) ** 0.5)
    Image.fromarray(load_sample_image("china.jpg")).resize((width, width * 3 // 4)).save("a.jpg")
    yield (
        "quantize -k 16: 1.2 and 12 megapixels",
        time_command("quantize a.jpg -k 16 -o a.png --force"),
    )
    yield "export IMAGE -o .html", time_command("export a.jpg -k 6 -o a.html --force")
    copies = f"--copies {point_count // 3000}"
    yield "worksheets: 3 and 33", time_command(f"export exercise {copies} -o sheets.pdf --force")


def iter_player_timings(k):
    def create_driver(*overlays):
        return PlayerDriver(
            "data.csv", (200, 50), DisplayOptions(frozenset(overlays)), k=k, restarts=1
        )

    def time_keys(driver, keys):
        return measure_seconds(lambda: driver.press_keys(keys).frame.to_segment_rows())

    for overlay in OVERLAYS:
        driver = create_driver(overlay)
        yield f"a frame with {overlay}", median(time_keys(driver, "right") for _ in range(k + 8))
    driver = create_driver().press_keys("down")
    for name, keys in {"inspect": "i", "ask": "g", "edit": "c tab x", "new start": "r"}.items():
        yield f"key: {name}", time_keys(driver, keys)
        driver.press_keys("escape home down")
    views = {"silhouette": "S", "restarts": "R", "side by side": "P", "profile": "B", "bowl": "U"}
    for name, keys in (views | {"a and b": "N", "elbow": "k", "table": "D"}).items():
        yield f"key: {name}, until complete", time_keys(driver, keys)
        driver.press_keys("escape")
    driver = PlayerDriver(
        "moons", (200, 50), points=len(driver.player.run.points), seed=1
    ).press_keys("end T")
    for name in ("the second", "the third", "the fourth"):
        yield f"truth: {name} method, until complete", time_keys(driver, "tab")


def run_benchmark(options):
    rng, k, columns = np.random.default_rng(options.seed), 8, []
    shutil.copy(textbook.__file__, "own.py")
    centers = rng.random((k, 2)) * 30
    for point_count in SIZES:
        points = centers[rng.integers(k, size=point_count)] + rng.normal(size=(point_count, 2))
        np.savetxt("data.csv", points, "%.5f", ",", header="a,b", comments="")
        times = (
            iter_api_timings(points, k),
            iter_command_timings(k),
            iter_image_timings(point_count),
            iter_player_timings(k),
        )
        columns.append({name: seconds for part in times for name, seconds in part})
    print_header("feature", *(f"{point_count:,} points (ms)" for point_count in SIZES))
    for name in columns[0]:
        print_row(name, *(f"{column[name] * 1000:,.1f}".removesuffix(".0") for column in columns))

    print()
    print_header("command", "seconds", "peak (MB)")
    lines = ["check own.py", "quantize a.jpg -k 16 -o a.png --force"]
    lines += ["quantize a.jpg -k 256 -o a.png --force"]
    lines += [f"lesson course -o course{suffix} --force" for suffix in (".html", ".pdf")]
    for line in lines + [f"export classic -o out{suffix} --force" for suffix in (".html", ".gif")]:
        print_row(line, f"{time_command(line):.2f}", f"{measure_peak_megabytes(line):.0f}")
    save(record(rng.random((100_000, 2)), 10, seed=1), "big.json")
    print(f"\nA saved run of 100,000 points, k=10: {Path('big.json').stat().st_size / 1e6:.1f} MB")
