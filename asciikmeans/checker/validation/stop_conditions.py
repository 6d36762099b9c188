"""Diagnose a faulty stop condition, by comparing results with the reference trajectory."""

from collections.abc import Callable, Iterator
from functools import partial

import numpy as np

from asciikmeans import textbook
from asciikmeans.arrays import Floats
from asciikmeans.checker.execution.protocol import INPUT_ANSWER
from asciikmeans.checker.execution.submission import Attempt
from asciikmeans.checker.validation import faults
from asciikmeans.checker.validation.faults import are_centroids_close

# The arguments are the old centroids, the new centroids and the iteration number.
StopCondition = Callable[[Floats, Floats, int], object]

_MOVEMENT_TOLERANCE = 1e-6
_MIN_MATCH_FRACTION = 0.8
_MIN_REASONABLE_ITERATIONS, _MAX_TOLERATED_GAIN = 5, 0.01
_SINGLE_ITERATION_HINT = (
    "The steps do not alternate: the result is that of one iteration. Both steps belong inside "
    "the loop, each using the other's latest result. Check too that nothing leaves the loop at "
    "once, as it does when the old centroids are the new ones under another name."
)
_ALL_COMPARISON_HINT = (
    "The steps do not alternate: the stop test is true at once. It compares whether all the "
    "numbers are non-zero, as a.all() == b.all() does, and never the numbers themselves."
)
_SIGNED_DIFFERENCE_HINT = (
    "The stop test looks at signed differences, so a move in one direction counts as no move. "
    "It must look at how far the centroids moved, whichever way."
)
_SINGLE_CENTROID_HINT = (
    "It stops as soon as one centroid stands still, while others are moving. The stop test must "
    "look at all of them."
)
_SIGNED_STOP_CONDITIONS: tuple[Callable[[Floats, Floats], object], ...] = (
    lambda shift, old: shift.sum() < _MOVEMENT_TOLERANCE,
    lambda shift, old: shift.max() < _MOVEMENT_TOLERANCE,
    lambda shift, old: shift.sum(axis=1).max() < _MOVEMENT_TOLERANCE,
    lambda shift, old: (shift / old).sum() < _MOVEMENT_TOLERANCE,
    lambda shift, old: (shift / old).sum(axis=1).max() < _MOVEMENT_TOLERANCE,
)


def diagnose_early_stop(attempts: list[Attempt]) -> str:
    """Return a hint for the faulty stop condition that reproduces `attempts`, or "".

    A specific condition must match the first of the runs that follow the reference trajectory.
    """
    runs = [
        (candidate, _compute_centroid_history(candidate))
        for candidate in attempts
        if candidate.initial_centroids is not None
    ]
    # A tie or an empty cluster can make a run diverge from the reference trajectory.
    matching_runs = [
        run for run in runs if any(_has_ended_at_centroids(run[0], step) for step in run[1])
    ]
    converged_count = sum(
        _has_ended_at_centroids(attempt, history[-1]) for attempt, history in runs
    )
    if len(matching_runs) - converged_count < max(
        _MIN_MATCH_FRACTION * (len(runs) - converged_count), 1
    ):
        return ""
    with np.errstate(all="ignore"):
        scores = [
            (hint, [_matches_stop_condition(*run, condition, lag) for run in matching_runs])
            for hint, condition in _generate_faulty_stop_conditions()
            for lag in (0, 1)  # A loop may exit before it stores the new centroids.
        ]
    hint, matches = max(scores, key=lambda score: sum(score[1]))
    if matches[0] and sum(matches) >= _MIN_MATCH_FRACTION * len(matches):
        return hint
    return "Its steps are right, but it stops before it has converged. Look at the stop test."


def is_stop_condition_faulty(attempts: list[Attempt]) -> bool:
    """Return whether one mistake in the stop test, and not a limit, reproduces all `attempts`."""
    runs = [(attempt, _compute_centroid_history(attempt)) for attempt in attempts]
    with np.errstate(all="ignore"):
        return any(
            all(_matches_stop_condition(*run, condition, lag) for run in runs)
            for hint, condition in _generate_faulty_stop_conditions()
            if hint in (_SIGNED_DIFFERENCE_HINT, _SINGLE_CENTROID_HINT)
            for lag in (0, 1)
        )


