"""Benchmarks the default mixture and medoid searches against scikit-learn and kmedoids."""

from statistics import geometric_mean

import numpy as np
from kmedoids import fasterpam
from sklearn.datasets import load_iris, load_wine, make_blobs
from sklearn.metrics import pairwise_distances
from sklearn.mixture import GaussianMixture

from asciikmeans import best
from tests.benchmarks.timing import print_header, print_row, time_interleaved
from tests.support.drivers import get_cli_output

MIXTURE_SHAPES = [(500, 2, 3), (2000, 4, 5), (10_000, 2, 8), (10_000, 10, 5), (100_000, 2, 8)]
MEDOID_SHAPES = [(300, 2, 4), (1500, 2, 8), (1800, 16, 10), (4000, 4, 6), (8000, 2, 15)]


def generate_cases(shapes, seed):
    rng = np.random.default_rng(seed)
    for point_count, dimensions, k in shapes:
        for kind, std in (("blobs", 1), ("overlapping", 2.5), ("tilted", 1)):
            options = {"centers": k, "cluster_std": std, "random_state": rng.integers(10**6)}
            points, labels = make_blobs(point_count, dimensions, **options)
            if kind == "tilted":
                centers = np.array([points[labels == j].mean(axis=0) for j in range(k)])[labels]
                shears = rng.normal(size=(k, dimensions, dimensions))[labels]
                points = centers + np.matvec(shears, points - centers)
            yield kind, points, k


def compare_searches(cases, seeds, fit_ours, fit_peer, compare_losses, loss_heading):
    """Print the times of both `fit` functions, which return a loss, and the worst comparison."""
    print_header("data", "size", "k", "ours (ms)", "peer (ms)", "speed", loss_heading)
    speedups = []
    for kind, points, k in cases:
        losses = {fit_ours: [], fit_peer: []}
        actions = (
            lambda fit=fit, points=points, k=k, results=results: results.extend(
                fit(points, k, seed) for seed in seeds
            )
            for fit, results in losses.items()
        )
        times = np.array(time_interleaved(*actions, rounds=1)) / len(seeds)
        speedups.append(times[1] / times[0])
        worst = compare_losses(*map(np.array, losses.values())).max()
        size, milliseconds = "{:,} x {}".format(*points.shape), (f"{1000 * t:.1f}" for t in times)
        print_row(kind, size, k, *milliseconds, f"{speedups[-1]:.2f}x", f"{worst:+.4f}")
    print(f"\nGeometric mean {geometric_mean(speedups):.2f}x, least {min(speedups):.2f}x\n")


def fit_our_mixture(points, k, seed):
    return best(points, k, seed=seed, algorithm="gmm")[-1].objective / len(points)


def fit_peer_mixture(points, k, seed):
    return -GaussianMixture(k, n_init=10, random_state=seed).fit(points).score(points)


def fit_our_medoids(points, k, seed):
    return best(points, k, seed=seed, center="medoid")[-1].objective


def fit_peer_medoids(points, k, seed):
    return fasterpam(pairwise_distances(points), k, random_state=seed).loss


def compare_mixture_elbow(seed):
    points, _ = make_blobs(2000, centers=5, random_state=seed)
    np.savetxt("mixture.csv", points, delimiter=",")
    our_seconds, peer_seconds = time_interleaved(
        lambda: get_cli_output("elbow mixture.csv --algorithm gmm --max-k 10"),
        lambda: [GaussianMixture(k, n_init=10).fit(points).bic(points) for k in range(1, 11)],
    )
    print(f"elbow, k to 10: {our_seconds:.2f} s, {peer_seconds / our_seconds:.2f}x\n")


def run_benchmark(options):
    seeds, real_cases = (
        range(3 * options.seed, 3 * options.seed + 3),
        [("iris", load_iris().data, 3)],
    )
    real_cases.append(("wine", load_wine().data[:, :10], 3))
    for fit in (fit_our_mixture, fit_peer_mixture, fit_our_medoids, fit_peer_medoids):
        fit(real_cases[0][1], 3, 0)  # exclude the imports
    compare_searches(
        [*real_cases, *generate_cases(MIXTURE_SHAPES, options.seed)],
        seeds,
        fit_our_mixture,
        fit_peer_mixture,
        np.subtract,
        "worst log-likelihood deficit per point",
    )
    compare_mixture_elbow(options.seed)
    compare_searches(
        generate_cases(MEDOID_SHAPES, options.seed),
        seeds,
        fit_our_medoids,
        fit_peer_medoids,
        lambda ours, peers: ours / peers - 1,
        "worst relative excess loss",
    )
