"""This module checks that a run can be calculated by hand, and converts it to a worksheet."""

from string import ascii_uppercase
from typing import NamedTuple

from asciikmeans.engine.algorithm import Capability
from asciikmeans.errors import InputError
from asciikmeans.exporters.worksheets.solution import Solution, compute_solution
from asciikmeans.runs.config import build_settings
from asciikmeans.runs.factory import create_run
from asciikmeans.runs.run import Run
from asciikmeans.runs.settings import EDITED_DATA
from asciikmeans.work import Work

WORKSHEET_LIMITS = {"points": 20, "columns": 4, "clusters": 6, "iterations": 12}


class Worksheet(NamedTuple):
    """A run that is small enough to calculate by hand, with its exact solution."""

    run: Run
    solution: Solution
    starts_from_search: bool  # the initial labels are the result of a search or a swap

    @property
    def point_names(self) -> list[str]:
        row_names = self.run.dataset.row_names or ascii_uppercase
        return [row_names[row] or str(row + 1) for row in range(len(self.run.dataset))]


def build_worksheet(run: Run) -> Work[Worksheet]:
    """Return the worksheet for `run`, or raise `InputError` if it exceeds a worksheet's limits."""
    # Validate the configuration and the dataset size before computing any steps.
    if run.config.has_metric:
        run.config.require_capability(Capability.WORKSHEET)
    _check_worksheet_limits(
        points=len(run.dataset), columns=len(run.dataset.columns), clusters=run.config.k
    )
    yield from run.compute_steps()
    original_run = run
    if (
        (run.config.rescue or run.config.uses_multistart)
        and run.config.has_metric
        and not run.is_edited
    ):
        run = _restart_after_search(run)
    states = list(run)
    iteration_count = states[-1].iteration if states else 0
    _check_worksheet_limits(iterations=iteration_count)
    if not iteration_count or any(state.is_edit for state in states):
        raise InputError("A worksheet needs a complete run with no edits.")
    if not run.config.parameters.metric.power:
        raise InputError("A worksheet needs Euclidean or Manhattan distance.")
    if run.dataset.scaling:
        raise InputError("z-scores cannot be worked exactly by hand. Leave out --standardize.")
    solution = compute_solution(run.dataset.coordinates, states, run.config.parameters)
    return Worksheet(run, solution, run is not original_run)


def replace_search_with_single_run(run: Run) -> Run:
    """Return `run`, or a run from one seeded initialization if `run` uses a search.

    A search ends at or near the final clusters, which would leave nothing to calculate.
    """
    if run.is_from_file or not (run.config.uses_multistart or run.config.rescue):
        return run
    config = run.config._replace(uses_multistart=False, rescue=False, restarts=1)
    return create_run(run.dataset, build_settings(config, run.dataset, EDITED_DATA))


def _restart_after_search(run: Run) -> Run:
    """Return a run that starts from the first labels after the search or last swap of `run`.

    A search is impractical to calculate by hand, so the exercise omits it.
    """
    positions = run.find_edit_positions() or [1] * run.config.uses_multistart
    if not positions or run.get_dataset_at(run.last_position) is not run.dataset:
        return run
    labels = run.get_step(positions[-1] + 1).state.labels
    assert labels is not None
    settings = build_settings(run.config, run.dataset, EDITED_DATA)
    return create_run(
        run.dataset, settings.with_overrides(start_labels=tuple(labels.tolist()), rescue=False)
    )


def _check_worksheet_limits(**sizes: int) -> None:
    """Raise `InputError` if any of `sizes` exceeds its entry in `WORKSHEET_LIMITS`."""
    for quantity, size in sizes.items():
        if size > (limit := WORKSHEET_LIMITS[quantity]):
            raise InputError(
                f"A worksheet is for hand work, so its limit is {limit} {quantity}; "
                f"this has {size:,}."
            )
