"""Benchmarks each Python call at two sizes, and the estimator beside scikit-learn's."""

from functools import partial

import numpy as np
import sklearn.cluster
from matplotlib.figure import Figure

from asciikmeans import KMeans, best, elbow, load_data
from tests.benchmarks.timing import measure_seconds, print_header, print_row
from tests.benchmarks.variants import K, generate_blobs, print_comparison

SIZES = 1000, 100_000


def draw_plot(result):
    result.plot(ax=Figure().subplots()).figure.savefig("plot.png")


def time_calls(points):
    np.savetxt("data.csv", points, "%.5f", ",")
    run, curve = best(points, K, seed=1), elbow(points, max_k=10)
    model = KMeans(K).fit(points)
    len(run)
    calls = {
        "load_data": lambda: load_data("data.csv"),
        "best, standardized": lambda: best(points, K, standardize=True).sse,
        "elbow": lambda: elbow(points, max_k=10),
        "run.silhouette": lambda: run.silhouette,
        "run.predict": lambda: run.predict(points),
        "run.plot, saved": lambda: draw_plot(run),
        "elbow.plot, saved": lambda: draw_plot(curve),
        "displaying a run": run._repr_html_,
        "displaying an elbow": curve._repr_html_,
        "KMeans.predict": lambda: model.predict(points),
        "KMeans.run_": lambda: len(model.run_),
    }
    return {name: measure_seconds(call) for name, call in calls.items()}


def compare_estimators(name, points):
    def fit_estimator(estimator, seed):
        return estimator(K, n_init=10, random_state=seed).fit(points).inertia_

    ours, peer = (partial(fit_estimator, item) for item in (KMeans, sklearn.cluster.KMeans))
    print_comparison(name, "{:,} x {}".format(*points.shape), ours, peer, rounds=5)


def run_benchmark(options):
    rng = np.random.default_rng(options.seed)
    time_calls(generate_blobs(rng, 100, 2))  # imports
    columns = [time_calls(generate_blobs(rng, size, 2)) for size in SIZES]
    print_header("call", *(f"{size:,} rows (ms)" for size in SIZES))
    for name in columns[0]:
        print_row(name, *(f"{column[name] * 1000:,.1f}" for column in columns))
    print()
    print_header("data", "size", "ours (s)", "peer (s)", "speed", "inertia over the peer's")
    for size in SIZES:
        for column_count in 2, 16:
            compare_estimators("blobs", generate_blobs(rng, size, column_count))
        compare_estimators("uniform", rng.random((size, 2)))
