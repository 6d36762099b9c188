"""Benchmarks `best()`, against `KMeans(n_init=10)`, faiss and breathing k-means."""

from statistics import geometric_mean

import faiss
import numpy as np
from bkmeans import BKMeans
from sklearn.cluster import KMeans
from sklearn.datasets import load_digits, load_sample_image, load_wine, make_blobs

from asciikmeans import best
from tests.benchmarks.timing import print_header, print_row, time_interleaved

SIPU_CLUSTER_COUNTS = {"s1": 15, "s2": 15, "s3": 15, "s4": 15, "a1": 20, "a2": 35, "a3": 50}
SIPU_CLUSTER_COUNTS |= {"unbalance": 8, "d31": 31}
SHAPES = [(300, 2, 5), (300, 8, 3), (1000, 4, 8), (3000, 2, 15), (5000, 16, 10), (20_000, 3, 6)]
SHAPES += [(20_000, 64, 10), (100_000, 6, 8), (300_000, 2, 10)]


def generate_cases(seed):
    rng = np.random.default_rng(seed)
    for point_count, dimensions, k in SHAPES:
        for kind, cluster_std in (("blobs", 1), ("overlapping", 3)):
            points, _ = make_blobs(
                point_count,
                dimensions,
                centers=k,
                cluster_std=cluster_std,
                random_state=rng.integers(10**6),
            )
            yield kind, points, k
        yield "uniform", rng.random((point_count, dimensions)), k
        yield "skewed", rng.lognormal(0, 1.5, (point_count, dimensions)), k
    yield "wine", load_wine().data, 3
    yield "digits", load_digits().data, 10
    enlarged_digits = load_digits().images.repeat(4, axis=1).repeat(4, axis=2)[:, 2:-2, 2:-2]
    rows = enlarged_digits.reshape(-1, 784)[rng.integers(1797, size=5000)]
    yield "noisy digits", rows + rng.normal(0, 2, rows.shape), 10
    yield "photograph", load_sample_image("china.jpg").reshape(-1, 3).astype(float), 16


def fit_ours(points, k, seed):
    return best(points, k, seed=seed)[-1].sse


def fit_scikit_learn(points, k, seed):
    return KMeans(k, n_init=10, random_state=seed).fit(points).inertia_


def fit_faiss(points, k, seed):
    points = np.ascontiguousarray(points, np.float32)
    model = faiss.Kmeans(points.shape[1], k, nredo=10, seed=seed, min_points_per_centroid=1)
    model.train(points)
    return float(model.assign(points)[0].sum(dtype=float))


def fit_bkmeans(points, k, seed):
    return BKMeans(n_clusters=k, random_state=seed).fit(points).inertia_


def benchmark_case(points, k, seeds, *peers):
    """Return the seconds per run and the SSE for each seed: ours first, then each of `peers`."""
    sses = {fit: [] for fit in (fit_ours, *peers)}
    actions = (
        lambda fit=fit: sses[fit].extend(fit(points, k, seed) for seed in seeds) for fit in sses
    )
    return np.array(time_interleaved(*actions, rounds=1)) / len(seeds), np.array([*sses.values()])


def compare_with_peers(seed):
    print_header(
        "data",
        "size",
        "k",
        "ours (ms)",
        "scikit-learn",
        "worst SSE ratio",
        "faiss",
        "worst SSE ratio",
    )
    benchmark_case(load_wine().data, 3, [0], fit_scikit_learn, fit_faiss)  # exclude the imports
    speedups, sse_ratios = [], []
    for kind, points, k in generate_cases(seed):
        seeds = range(10 * seed, 10 * seed + (10 if points.size < 100_000 else 3))
        times, sses = benchmark_case(points, k, seeds, fit_scikit_learn, fit_faiss)
        speedups.append(times[1:] / times[0])
        sse_ratios.append(sses[0] / sses[1:])
        results = zip(speedups[-1], sse_ratios[-1].max(axis=1), strict=True)
        cells = (text for speed, ratio in results for text in (f"{speed:.2f}x", f"{ratio:.4f}"))
        print_row(kind, "{:,} x {}".format(*points.shape), k, f"{1000 * times[0]:.1f}", *cells)
    for name, speeds, ratios in zip(
        ("scikit-learn", "faiss"), np.transpose(speedups), np.hstack(sse_ratios), strict=True
    ):
        print(
            f"\n{name}: geometric mean {geometric_mean(speeds):.2f}x, least {min(speeds):.2f}x; "
            f"of {len(ratios)} SSEs, {sum(ratios < 0.999)} are 0.1% under the peer's "
            f"and {sum(ratios > 1.001)} over it, the worst at {ratios.max():.4f}\n"
        )


def compare_with_bkmeans(seed, directory):
    print_header(
        "set", "k", "ours (ms)", "bkmeans (ms)", "ours within 0.1% of the lowest", "bkmeans"
    )
    total_seconds = 0
    for index, (name, k) in enumerate(SIPU_CLUSTER_COUNTS.items()):
        if directory:
            points = np.loadtxt(directory / f"{name}.data.gz")
        else:
            name = f"blobs {index + 1}"
            points, _ = make_blobs(5000, centers=k, center_box=(0, 50), random_state=index)
        times, sses = benchmark_case(points, k, range(10 * seed, 10 * seed + 10), fit_bkmeans)
        print_row(
            name,
            k,
            *(f"{1000 * seconds:.1f}" for seconds in times),
            *(sses <= sses.min() * 1.001).sum(axis=1),
        )
        total_seconds += times
    print(f"\nIn all: {total_seconds[1] / total_seconds[0]:.2f}x")


def run_benchmark(options):
    compare_with_peers(options.seed)
    compare_with_bkmeans(options.seed, options.sets)
