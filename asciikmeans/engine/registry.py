"""The registry of built-in algorithms, by name."""

from asciikmeans.engine.agglomerative import Agglomerative
from asciikmeans.engine.algorithm import Algorithm
from asciikmeans.engine.bisecting import Bisecting
from asciikmeans.engine.gaussian_mixture.em import GaussianMixture
from asciikmeans.engine.kmeans.lloyd import KMeans
from asciikmeans.engine.minibatch import MiniBatch

KMEANS = KMeans()

ALGORITHMS: dict[str, Algorithm] = {
    algorithm.name: algorithm
    for algorithm in (KMEANS, GaussianMixture(), MiniBatch(), Bisecting(), Agglomerative())
}
