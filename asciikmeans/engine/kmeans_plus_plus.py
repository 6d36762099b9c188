"""k-means++ sampling, for one initialization that is shown or for a batch of candidates."""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from asciikmeans.arrays import Floats, Integers

RealArray = NDArray[Any]  # float32, or float64 if that is too imprecise


def sample_kmeans_plus_plus(
    compute_costs: Callable[[Integers], RealArray], weights: RealArray, uniform_samples: Floats
) -> Iterator[tuple[Integers, RealArray]]:
    """Yield, for each centroid, the row that each candidate chose and the points' costs so far.

    `compute_costs(rows)` returns the squared distances from `rows` to all n points, whose
    `weights` have shape (n,). `uniform_samples` has shape (k, candidate_count, trial_count). With
    several trials, this is greedy k-means++, which keeps the row that lowers the cost most.
    """
    candidate_count, trial_count = uniform_samples.shape[1:]
    rows = draw_weighted_indices(weights[None], uniform_samples[0, :, :1].T)[0]
    costs, candidate_indices = np.abs(compute_costs(rows)), np.arange(candidate_count)
    yield rows, costs
    for samples in uniform_samples[1:]:
        trial_rows = draw_weighted_indices((costs if costs.any() else costs + 1) * weights, samples)
        trial_costs = compute_costs(trial_rows.ravel()).reshape(candidate_count, trial_count, -1)
        np.minimum(trial_costs, costs[:, None], out=trial_costs)
        best_trials = candidate_indices, (trial_costs @ weights).argmin(axis=1)
        costs = np.abs(trial_costs[best_trials])  # a matrix product may round below zero
        yield trial_rows[best_trials], costs


def draw_weighted_indices(weights: RealArray, uniform_samples: Floats) -> Integers:
    """Return a weighted index into each row of `weights` per value in its `uniform_samples` row."""
    cumulative, width = np.cumsum(weights, dtype=float), weights.shape[1]
    ends = cumulative[width - 1 :: width]
    starts = np.concatenate([[0], ends[:-1]])
    targets = starts[:, None] + uniform_samples * (ends - starts)[:, None]
    return np.asarray(np.searchsorted(cumulative, targets, side="right") % width)
