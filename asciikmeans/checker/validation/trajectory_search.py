"""Find the points and the successive centroids among the tables that a loop's variables held."""

from collections.abc import Iterator
from itertools import pairwise, product
from typing import NamedTuple

import numpy as np

from asciikmeans import textbook
from asciikmeans.arrays import Floats, Integers
from asciikmeans.checker.execution.protocol import LoopRun
from asciikmeans.checker.validation.faults import find_nearest_centroids

_RELATIVE_TOLERANCE = 0.001  # of a column's range, which allows for rounded centroids
_MAX_OTHER_COLUMNS, _MAX_NARROW_WIDTH, _MAX_COLUMN_OFFSET = 2, 4, 8
_MAX_TINY_POINT_COUNT = 16
_MAX_POINT_TABLES, _MAX_SIZE_RATIO = 12, 5


class Trajectory(NamedTuple):
    """The points of one execution of a clustering loop, and each change of its centroids."""

    points: Floats
    history: list[Floats]
    step_count: int  # of the last changes, each of which is one iteration of Lloyd's algorithm
    is_converged: bool
    table_paths: frozenset[str] = frozenset()  # of the points, and of each copy of the centroids

    @property
    def rank(self) -> tuple[int, ...]:
        """A key that is highest for the likeliest reading of a loop's variables."""
        has_clusters = len(self.list_used_clusters()) > 1
        return has_clusters, *self.points.shape[::-1], self.is_converged, self.step_count

    def list_used_clusters(self) -> Integers:
        return np.unique(find_nearest_centroids(self.points, self.history[-1]))


def find_trajectory(
    run: LoopRun,
    supplied_points: Floats | None = None,
    min_column_count: int = 1,
    is_selected: bool = False,
) -> Trajectory | None:
    """Return the tables in `run` that take a step of Lloyd's algorithm or converge, if any do.

    `supplied_points` may be in no variable, since a loop can read them from a file as it goes.
    If `is_selected`, `run` has only known tables, and the centroids may have converged before it.
    """
    tables = dict(run.initial_tables)
    if supplied_points is not None:  # the program may take their first row for a header
        tables |= {"supplied": supplied_points, "supplied[1:]": supplied_points[1:]}
    # Of equal tables, the one with the shortest path is the likeliest to have it in every run.
    longest_first = sorted(tables.items(), key=lambda item: -len(item[0]))
    distinct = {(item.shape, item.tobytes()): (path, item) for path, item in longest_first}
    point_tables = sorted(distinct.values(), key=lambda item: -len(item[1]))[:_MAX_POINT_TABLES]
    sizes = [len(table) for _, table in point_tables if table.shape[1] > 1]  # a column may be noise
    min_row_count = (
        max(sizes or [len(table) for _, table in point_tables] or [0]) // _MAX_SIZE_RATIO
    )
    matches = list[tuple[Trajectory, str, str]]()
    for (centroid_path, history), (point_path, table) in product(
        _list_histories(run, is_selected), point_tables
    ):
        if len(table) >= min_row_count and (
            trajectory := _match_columns(table, history, min_column_count)
        ):
            matches.append((trajectory, point_path, centroid_path))
            if len(trajectory.list_used_clusters()) > 1:  # a narrower match would rank lower
                min_column_count = trajectory.points.shape[1]
    if not matches:
        return None
    best, point_path, _ = max(matches, key=lambda match: match[0].rank)
    copies = (path for item, _, path in matches if item.rank[:3] == best.rank[:3])
    return best._replace(table_paths=frozenset({point_path, *copies}))


def has_empty_cluster(run: LoopRun) -> bool:
    """Return whether `run`, which has only the selected tables, ends with an unused centroid."""
    points = max(run.initial_tables.values(), key=len, default=np.empty((0, 0)))
    has_lost_row = any(
        len(table) < len(snapshot.get(path, ()))
        for path, table in run.snapshots[-1].items()
        for snapshot in run.snapshots
    )
    trajectory = find_trajectory(run)
    if trajectory and len(trajectory.list_used_clusters()) < len(trajectory.history[-1]):
        return True
    return has_lost_row or any(
        len(np.unique(find_nearest_centroids(points, table))) < len(table)
        for table in run.snapshots[-1].values()
        if table.shape[1] == points.shape[1] and table.any(axis=1).all()
    )


def _list_histories(run: LoopRun, includes_unchanged: bool) -> list[tuple[str, list[Floats]]]:
    """Return the path and the successive values of each table that the loop changed."""
    histories: dict[object, tuple[str, list[Floats]]] = {}
    for path, last in run.snapshots[-1].items():
        tables = [
            table
            for snapshot in run.snapshots
            if (table := snapshot.get(path)) is not None and table.shape == last.shape
        ]
        contents = tuple(table.tobytes() for table in tables)
        if includes_unchanged or len(tables) < len(run.snapshots) or len(set(contents)) > 1:
            histories.setdefault((last.shape, contents), (path, tables))
    return list(histories.values())