def _generate_faulty_stop_conditions() -> Iterator[tuple[str, StopCondition]]:
    yield _SINGLE_ITERATION_HINT, partial(_has_reached_iteration_limit, 1)
    yield _ALL_COMPARISON_HINT, lambda old, new, _: old.all() == new.all()
    for centroid_slice in (np.s_[:1], np.s_[-1:], np.s_[:]):
        yield _SINGLE_CENTROID_HINT, partial(_is_any_centroid_stationary, centroid_slice)
    yield _SINGLE_CENTROID_HINT, lambda old, new, _: (np.abs(new - old) < _MOVEMENT_TOLERANCE).any()
    for condition in _SIGNED_STOP_CONDITIONS:
        for sign in (1, -1):
            yield _SIGNED_DIFFERENCE_HINT, partial(_apply_signed_condition, condition, sign)
    for max_iterations in range(2, 21):
        hint = (
            f"It stops after about {max_iterations} iterations, converged or not. "
            "Go on until nothing changes."
        )
        yield hint, partial(_has_reached_iteration_limit, max_iterations)


def _has_reached_iteration_limit(
    max_iterations: int, old_centroids: Floats, new_centroids: Floats, iteration: int
) -> bool:
    return iteration >= max_iterations


def _is_any_centroid_stationary(
    centroid_slice: slice, old_centroids: Floats, new_centroids: Floats, iteration: int
) -> object:
    return (
        np.abs(new_centroids - old_centroids)[centroid_slice].max(axis=1).min()
        < _MOVEMENT_TOLERANCE
    )


def _apply_signed_condition(
    condition: Callable[[Floats, Floats], object],
    sign: int,
    old_centroids: Floats,
    new_centroids: Floats,
    iteration: int,
) -> object:
    return condition(sign * (new_centroids - old_centroids), old_centroids)


def count_iterations(attempt: Attempt) -> int | None:
    """Return the reference iterations that lead to the result of `attempt`, or None if none do."""
    if attempt.initial_centroids is None:
        return None
    history = _compute_centroid_history(attempt)
    return next(
        (index for index, step in enumerate(history) if _has_ended_at_centroids(attempt, step)),
        None,
    )


def diagnose_iteration_limit(iteration_count: int, is_entered: bool = False) -> str:
    """Return a hint if `iteration_count` is a reasonable limit, or one that the checker entered."""
    if iteration_count < _MIN_REASONABLE_ITERATIONS and not is_entered:
        return ""
    return (
        f"Its steps are right, but it stops after {iteration_count} iterations, "
        "before it has converged."
    )


def diagnose_loose_stop(attempt: Attempt) -> str:
    """Return a hint if `attempt` is right but for a reasonable iteration limit or tolerance."""
    if not (count := count_iterations(attempt)):
        return ""
    # The checker may have entered the limit itself. Labels lag behind the centroids by one.
    is_entered = attempt.reply.has_read_input and count in (INPUT_ANSWER - 1, INPUT_ANSWER)
    if hint := diagnose_iteration_limit(count, is_entered):
        return hint
    points, history = attempt.call_input.points, _compute_centroid_history(attempt)
    before, after = (
        faults.compute_squared_distances(points, step).min(axis=1).sum()
        for step in history[count - 1 : count + 1]
    )
    return (
        "Its steps are right, but its tolerance stops it early."
        if after > (1 - _MAX_TOLERATED_GAIN) * before
        else ""
    )


def _compute_centroid_history(attempt: Attempt) -> list[Floats]:
    """Return the reference centroids for `attempt`, initially and after each iteration.

    The last entry is repeated to represent the iteration that detects convergence.
    """
    assert attempt.initial_centroids is not None
    history = [
        centroids
        for _, centroids in textbook.kmeans(attempt.call_input.points, attempt.initial_centroids)
    ]
    return [attempt.initial_centroids, *history, history[-1]]


def _matches_stop_condition(
    attempt: Attempt, history: list[Floats], condition: StopCondition, lag: int
) -> bool:
    iterations = range(1, len(history))
    stop_iteration = next(
        (n for n in iterations if condition(history[n - 1], history[n], n)), iterations[-1]
    )
    return _has_ended_at_centroids(attempt, history[stop_iteration - lag])


def _has_ended_at_centroids(attempt: Attempt, centroids: Floats) -> bool:
    points = attempt.call_input.points
    if attempt.centroids is not None:
        return are_centroids_close(attempt.centroids, centroids, points)
    labels = np.unique(textbook.assign(points, centroids), return_inverse=True)[1]
    return attempt.labels is not None and np.array_equal(labels, attempt.labels)
