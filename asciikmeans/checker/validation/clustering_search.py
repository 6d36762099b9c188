"""Find the final clustering among what end-to-end code returned or left in its variables."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import islice
from typing import Any

import numpy as np

from asciikmeans.arrays import Floats, Integers
from asciikmeans.checker.execution import result_parser
from asciikmeans.checker.execution.protocol import FailureKind, Scope
from asciikmeans.checker.execution.submission import Attempt
from asciikmeans.checker.validation import faults
from asciikmeans.checker.validation.faults import FaultKind

MAX_INFERRED_K = 12
_MAX_LABEL_CANDIDATES, _MAX_UNUSUAL_TABLES = 4, 300
_MAX_SCREENED_GAIN = 0.01  # of the SSE
_UNFINISHED_KINDS = FailureKind.INFINITE_LOOP, FailureKind.TIMEOUT, FailureKind.OUT_OF_MEMORY


def interpret_result(attempt: Attempt, may_use_variables: bool) -> Attempt:
    """Return `attempt` with its labels and centroids.

    The likeliest reading of the result is used, unless it is wrong and another reading is right.
    """
    if attempt.reply.failure and not _may_have_finished(attempt):
        return attempt
    primary = _read_returned_value(attempt)
    if _is_right(primary):
        return primary
    points, k = attempt.call_input.points, attempt.call_input.k
    uses_variables = may_use_variables and not primary.has_answer
    sources = attempt.variables.values if uses_variables else [attempt.reply.value]
    tables = _list_tables(attempt, uses_variables)
    base = replace(
        attempt, reply=attempt.reply._replace(failure=None), is_from_variables=uses_variables
    )
    incomplete_reading = None
    for variant, to_variant in _iter_equivalent_inputs(base):
        # A result with an empty cluster, or a wrong one, is also of the reordered points.
        if variant.has_altered_points and not (uses_variables or primary.has_altered_points):
            primary = _read_returned_value(variant)
        # A cluster of k rescaled points looks like centroids until those points are known.
        variant_tables = tables if variant is base else _list_tables(variant, uses_variables)
        for reading in _iter_readings(variant, sources, variant_tables, to_variant):
            if _is_right(reading) and (count := faults.count_nonempty_clusters(reading)) > 1:
                if count == k:
                    return reading
                incomplete_reading = incomplete_reading or reading
    if incomplete_reading and not uses_variables:
        return incomplete_reading
    if not uses_variables or attempt.reply.failure:
        return attempt if attempt.reply.failure else primary
    centroids = min(
        tables,
        key=lambda table: np.nan_to_num(
            faults.compute_squared_distances(points, table).min(axis=1).sum(), nan=np.inf
        ),
        default=None,
    )
    return replace(base, centroids=centroids)


def _list_tables(attempt: Attempt, uses_variables: bool) -> list[Floats]:
    points, k = attempt.call_input.points, attempt.call_input.k
    returned_tables = result_parser.iterate_tables(attempt.reply.value, points)
    tables = attempt.variables.tables if uses_variables else returned_tables
    return [table for table in tables if len(table) == k]


def list_possible_ks(attempt: Attempt) -> list[int]:
    """Return the values of k that code with a fixed k may have used, the likeliest first."""
    points = attempt.call_input.points
    tables = [*result_parser.iterate_tables(attempt.reply.value, points), *attempt.variables.tables]
    ks = dict.fromkeys([*map(len, tables), *range(2, 7)])
    return [k for k in ks if 2 <= k <= min(MAX_INFERRED_K, len(points) - 1)]


def _may_have_finished(attempt: Attempt) -> bool:
    """Return whether `attempt` ran a script, which may have failed only after its loop."""
    failure = attempt.reply.failure
    return not (failure and failure.kind in _UNFINISHED_KINDS) and all(
        item.scope is Scope.GLOBAL and item.is_required
        for item, _ in attempt.convention.binding.kinds
    )


def _is_right(attempt: Attempt) -> bool:
    fault = faults.find_kmeans_fault(attempt)
    return fault is None or fault.kind in (FaultKind.ALTERED_POINTS, *faults.PREDICTION_FAULTS)


def _read_returned_value(attempt: Attempt) -> Attempt:
    value, points, k = attempt.reply.value, attempt.call_input.points, attempt.call_input.k
    labels = next(iter(_list_labelings([value], points, k)), None)
    return replace(
        attempt, labels=labels, centroids=result_parser.extract_centroids(value, points, k)
    )


def _list_labelings(values: Sequence[Any], points: Floats, k: int) -> list[Integers]:
    """Return the labelings in `values`, numbered from 0, since k-means numbering is arbitrary."""
    for max_label in k, len(points):
        candidates = [
            item
            for value in values
            for item in result_parser.list_label_candidates(value, points, max_label)
        ]
        labelings = [np.unique(labels, return_inverse=True)[1] for labels, _ in candidates]
        if labelings := [labels for labels in labelings if labels.max() < k or max_label == k]:
            return labelings
    return []


def _iter_readings(
    attempt: Attempt,
    values: Sequence[Any],
    tables: list[Floats],
    convert: Callable[[Floats], Floats],
) -> Iterator[Attempt]:
    """Yield `attempt` with each pair of centroids and labels in `values`, `tables` first.

    Returned labels must agree with the centroids. In variables, either one is enough.
    """
    points, k = attempt.call_input.points, attempt.call_input.k
    labelings = [] if tables and attempt.is_from_variables else _list_labelings(values, points, k)
    label_choices: Sequence[Integers | None] = labelings[:_MAX_LABEL_CANDIDATES] or [None]
    shape = k, points.shape[1]
    unusual = (
        table for value in values for table in result_parser.iterate_unusual_tables(value, shape)
    )
    for batch in tables, islice(unusual, _MAX_UNUSUAL_TABLES):
        candidates = list(batch)
        candidates += [item for table in candidates if (item := convert(table)) is not table]
        for table in _screen_tables(points, candidates):
            for labels in [None] if attempt.is_from_variables else label_choices:
                yield replace(attempt, labels=labels, centroids=table)
    if not tables:
        yield from (replace(attempt, labels=labels) for labels in labelings)
    elif attempt.reply.predictions is not None:
        # Labels in an attribute may be left from the last of several restarts.
        for table in _screen_tables(points, tables):
            reading = replace(attempt, centroids=table)
            if any(_is_right(replace(attempt, labels=labels)) for labels in labelings):
                yield reading


def _screen_tables(points: Floats, tables: list[Floats]) -> list[Floats]:
    """Return the `tables` that an update step hardly improves. One pass tests them all."""
    if not tables:
        return []
    centroids, margin = np.array(tables), np.ptp(points, axis=0) * _MAX_SCREENED_GAIN
    low, high = points.min(axis=0) - margin, points.max(axis=0) + margin
    is_outside = ~((low <= centroids) & (centroids <= high)).all(axis=2)
    centroids = centroids[is_outside.sum(axis=1) <= 1]  # one cluster may be empty
    if not len(centroids):
        return []
    with np.errstate(all="ignore"):
        distances = np.square(points[:, None, None] - centroids).sum(axis=3)
        is_member = distances.argmin(axis=2)[..., None] == np.arange(centroids.shape[1])
        sizes = is_member.sum(axis=0)
        means = np.tensordot(is_member, points, (0, 0)) / np.maximum(sizes, 1)[..., None]
        gains = (sizes * np.square(means - centroids).sum(axis=2)).sum(axis=1)
        return list(centroids[gains <= _MAX_SCREENED_GAIN * distances.min(axis=2).sum(axis=0)])


def _iter_equivalent_inputs(
    attempt: Attempt,
) -> Iterator[tuple[Attempt, Callable[[Floats], Floats]]]:
    """Yield `attempt`, and then with each shuffled or rescaled copy of its points that it holds.

    With each comes the function that converts centroids from the original units to the copy's.
    """
    yield attempt, lambda table: table
    points, reply = attempt.call_input.points, attempt.reply
    mutated = [
        table
        for value in (reply.mutated_arguments or {}).values()
        for table in result_parser.iterate_tables(value, points)
    ]
    seen = [points]
    for index, table in enumerate([*mutated, *attempt.variables.tables]):
        if table.shape != points.shape or any(np.array_equal(table, other) for other in seen):
            continue
        seen.append(table)
        with np.errstate(all="ignore"):
            scale = table.std(axis=0) / points.std(axis=0)
            offset = table.mean(axis=0) - scale * points.mean(axis=0)
            expected = np.sort(points * scale + offset, axis=0)
            tolerance = 1e-4 * np.abs(expected).max()
            if not (scale.all() and np.allclose(np.sort(table, axis=0), expected, 1e-4, tolerance)):
                continue
        is_mutation = index < len(mutated)
        # Shuffled integers are still integers, which code may truncate.
        new_points = table if (table % 1).any() else table.astype(points.dtype)
        variant = replace(
            attempt,
            call_input=attempt.call_input._replace(points=new_points),
            reply=reply._replace(predictions=None),
            mutated_arguments=frozenset() if is_mutation else attempt.mutated_arguments,
            has_altered_points=is_mutation,
        )
        yield variant, partial(_convert_units, scale, offset)
        if is_mutation:  # the labels may still be in the original order
            yield replace(variant, call_input=attempt.call_input), lambda table: table


def _convert_units(scale: Floats, offset: Floats, table: Floats) -> Floats:
    return np.asarray(table * scale + offset)
