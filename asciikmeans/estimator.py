"""`KMeans`, a scikit-learn estimator whose fit can be stepped through."""

import warnings
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import cache, cached_property
from numbers import Real
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import (
    BaseEstimator,
    ClassNamePrefixFeaturesOutMixin,
    ClusterMixin,
    TransformerMixin,
)
from sklearn.exceptions import ConvergenceWarning
from sklearn.metrics import euclidean_distances
from sklearn.utils import check_random_state
from sklearn.utils.validation import check_is_fitted, validate_data

from asciikmeans.api.data import build_dataset
from asciikmeans.api.run import Run
from asciikmeans.arrays import Floats
from asciikmeans.engine import validation
from asciikmeans.engine.kmeans.clustering import Clustering
from asciikmeans.engine.kmeans.fitting import (
    FitSample,
    draw_fit_sample,
    draw_greedy_initializations,
    fit_best_initialization,
    iter_fit_states,
    select_promising,
)
from asciikmeans.engine.metrics.builtin import EUCLIDEAN
from asciikmeans.engine.parameters import Parameters
from asciikmeans.engine.rng import Rng
from asciikmeans.engine.state import State
from asciikmeans.errors import InputError, UsageError
from asciikmeans.limits import MAX_CLUSTERS, MAX_RESTARTS
from asciikmeans.runs.config import RunConfig, build_settings, to_row_tuples
from asciikmeans.runs.run import Step
from asciikmeans.runs.settings import EDITED_DATA


class _FitRecord(NamedTuple):
    """The inputs from which `KMeans.run_` repeats a fit."""

    points: Floats
    initial_centroids: Floats
    max_iter: int
    max_shift: float
    seed: int


