"""Benchmarks 20 EM iterations against `GaussianMixture`, from the same initialization."""

import warnings

import numpy as np
from sklearn.mixture import GaussianMixture

from asciikmeans import record
from tests.benchmarks.timing import print_header, print_row, time_interleaved

COVARIANCE_TYPES = {"full": "full", "diagonal": "diag", "spherical": "spherical"}


def benchmark_case(points, k, covariance_type):
    dimensions = points.shape[1]
    precision = {"full": np.eye(dimensions), "diagonal": np.ones(dimensions), "spherical": 1.0}[
        covariance_type
    ]
    initialization = {
        "weights_init": [1 / k] * k,
        "means_init": points[:k],
        "precisions_init": np.array([precision] * k),
    }
    options = {
        "algorithm": "gmm",
        "covariance": covariance_type,
        "variance": 1,
        "init": points[:k],
        "max_iter": 20,
    }
    iteration_count = record(points, k, **options)[-1].iteration
    peer = GaussianMixture(
        k,
        covariance_type=COVARIANCE_TYPES[covariance_type],
        tol=0,
        max_iter=iteration_count,
        init_params="random_from_data",
        **initialization,
    )
    our_seconds, peer_seconds = time_interleaved(
        lambda: len(record(points, k, **options)), lambda: peer.fit(points)
    )
    print_row(
        f"{len(points):,} x {dimensions}",
        k,
        covariance_type,
        f"{our_seconds:.3f}",
        f"{peer_seconds:.3f}",
        f"{peer_seconds / our_seconds:.2f}x",
    )


def run_benchmark(options):
    warnings.simplefilter("ignore")
    rng = np.random.default_rng(options.seed)
    print_header("points", "k", "covariance", "ours (s)", "peer (s)", "speed")
    for point_count, dimensions, k in [
        (100_000, 2, 3),
        (100_000, 2, 10),
        (1000, 2, 3),
        (20_000, 16, 5),
    ]:
        points = rng.normal(size=(point_count, dimensions)) + 2 * rng.integers(
            k, size=(point_count, 1)
        )
        for covariance_type in COVARIANCE_TYPES:
            benchmark_case(points, k, covariance_type)
