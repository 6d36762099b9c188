"""Selection of k from the objective curve, cluster validity indices and BIC."""

from collections.abc import Callable, Sequence
from math import sqrt
from typing import Any, NamedTuple

import numpy as np

from asciikmeans.arrays import Floats
from asciikmeans.datasets.dataset import Dataset
from asciikmeans.engine.algorithm import Capability
from asciikmeans.engine.metrics.cosine import normalize_vectors
from asciikmeans.engine.state import State
from asciikmeans.engine.validation import count_distinct_points, validate_k, validate_points
from asciikmeans.evaluation.gap_statistic import GapStatistic, compute_gap_statistic
from asciikmeans.evaluation.scores import (
    compute_dispersion_indices,
    compute_silhouettes,
    sample_silhouette_rows,
)
from asciikmeans.runs.config import RunConfig
from asciikmeans.runs.search.solver import compute_final_state
from asciikmeans.runs.settings import Settings
from asciikmeans.work import Progress, Work, run_with_fixed_progress

DEFAULT_MAX_K, DEFAULT_RESTARTS = 10, 5
_MAX_AUTOMATIC_K, _MIN_POINTS_PER_CLUSTER = 64, 4  # limits on extending the range of k
_MAX_OUTLIER_CLUSTER_SIZE = 10
_SLOPE_WINDOW_SIZE = 3  # in values of k

# Uniformly distributed points reach a silhouette of 0.51 in 2D and about 0.63 in 1D.
_SILHOUETTE_THRESHOLD, _SILHOUETTE_THRESHOLD_1D = 0.6, 0.66


