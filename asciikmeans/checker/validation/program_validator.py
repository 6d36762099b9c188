"""Validate a whole program by running it as written, on supplied data, and observing its loop."""

import ast
from collections.abc import Iterable, Iterator
from dataclasses import replace

import numpy as np

from asciikmeans import textbook
from asciikmeans.checker.discovery.code_index import CodeIndex, CodeTraits
from asciikmeans.checker.discovery.function_finder import FunctionSpec
from asciikmeans.checker.discovery.instrumentation import instrument_program
from asciikmeans.checker.discovery.parameter_binding import Binding
from asciikmeans.checker.execution.conventions import (
    CallingConvention,
    CallInput,
    ContainerKind,
)
from asciikmeans.checker.execution.protocol import (
    INPUT_ANSWER,
    LoopRun,
    LoopSelection,
    ProgramRequest,
    Reply,
)
from asciikmeans.checker.execution.result_parser import LabelFormat, VariableIndex
from asciikmeans.checker.execution.submission import CALL_TIMEOUT_SECONDS, Attempt, Submission
from asciikmeans.checker.validation.cases import ValidationCase, generate_random_input
from asciikmeans.checker.validation.faults import Fault, FaultKind
from asciikmeans.checker.validation.input_search import InputLayout, generate_probes
from asciikmeans.checker.validation.kmeans_validator import KMeansValidator
from asciikmeans.checker.validation.stop_conditions import (
    count_iterations,
    diagnose_iteration_limit,
    diagnose_loose_stop,
    is_stop_condition_faulty,
)
from asciikmeans.checker.validation.trajectory_search import (
    Trajectory,
    find_trajectory,
    has_empty_cluster,
)
from asciikmeans.checker.validation.validators import WRONG_ANSWER_FAULTS, CaseResult

_CASE_COUNT, _RUNS_PER_CASE = 4, 6
_PROBE_WORK_BUDGET = 500_000
_MIN_FIXED_ITERATIONS = 3
_MIN_MULTISTEP_RUNS, _MIN_EARLY_STOPS = 2, 3


