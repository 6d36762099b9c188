"""This module turns the multi-start search into one exact run, which has no swap steps."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import islice

from asciikmeans.datasets.dataset import Dataset
from asciikmeans.engine.algorithm import Capability
from asciikmeans.engine.metrics.cosine import normalize_vectors
from asciikmeans.engine.search.candidates import SCORE_TOLERANCE
from asciikmeans.engine.search.multistart import run_multistart_search
from asciikmeans.engine.search.optimizer import SEARCH_PROGRESS
from asciikmeans.engine.state import State
from asciikmeans.engine.validation import validate_k, validate_points
from asciikmeans.runs.config import SEARCH_RESTART_COUNT, RunConfig
from asciikmeans.runs.edits import iter_steps_after
from asciikmeans.runs.run import Step
from asciikmeans.runs.search.restarts import run_restarts
from asciikmeans.runs.search.swap_search import iter_swap_steps
from asciikmeans.work import Progress, Work

_MAX_REPLAY_STEPS = 80  # a longer run is too slow to compute twice, or to step through


def iter_multistart_steps(dataset: Dataset, config: RunConfig) -> Iterator[Step | Progress]:
    """Yield the steps of an exact run on `dataset` that ends in the search's best result.

    On small data it starts where the best candidate did, so that there are iterations to watch.
    Otherwise, or if exact arithmetic ends elsewhere from there, it starts close to convergence.
    """
    points = validate_points(dataset.coordinates)
    config.algorithm.check_limits(points, validate_k(config.k, points), config.parameters)
    optimizer = config.algorithm.create_optimizer(points, config.parameters)
    if optimizer is None:
        outcomes = yield from run_restarts(dataset, config, SEARCH_RESTART_COUNT)
        states = config.with_random_initialization(outcomes[0].seed).generate_states(dataset)
        first_state = next(state for state in states if len(state.centroids) == config.k)
        first_state = State("start", 0, first_state.centroids, model=first_state.model)
        first_state = yield from _apply_swaps(first_state, dataset, config)
        yield from _iter_run(first_state, dataset, config)
        return
    result = yield from run_multistart_search(optimizer, config.k, config.seed)
    if not result.is_reliable:
        first_state = yield from _apply_swaps(result.refined_state, dataset, config)
        yield from _iter_run(first_state, dataset, config)
    elif (origin_state := result.find_origin_state()) is None:
        yield from _iter_run(result.refined_state, dataset, config)
    else:
        steps = list(islice(_iter_run(origin_state, dataset, config), _MAX_REPLAY_STEPS))
        if not _has_reached(steps[-1].state, (0, result.objective)):
            refined_steps = list(_iter_run(result.refined_state, dataset, config))
            if not _has_reached(steps[-1].state, refined_steps[-1].state.sort_key):
                steps = refined_steps
        yield from steps


def _has_reached(state: State, sort_key: tuple[int, float]) -> bool:
    """Return whether `state` has converged to a result as good as `sort_key`, within tolerance."""
    collapse_count, objective = state.sort_key
    return (
        state.converged
        and (collapse_count, objective - SCORE_TOLERANCE * abs(objective)) <= sort_key
    )


def _iter_run(first_state: State, dataset: Dataset, config: RunConfig) -> Iterator[Step]:
    if config.parameters.is_spherical:
        first_state = replace(first_state, centroids=normalize_vectors(first_state.centroids))
    if first_state.model is None:
        first_state = config.algorithm.complete_initialization(
            dataset.coordinates, first_state, config.parameters, is_explicit=True
        )
    yield (step := Step(first_state, dataset))
    yield from iter_steps_after(step, config)


def _apply_swaps(first_state: State, dataset: Dataset, config: RunConfig) -> Work[State]:
    """Run swap local search from `first_state`, and return the centroids after its last swap."""
    if not config.has_capability(Capability.SWAP_SEARCH):
        return first_state
    for step in _iter_run(first_state, dataset, config):  # noqa: B007 - the last one is needed
        yield SEARCH_PROGRESS
    for item in iter_swap_steps(step, config):
        yield SEARCH_PROGRESS
        if isinstance(item, Step) and item.state.is_edit:
            first_state = State("start", 0, item.state.centroids)
    return first_state
