"""Benchmarks `kmeans()`, with every SSE read, against two peers from the same centroids."""

from itertools import product
from statistics import geometric_mean

import faiss
import numpy as np
import sklearn.cluster
from sklearn.datasets import make_blobs

from asciikmeans import kmeans
from tests.benchmarks.timing import print_header, print_row, time_interleaved

KINDS, K_VALUES = ["blobs", "uniform"], [5, 12, 30]
GROUPS = {
    "5,000 points": product(KINDS, [5000], [2], K_VALUES),
    "20,000 points": product(KINDS, [20_000], [2, 3], K_VALUES),
    "From 150,000 points": product(KINDS, [150_000, 600_000], [2, 3], K_VALUES),
    "8-D": product(KINDS, [20_000, 100_000], [8], K_VALUES),
    "64-D": product(KINDS, [20_000], [64], K_VALUES),
}


def benchmark_case(kind, point_count, dimensions, k, seed):
    """Print one case's row, and return the speedups over the fastest peer and scikit-learn."""
    rng = np.random.default_rng([seed, point_count, k])
    points = rng.random((point_count, dimensions))
    if kind == "blobs":
        points, _ = make_blobs(point_count, dimensions, centers=k, random_state=rng.integers(10**6))
    initial_centroids, results = points[rng.choice(point_count, k, replace=False)], {}

    def fit_ours():
        for state in kmeans(points, k, init=initial_centroids):
            results["sse"], results["ours"] = state.sse, state

    def fit_scikit_learn():
        estimator = sklearn.cluster.KMeans(
            k, init=initial_centroids, n_init=1, tol=0, max_iter=1000
        )
        results["scikit-learn"] = estimator.fit(points)

    def fit_faiss():
        # faiss has no convergence test, so it gets our iteration count, and all of the points.
        model = faiss.Kmeans(
            dimensions, k, niter=results["ours"].iteration, max_points_per_centroid=point_count
        )
        model.train(points, init_centroids=initial_centroids.astype(np.float32))

    our_seconds, *peer_seconds = time_interleaved(fit_ours, fit_scikit_learn, fit_faiss)
    labels_match = (results["ours"].labels == results["scikit-learn"].labels_).all()
    had_empty_cluster = not labels_match and any(
        state.empty for state in kmeans(points, k, init=initial_centroids)
    )
    verdict = "yes" if labels_match else "no: a cluster emptied" if had_empty_cluster else "NO"
    times = (f"{1000 * seconds:.1f}" for seconds in (our_seconds, *peer_seconds))
    size, speedup = f"{point_count:,} x {dimensions}", f"{min(peer_seconds) / our_seconds:.2f}x"
    print_row(kind, size, k, results["ours"].iteration, *times, speedup, verdict)
    return min(peer_seconds) / our_seconds, peer_seconds[0] / our_seconds


def run_benchmark(options):
    for title, cases in GROUPS.items():
        implementations = ["ours (ms)", "scikit-learn", "faiss"]
        print_header(
            "data",
            "size",
            "k",
            "iterations",
            *implementations,
            "against the fastest",
            "same labels",
        )
        ratios = np.array([benchmark_case(*case, options.seed) for case in cases])
        print()
        for peer, speedups in zip(["the fastest", "scikit-learn"], ratios.T, strict=True):
            mean, minimum = geometric_mean(speedups), min(speedups)
            print(f"{title}, against {peer}: geometric mean {mean:.2f}x, least {minimum:.2f}x\n")
