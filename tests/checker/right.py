"""Correct submissions in typical student styles, with the functions expected in each."""

NUMPY = """
import numpy as np

def assign(points, centroids):
    return ((points[:, None] - centroids) ** 2).sum(axis=2).argmin(axis=1)

def update(points, labels, centroids):
    new = np.array(centroids, dtype=float)
    for j in range(len(centroids)):
        members = points[labels == j]
        if len(members):
            new[j] = members.mean(axis=0)
    return new

def kmeans(points, k):
    centroids = points[np.random.choice(len(points), k, replace=False)]
    while True:
        labels = assign(points, centroids)
        new = update(points, labels, centroids)
        if np.allclose(new, centroids):
            return new, labels
        centroids = new
"""

PLAIN = """
import math, random

def distance(a, b):
    return math.sqrt(sum((x - y) ** 2 for x, y in zip(a, b)))

def assign_clusters(data, centers):
    clusters = [[] for _ in centers]
    for point in data:
        best, best_distance = 0, float("inf")
        for i, center in enumerate(centers):
            if distance(point, center) <= best_distance:
                best, best_distance = i, distance(point, center)
        clusters[best].append(point)
    return clusters

def update_centers(clusters):
    return [[sum(column) / len(group) for column in zip(*group)] for group in clusters]

def k_means(data, k):
    centers = random.sample(data, k)
    while True:
        clusters = assign_clusters(data, centers)
        new = update_centers(clusters)
        if new == centers:
            return clusters, centers
        centers = new
"""

ALL, STEPS = "assign update kmeans", "assign update"

