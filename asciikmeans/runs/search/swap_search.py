"""Swap local search escapes a local optimum by moving one centroid and resuming k-means.

Unlike the multi-start search, it works with any metric and center, and each swap is a step.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from asciikmeans.arrays import Floats, iter_row_blocks
from asciikmeans.engine.rng import Rng
from asciikmeans.engine.search.swaps import ClusterCosts, propose_swaps
from asciikmeans.runs.config import RunConfig
from asciikmeans.runs.edits import build_centroid_edit_step, iter_steps_after
from asciikmeans.runs.run import Step
from asciikmeans.text import format_centroid_label, format_number
from asciikmeans.work import Progress, Work

_MIN_SWAP_GAIN = 1e-5  # minimum relative objective reduction that counts as an improvement
_MIN_SWAP_ATTEMPTS = 7


class Swap(NamedTuple):
    """A swap moves one centroid to `coordinates`; `description` is saved with the step."""

    cluster: int
    coordinates: Floats
    description: str


def find_improving_swap(step: Step, config: RunConfig) -> Work[Step | None]:
    """Return an edit after which `config` converges below the objective of `step`, or None."""
    state = step.state
    if len(state.centroids) == 1 or not state.objective:
        return None
    for attempt, swap in enumerate(_generate_swaps(step, config), 1):
        edit_step = build_centroid_edit_step(step, *swap, config)
        progress = Progress(f"local search: trying swap {attempt}")
        if (
            yield from _converges_below(
                state.objective * (1 - _MIN_SWAP_GAIN), edit_step, config, progress
            )
        ):
            return edit_step
    return None


def iter_swap_steps(step: Step, config: RunConfig) -> Iterator[Step | Progress]:
    """Yield improving swaps after `step`, each with its subsequent steps, until none is found."""
    while step.state.converged and (edit_step := (yield from find_improving_swap(step, config))):
        yield edit_step
        for step in iter_steps_after(edit_step, config):
            yield step


def _converges_below(
    target_objective: float, edit_step: Step, config: RunConfig, progress: Progress
) -> Work[bool]:
    """Return whether the run resumed from `edit_step` converges below `target_objective`."""
    previous_objective = np.inf
    for step in iter_steps_after(edit_step, config):
        yield progress
        state = step.state
        assert state.objective is not None
        if state.is_update:
            # Gains shrink per iteration, so stop early if 10 more like this miss the target.
            if (previous_objective - state.objective) * 10 < state.objective - target_objective:
                return False
            previous_objective = state.objective
    return state.converged and state.objective is not None and state.objective < target_objective


def _generate_swaps(step: Step, config: RunConfig) -> Iterator[Swap]:
    """Yield candidate swaps for `step`, the most promising first."""
    points, state, name = step.dataset.coordinates, step.state, config.objective.name
    k, metric = len(state.centroids), config.parameters.metric
    costs = ClusterCosts.from_cost_blocks(
        metric.compute_costs(points[block], state.centroids)
        for block in iter_row_blocks(len(points), k)
    )
    # Small datasets have many shallow local optima, and candidates are cheap to evaluate.
    max_attempts = 400 if step.dataset.defaults_to_best else min(12 * k, 80)
    attempt_count = int(
        np.clip(15_000 / len(points), _MIN_SWAP_ATTEMPTS, min(40 * k, max_attempts))
    )
    clusters, rows = propose_swaps(
        costs, attempt_count, 1, Rng(config.seed, f"rescue {state.iteration}")
    )
    cluster_costs = np.bincount(costs.labels, costs.point_costs, k)
    for cluster, row in dict.fromkeys(
        zip(clusters[:, 0].tolist(), rows[:, 0].tolist(), strict=True)
    ):
        target, removal_cost = int(costs.labels[row]), costs.removal_costs[cluster]
        row_name = step.dataset.remove_inferred_columns().get_row_name(row)
        reason = f"This random swap, onto {row_name}, leads to a lower {name}."
        if removal_cost == costs.removal_costs.min() and target != cluster:
            reason = (
                f"It contributes least: without it, {name} rises by {format_number(removal_cost)}. "
                f"It splits {format_centroid_label(target)}, "
                f"whose {name} is {format_number(cluster_costs[target])}."
            )
        yield Swap(cluster, points[row], f"Swap: {format_centroid_label(cluster)} moves. {reason}")
