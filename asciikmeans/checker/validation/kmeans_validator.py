"""Validate end-to-end k-means code: a function, a class or a script."""

from dataclasses import replace
from itertools import chain, islice

import numpy as np

from asciikmeans import textbook
from asciikmeans.checker.discovery.function_finder import FunctionSpec
from asciikmeans.checker.discovery.parameter_binding import ArgumentKind, FunctionRole
from asciikmeans.checker.execution.conventions import (
    IMAGE_DOMAIN,
    CallingConvention,
    CallInput,
    InputDomain,
)
from asciikmeans.checker.execution.protocol import FailureKind
from asciikmeans.checker.execution.submission import Attempt, Submission
from asciikmeans.checker.validation import faults, mistakes
from asciikmeans.checker.validation.cases import (
    ValidationCase,
    build_kmeans_cases,
    generate_random_input,
    generate_separated_input,
)
from asciikmeans.checker.validation.clustering_search import interpret_result, list_possible_ks
from asciikmeans.checker.validation.faults import Fault, FaultKind, diagnose_wrong_objective
from asciikmeans.checker.validation.mistakes import Mistake
from asciikmeans.checker.validation.stop_conditions import (
    count_iterations,
    diagnose_early_stop,
    diagnose_loose_stop,
)
from asciikmeans.checker.validation.validators import WRONG_ANSWER_FAULTS, CaseResult, Validator

# In the units of `Reply.work_count`. Slow code gets fewer runs of a case.
_CASE_WORK_BUDGET, _DIAGNOSIS_WORK_BUDGET = 100_000, 600_000
_SCRIPT_WORK_BUDGET = 600_000
_MIN_RIGHT_FRACTION = 0.15
_PROBE_SEED_COUNT = 5  # a random initialization may leave a cluster empty