class ProgramValidator(KMeansValidator):
    """A validator of a script, whose own statements show how its code is meant to be called."""

    def __init__(
        self, submission: Submission, code: CodeIndex, loop_indices: tuple[int, ...]
    ) -> None:
        super().__init__(
            submission, FunctionSpec("", (), CodeTraits(), has_loop=True, loop_indices=loop_indices)
        )
        self._program = instrument_program(code, loop_indices)
        self._text = code.text
        self._layout = InputLayout(self._program.argument_questions)
        self._selection: LoopSelection | None = None
        self._has_skipped_run = False
        self._trajectories: dict[Attempt, tuple[LoopRun, Trajectory]] = {}
        self._checked_loop_indices: dict[Attempt, set[int]] = {}

    def build_cases(self) -> list[ValidationCase]:
        return [
            ValidationCase(
                f"runs {start + 1} to {start + _RUNS_PER_CASE}",
                [_generate_input(seed) for seed in range(start, start + _RUNS_PER_CASE)],
            )
            for start in range(0, _CASE_COUNT * _RUNS_PER_CASE, _RUNS_PER_CASE)
        ]

    def run_cases(self) -> Iterator[CaseResult]:
        return super().run_cases() if self.is_confirmed else iter(())

    def detect_convention(self, assign_format: LabelFormat | None = None) -> None:
        """Search for a format and a range of data on which a loop runs Lloyd's algorithm."""
        if not self._program.loops:
            return
        work_limit, best = self.submission.work_count + _PROBE_WORK_BUDGET, None
        for layout, attempt in generate_probes(self._text, self._layout, self._run_layout):
            self.probes.append(attempt)
            if attempt.has_answer and self.uses_all_clusters(attempt):
                best = layout, attempt
                # On one column, a wrong distance such as Manhattan gives right answers.
                if attempt.call_input.points.shape[1] > 1 or attempt.reply.supplied_points is None:
                    break
            if self.submission.work_count > work_limit or self._should_stop_search(attempt.reply):
                break
        if best:
            self._layout, attempt = best
            self.probes.append(attempt)
            self.convention, self.is_confirmed = attempt.convention, True
            run, trajectory = self._trajectories[attempt]
            is_bounded = isinstance(self._program.loops[run.loop_index], ast.For)
            self._selection = LoopSelection(
                run.loop_index, run.run_index, trajectory.table_paths, is_bounded
            )

    def _should_stop_search(self, reply: Reply) -> bool:
        return reply.has_process_exited

    def _may_ignore_failure(self, reply: Reply) -> bool:
        """Return whether the loops that ended count. Later code often needs the author's data."""
        return True

    def _run_layout(self, layout: InputLayout, seed: int) -> Attempt:
        self._layout = layout
        self.convention = CallingConvention(
            Binding((), is_named=False), ContainerKind.SUPPLIED, LabelFormat(), layout.domain
        )
        return next(self.call_in_domain([_generate_input(seed)]))

    def call_in_domain(self, call_inputs: Iterable[CallInput]) -> Iterator[Attempt]:
        for attempt in super().call_in_domain(call_inputs):
            # A tie or a duplicate point can hide one run's steps.
            is_unexplained = self.find_fault(attempt) == Fault(FaultKind.NO_ANSWER)
            if self.is_confirmed and is_unexplained and not self._has_skipped_run:
                self._has_skipped_run = True
            else:
                yield attempt

    def call_with_convention(self, call_input: CallInput, convention: CallingConvention) -> Attempt:
        reply = self.submission.send_request(
            ProgramRequest(
                self._program.statements,
                self.function.loop_indices,
                call_input.points,
                self._layout.file_format,
                self._layout.argument_questions,
                call_input.seed,
                self._selection,
                CALL_TIMEOUT_SECONDS,
            )
        )
        variables = VariableIndex(None, call_input.points)
        attempt = Attempt(call_input, convention, reply, variables, is_from_variables=True)
        # With fewer columns than the probe had, a match is a coincidence.
        min_column_count = self.best_probe.call_input.points.shape[1] if self.is_confirmed else 1
        found = [
            (run, trajectory)
            for run in reply.loop_runs
            if run.is_finished
            and self._may_ignore_failure(reply)
            and (
                trajectory := find_trajectory(
                    run, reply.supplied_points, min_column_count, self.is_confirmed
                )
            )
        ]
        if not found:
            is_empty = (
                self._selection and reply.failure and any(map(has_empty_cluster, reply.loop_runs))
            )
            return (
                replace(attempt, reply=reply._replace(divided_by_zero=True))
                if is_empty
                else attempt
            )
        # A loop around the clustering loop takes no steps. One inside it ends earlier.
        run, trajectory = max(
            reversed(found),
            key=lambda item: (item[1].rank[0], item[1].step_count, item[1].is_converged),
        )
        points, history = trajectory.points, trajectory.history
        # Fixed initial centroids often leave a cluster empty.
        clusters = trajectory.list_used_clusters() if trajectory.is_converged else slice(None)
        centroids = history[-1][clusters]
        initial_centroids = history[-1 - trajectory.step_count][clusters]
        attempt = replace(
            attempt,
            call_input=CallInput(
                points, centroids, textbook.assign(points, centroids), call_input.seed
            ),
            reply=reply._replace(failure=None),
            centroids=centroids,
            initial_centroids=initial_centroids,
        )
        self._trajectories[attempt] = run, trajectory
        converged_runs = (item for item, result in found if result.is_converged)
        self._checked_loop_indices[attempt] = {item.loop_index for item in (run, *converged_runs)}
        return attempt

    def find_fault(self, attempt: Attempt) -> Fault | None:
        fault = super().find_fault(attempt)
        if self._ignores_k(attempt):
            return Fault(FaultKind.IGNORED_K)
        is_rounded = attempt.has_answer and self._trajectories[attempt][1].is_converged
        if fault and fault.kind in WRONG_ANSWER_FAULTS and is_rounded:
            assert attempt.centroids is not None
            return None if np.any(attempt.centroids % 1) else fault
        return fault

    def _ignores_k(self, attempt: Attempt) -> bool:
        """Return whether the loop, which runs only once, has fewer centroids than was entered."""
        if not (self.is_confirmed and attempt.has_answer and attempt.reply.has_asked_for_k):
            return False
        run, trajectory = self._trajectories[attempt]
        runs = self.best_probe.reply.loop_runs
        row_counts = {
            len(snapshot[path])
            for snapshot in run.snapshots
            for path in trajectory.table_paths & snapshot.keys()
        }
        is_only_run = sum(item.loop_index == run.loop_index for item in runs) == 1
        return is_only_run and max(row_counts, default=INPUT_ANSWER) < INPUT_ANSWER

    def find_limitation(self, attempt: Attempt, fault: Fault) -> str:
        if fault.kind not in WRONG_ANSWER_FAULTS:
            return ""
        has_few_steps = self._trajectories[attempt][1].step_count < _MIN_FIXED_ITERATIONS
        if not (self._has_stop_test() or has_few_steps or "input(" in self._text):
            return "Its steps are right, but its fixed number of iterations is too few to converge."
        # A mistake in the stop test can act as late as a tolerance does.
        early_count = sum(not item.is_converged for _, item in self._trajectories.values())
        comparable_attempts = list(filter(count_iterations, self._trajectories))
        if (
            early_count >= _MIN_EARLY_STOPS
            and comparable_attempts
            and is_stop_condition_faulty(comparable_attempts)
        ):
            return ""
        step_count = self._trajectories[attempt][1].step_count
        return diagnose_loose_stop(attempt) or diagnose_iteration_limit(step_count)

    def _has_stop_test(self) -> bool:
        assert self._selection
        loop = self._program.loops[self._selection.loop_index]
        return not isinstance(loop, ast.For) or any(
            isinstance(node, ast.Break | ast.Return) for node in ast.walk(loop)
        )

    def diagnose_other_causes(self, attempts: list[Attempt]) -> str:
        # Without a stop test, the loop may be one step, or long enough for the author's data.
        return super().diagnose_other_causes(attempts) if self._has_stop_test() else ""

    def is_error_a_limitation(self, case: ValidationCase, diagnosis: str) -> bool:
        return False  # every case has the same kind of input

    def collect_more_attempts(self, attempt: Attempt) -> list[Attempt]:
        if not attempt.has_answer:
            return []
        attempts = self.call_in_domain(map(_generate_input, range(100, 108)))
        return [item for item in attempts if item.has_answer]

    def diagnose_hardcoded_size(self, call_input: CallInput) -> str:
        return ""  # the program chooses k itself

    def uses_all_clusters(self, attempt: Attempt) -> bool:
        centroids = np.empty(0) if attempt.centroids is None else attempt.centroids
        return len(centroids) > 1 and bool(np.isfinite(centroids).all())

    def has_enough_evidence(self) -> bool:
        # A loop that stops too early is right whenever one step is enough.
        multistep_runs = {
            np.array(trajectory.history).tobytes()
            for _, trajectory in self._trajectories.values()
            if len(trajectory.history) > 2
        }
        has_steps = len(multistep_runs) >= _MIN_MULTISTEP_RUNS
        return self.is_confirmed and has_steps and not self._has_unchecked_loop()

    def _has_unchecked_loop(self) -> bool:
        """Return whether the program also ran a `while` loop that was not seen to converge."""
        return any(
            isinstance(self._program.loops[run.loop_index], ast.While)
            for run in self.best_probe.reply.loop_runs
            if run.loop_index not in self._checked_loop_indices[self.best_probe]
        )


def _generate_input(seed: int) -> CallInput:
    return generate_random_input(3, 2, 5, seed)._replace(seed=seed)
