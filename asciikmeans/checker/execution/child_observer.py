"""Record the tables of numbers in a program's variables at each iteration of a loop."""

import sys
from collections import Counter
from typing import Any

import numpy as np

from asciikmeans.arrays import Floats
from asciikmeans.checker.execution.child_monitor import Monitor
from asciikmeans.checker.execution.protocol import MAX_OBSERVED_K, LoopRun, LoopSelection
from asciikmeans.checker.execution.table_extraction import TableExtractor

_MAX_RUNS_PER_LOOP, _MAX_SNAPSHOTS = 3, 40
_MAX_POINT_COUNT = 20_000
_UNCHANGED_SNAPSHOT_COUNT = 3


class ProgramFinished(BaseException):
    """The observer has recorded the selected loop, so the rest of the program is skipped."""


class LoopObserver:
    """The receiver of the calls that instrumentation inserts into clustering loops."""

    def __init__(
        self, selection: LoopSelection | None, namespace: dict[str, Any], monitor: Monitor
    ) -> None:
        self._selection, self._namespace, self._monitor = selection, namespace, monitor
        self.runs: list[LoopRun] = []
        self._active_runs: dict[int, LoopRun | None] = {}  # None if it is not observed
        self._run_counts = Counter[int]()

    def begin_iteration(self, loop_index: int) -> None:
        if loop_index not in self._active_runs:
            self._active_runs[loop_index] = self._start_run(loop_index)
        if (run := self._active_runs[loop_index]) and len(run.snapshots) < _MAX_SNAPSHOTS:
            run.snapshots.append(self._extract_tables(MAX_OBSERVED_K))
            if self._selection and self._selection.is_bounded and _is_stationary(run):
                raise ProgramFinished

    def end_loop(self, loop_index: int) -> None:
        if run := self._active_runs.pop(loop_index, None):
            run.snapshots.append(self._extract_tables(MAX_OBSERVED_K))
            is_finished = isinstance(sys.exception(), ProgramFinished | SystemExit | None)
            self.runs.append(run._replace(is_finished=is_finished))
            if self._selection and is_finished:
                raise ProgramFinished

    def _start_run(self, loop_index: int) -> LoopRun | None:
        run_index = self._run_counts[loop_index]
        self._run_counts[loop_index] += 1
        is_selected = not self._selection or self._selection[:2] == (loop_index, run_index)
        if not is_selected or run_index >= _MAX_RUNS_PER_LOOP:
            return None
        tables = self._extract_tables(_MAX_POINT_COUNT)
        return LoopRun(loop_index, run_index, tables, [], is_finished=False)

    def _extract_tables(self, max_row_count: int) -> dict[str, Floats]:
        extractor = TableExtractor(max_row_count, self._selection and self._selection.table_paths)
        for name, variables in ("", self._namespace), *self._monitor.iter_scopes():
            extractor.search_variables(name, variables)
        self._monitor.work_count += extractor.work_count
        return extractor.tables


def _is_stationary(run: LoopRun) -> bool:
    latest, *earlier = run.snapshots[: -_UNCHANGED_SNAPSHOT_COUNT - 1 : -1]
    return len(run.snapshots) > _UNCHANGED_SNAPSHOT_COUNT and all(
        np.array_equal(snapshot.get(path, ()), table, equal_nan=True)
        for snapshot in earlier
        for path, table in latest.items()
    )