class KMeansValidator(Validator):
    """A validator that requires a fixed point of both steps, for any initialization."""

    role = FunctionRole.KMEANS
    # Coincident centroids match any distance function, and on one column so do truncated ones.
    known_mistakes = (
        mistakes.UPDATE_MISTAKES[0],
        mistakes.TRUNCATION_MISTAKE,
        *mistakes.ASSIGN_MISTAKES,
        *mistakes.UPDATE_MISTAKES[1:],
    )

    def __init__(self, submission: Submission, function: FunctionSpec) -> None:
        super().__init__(submission, function)
        self.domains += [InputDomain(bounds=(0, high)) for high in (100, 1)]
        self.domains += [InputDomain(3, bounds=(0, 255)), InputDomain(4, bounds=(0, 8))]
        self.domains += [InputDomain(count, bounds=(0, 255), is_integer=True) for count in (2, 3)]
        self.domains += [InputDomain(k=2), InputDomain(k=4)]
        self.domains.insert(1, IMAGE_DOMAIN)
        self._runs: list[CaseResult] = []  # of all cases
        self._is_too_slow = False  # for the remaining cases

    def build_cases(self) -> list[ValidationCase]:
        return build_kmeans_cases()

    def call_with_convention(self, call_input: CallInput, convention: CallingConvention) -> Attempt:
        # Given right labels, a function that only scores them would seem to have found them.
        point_count = len(call_input.points)
        call_input = call_input._replace(
            labels=np.arange(point_count) * call_input.k // point_count
        )
        return self._interpret_result(super().call_with_convention(call_input, convention))

    def _interpret_result(self, attempt: Attempt) -> Attempt:
        return interpret_result(attempt, not self.function.has_starter_signature(self.role))

    def run_probe(self) -> Attempt | None:
        attempt, work_limit = None, self.submission.work_count + _CASE_WORK_BUDGET * 4
        for seed in range(_PROBE_SEED_COUNT):
            if not (
                call_input := self.convention.domain.adapt_input(generate_separated_input(seed))
            ):
                return None
            attempt = self.call_with_convention(call_input, self.convention)
            if not self.convention.binding.has_kind(ArgumentKind.K, ArgumentKind.CENTROIDS):
                attempt = self._infer_fixed_k(attempt)
            fault = self.find_fault(attempt)
            is_unlucky = (
                fault.kind is FaultKind.EMPTY_CLUSTER
                if fault
                else not self.uses_all_clusters(attempt)
            )
            if not (is_unlucky or (fault and fault.kind in WRONG_ANSWER_FAULTS)):
                break
            has_iterated = attempt.reply.work_count > 0
            if not has_iterated or (self.submission.work_count > work_limit and seed):
                break
        return attempt and self._limit_to_fixed_k(attempt)

    def _limit_to_fixed_k(self, attempt: Attempt) -> Attempt:
        """Return `attempt` with its k in its domain, if the code takes only that many centroids."""
        convention, k = attempt.convention, attempt.call_input.k
        if (
            not convention.binding.is_k_from_centroids
            or convention.domain.k
            or not self.is_correct(attempt)
        ):
            return attempt
        if self.diagnose_hardcoded_size(generate_random_input(k - 1, 2)):
            convention = convention._replace(domain=convention.domain._replace(k=k))
        return replace(attempt, convention=convention)

    def _infer_fixed_k(self, attempt: Attempt) -> Attempt:
        """Return `attempt` read with the k that the code chose itself."""
        points, readings = attempt.call_input.points, []
        for k in list_possible_ks(attempt):
            call_input = attempt.call_input._replace(
                centroids=points[:k], labels=textbook.assign(points, points[:k])
            )
            convention = attempt.convention._replace(domain=attempt.convention.domain._replace(k=k))
            reading = self._interpret_result(
                Attempt(
                    call_input,
                    convention,
                    attempt.reply,
                    attempt.variables,
                    mutated_arguments=attempt.mutated_arguments,
                )
            )
            if self.is_correct(reading) and self.uses_all_clusters(reading):
                return reading
            readings.append(reading)
        return readings[0] if readings else attempt

    def find_fault(self, attempt: Attempt) -> Fault | None:
        fault = faults.find_kmeans_fault(attempt)
        if fault is None and not attempt.is_from_variables and diagnose_wrong_objective(attempt):
            return Fault(FaultKind.WRONG_OBJECTIVE)
        return fault

    def is_correct(self, attempt: Attempt) -> bool:
        fault = self.find_fault(attempt)
        is_fit_right = fault is not None and fault.kind in faults.PREDICTION_FAULTS
        is_mutated = fault is not None and fault.kind is FaultKind.MUTATED_POINTS
        return is_fit_right or (
            super().is_correct(attempt) and (attempt.has_answer or not is_mutated)
        )

    def is_explained_by(self, mistake: Mistake, attempt: Attempt) -> bool:
        has_k_centroids = (
            attempt.has_answer
            and len(faults.infer_final_clustering(attempt)[1]) == attempt.call_input.k
        )
        if mistake.never_converges and has_k_centroids:
            attempt = self._add_initial_centroids(attempt)
        return has_k_centroids and not mistake.causes_ties and mistake.explains_kmeans(attempt)

    def run_case(self, case: ValidationCase) -> CaseResult | None:
        if self._is_too_slow:
            return None
        initial_work_count, results = self.submission.work_count, list[CaseResult]()
        for attempt in self.call_in_domain(case.inputs):
            if self._is_merely_slow(attempt):
                self._is_too_slow = True
                break
            results.append(result := self.evaluate_attempt(case, attempt))
            if result.is_failure or attempt.reply.has_process_exited:
                return result
            work_count = self.submission.work_count - initial_work_count
            has_right_run = any(
                not item.fault and self.uses_all_clusters(item.attempt) for item in results
            )
            has_enough_runs = has_right_run and len(results) >= 2
            if work_count > _CASE_WORK_BUDGET * (1 if has_enough_runs else 4):
                break
            if result.diagnosis and result.diagnosis in (
                mistakes.ERROR_IN_CASE_HINT,
                mistakes.HARDCODED_COLUMN_COUNT_HINT,
            ):
                break
        self._runs += results
        # A script takes the same kind of input in every case, so later ones add little.
        is_costly = sum(run.attempt.reply.work_count for run in self._runs) > _SCRIPT_WORK_BUDGET
        if is_costly and not self.function.name and self.has_enough_evidence():
            self._is_too_slow = True
        return self._summarize_runs(case, results) if results else None

    def _is_merely_slow(self, attempt: Attempt) -> bool:
        """Return whether `attempt` reached the work limit in loops that are sure to end."""
        failure = attempt.reply.failure
        is_timeout = failure is not None and failure.kind is FailureKind.TIMEOUT
        is_bounded = not (
            self.function.traits.has_unbounded_loop or attempt.reply.has_process_exited
        )
        return is_timeout and is_bounded and self.is_confirmed

    def has_enough_evidence(self) -> bool:
        # Warnings excuse many runs, and one that is right may be so by chance.
        right_count = sum(
            self.is_correct(run.attempt) and self.uses_all_clusters(run.attempt)
            for run in self._runs
        )
        return self.is_confirmed and right_count >= max(len(self._runs) * _MIN_RIGHT_FRACTION, 2)

    def _summarize_runs(self, case: ValidationCase, results: list[CaseResult]) -> CaseResult:
        """Return the result of `case`, none of whose runs in `results` has failed alone."""
        first_attempt = results[0].attempt
        if not any(self.uses_all_clusters(result.attempt) for result in results):
            centroids, k = first_attempt.centroids, first_attempt.call_input.k
            # Random centroids far from the points stay empty, though there are k of them.
            has_k_centroids = not results[0].fault and centroids is not None and len(centroids) == k
            if not has_k_centroids and (
                diagnosis := self.diagnose_hardcoded_size(first_attempt.call_input)
            ):
                return CaseResult(
                    case.name, first_attempt, Fault(FaultKind.WRONG_CLUSTER_COUNT), diagnosis, True
                )
            if not self.is_confirmed:
                kind = (
                    FaultKind.ALWAYS_UNDEFINED
                    if results[0].fault
                    else FaultKind.WRONG_CLUSTER_COUNT
                )
                return CaseResult(case.name, first_attempt, Fault(kind), is_failure=True)
        incomplete = (
            item for item in results if not (item.diagnosis or self.uses_all_clusters(item.attempt))
        )
        for result in islice(incomplete, 2):
            attempt = self._add_initial_centroids(result.attempt)
            if faults.has_duplicate_initial_centroids(attempt):
                return CaseResult(case.name, attempt, Fault(FaultKind.DUPLICATE_INITIAL_CENTROIDS))
        return next((result for result in results if result.fault), results[0])

    def find_limitation(self, attempt: Attempt, fault: Fault) -> str:
        if limitation := super().find_limitation(attempt, fault):
            return limitation
        if fault.kind not in WRONG_ANSWER_FAULTS:
            return ""
        attempt = self._add_initial_centroids(attempt)
        if hint := diagnose_loose_stop(attempt):
            return hint
        has_duplicate = faults.has_duplicate_initial_centroids(attempt)
        return mistakes.DUPLICATE_CENTROIDS_HINT if has_duplicate else ""

    def is_error_a_limitation(self, case: ValidationCase, diagnosis: str) -> bool:
        # An error in only some runs of one case is a bug.
        attempts = self.call_in_domain(case.inputs[:6])
        return super().is_error_a_limitation(case, diagnosis) and all(
            item.reply.failure for item in attempts
        )

    def _add_initial_centroids(self, attempt: Attempt) -> Attempt:
        """Return `attempt` with its initial centroids, which a repeat of the call reveals."""
        if attempt.initial_centroids is not None or attempt.reply.has_process_exited:
            return attempt
        reply = self.submission.call_function(
            self.function, self.role, attempt.call_input, attempt.convention, is_traced=True
        ).reply
        rows = set(map(tuple, attempt.call_input.points.tolist()))
        candidates = [replace(attempt, initial_centroids=table) for table in reply.traced_tables]
        sampled = (
            item
            for item, table in zip(candidates, reply.traced_tables, strict=True)
            if set(map(tuple, table.tolist())) <= rows
        )
        leading = (item for item in candidates if attempt.has_answer and count_iterations(item))
        return next(chain(sampled, leading), attempt)

    def collect_more_attempts(self, attempt: Attempt) -> list[Attempt]:
        if not attempt.has_answer:
            return []
        call_inputs = [
            generate_random_input(3, 2, 40, seed)._replace(seed=seed) for seed in range(4)
        ]
        call_inputs += [item for case in self.build_cases()[-3:-1] for item in case.inputs[:6]]
        work_count, attempts = 0, []
        for new_attempt in self.call_in_domain(call_inputs):
            fault = self.find_fault(new_attempt)
            if fault is None or fault.kind in WRONG_ANSWER_FAULTS:
                attempts.append(new_attempt)
            if (work_count := work_count + new_attempt.reply.work_count) > _DIAGNOSIS_WORK_BUDGET:
                break
        return attempts

    def diagnose_other_causes(self, attempts: list[Attempt]) -> str:
        fault = self.find_fault(attempts[0])
        if fault and fault.kind in WRONG_ANSWER_FAULTS:
            if all(map(faults.are_parts_converged, attempts)):
                return mistakes.MIXED_RESTARTS_HINT
            # An early stop can pass for some k at random, which does not imply a hardcoded k.
            return diagnose_early_stop(list(map(self._add_initial_centroids, attempts)))
        return self.diagnose_hardcoded_size(attempts[0].call_input)

    def uses_all_clusters(self, attempt: Attempt) -> bool:
        is_finite = attempt.centroids is None or np.isfinite(attempt.centroids).all()
        return bool(is_finite and faults.count_nonempty_clusters(attempt) == attempt.call_input.k)

    def remove_point(self, call_input: CallInput, row_index: int) -> CallInput | None:
        points = np.delete(call_input.points, row_index, axis=0)
        if len(points) <= call_input.k + 1:
            return None
        initial_centroids = points[: call_input.k]
        return call_input._replace(
            points=points,
            centroids=initial_centroids,
            labels=textbook.assign(points, initial_centroids),
        )
