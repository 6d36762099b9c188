"""The multi-start search for a Gaussian mixture: EM for many candidates in two matrix products.

A log-density is linear in the features (1, x, the products of x's coordinates), and the M-step
needs only their weighted sums. Expanded products lose precision on tight, distant components, so
this only chooses where the exact run starts.
"""

from dataclasses import replace

import numpy as np

from asciikmeans.arrays import Floats, Integers, iter_row_blocks
from asciikmeans.engine.gaussian_mixture.gaussians import MixtureParameters
from asciikmeans.engine.kmeans_plus_plus import RealArray
from asciikmeans.engine.rng import Rng
from asciikmeans.engine.search.candidates import CandidateSet
from asciikmeans.engine.search.optimizer import SEARCH_PROGRESS, Optimizer
from asciikmeans.engine.search.weighted_sample import WeightedSample
from asciikmeans.engine.state import State
from asciikmeans.work import Work

_MAX_COLUMNS_FOR_FULL_COVARIANCE = 32  # beyond this, the search uses diagonal covariances
_MAX_CACHED_FEATURE_VALUES = 8_000_000
_VALUES_PER_BLOCK = 80_000
_VARIANCE_FLOOR = 1e-10  # as a fraction of each column's variance
_COLLAPSE_PENALTY = 1e12  # per collapsed component; larger than the ratio of any two scores
_MIN_GAIN = 4e-4  # in log-likelihood per point, while candidates are ranked
_MIN_REFINEMENT_GAIN, _MAX_REFINEMENT_ITERATIONS = 3e-7, 400
_LLOYD_ITERATION_COUNT = 5