RIGHT = {
    "numpy": (ALL, NUMPY),
    "plain Python, last tie wins": (ALL, PLAIN),
    "a course's names, ten rounds by default": (
        ALL,
        """
import numpy as np
import matplotlib.pyplot as plt
from utils import *

X = np.load("data/ex7_X.npy")

def find_closest_centroids(X, centroids):
    idx = np.zeros(X.shape[0], dtype=int)
    for i in range(X.shape[0]):
        idx[i] = np.argmin([np.linalg.norm(X[i] - c) for c in centroids])
    return idx

def compute_centroids(X, idx, K):
    centroids = np.zeros((K, X.shape[1]))
    for k in range(K):
        centroids[k] = np.mean(X[idx == k], axis=0)
    return centroids

def kMeans_init_centroids(X, K):
    return X[np.random.permutation(len(X))[:K]]

def run_kMeans(X, initial_centroids, max_iters=10, plot_progress=False):
    centroids = initial_centroids
    fig, ax = plt.subplots()
    for i in range(max_iters):
        print("iteration", i)
        idx = find_closest_centroids(X, centroids)
        centroids = compute_centroids(X, idx, len(centroids))
    plt.show()
    return centroids, idx

K = int(input("How many? "))
run_kMeans(X, kMeans_init_centroids(X, K))
""",
    ),
    "camelCase, numbered from 1, in a column of floats": (
        STEPS,
        """
import numpy as np

def findClosestCentroids(X, centroids):
    idx = np.zeros((X.shape[0], 1))
    for i in range(X.shape[0]):
        idx[i] = np.argmin(np.sum((X[i] - centroids) ** 2, axis=1)) + 1
    return idx

def computeCentroids(X, idx, K):
    sums, counts = np.zeros((K, X.shape[1])), np.zeros((K, 1))
    for i in range(X.shape[0]):
        sums[int(idx[i, 0]) - 1] += X[i]
        counts[int(idx[i, 0]) - 1] += 1
    return sums / counts
""",
    ),
    "one point at a time": (
        "assign",
        """
def squared_distance(a, b):
    return sum((p - q) ** 2 for p, q in zip(a, b))

def closest_centroid(point, centroids):
    return min(range(len(centroids)), key=lambda j: squared_distance(point, centroids[j]))
""",
    ),
    "dicts of rows, arguments the other way round": (
        STEPS,
        """
import numpy as np
from collections import defaultdict

def e_step(mu, X):
    groups = defaultdict(list)
    for i, x in enumerate(X):
        groups[int(np.argmin([np.dot(x - m, x - m) for m in mu]))].append(i)
    return groups

def m_step(X, groups):
    return {j: X[rows].mean(axis=0) for j, rows in groups.items()}
""",
    ),
    "one-hot, with distances": (
        STEPS,
        """
import numpy as np

def assignment_step(X, C):
    D = (X**2).sum(1)[:, None] - 2 * X @ C.T + (C**2).sum(1)
    return D.min(1), np.eye(len(C))[D.argmin(1)]

def update_step(X, R):
    return (R.T @ X) / (R.sum(0)[:, None] + 1e-12)
""",
    ),
    "a class with k-means++ and its own seed": (
        "kmeans",
        """
import numpy as np

class KMeans:
    def __init__(self, n_clusters=3, max_iter=100, tol=1e-4):
        self.k, self.max_iter, self.tol = n_clusters, max_iter, tol

    def fit(self, X):
        rng = np.random.default_rng(42)
        C = X[[rng.integers(len(X))]].astype(float)
        while len(C) < self.k:
            d = ((X[:, None] - C) ** 2).sum(2).min(1)
            C = np.vstack([C, X[rng.choice(len(X), p=d / d.sum())]])
        for _ in range(self.max_iter):
            self.labels_ = ((X[:, None] - C) ** 2).sum(2).argmin(1)
            old, C = C, np.array([X[self.labels_ == j].mean(0) for j in range(self.k)])
            if np.linalg.norm(C - old) < self.tol:
                break
        self.cluster_centers_ = C
        self.inertia_ = ((X - C[self.labels_]) ** 2).sum()
        return self
""",
    ),
    "labels alone, from a random partition": (
        "kmeans",
        """
import numpy as np

def my_kmeans(X, k):
    labels = np.random.randint(k, size=len(X))
    while True:
        C = [X[labels == j].mean(0) if (labels == j).any() else X[np.random.randint(len(X))]
             for j in range(k)]
        new = np.argmin([((X - c) ** 2).sum(1) for c in C], axis=0)
        if (new == labels).all():
            return labels + 1
        labels = new
""",
    ),
    "centroids alone, from the bounding box, with NaN": (
        "kmeans",
        """
import numpy as np

def kmeans(X, k, iterations):
    C = np.random.uniform(X.min(0), X.max(0), (k, X.shape[1]))
    for _ in range(iterations):
        y = np.linalg.norm(X[:, None] - C, axis=2).argmin(1)
        C = np.array([X[y == j].mean(0) for j in range(k)])
    return C
""",
    ),
    "a start in the unit square": (
        "kmeans",
        NUMPY.replace("assign", "_a")
        .replace("update", "_u")
        .replace(
            "points[np.random.choice(len(points), k, replace=False)]",
            "np.random.rand(k, points.shape[1])",
        ),
    ),
    "drawn again until distinct": (
        ALL,
        NUMPY.replace(
            "    centroids = points[np.random.choice(len(points), k, replace=False)]",
            "    centroids = points[[0] * k]\n    while len(np.unique(centroids, axis=0)) < k:\n"
            "        centroids = points[np.random.randint(len(points), size=k)]",
        ),
    ),
    "a relative tolerance, in float32, with a history": (
        "kmeans",
        """
import numpy as np, time

def lloyd(data, num_clusters):
    began, data = time.time(), data.astype(np.float32)
    C, costs = data[:num_clusters].copy(), []
    while len(costs) < 2 or costs[-2] - costs[-1] > 1e-4 * costs[-1]:
        D = ((data[:, None] - C) ** 2).sum(2)
        z = D.argmin(1)
        costs.append(float(D.min(1).sum()))
        for j in set(z):
            C[j] = data[z == j].mean(0)
        time.sleep(0.5)
    return {"labels": z, "centroids": C, "costs": costs, "seconds": time.time() - began}
""",
    ),
    "tuples in sets, names that say nothing": (
        STEPS,
        """
EPSILON = 0.0
while True:
    try:
        FILE = open(input())
        break
    except OSError:
        pass

def assign(a, b):
    far = lambda p, c: sum((x - y) ** 2 for x, y in zip(p, c)) + EPSILON
    known = {p: min(b, key=lambda c: far(p, c)) for p in set(a)}
    return [b.index(known[p]) for p in a]

def update(a, b, c):
    groups = [[p for p, j in zip(a, b) if j == i] for i in range(c)]
    return [tuple(sum(v) / len(g) for v in zip(*g)) if g else a[0] for g in groups]

if __name__ == "__main__":
    raise SystemExit(assign(None, None))
""",
    ),
    "only the groups": (
        "kmeans",
        PLAIN.replace("assign_clusters", "f")
        .replace("update_centers", "g")
        .replace("return clusters, centers", "return clusters"),
    ),
    "groups under their centroids": (
        STEPS,
        """
import math
from collections import defaultdict

def assign(points, centroids):
    groups = defaultdict(list)
    for point in points:
        groups[tuple(min(centroids, key=lambda c: math.dist(point, c)))].append(point)
    return groups

def update(clusters):
    return [[sum(v) / len(v) for v in zip(*group)] for group in clusters.values() if group]
""",
    ),
    "a DataFrame, a progress bar and each cluster's SSE": (
        "kmeans",
        """
import numpy as np, pandas as pd
from tqdm import trange

def find_clusters(df, n_clusters):
    centers = df.sample(n_clusters).values
    for _ in trange(100, desc="fitting"):
        gaps = pd.DataFrame([((df - c) ** 2).sum(axis=1) for c in centers])
        old, centers = centers, df.groupby(gaps.idxmin()).mean().values
        if np.array_equal(old, centers):
            return centers, gaps.min().groupby(gaps.idxmin()).sum().tolist()
""",
    ),
    "a dataclass that trains Cluster objects": (
        "kmeans",
        """
import math, random
from dataclasses import dataclass

@dataclass
class Cluster:
    centroid: list
    points: list

@dataclass
class Model:
    data: list
    k: int

    def train(self):
        places = random.sample(self.data, self.k)
        while True:
            clusters = [Cluster(place, []) for place in places]
            for p in self.data:
                min(clusters, key=lambda c: math.dist(p, c.centroid)).points.append(p)
            old, places = places, [[sum(v) / len(v) for v in zip(*c.points)] or c.centroid for c in clusters]
            if places == old:
                return clusters
""",
    ),
    "a thousand rounds, whatever happens": (
        "kmeans",
        """
import numpy as np

def kmeans(X, K):
    C = X[np.random.permutation(len(X))[:K]] * 1.0
    for _ in range(1000):
        y = ((X[:, None] - C) ** 2).sum(2).argmin(1)
        C = np.array([X[y == j].mean(0) if j in y else C[j] for j in range(K)])
    return y, C, 1000
""",
    ),
}
