"""Run validation cases on a function until the first failure, and diagnose it."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator
from itertools import islice
from typing import NamedTuple

import numpy as np

from asciikmeans import textbook
from asciikmeans.checker.discovery.function_finder import FunctionSpec, score_name
from asciikmeans.checker.discovery.parameter_binding import ArgumentKind, FunctionRole
from asciikmeans.checker.execution.conventions import (
    CallingConvention,
    CallInput,
    ContainerKind,
    InputDomain,
    generate_conventions,
)
from asciikmeans.checker.execution.protocol import FailureKind, Reply
from asciikmeans.checker.execution.result_parser import LabelFormat, to_float_array
from asciikmeans.checker.execution.submission import Attempt, Submission
from asciikmeans.checker.validation import faults, mistakes
from asciikmeans.checker.validation.cases import (
    ValidationCase,
    build_step_cases,
    generate_random_input,
)
from asciikmeans.checker.validation.faults import Fault, FaultKind, are_centroids_close
from asciikmeans.checker.validation.mistakes import Mistake

# Budgets count calls and loop iterations, never time, so that every machine gives one grade.
_SHRINK_WORK_BUDGET = 200_000
_MAX_PROBE_CALLS, _MAX_PROBE_WORK, _MAX_PROBE_INFINITE_LOOPS = 150, 600_000, 2
WRONG_ANSWER_FAULTS = (
    FaultKind.WRONG_ASSIGNMENT,
    FaultKind.WRONG_CENTROID,
    FaultKind.COINCIDENT_CENTROIDS,
)


class CaseResult(NamedTuple):
    """The outcome of a case. A failure includes the minimized attempt and any diagnosis."""

    case_name: str
    attempt: Attempt
    fault: Fault | None = None
    diagnosis: str = ""
    is_failure: bool = False  # otherwise, a fault is a warning


class Validator(ABC):
    """Finds how to call one function, and checks it. A subclass defines one role's invariants."""

    role: FunctionRole
    known_mistakes: tuple[Mistake, ...]
    convention: CallingConvention  # set by `detect_convention`

    def __init__(self, submission: Submission, function: FunctionSpec) -> None:
        self.submission, self.function = submission, function
        self.is_confirmed = False  # whether `convention` has given a right answer
        self.probes: list[Attempt] = []  # the calls that `detect_convention` tried
        self.domains = [InputDomain(), InputDomain(column_count=1)]

    @property
    def name(self) -> str:
        """What is checked, as a report names it."""
        return self.function.full_name

    @abstractmethod
    def find_fault(self, attempt: Attempt) -> Fault | None: ...

    @abstractmethod
    def is_explained_by(self, mistake: Mistake, attempt: Attempt) -> bool: ...

    def build_cases(self) -> list[ValidationCase]:
        return build_step_cases()

    def detect_convention(self, assign_format: LabelFormat | None = None) -> None:
        """Try conventions until one gives a right answer, and else keep the most informative."""
        conventions = generate_conventions(self.function, self.role, self.domains, assign_format)
        is_likely = self.function.has_loop or score_name(self.function, self.role) >= 2
        work_limit = self.submission.work_count + _MAX_PROBE_WORK
        for self.convention in islice(conventions, _MAX_PROBE_CALLS // (1 if is_likely else 5)):
            if self._is_ruled_out(self.convention) or (attempt := self.run_probe()) is None:
                continue
            self.probes.append(attempt)
            self.is_confirmed = self.is_correct(attempt) and self.uses_all_clusters(attempt)
            replies = [probe.reply for probe in self.probes]
            if (
                self.is_confirmed
                or any(reply.has_process_exited for reply in replies)
                or self.submission.work_count > work_limit
                or sum(map(_is_infinite_loop, replies)) >= _MAX_PROBE_INFINITE_LOOPS
            ):
                break
        if self.probes:
            best = self.best_probe
            self.convention = best.convention._replace(label_format=best.label_format)

    def _is_ruled_out(self, convention: CallingConvention) -> bool:
        """Return whether earlier probes with the same binding make `convention` pointless."""
        probes = [probe for probe in self.probes if probe.convention.binding == convention.binding]
        # On one column, a wrong distance such as Manhattan gives right answers.
        if convention.domain.column_count == 1 and any(
            probe.has_answer and probe.convention.domain.column_count != 1 for probe in probes
        ):
            return True
        return any(
            probe.reply.failure
            and probe.reply.failure.is_type_mismatch
            and (probe.convention.container, probe.convention.label_format)
            == (convention.container, convention.label_format)
            for probe in probes
        )

    @property
    def has_infinite_loop(self) -> bool:
        return _is_infinite_loop(self.best_probe.reply)

    @property
    def best_probe(self) -> Attempt:
        return self.probes[-1] if self.is_confirmed else max(self.probes, key=self._is_informative)

    def _is_informative(self, attempt: Attempt) -> tuple[bool, bool]:
        """Return whether `attempt` has an answer under a plausible convention, or a sure error.

        numpy code can return invalid values for lists, so its exception for arrays is preferred.
        """
        convention, first = attempt.convention, self.probes[0].convention
        is_container_mismatch = (
            first.container is ContainerKind.ARRAYS
            and convention.container in (ContainerKind.LISTS, ContainerKind.TUPLES)
        )
        takes_points = convention.binding.has_kind(ArgumentKind.POINTS)
        is_plausible = (
            not is_container_mismatch
            and (convention.label_format == first.label_format or not takes_points)
            and (convention.binding.is_named or not first.binding.is_named)
            and convention.domain.column_count == first.domain.column_count
        )
        failure = attempt.reply.failure
        is_sure_error = failure is not None and (
            failure.kind is FailureKind.UNDEFINED_NAME or _is_infinite_loop(attempt.reply)
        )
        return attempt.has_answer and is_plausible, is_sure_error

    def run_probe(self) -> Attempt | None:
        """Call the function on an easy input, or return None if the convention cannot take one."""
        call_input = self.convention.domain.adapt_input(generate_random_input(3, 2, 12))
        return call_input and self.call_with_convention(call_input, self.convention)

    def call_with_convention(self, call_input: CallInput, convention: CallingConvention) -> Attempt:
        return self.submission.call_function(self.function, self.role, call_input, convention)

    def call_function(self, call_input: CallInput) -> Attempt:
        attempt = self.call_with_convention(call_input, self.convention)
        failure = attempt.reply.failure
        # Code written for lists may accept arrays until it compares two of them.
        is_error = failure is not None and failure.kind is FailureKind.EXCEPTION
        return (is_error and self.retry_with_lists(attempt)) or attempt

    def retry_with_lists(self, attempt: Attempt) -> Attempt | None:
        """Return a right result for the input of `attempt` as lists or tuples instead of arrays."""
        if attempt.convention.container is not ContainerKind.ARRAYS:
            return None
        retries = (
            self.call_with_convention(
                attempt.call_input, attempt.convention._replace(container=kind)
            )
            for kind in (ContainerKind.LISTS, ContainerKind.TUPLES)
        )
        return next(filter(self.is_correct, retries), None)

    def call_in_domain(self, call_inputs: Iterable[CallInput]) -> Iterator[Attempt]:
        """Yield an attempt for each of `call_inputs` that the code's domain admits."""
        return map(
            self.call_function, filter(None, map(self.convention.domain.adapt_input, call_inputs))
        )

    def run_cases(self) -> Iterator[CaseResult]:
        for case in self.build_cases():
            if result := self.run_case(case):
                yield result
                if result.is_failure or result.attempt.reply.has_process_exited:
                    return

    def run_case(self, case: ValidationCase) -> CaseResult | None:
        """Return the result of `case`, or None if it is outside the code's domain."""
        attempt = next(self.call_in_domain(case.inputs), None)
        return self.evaluate_attempt(case, attempt) if attempt else None

    def evaluate_attempt(self, case: ValidationCase, attempt: Attempt) -> CaseResult:
        fault, failure = self.find_fault(attempt), attempt.reply.failure
        if fault is None or fault.is_warning:
            return CaseResult(case.name, attempt, fault)
        if self.is_confirmed and (limitation := self.find_limitation(attempt, fault)):
            return CaseResult(case.name, attempt, fault, limitation)
        if (failure and failure.kind is not FailureKind.EXCEPTION) or fault.kind in (
            FaultKind.MUTATED_POINTS,
            FaultKind.IGNORED_K,
            *faults.PREDICTION_FAULTS,
        ):
            return CaseResult(case.name, attempt, fault, is_failure=True)

        mistake, diagnosis = self._diagnose_attempt(attempt, fault)
        if mistake and mistake.is_limitation:
            return CaseResult(case.name, attempt, fault, diagnosis)
        if not mistake and self.is_confirmed and self._works_at_another_scale(attempt.call_input):
            return CaseResult(case.name, attempt, fault, mistakes.FIXED_SCALE_HINT)
        if failure and self.is_confirmed and self.is_error_a_limitation(case, diagnosis):
            return CaseResult(case.name, attempt, fault, mistakes.ERROR_IN_CASE_HINT)
        if fault.kind in WRONG_ANSWER_FAULTS and self.convention.domain == InputDomain():
            attempt = self._shrink_failing_attempt(
                attempt, lambda candidate: self._reproduces_fault(candidate, fault, mistake)
            )
        return CaseResult(
            case.name, attempt, self.find_fault(attempt) or fault, diagnosis, is_failure=True
        )

    def find_limitation(self, attempt: Attempt, fault: Fault) -> str:
        """Return a hint if the fault comes from input that the author need not have meant."""
        call_input = attempt.call_input
        if call_input.points.shape[1] != (self.convention.domain.column_count or 2):
            return mistakes.HARDCODED_COLUMN_COUNT_HINT
        if call_input.points.dtype.kind == "i" and not self.convention.domain.is_integer:
            float_input = call_input._replace(
                points=call_input.points * 1.0, centroids=call_input.centroids * 1.0
            )
            # Whole numbers also cause ties, which many correct programs do not expect.
            if attempt.reply.failure or self.find_fault(self.call_function(float_input)) != fault:
                return mistakes.FLOAT_ONLY_HINT
        return ""

    def is_error_a_limitation(self, case: ValidationCase, diagnosis: str) -> bool:
        """Return whether an exception in `case` only shows that the author did not expect it."""
        return not diagnosis and not self.function.has_starter_signature(self.role)

    def _works_at_another_scale(self, call_input: CallInput) -> bool:
        # A power of 2 keeps equal numbers equal, so only the constants in the code matter.
        scales = np.exp2(np.log2(np.array([10, 1e5]) / np.abs(call_input.points).max()).round())
        return not self.convention.domain.bounds and any(
            self.is_correct(attempt) and self.uses_all_clusters(attempt)
            for scale in scales[np.abs(np.log10(scales)) > 1]
            for attempt in [
                self.call_function(
                    call_input._replace(
                        points=call_input.points * scale, centroids=call_input.centroids * scale
                    )
                )
            ]
        )

    def collect_more_attempts(self, attempt: Attempt) -> list[Attempt]:
        """Return attempts on more points than `attempt`, to rule out coincidental matches."""
        k = attempt.call_input.k
        return list(self.call_in_domain(generate_random_input(k, 2, 400, seed) for seed in (1, 2)))

    def diagnose_other_causes(self, attempts: list[Attempt]) -> str:
        return self.diagnose_hardcoded_size(attempts[0].call_input)

    def remove_point(self, call_input: CallInput, row_index: int) -> CallInput | None:
        """Return `call_input` without the point at `row_index`, or None if it is required."""
        points = np.delete(call_input.points, row_index, axis=0)
        return call_input._replace(points=points, labels=np.delete(call_input.labels, row_index))

    def is_correct(self, attempt: Attempt) -> bool:
        fault = self.find_fault(attempt)
        if fault and fault.kind is FaultKind.EMPTY_CLUSTER:
            return False
        return fault is None or fault.is_warning or fault.kind is FaultKind.MUTATED_POINTS

    def _diagnose_attempt(self, attempt: Attempt, fault: Fault) -> tuple[Mistake | None, str]:
        if fault.kind is FaultKind.WRONG_CLUSTER_COUNT:
            return None, self.diagnose_hardcoded_size(attempt.call_input)
        attempts = [attempt, *self.collect_more_attempts(attempt)]
        for mistake in self.known_mistakes if any(item.has_answer for item in attempts) else ():
            if all(self.is_explained_by(mistake, candidate) for candidate in attempts):
                return mistake, mistake.hint
        return None, self.diagnose_other_causes(attempts)

    def diagnose_hardcoded_size(self, call_input: CallInput) -> str:
        """Return a hint if random inputs fail for the k of `call_input`, but pass for one other."""

        def list_outcomes(k: int) -> list[bool]:
            call_inputs = (
                generate_random_input(k, 2, 30, seed)._replace(seed=seed) for seed in range(3)
            )
            return [
                self.is_correct(item) and self.uses_all_clusters(item)
                for item in self.call_in_domain(call_inputs)
            ]

        if self.convention.domain.k or any(list_outcomes(call_input.k)):
            return ""
        passing_ks = [k for k in (2, 3, 4, 5) if k != call_input.k and all(list_outcomes(k))]
        # Passing only where k equals the number of columns may be accidental broadcasting.
        is_accident = passing_ks == [2] and self.is_correct(
            self.call_function(generate_random_input(3, 3, 30))
        )
        return (
            mistakes.HARDCODED_CLUSTER_COUNT_HINT
            if len(passing_ks) == 1 and not is_accident
            else ""
        )

    def uses_all_clusters(self, attempt: Attempt) -> bool:
        return True

    def has_enough_evidence(self) -> bool:
        """Return whether the cases so far justify a pass, given that none has failed."""
        return self.is_confirmed

    def _reproduces_fault(self, attempt: Attempt, fault: Fault, mistake: Mistake | None) -> bool:
        actual_fault = self.find_fault(attempt)
        is_same_kind = actual_fault is not None and actual_fault.kind is fault.kind
        return is_same_kind and (mistake is None or self.is_explained_by(mistake, attempt))

    def _shrink_failing_attempt(
        self, attempt: Attempt, reproduces_fault: Callable[[Attempt], bool]
    ) -> Attempt:
        """Remove points from `attempt` one at a time while `reproduces_fault` holds."""
        work_limit, point_count = self.submission.work_count + _SHRINK_WORK_BUDGET, 0
        while point_count != len(attempt.call_input.points):
            point_count = len(attempt.call_input.points)
            for row in reversed(range(point_count)):
                call_input = self.remove_point(attempt.call_input, row)
                if (
                    call_input
                    and len(call_input.points)
                    and self.submission.work_count < work_limit
                ):
                    smaller_attempt = self.call_function(call_input)
                    attempt = smaller_attempt if reproduces_fault(smaller_attempt) else attempt
        return attempt


def _is_infinite_loop(reply: Reply) -> bool:
    return bool(reply.failure and reply.failure.kind is FailureKind.INFINITE_LOOP)


class AssignValidator(Validator):
    """A validator that requires each point to be assigned to a nearest centroid."""

    role, known_mistakes = FunctionRole.ASSIGN, mistakes.ASSIGN_MISTAKES

    def find_fault(self, attempt: Attempt) -> Fault | None:
        return faults.find_assign_fault(attempt)

    def is_explained_by(self, mistake: Mistake, attempt: Attempt) -> bool:
        return mistake.explains_assign(attempt)

    def diagnose_other_causes(self, attempts: list[Attempt]) -> str:
        call_input, value = attempts[0].call_input, attempts[0].reply.value
        if not attempts[0].has_answer and getattr(value, "shape", None) == (call_input.k,):
            return (
                "That is one number for each centroid, where each point needs one. Check the axis."
            )
        return super().diagnose_other_causes(attempts)


class UpdateValidator(Validator):
    """A validator that requires each centroid to equal the mean of its points."""

    role, known_mistakes = FunctionRole.UPDATE, mistakes.UPDATE_MISTAKES

    def find_fault(self, attempt: Attempt) -> Fault | None:
        return faults.find_update_fault(attempt)

    def is_explained_by(self, mistake: Mistake, attempt: Attempt) -> bool:
        return mistake.explains_update(attempt)

    def diagnose_other_causes(self, attempts: list[Attempt]) -> str:
        call_input, returned = attempts[0].call_input, to_float_array(attempts[0].reply.value)
        row_means = textbook.update(
            call_input.points, call_input.labels, call_input.centroids
        ).mean(axis=1)
        if returned is not None and are_centroids_close(returned, row_means, call_input.points):
            return mistakes.WRONG_AXIS_HINT
        return super().diagnose_other_causes(attempts)

    def remove_point(self, call_input: CallInput, row_index: int) -> CallInput | None:
        is_alone = np.count_nonzero(call_input.labels == call_input.labels[row_index]) == 1
        return None if is_alone else super().remove_point(call_input, row_index)