def _match_columns(table: Floats, history: list[Floats], min_width: int) -> Trajectory | None:
    """Return the trajectory of the most columns of `table` and of `history` that have one."""
    if len(table) < len(history[-1]) + 2:
        return None
    for point_columns, centroid_columns in _iter_column_pairs(table, history[-1]):
        points = table[:, point_columns]
        if points.shape[1] < min_width:
            break
        trajectory = _build_trajectory(points, [item[:, centroid_columns] for item in history])
        if trajectory:
            # A column that is averaged, but missing from the distances, is a mistake.
            means = _compute_means(table, points, trajectory.history[-1])
            is_mean = np.isclose(means[:, :, None], history[-1][:, None], 1e-9).all(axis=0)
            is_mean &= np.ptp(history[-1], axis=0) > 0
            is_mean[:, centroid_columns] = is_mean[point_columns] = False
            return None if is_mean.any() else trajectory
    return None


def _iter_column_pairs(table: Floats, centroids: Floats) -> Iterator[tuple[slice, slice]]:
    """Yield the columns of `centroids` that lie within adjacent ones of `table`, widest first."""
    low, high = table.min(axis=0), table.max(axis=0)
    margin = (high - low) * _RELATIVE_TOLERANCE
    with np.errstate(invalid="ignore"):
        is_inside = ((low - margin)[:, None, None] <= centroids.T) & (
            (high + margin)[:, None, None] >= centroids.T
        )
    # The centroid of an empty cluster may be anywhere.
    is_match = (is_inside.sum(axis=2) >= (2 if len(centroids) > 3 else 1)) & (margin > 0)[:, None]
    means = table.mean(axis=0)[:, None]  # a weighted mean of the centroids
    is_match &= np.fmin.reduce(centroids) - margin[:, None] <= means
    is_match &= np.fmax.reduce(centroids) + margin[:, None] >= means
    if len(table) > _MAX_TINY_POINT_COUNT:  # their means are rarely all whole, but counts are
        is_match &= (centroids != centroids.round()).any(axis=0)
    if not is_match.any():
        return
    max_width = min(is_match.shape)
    for width in range(max_width, 0, -1):
        if width < max_width - _MAX_OTHER_COLUMNS and not 1 < width <= _MAX_NARROW_WIDTH:
            continue
        starts = (range(min(size - width, _MAX_COLUMN_OFFSET) + 1) for size in is_match.shape)
        for first, second in product(*starts):
            if is_match[first : first + width, second : second + width].diagonal().all():
                yield slice(first, first + width), slice(second, second + width)


def _build_trajectory(points: Floats, tables: list[Floats]) -> Trajectory | None:
    is_converged = _is_lloyd_step(points, tables[-1], tables[-1])
    history = tables[:1] + [new for old, new in pairwise(tables) if old.tobytes() != new.tobytes()]
    step_count = 0
    for old, new in reversed(list(pairwise(history))):
        if not _is_lloyd_step(points, old, new):
            break
        step_count += 1
    has_match = is_converged or step_count
    return Trajectory(points, history, step_count, is_converged) if has_match else None


def _is_lloyd_step(points: Floats, old: Floats, new: Floats) -> bool:
    """Return whether `new` has, in any order, the mean of the points nearest to each of `old`."""
    has_ties = (points[0] == points[0].round()).all()  # either centroid may win one
    return _has_means(points, old, new) or bool(has_ties and _has_means(points, old[::-1], new))


def _has_means(points: Floats, old: Floats, new: Floats) -> bool:
    is_member = find_nearest_centroids(points, old)[:, None] == np.arange(len(old))
    is_member = is_member[:, is_member.any(axis=0)]
    means = is_member.T @ points / is_member.sum(axis=0)[:, None]
    tolerance = np.ptp(points, axis=0) * _RELATIVE_TOLERANCE
    if not (np.abs(means[:, None] - new) <= tolerance).all(axis=2).any(axis=1).all():
        return False
    # A table that merely repeats the centroids would be a fixed point too.
    return bool((np.abs(points - is_member @ means) > tolerance * 10).any(axis=1).sum() > 2)


def _compute_means(table: Floats, points: Floats, centroids: Floats) -> Floats:
    """Return the mean rows of `table` for the clusters that `centroids` form in `points`."""
    labels = find_nearest_centroids(points, centroids)
    return textbook.update(table, labels, np.zeros((len(centroids), table.shape[1])))
