"""This module generates the steps of a run, including its restarts and swap local search."""

from collections.abc import Iterator

from asciikmeans.datasets.dataset import Dataset
from asciikmeans.engine.state import State
from asciikmeans.runs.config import RunConfig
from asciikmeans.runs.run import Run, Step
from asciikmeans.work import Progress, Work
lazy from asciikmeans.runs.search.multistart_steps import iter_multistart_steps
lazy from asciikmeans.runs.search.restarts import run_restarts
lazy from asciikmeans.runs.search.swap_search import iter_swap_steps


def iter_run_steps(run: Run) -> Iterator[Step | Progress]:
    return iter_best_run_steps(run.dataset, run.config)


def iter_best_run_steps(dataset: Dataset, config: RunConfig) -> Iterator[Step | Progress]:
    """Yield the steps of `config`'s best initialization on `dataset`, then any swap steps."""
    if config.uses_multistart and config.k > 1:
        yield from iter_multistart_steps(dataset, config)
        return
    best_config = config
    if config.restarts > 1:
        outcomes = yield from run_restarts(dataset, config, config.restarts)
        best_config = config._replace(seed=outcomes[0].seed)
    for state in best_config.generate_states(dataset):
        yield Step(state, dataset)
    if config.rescue:
        yield from iter_swap_steps(Step(state, dataset), config)


def compute_final_state(dataset: Dataset, config: RunConfig) -> Work[State]:
    """Return the last state that `iter_best_run_steps` yields for `dataset` and `config`."""
    for item in iter_best_run_steps(dataset, config):
        if isinstance(item, Step):
            state = item.state
        yield item if isinstance(item, Progress) else Progress(f"iteration {state.iteration}")
    return state