class ElbowCandidate(NamedTuple):
    """The best clustering found for one k."""

    config: RunConfig
    final_state: State
    objective: float
    sse: float
    silhouette: float | None
    bic: float | None = None
    calinski_harabasz: float | None = None
    davies_bouldin: float | None = None

    @property
    def outlier_count(self) -> int:
        """The number of points split off, if all clusters but one are tiny; otherwise 0."""
        assert self.final_state.sizes is not None
        *other_sizes, largest_size = sorted(self.final_state.sizes.tolist())
        limit = min(max((largest_size + sum(other_sizes)) // 20, 1), _MAX_OUTLIER_CLUSTER_SIZE)
        return (
            sum(other_sizes)
            if max(other_sizes, default=0) <= limit and sum(other_sizes) < largest_size
            else 0
        )


class Criterion(NamedTuple):
    """A score for each k from 1, and the k that it selects."""

    title: str
    values: Sequence[float | None]
    best_k: int | None
    standard_errors: Sequence[float] = ()


class ElbowResult(NamedTuple):
    """The best clustering for each k, with the criteria for suggesting one."""

    curve: list[ElbowCandidate]  # ordered by k, starting at 1
    silhouette_threshold: float  # the minimum mean silhouette for a suggested k
    sample_size: int | None  # the silhouette sample size, or None if all points were used
    gap: GapStatistic | None = None

    @property
    def criteria(self) -> dict[str, Criterion]:
        """Every computed criterion, keyed by its name in JSON and in lessons."""

        def select_k(name: str, title: str, select: Callable[..., int | None]) -> Criterion:
            values = [getattr(candidate, name) for candidate in self.curve]
            defined_ks = (k for k, value in enumerate(values, 1) if value is not None)
            best_k = select(defined_ks, key=lambda k: values[k - 1], default=None)
            return Criterion(title, values, best_k)

        criteria = {
            "silhouette": select_k("silhouette", "silhouette", max),
            "calinski_harabasz": select_k("calinski_harabasz", "Calinski-Harabasz", max),
            "davies_bouldin": select_k("davies_bouldin", "Davies-Bouldin", min),
        }
        if self.uses_bic:
            criteria["bic"] = Criterion("BIC", self.curve_values, self.suggested_k)
        if gap := self.gap:
            gaps = [None if np.isnan(value) else value for value in gap.gaps.tolist()]
            criteria["gap"] = Criterion("gap", gaps, gap.best_k, gap.standard_errors.tolist())
        return criteria

    @property
    def featured_k(self) -> int:
        """The k to mark in a figure."""
        return (
            self.gap.best_k if self.gap else self.suggested_k
        ) or self.best_by_silhouette.config.k

    def to_records(self) -> list[dict[str, Any]]:
        """Return each k's results as plain values."""
        records: list[dict[str, Any]] = [
            {"k": k, "sse": candidate.sse, "objective": candidate.objective}
            | {"sizes": np.asarray(candidate.final_state.sizes).tolist()}
            for k, candidate in enumerate(self.curve, 1)
        ]
        for name, criterion in self.criteria.items():
            for index, (record, value) in enumerate(zip(records, criterion.values, strict=True)):
                record[name] = value
                if errors := criterion.standard_errors:
                    record[f"{name}_se"] = None if value is None else errors[index]
        return records

    @property
    def best_by_silhouette(self) -> ElbowCandidate:
        """The candidate with the highest silhouette, excluding those that only isolate outliers."""
        candidates = (candidate for candidate in self.curve if not candidate.outlier_count)
        return max(candidates, key=lambda candidate: candidate.silhouette or 0)

    @property
    def uses_bic(self) -> bool:
        return self.curve[0].bic is not None

    @property
    def curve_values(self) -> list[float]:
        """The value to plot for each k: the BIC if available, otherwise the objective."""
        return [
            candidate.objective if candidate.bic is None else candidate.bic
            for candidate in self.curve
        ]

    @property
    def suggested_k(self) -> int | None:
        if self.uses_bic:
            return _find_k_with_lowest_bic(self.curve)
        return (
            self.best_by_silhouette.config.k
            if (self.best_by_silhouette.silhouette or 0) >= self.silhouette_threshold
            else None
        )


class ElbowOptions(NamedTuple):
    """The range of k to evaluate, and the search to run for each k."""

    max_k: int | None = None  # None: `initial_max_k`, extended while the curve is steep
    initial_max_k: int = DEFAULT_MAX_K
    restarts: int | None = None  # None: the run's count if above 1, else DEFAULT_RESTARTS
    rescue: bool = True
    uses_multistart: bool = False  # applies if supported and the run has no restarts

    @classmethod
    def from_settings(cls, settings: Settings, max_k: int | None) -> ElbowOptions:
        """Return the options for `settings`, which come from the command line or a lesson."""
        uses_default_search = (settings.init, settings.restarts, settings.rescue) == (
            None,
            None,
            None,
        )
        return cls(
            max_k,
            restarts=settings.restarts,
            rescue=settings.rescue is not False,
            uses_multistart=uses_default_search and settings.best is not False,
        )

    def build_config_for_k(self, config: RunConfig, k: int) -> RunConfig:
        """Return a copy of `config` that searches for the best clustering with `k` clusters."""
        base_config = config.with_random_initialization(config.seed)._replace(k=k)
        if self.uses_multistart and config.supports_multistart and config.restarts == 1:
            return base_config.with_best_search()
        restart_count = self.restarts or (
            config.restarts if config.restarts > 1 else DEFAULT_RESTARTS
        )
        if config.algorithm.is_deterministic:
            restart_count = 1
        rescue = self.rescue and config.has_capability(Capability.SWAP_SEARCH)
        return base_config._replace(restarts=1 if k == 1 else restart_count, rescue=rescue)


def compute_elbow_curve(
    dataset: Dataset, config: RunConfig, options: ElbowOptions
) -> Work[ElbowResult]:
    """Cluster `dataset` for each k in the range that `options` sets, and score the results."""
    config.require_metric()
    points = validate_points(dataset.coordinates)
    rows = sample_silhouette_rows(len(points), config.seed)
    singular_values = np.linalg.svd(points[rows] - points[rows].mean(axis=0), compute_uv=False)

    initial_max_k = options.max_k or options.initial_max_k
    max_k = options.max_k or max(
        initial_max_k, min(_MAX_AUTOMATIC_K, len(points) // _MIN_POINTS_PER_CLUSTER)
    )
    max_k = validate_k(count_distinct_points(points, min(max_k, len(points))), points)
    curve: list[ElbowCandidate] = []
    labelings = []
    index_points = normalize_vectors(points) if config.parameters.metric.is_angular else points
    for k in range(1, max_k + 1):
        if k > initial_max_k and not _is_curve_steep(curve, len(points), singular_values, config):
            break
        config_for_k = options.build_config_for_k(config, k)
        progress = Progress(f"k={k}", (k - 1) / max(min(initial_max_k, max_k), k))
        final_state = yield from run_with_fixed_progress(
            progress, compute_final_state(dataset, config_for_k)
        )
        assert (
            final_state.labels is not None
            and final_state.objective is not None
            and final_state.sse is not None
        )
        bic = config_for_k.algorithm.compute_bic(final_state, len(points))
        curve.append(
            ElbowCandidate(
                config_for_k,
                config.algorithm.summarize_state(final_state),
                final_state.objective,
                final_state.sse,
                None,
                bic,
                *compute_dispersion_indices(index_points, final_state.labels),
            )
        )
        labelings.append(final_state.labels[rows])

    silhouettes = yield from compute_silhouettes(points[rows], labelings, config.parameters.metric)
    for index, values in enumerate(silhouettes):
        if values is not None:
            curve[index] = curve[index]._replace(silhouette=float(values.mean()))
    is_collinear = singular_values[0] >= 0.95 * np.linalg.norm(singular_values)
    threshold = _SILHOUETTE_THRESHOLD_1D if is_collinear else _SILHOUETTE_THRESHOLD
    return ElbowResult(curve, threshold, len(rows) if len(rows) < len(points) else None)


def add_gap_statistic(dataset: Dataset, elbow: ElbowResult) -> Work[ElbowResult]:
    """Return `elbow`, which was computed on `dataset`, with its gap statistic."""
    configs, sses = zip(*((item.config, item.sse) for item in elbow.curve), strict=True)
    return elbow._replace(gap=(yield from compute_gap_statistic(dataset, configs, sses)))


def _find_k_with_lowest_bic(curve: list[ElbowCandidate]) -> int:
    return min(
        curve, key=lambda candidate: (len(candidate.final_state.degenerate_clusters), candidate.bic)
    ).config.k


def _is_curve_steep(
    curve: list[ElbowCandidate], point_count: int, singular_values: Floats, config: RunConfig
) -> bool:
    """Return whether the end of `curve` falls faster than it would for uniform data.

    For uniform data in d dimensions, the cluster width is proportional to k^(-1/d) and the SSE to
    its square. d counts only the `singular_values` that are at least a fifth of the largest. With
    BIC, the curve counts as steep while its minimum is among the last few values of k.
    """
    if curve[0].bic is not None:
        return len(curve) - _find_k_with_lowest_bic(curve) < _SLOPE_WINDOW_SIZE
    last, earlier = curve[-1], curve[-1 - _SLOPE_WINDOW_SIZE]
    dimensions = np.count_nonzero(singular_values >= singular_values[0] / 5)
    power = 2 if config.parameters.metric.is_squared else 1
    # With few points per cluster, sampling noise alone makes the curve steeper.
    noise_correction = 1 + sqrt(last.config.k / point_count)
    uniform_ratio = (earlier.config.k / last.config.k) ** (noise_correction * power / dimensions)
    return bool(last.objective < earlier.objective * uniform_ratio)
