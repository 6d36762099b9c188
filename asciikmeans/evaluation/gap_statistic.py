"""The gap statistic (Tibshirani, Walther and Hastie, 2001), as R's `clusGap` computes it."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from asciikmeans.arrays import Floats
from asciikmeans.datasets.dataset import Dataset, generate_column_names
from asciikmeans.engine.metrics.builtin import EUCLIDEAN
from asciikmeans.engine.rng import Rng
from asciikmeans.errors import InputError, UsageError
from asciikmeans.runs.config import RunConfig
from asciikmeans.runs.search.solver import compute_final_state
from asciikmeans.work import Progress, Work, run_with_fixed_progress
lazy from asciikmeans.engine.search.multistart import run_multistart_search
lazy from asciikmeans.engine.search.weighted_sample import WeightedSample

MAX_REFERENCE_POINTS = 10_000  # the SSE of uniform data is proportional to the point count
_MAX_REFERENCE_VALUES = 1_000_000
_SMALL_DATASET_SIZE = 300
_FULL_SEARCH_COUNT, _MIN_POINTS_PER_WARM_CLUSTER = 3, 500


class GapStatistic(NamedTuple):
    """The gap and its standard error for each k from 1. They are NaN where the SSE is 0."""

    gaps: Floats
    standard_errors: Floats
    reference_count: int

    @property
    def best_k(self) -> int:
        """The smallest k whose gap is at least that of k + 1 minus its standard error."""
        is_enough = self.gaps[:-1] >= self.gaps[1:] - self.standard_errors[1:]
        return int(is_enough.argmax()) + 1 if is_enough.any() else len(self.gaps)


def check_gap_applies(dataset: Dataset, config: RunConfig) -> None:
    """Raise an error unless `config` minimizes the SSE and `dataset` is within the limit."""
    if config.objective.name != EUCLIDEAN.objective_name:
        raise UsageError(f"The gap statistic compares SSEs, not the {config.objective.name}.")
    value_count = min(len(dataset), MAX_REFERENCE_POINTS) * len(dataset.columns)
    if value_count > _MAX_REFERENCE_VALUES:
        raise InputError(
            f"The gap statistic's reference sets would have {value_count:,} values, which exceeds "
            f"the limit of {_MAX_REFERENCE_VALUES:,}. Use fewer columns."
        )


def compute_gap_statistic(
    dataset: Dataset, configs: Sequence[RunConfig], sses: Sequence[float]
) -> Work[GapStatistic]:
    """Compare `sses`, which `configs` reached on `dataset`, with those of uniform references.

    A reference fills the data's bounding box along its principal components.
    """
    check_gap_applies(dataset, configs[0])
    centered = dataset.coordinates - dataset.coordinates.mean(axis=0)
    components = np.linalg.svd(np.linalg.qr(centered, "r"), full_matrices=False).Vh
    extents = np.ptp(centered @ components.T, axis=0)
    point_count = min(len(dataset), MAX_REFERENCE_POINTS)
    reference_count = 50 if point_count <= _SMALL_DATASET_SIZE else 20

    observed = np.array(sses)
    is_defined = (observed > 0) & (np.arange(1, len(observed) + 1) < point_count)
    log_sses = np.full((reference_count, len(configs)), np.nan)
    solutions: list[list[Floats]] = [[] for _ in configs]
    for index, row in enumerate(log_sses):
        progress = Progress(
            f"reference set {index + 1} of {reference_count}", index / reference_count
        )
        # The SSE is invariant to rotation, so the box can stay aligned with the axes.
        points = Rng(configs[0].seed, f"gap {index}").draw_uniform(point_count, len(extents))
        reference = Dataset("", points * extents, generate_column_names(len(extents)))
        for column in np.flatnonzero(is_defined).tolist():
            work = _estimate_best_sse(reference, configs[column], solutions[column])
            sse = yield from run_with_fixed_progress(progress, work)
            row[column] = math.log(sse * len(dataset) / point_count)

    gaps = log_sses.mean(axis=0) - np.log(np.where(is_defined, observed, np.nan))
    errors = log_sses.std(axis=0, ddof=1) * math.sqrt(1 + 1 / reference_count)
    return GapStatistic(gaps, errors, reference_count)


def _estimate_best_sse(
    reference: Dataset, config: RunConfig, solutions: list[Floats]
) -> Work[float]:
    """Return the SSE that `config` reaches on `reference`, without an exact run if possible.

    Large references have nearly the same optima, so the first few searches are stored in
    `solutions`, and the rest start from those.
    """
    points = reference.coordinates
    if config.uses_multistart and config.k > 1:
        optimizer = config.algorithm.create_optimizer(points, config.parameters)
        if optimizer and len(solutions) == _FULL_SEARCH_COUNT:
            sample = WeightedSample.from_points(
                points, optimizer.origin, optimizer.scale, np.float32
            )
            starts = (np.array(solutions) - optimizer.origin) * optimizer.scale
            results = yield from optimizer.iterate_until_converged(
                sample, starts.astype(np.float32)
            )
            return optimizer.estimate_objective(results.scores.min())
        result = optimizer and (yield from run_multistart_search(optimizer, config.k, config.seed))
        if result and result.is_reliable:
            if len(points) >= _MIN_POINTS_PER_WARM_CLUSTER * config.k:
                solutions.append(result.refined_state.centroids)
            return result.objective
    return (yield from compute_final_state(reference, config)).objective or 0.0