class MixtureOptimizer(Optimizer):
    """A candidate's row holds a mean, a log-weight, and a matrix U for which U'U is the precision.

    Any such row is a valid Gaussian, so momentum can extrapolate it. A score is the variance that
    is equivalent to the likelihood, which makes its ratios comparable to those of an SSE.
    """

    precision_limits = ((np.float64, 0.0, 0.0),)
    max_replay_size = 3000
    small_data_swap_rounds = 1  # more would find spurious components that fit a few points

    def __init__(self, points: Floats, covariance_type: str) -> None:
        super().__init__(points)
        self._column_count = column_count = points.shape[1]
        self._is_spherical = covariance_type == "spherical"
        self._is_full = (
            covariance_type == "full" and 1 < column_count <= _MAX_COLUMNS_FOR_FULL_COVARIANCE
        )
        self._keeps_covariances = self._is_full or covariance_type != "full" or column_count == 1
        self._pairs = np.triu_indices(column_count)
        self._pair_factors = np.where(self._pairs[0] == self._pairs[1], -0.5, -1)
        variances = ((points - self.origin) * self.scale).var(axis=0)
        mean_variance = variances.mean() or 1
        self._stds = np.sqrt(
            np.where((variances < 1e-290) | self._is_spherical, mean_variance, variances)
        )
        self._data_rank_deficiency = 0
        self._cached_features: tuple[WeightedSample, Floats] | None = None

    def create_candidates(
        self, sample: WeightedSample, centroids: RealArray, parent: RealArray | None = None
    ) -> RealArray:
        if parent is not None:  # each component takes the shape of the nearest one in `parent`
            offsets = centroids[:, :, None] - parent[:, : self._column_count]
            nearest_rows = parent[np.vecdot(offsets, offsets).argmin(axis=2), self._column_count :]
            return np.concatenate([centroids, nearest_rows], axis=2)
        # Most candidates start from k-means clusters. The rest start broad, which suits long ones.
        count, k = centroids.shape[:2]
        is_broad, means = np.arange(count) % 3 == 2, centroids.copy()
        for _ in range(_LLOYD_ITERATION_COUNT):
            means[~is_broad] = sample.run_lloyd_iteration(means[~is_broad])[1]
        distances = sample.compute_squared_distances(means.reshape(count * k, -1))
        distances = distances.reshape(count, k, -1)
        memberships = (distances == distances.min(axis=1, keepdims=True)) * sample.weights
        memberships[is_broad] = sample.weights / k
        sums = memberships.reshape(count * k, -1) @ self._get_features(sample, slice(None)).T
        candidates, floored_counts = self._run_m_step(sums.reshape(count, k, -1))
        # Constant or collinear columns are at the floor in every component, which is no collapse.
        self._data_rank_deficiency = int(floored_counts[is_broad].min())
        candidates[is_broad, :, : self._column_count] = centroids[is_broad]
        return candidates

    def run_iteration(
        self, sample: WeightedSample, candidates: RealArray
    ) -> tuple[Floats, RealArray]:
        (count, k), coefficients = candidates.shape[:2], self._compute_coefficients(candidates)
        sums, log_likelihoods = np.zeros(coefficients.shape), np.zeros(count)
        for block in iter_row_blocks(len(sample), count * k, _VALUES_PER_BLOCK, 64):
            features, weights = self._get_features(sample, block), sample.weights[block]
            log_joint = (coefficients @ features).reshape(count, k, -1)
            peaks = log_joint.max(axis=1, keepdims=True)
            log_joint -= peaks
            # float32 suffices after the subtraction, and its exponential is several times faster.
            densities = np.maximum(log_joint, -60, out=log_joint).astype(np.float32)
            totals = np.exp(densities, out=densities).sum(axis=1, keepdims=True)
            log_likelihoods += (peaks + np.log(totals))[:, 0] @ weights
            np.multiply(densities, weights / totals, out=log_joint)
            sums += log_joint.reshape(count * k, -1) @ features.T
        updated, floored_counts = self._run_m_step(sums.reshape(count, k, -1))
        collapse_counts = (floored_counts > self._data_rank_deficiency).sum(axis=1)
        exponents = -2 * log_likelihoods / sample.weights.sum() / self._column_count
        return np.exp(exponents.clip(max=100)) * _COLLAPSE_PENALTY ** collapse_counts.clip(
            max=20
        ), updated

    def get_min_gain(
        self, sample: WeightedSample, candidate: RealArray, best_score: float
    ) -> float:
        return float(2 * _MIN_GAIN / self._column_count * best_score)

    def refine_best(
        self, full_data: WeightedSample, ranked: CandidateSet, rng: Rng
    ) -> Work[RealArray]:
        """Converge on all points with Nesterov's momentum, which saves most exact iterations."""
        current = extrapolated = ranked.candidates[:1]
        best_score, streak = np.inf, 0
        for _ in range(_MAX_REFINEMENT_ITERATIONS):
            yield SEARCH_PROGRESS
            (score,), updated = self.run_iteration(full_data, extrapolated)
            if score > best_score and streak > 1:  # the momentum overshot
                extrapolated, streak = current, 0
                continue
            gain = (1 - score / best_score) * self._column_count / 2
            if gain < _MIN_REFINEMENT_GAIN * (1 + streak / 3):
                return np.asarray((current if gain < 0 else updated)[0])
            extrapolated = updated + streak / (streak + 3) * (updated - current)
            current, best_score, streak = updated, score, streak + 1
        return np.asarray(current[0])

    def estimate_objective(self, score: float) -> float:
        return -np.inf

    def choose_replay_state(self, full_data: WeightedSample, ranked: CandidateSet) -> State:
        return self.build_state(ranked.origins[0])

    def build_state(self, candidate: RealArray) -> State:
        state = super().build_state(candidate[:, : self._column_count])
        if not self._keeps_covariances:
            return state
        log_weights, factors = self._split_parameters(candidate)
        stds, weights = self._stds / self.scale, np.exp(log_weights - log_weights.max())
        if self._is_full:
            roots = np.linalg.inv(factors) * stds[:, None]
            covariances = roots @ roots.transpose(0, 2, 1)
        else:
            covariances = np.square(stds / factors)
        return replace(
            state, model=MixtureParameters(weights / weights.sum(), state.centroids, covariances)
        )

    def _split_parameters(self, rows: RealArray) -> tuple[RealArray, RealArray]:
        """Return the log-weight and the precision factor in each of `rows`."""
        d = self._column_count
        return rows[:, d], rows[:, d + 1 :].reshape((-1, d, d) if self._is_full else (-1, d))

    def _get_features(self, sample: WeightedSample, block: slice) -> Floats:
        """Return the features of the standardized points in `block`, one row per feature."""
        feature_count = (
            1
            + self._column_count
            + (len(self._pair_factors) if self._is_full else self._column_count)
        )
        if feature_count * len(sample) > _MAX_CACHED_FEATURE_VALUES:
            return self._expand_points(sample.points[block])
        if self._cached_features is None or self._cached_features[0] is not sample:
            self._cached_features = sample, self._expand_points(sample.points)
        return self._cached_features[1][:, block]

    def _expand_points(self, points: RealArray) -> Floats:
        columns = points.T / self._stds[:, None]
        products = (
            columns[self._pairs[0]] * columns[self._pairs[1]] if self._is_full else columns**2
        )
        return np.vstack([np.ones(len(points)), columns, products])

    def _compute_coefficients(self, candidates: RealArray) -> Floats:
        """Return a row per component whose product with the features is log(weight * density)."""
        rows = candidates.reshape(-1, candidates.shape[2])
        means, (log_weights, factors) = (
            rows[:, : self._column_count] / self._stds,
            self._split_parameters(rows),
        )
        log_weights = log_weights.reshape(candidates.shape[:2])
        log_weights = log_weights - np.logaddexp.reduce(log_weights, axis=1, keepdims=True)
        if self._is_full:
            precisions, diagonals = factors.transpose(0, 2, 1) @ factors, factors.diagonal(0, 1, 2)
            linear, quadratic = (
                np.matvec(precisions, means),
                precisions[:, *self._pairs] * self._pair_factors,
            )
        else:
            diagonals, linear, quadratic = factors, factors**2 * means, -0.5 * factors**2
        log_peaks = log_weights.ravel() + np.log(np.abs(diagonals) + 1e-300).sum(axis=1)
        return np.column_stack([log_peaks - np.vecdot(linear, means) / 2, linear, quadratic])

    def _run_m_step(self, sums: Floats) -> tuple[RealArray, Integers]:
        """Return the candidates that fit the feature `sums`, and each component's floored axes."""
        d, counts = self._column_count, sums[..., :1] + 1e-100
        means, moments = sums[..., 1 : d + 1] / counts, sums[..., d + 1 :] / counts
        # The floor also exceeds the rounding error of subtracting the squared mean.
        floors = _VARIANCE_FLOOR + 1e-13 * np.vecdot(means, means)[..., None]
        if self._is_full:
            covariances = np.empty((*means.shape, d))
            covariances[..., *self._pairs] = covariances[..., *self._pairs[::-1]] = moments
            covariances -= means[..., None] * means[..., None, :]
            floors = floors + 1e-13 * np.trace(covariances, axis1=2, axis2=3)[..., None]
            roots = np.linalg.cholesky(covariances + floors[..., None] * np.eye(d))
            factors = np.linalg.inv(roots)
        else:
            variances = np.abs(moments - means**2) + floors
            if self._is_spherical:
                variances[:] = variances.mean(axis=2, keepdims=True)
            factors = variances**-0.5
        factors = factors.reshape(*sums.shape[:2], -1)
        # Each axis at the floor adds about 1 / floor to the trace of the precision.
        floored_counts = np.rint(np.vecdot(factors, factors) * floors[..., 0]).astype(np.intp)
        floored_counts[counts[..., 0] < 1] = d  # a component without points is no better
        return np.concatenate([means * self._stds, np.log(counts), factors], axis=2), floored_counts
