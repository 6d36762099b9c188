"""Benchmarks mini-batch, bisecting, cosine, text, linkage and the gap statistic beside peers."""

import json
from functools import partial
from pathlib import Path

import numpy as np
from scipy.cluster.hierarchy import fcluster, linkage
from sklearn.cluster import BisectingKMeans, KMeans, MiniBatchKMeans
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.preprocessing import normalize

from asciikmeans import best, record
from tests.benchmarks.timing import print_header, print_row, time_interleaved
from tests.support.drivers import compute_run, get_cli_output

K = 8


def generate_blobs(rng, point_count, column_count):
    centers = rng.random((K, column_count)) * 40 / column_count**0.5
    return centers[rng.integers(K, size=point_count)] + rng.normal(size=(point_count, column_count))


def print_comparison(name, size, ours, peer, rounds=3):
    """Time two functions that take a seed and return a score, and print their ratios."""
    scores = [], []
    our_seconds, peer_seconds = time_interleaved(
        lambda: scores[0].append(ours(len(scores[0]))),
        lambda: scores[1].append(peer(len(scores[1]))),
        rounds=rounds,
    )
    ratios = f"{peer_seconds / our_seconds:.2f}x", f"{np.mean(scores[0]) / np.mean(scores[1]):.3f}"
    print_row(name, size, f"{our_seconds:.3f}", f"{peer_seconds:.3f}", *ratios)


def compute_peer_gap(points, seed):
    rng, centered = np.random.default_rng(seed), points - points.mean(axis=0)
    extents = np.ptp(centered @ np.linalg.svd(centered, full_matrices=False).Vh.T, axis=0)
    log_sses = [
        [np.log(KMeans(k, n_init=10, random_state=seed).fit(data).inertia_) for k in range(1, 11)]
        for data in [points, *(rng.random(points.shape) * extents for _ in range(20))]
    ]
    return (np.mean(log_sses[1:], axis=0) - log_sses[0]).max()


def compute_our_gap(points, seed):
    np.savetxt("gap.csv", points, delimiter=",")
    result = json.loads(get_cli_output(f"elbow gap.csv --gap --max-k 10 --seed {seed} --json"))
    return max(entry["gap"] for entry in result["curve"])


def compare_algorithm(points, name, peer_class):
    print_comparison(
        name,
        "{:,} x {}".format(*points.shape),
        lambda seed: record(points, K, algorithm=name, seed=seed)[-1].sse,
        lambda seed: peer_class(K, random_state=seed).fit(points).inertia_,
        rounds=7,
    )


def compute_cosine_objective(unit_vectors, labels):
    sums = np.eye(labels.max() + 1)[labels].T @ unit_vectors
    return len(labels) - np.linalg.norm(sums, axis=1).sum()


def compare_cosine(points):
    def fit_peer(seed):
        unit_vectors = normalize(points)
        labels = KMeans(K, n_init=10, random_state=seed).fit_predict(unit_vectors)
        return compute_cosine_objective(unit_vectors, labels)

    def fit_ours(seed):
        return best(points, K, metric="cosine", seed=seed)[-1].objective

    print_comparison("cosine", "{:,} x {}".format(*points.shape), fit_ours, fit_peer)


def write_documents(rng, document_count):
    """Write documents on `K` topics to text.csv, and return them."""
    frequencies = 1 / np.arange(1, 301)
    words = rng.choice(300, (document_count, 40), p=frequencies / frequencies.sum())
    words[:, :15] += 300 * rng.integers(1, K + 1, (document_count, 1))
    texts = [" ".join(f"w{word}" for word in row) for row in words.tolist()]
    Path("text.csv").write_text("\n".join(["text", *texts]))
    return texts


def compare_text(rng, document_count):
    texts = write_documents(rng, document_count)

    def fit_peer(seed):
        vectors = TfidfVectorizer(max_features=2000).fit_transform(texts)
        labels = KMeans(K, n_init=10, random_state=seed).fit_predict(vectors)
        return compute_cosine_objective(vectors, labels)

    def fit_ours(seed):
        return compute_run("text.csv", text="text", k=K, seed=seed)[-1].objective

    print_comparison("text", f"{document_count:,} documents", fit_ours, fit_peer)


def compare_linkage(points):
    def fit_peer(seed):
        merges = linkage(points + seed, "ward")
        fcluster(merges, K, "maxclust")
        return merges[-1, 2]

    def fit_ours(seed):  # the offset avoids our cache
        return record(points + seed, K, algorithm="agglomerative")[-1].model.heights[-1]

    print_comparison("Ward linkage", f"{len(points):,} x 2", fit_ours, fit_peer)


def run_benchmark(options):
    rng = np.random.default_rng(options.seed)
    print_header("feature", "size", "ours (s)", "peer (s)", "speed", "result over the peer's")
    for shape in (20_000, 2), (200_000, 2), (20_000, 32), (200_000, 32):
        points = generate_blobs(rng, *shape)
        compare_algorithm(points, "minibatch", MiniBatchKMeans)
        compare_algorithm(points, "bisecting", BisectingKMeans)
        compare_cosine(points)
    for point_count in 500, 5000:
        compare_linkage(generate_blobs(rng, point_count, 2))
    for point_count in 1000, 10_000:
        compare_text(rng, point_count)
        points = generate_blobs(rng, point_count, 2)
        ours, peer = partial(compute_our_gap, points), partial(compute_peer_gap, points)
        print_comparison("gap statistic", f"{point_count:,} x 2", ours, peer, rounds=1)
