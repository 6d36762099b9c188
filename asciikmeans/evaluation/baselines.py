"""Baselines to compare a run with: restarts and the ground-truth classes."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from asciikmeans.datasets.dataset import Dataset
from asciikmeans.engine.algorithm import Capability
from asciikmeans.engine.state import State
from asciikmeans.errors import InputError
from asciikmeans.evaluation.scores import compute_adjusted_rand_index
from asciikmeans.limits import MAX_CLUSTERS
from asciikmeans.runs.config import RunConfig
from asciikmeans.runs.run import Run
from asciikmeans.runs.search.restarts import Outcome, run_restarts
from asciikmeans.runs.search.solver import compute_final_state
from asciikmeans.work import Job, Work


def get_baseline_restart_count(dataset: Dataset, config: RunConfig) -> int:
    """Return the number of restarts in the baseline for `dataset` and `config`."""
    if config.restarts > 1 or config.algorithm.is_deterministic:
        return config.restarts
    return 20 if len(dataset) <= 50_000 else 5


class RestartBaseline(NamedTuple):
    """The distinct outcomes of the restarts, and the best final state."""

    outcomes: list[Outcome]
    best_state: State  # the best outcome, after swap local search if supported


def get_baseline_job(run: Run, position: int) -> Job[RestartBaseline]:
    """Return the cached job that computes the baseline for step `position` of `run`."""
    return _get_cached_baseline_job(run.get_dataset_at(position), run.get_config_at(position))


@lru_cache(maxsize=4)
def _get_cached_baseline_job(dataset: Dataset, config: RunConfig) -> Job[RestartBaseline]:
    return Job(_compute_restart_baseline(dataset, config))


def _compute_restart_baseline(dataset: Dataset, config: RunConfig) -> Work[RestartBaseline]:
    outcomes = yield from run_restarts(dataset, config, get_baseline_restart_count(dataset, config))
    best_config = config.with_random_initialization(outcomes[0].seed)._replace(
        rescue=config.has_capability(Capability.SWAP_SEARCH)
    )
    best_state = yield from compute_final_state(dataset, best_config)
    return RestartBaseline(outcomes, best_state)


def build_ground_truth_state(dataset: Dataset, config: RunConfig) -> State:
    """Return a state with the classes of `dataset` as labels and their centers as centroids."""
    if dataset.classes is None:
        raise InputError("This data has no known classes. Name their column with --truth.")
    is_present = np.bincount(dataset.classes.indices) > 0
    if is_present.sum() > MAX_CLUSTERS:
        raise InputError(
            f"The ground truth has {is_present.sum():,} classes, "
            f"which exceeds the limit of {MAX_CLUSTERS} clusters."
        )
    labels = (np.cumsum(is_present) - 1).astype(np.uint8)[dataset.classes.indices]
    return config.algorithm.initialize_from_labels(
        dataset.coordinates, labels, int(is_present.sum()), config.parameters
    )


def compute_state_ari(state: State, truth: State) -> float:
    """Return the adjusted Rand index between the labels of `state` and `truth`."""
    assert state.labels is not None and truth.labels is not None
    return compute_adjusted_rand_index(truth.labels.astype(np.intp), state.labels)