class KMeans(ClassNamePrefixFeaturesOutMixin, TransformerMixin, ClusterMixin, BaseEstimator):  # type: ignore[misc]
    """K-means clustering, with the interface of `sklearn.cluster.KMeans`.

    From the same initial centroids it gives the same result. `fit` takes no `sample_weight`.

    Parameters
    ----------
    n_clusters : int, default=8
        The number of clusters, up to 256.
    init : {"k-means++", "random"}, callable or array-like, default="k-means++"
        The initialization method, a function of `(X, n_clusters, random_state)`, or the centroids.
    n_init : "auto" or int, default="auto"
        The number of initializations. "auto" is 10 for "random" or a callable, and otherwise 1.
    max_iter : int, default=300
        The maximum number of iterations of each run.
    tol : float, default=1e-4
        A run stops when the centroids' squared displacements sum to at most `tol` times the mean
        variance of the columns.
    verbose : int, default=0
        If nonzero, `fit` prints the inertia of each iteration of the best run.
    random_state : int, RandomState or None, default=None
        The seed of the initializations. It draws other centroids than in scikit-learn.
    copy_x : bool, default=True
        False permits changes to `X`. It is never changed.
    algorithm : {"lloyd", "elkan"}, default="lloyd"
        Both names mean the same steps, with distances skipped by the triangle inequality.

    Attributes
    ----------
    cluster_centers_ : ndarray of shape (n_clusters, n_features)
    labels_ : ndarray of shape (n_samples,)
    inertia_ : float
        The sum of squared errors.
    n_iter_ : int
    n_features_in_ : int
    feature_names_in_ : ndarray of shape (n_features_in_,)
    run_ : Run
        The steps of the best run. For it, the estimator keeps a copy of `X`.
    """

    cluster_centers_: NDArray[Any]
    _fit_record: _FitRecord

    def __init__(
        self,
        n_clusters: int = 8,
        *,
        init: Any = "k-means++",
        n_init: int | str = "auto",
        max_iter: int = 300,
        tol: float = 1e-4,
        verbose: int = 0,
        random_state: Any = None,
        copy_x: bool = True,
        algorithm: str = "lloyd",
    ) -> None:
        self.n_clusters, self.init, self.n_init = n_clusters, init, n_init
        self.max_iter, self.tol, self.verbose = max_iter, tol, verbose
        self.random_state, self.copy_x, self.algorithm = random_state, copy_x, algorithm

    def fit(self, X: ArrayLike, y: object = None) -> Self:
        """Cluster `X`, of shape (n_samples, n_features), and return the estimator."""
        k = validation.validate_integer("n_clusters", self.n_clusters, 1, MAX_CLUSTERS)
        max_iter = validation.validate_integer("max_iter", self.max_iter, 1)
        validation.validate_choice("algorithm", self.algorithm, ("lloyd", "elkan"))
        if not isinstance(self.tol, Real) or not float(self.tol) >= 0:
            raise UsageError(f"tol must be a number of at least 0, not {self.tol!r}.")
        table = self._validate_table(X, reset=True)
        points = validation.validate_points(table)
        if len(points) < k:
            raise InputError(f"n_samples={len(points)} should be >= n_clusters={k}.")

        random_state = check_random_state(self.random_state)
        seed = int(random_state.randint(2**31 - 1))
        max_shift = float(self.tol * points.var(axis=0).mean()) if self.tol else 0.0
        rng = Rng(seed, "fit")
        get_sample = cache(lambda: draw_fit_sample(points, k, rng))
        initializations = self._draw_initializations(points, k, get_sample, rng, random_state)
        if len(initializations) > 1:
            initializations = select_promising(get_sample(), initializations, max_iter, max_shift)
        centroids, update, state = fit_best_initialization(
            points, initializations, max_iter, max_shift
        )
        assert state.labels is not None

        self._fit_record = _FitRecord(points, centroids, max_iter, max_shift, seed)
        vars(self).pop("run_", None)
        self.cluster_centers_ = np.array(state.centroids, table.dtype, order="C")
        self.labels_, self.inertia_ = state.labels.astype(np.int32), state.sse
        # scikit-learn does not count the assignment that follows a stop by tol or max_iter.
        self.n_iter_ = update.iteration if update.stopped else state.iteration
        self._n_features_out = k
        if state.empty:
            message = (
                f"Only {k - len(state.empty)} of {k} clusters have points. X may have duplicates."
            )
            warnings.warn(message, ConvergenceWarning, stacklevel=2)
        if self.verbose:
            for step in filter(lambda step: step.is_assign, self._build_run()):
                print(f"Iteration {step.iteration - 1}, inertia {step.sse}.")
        return self

    @cached_property
    def run_(self) -> Run:
        """The steps of the fit, which are recomputed on first access."""
        check_is_fitted(self)
        return self._build_run()

    def predict(self, X: ArrayLike) -> NDArray[np.int32]:
        """Return the index of the nearest centroid for each row of `X`."""
        return np.asarray(self._assign_points(X)[1].labels, np.int32)

    def transform(self, X: ArrayLike) -> NDArray[Any]:
        """Return the distance from each row of `X` to each centroid."""
        check_is_fitted(self)
        return np.asarray(euclidean_distances(self._validate_table(X), self.cluster_centers_))

    def score(
        self, X: ArrayLike, y: object = None, sample_weight: ArrayLike | None = None
    ) -> float:
        """Return the negative sum of squared distances from `X` to the nearest centroids."""
        points, state = self._assign_points(X)
        assert state.labels is not None
        costs = EUCLIDEAN.compute_assigned_distances(points, state.centroids, state.labels) ** 2
        return -float(np.sum(costs if sample_weight is None else costs * np.asarray(sample_weight)))

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in super().__getstate__().items() if name != "run_"}

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        tags.transformer_tags.preserves_dtype = ["float64", "float32"]
        return tags

    def _validate_table(self, table: ArrayLike, reset: bool = False) -> Any:
        return validate_data(
            self, table, accept_sparse="csr", dtype=[np.float64, np.float32], reset=reset
        )

    def _assign_points(self, table: ArrayLike) -> tuple[Floats, State]:
        check_is_fitted(self)
        points = validation.validate_points(self._validate_table(table), "new points")
        centroids = np.array(self.cluster_centers_, np.float64)
        return points, Clustering(points, centroids, None, Parameters()).assign_points(1)

    def _draw_initializations(
        self,
        points: Floats,
        k: int,
        get_sample: Callable[[], FitSample],
        rng: Rng,
        random_state: Any,
    ) -> Floats:
        """Return the initial centroids of each run, with shape (run_count, k, d)."""
        init, is_automatic = self.init, isinstance(self.n_init, str) and self.n_init == "auto"
        count = (
            10
            if is_automatic
            else validation.validate_integer("n_init", self.n_init, 1, MAX_RESTARTS)
        )
        if callable(init):
            candidates = [
                init(np.array(points), k, random_state=random_state) for _ in range(count)
            ]
        elif not isinstance(init, str):
            if count > 1 and not is_automatic:
                message = (
                    f"init holds the centroids, so there is one run instead of n_init={count}."
                )
                warnings.warn(message, RuntimeWarning, stacklevel=3)
            candidates = [init]
        elif validation.validate_choice("init", init, ("k-means++", "random")) == "random":
            candidates = [points[random_state.choice(len(points), k, False)] for _ in range(count)]
        else:
            return draw_greedy_initializations(get_sample(), k, 1 if is_automatic else count, rng)
        column_count = points.shape[1]
        return np.array(
            [validation.validate_initial_centroids(item, k, column_count) for item in candidates]
        )

    def _build_run(self) -> Run:
        points, centroids, max_iter, max_shift, seed = self._fit_record
        dataset = build_dataset(points, getattr(self, "feature_names_in_", None))
        config = RunConfig(
            len(centroids),
            seed,
            Parameters(max_iter=max_iter),
            initial_centroids=to_row_tuples(centroids),
        )

        def iter_steps(_: object) -> Iterator[Step]:
            for state in iter_fit_states(dataset.coordinates, centroids, max_iter, max_shift):
                yield Step(replace(state, stopped=None) if state.is_update else state, dataset)

        return Run(dataset, build_settings(config, dataset, EDITED_DATA), config, iter_steps)
