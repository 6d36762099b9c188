"""Benchmarks the variants and the lesson tools through each interface, at two sizes."""

from pathlib import Path
from statistics import median

import numpy as np

from asciikmeans import best, load_data, save
from tests.benchmarks.features import time_command
from tests.benchmarks.timing import measure_seconds, print_header, print_row
from tests.benchmarks.variants import K, generate_blobs, write_documents
from tests.checker.right import NUMPY
from tests.support.drivers import PlayerDriver, create_lesson_driver

SCALES = 1, 10
WINDOW_SIZE = 200, 50
OPTIONS_BY_VARIANT = {
    "Mini-batch": {"algorithm": "minibatch"},
    "Bisecting": {"algorithm": "bisecting"},
    "Cosine": {"metric": "cosine"},
    "Agglomerative": {"algorithm": "agglomerative"},
    "Text": {"text": "text"},
}


def time_keys(driver, key, count):
    return [
        measure_seconds(lambda: driver.press_keys(key).frame.to_segment_rows())
        for _ in range(count)
    ]


def iter_variant_timings(rng, scale):
    np.savetxt("data.csv", generate_blobs(rng, 10_000 * scale, 2), "%.5f", ",")
    write_documents(rng, 1000 * scale)
    for name, options in OPTIONS_BY_VARIANT.items():
        path = "text.csv" if "text" in options else "data.csv"
        flags = " ".join(f"--{key} {value}" for key, value in options.items())
        yield f"{name}: print --json", time_command(f"print {path} -k {K} --seed 1 --json {flags}")
        data_options = options if "text" in options else {}
        run_options = {} if data_options else options
        yield (
            f"{name}: load_data and best",
            measure_seconds(
                lambda p=path, d=data_options, r=run_options: best(load_data(p, **d), K, **r)[-1]
            ),
        )
        driver = PlayerDriver(path, WINDOW_SIZE, k=K, **options)
        yield f"{name}: a key", median(time_keys(driver, "right", 15))
    yield "elbow --gap", time_command("elbow data.csv --gap --max-k 10 --seed 1")
    for k in 2, 3:
        save(best(load_data("data.csv"), k, seed=1), f"{k}.json", force=True)
    yield "replay of two runs, printed", time_command("replay 2.json 3.json")


def iter_lesson_timings(scale):
    include = '[[scene]]\ninclude = "intro"\n'
    Path("week.toml").write_text(f"version = 3\n{include * scale}")
    for suffix in ".toml", ".zip", ".html", ".pdf":
        yield f"lesson -o {suffix}", time_command(f"lesson week.toml -o copy{suffix} --force")
    yield "Open a zipped lesson", measure_seconds(lambda: create_lesson_driver("copy.zip"))
    seconds = time_keys(create_lesson_driver("copy.zip", WINDOW_SIZE), "space", 20)
    yield "A key in a lesson", median(seconds)
    yield "lesson --presenter, printed", time_command("lesson copy.zip --presenter")
    sheets = f"export exercise --copies {30 * scale} --ask kmeans++,silhouette"
    yield "Class sheets", time_command(f"{sheets} -o sheets.pdf --force")
    Path(f"class{scale}").mkdir()
    for index in range(3 * scale):
        Path(f"class{scale}/{index}.py").write_text(NUMPY)
    yield "check DIRECTORY", time_command(f"check class{scale} -o grades.csv --force")


def run_benchmark(options):
    rng = np.random.default_rng(options.seed)
    columns = [
        dict([*iter_variant_timings(rng, scale), *iter_lesson_timings(scale)]) for scale in SCALES
    ]
    print_header("feature", "usual size (ms)", "ten times that (ms)")
    for name in columns[0]:
        print_row(name, *(f"{column[name] * 1000:,.0f}" for column in columns))
