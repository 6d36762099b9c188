"""Choose the function for each role by calling the candidates, and judge what its faults prove."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from asciikmeans.checker.discovery.function_finder import (
    EXPECTED_SIGNATURES,
    find_requested_functions,
    rank_candidates,
    score_name,
)
from asciikmeans.checker.discovery.parameter_binding import ArgumentKind, FunctionRole
from asciikmeans.checker.discovery.source_parser import CodeError
from asciikmeans.checker.execution.conventions import ContainerKind
from asciikmeans.checker.execution.protocol import Failure, FailureKind
from asciikmeans.checker.execution.submission import Attempt, Submission, get_method_result
from asciikmeans.checker.validation.clustering_search import interpret_result
from asciikmeans.checker.validation.faults import Fault, FaultKind, find_kmeans_fault
from asciikmeans.checker.validation.kmeans_validator import KMeansValidator
from asciikmeans.checker.validation.mistakes import HARDCODED_CLUSTER_COUNT_HINT
from asciikmeans.checker.validation.scripts import repeats_call
from asciikmeans.checker.validation.validators import (
    WRONG_ANSWER_FAULTS,
    AssignValidator,
    CaseResult,
    UpdateValidator,
    Validator,
)

_VALIDATOR_BY_ROLE: dict[FunctionRole, type[Validator]] = {
    FunctionRole.ASSIGN: AssignValidator,
    FunctionRole.UPDATE: UpdateValidator,
    FunctionRole.KMEANS: KMeansValidator,
}
_CALL_INDEPENDENT_ERRORS = ("RecursionError", "UnboundLocalError", "ZeroDivisionError")


class _Certainty(NamedTuple):
    """What is known about the author's intent for a function."""

    is_starter: bool  # it has the starter file's signature
    is_intended: bool  # it is named or requested for its role
    is_call_understood: bool  # it is intended, and its parameters' names support the arguments


def select_validator(
    submission: Submission,
    role: FunctionRole,
    requested_name: str | None,
    used: Sequence[Validator],
) -> Validator | None:
    """Return the validator of the function that fits `role` best, or None if none may.

    `used` holds the validators of the earlier roles.
    """
    if requested_name:
        functions = find_requested_functions(submission.functions, requested_name, submission.name)
    else:
        used_functions = [
            validator.function
            for validator in used
            if validator.is_confirmed or has_clear_name(validator)
        ]
        functions = [item for item in submission.functions if item not in used_functions]
    assign_formats = (
        item.best_probe.label_format
        for item in used
        if item.role is FunctionRole.ASSIGN and item.best_probe.has_answer
    )
    assign_format, validators = next(assign_formats, None), []
    for function in rank_candidates(functions, role, bool(requested_name)):
        validator = _VALIDATOR_BY_ROLE[role](submission, function)
        validator.detect_convention(assign_format)
        if not validator.probes:
            continue
        probe = validator.best_probe
        # A function that is named for the role is the one to judge, even if it is wrong.
        is_named_answer = (
            has_clear_name(validator)
            and probe.has_answer
            and probe.convention.binding.is_named
            and not _is_preparation(validator)
        )
        if validator.is_confirmed or is_named_answer or function.has_starter_signature(role):
            return validator
        validators.append(validator)
        if probe.reply.has_process_exited:  # the other candidates would be as slow
            break
    if requested_name and not validators:
        raise CodeError(
            f"Cannot determine how to call {requested_name}. "
            f"Write it as {EXPECTED_SIGNATURES[role]}."
        )
    plausible = (
        item
        for item in validators
        if requested_name
        or item.best_probe.has_answer
        or score_name(item.function, role)
        or role is FunctionRole.KMEANS
    )
    return max(
        plausible, key=lambda item: (has_clear_name(item), item.best_probe.has_answer), default=None
    )


def has_clear_name(validator: Validator) -> bool:
    return score_name(validator.function, validator.role) >= 2


def is_proof_of_fault(validator: Validator, result: CaseResult, is_requested: bool) -> bool:
    """Return whether the failure `result` shows wrong code, and not a misunderstanding of it."""
    failure = result.attempt.reply.failure
    if result.attempt.reply.has_read_input and result.attempt.has_answer:
        return False  # the checker's answer may have ended the loop
    if not validator.function.name:  # any variable of a script may be misread, and k may be fixed
        return not failure and result.diagnosis not in ("", HARDCODED_CLUSTER_COUNT_HINT)
    prediction_failure = result.attempt.reply.prediction_failure
    if prediction_failure and result.fault == Fault(FaultKind.PREDICTION_FAILED):
        # It may expect another type of argument, but no argument causes a misspelling.
        return prediction_failure.kind is FailureKind.UNDEFINED_NAME
    is_starter = validator.function.has_starter_signature(validator.role)
    is_intended = is_requested or has_clear_name(validator)
    certainty = _Certainty(
        is_starter, is_intended, is_intended and result.attempt.convention.binding.is_named
    )
    if failure:
        return _is_failed_call_a_fault(validator, result, failure, certainty)
    if validator.role is FunctionRole.KMEANS and not (is_requested or is_starter):
        # Sorting the points in place can hide a right answer.
        is_mutation = result.fault is not None and result.fault.kind is FaultKind.MUTATED_POINTS
        if is_mutation or _may_be_part_of_kmeans(validator, result.attempt, is_intended):
            return False
        # `a[:]` copies a list but not an array, and the author may have meant either.
        if result.attempt.has_answer and validator.retry_with_lists(result.attempt):
            return False
        # An attribute may be a table of something else, such as the SSE at each iteration.
        is_from_attributes = validator.function.method_names and (
            get_method_result(result.attempt.reply) is None
        )
        is_guess = validator.is_confirmed or is_from_attributes
        if is_guess and not result.diagnosis and _may_be_misread(result):
            return False
    return is_starter or _is_result_a_fault(validator, result, certainty)


def outweighs_script(validator: Validator, result: CaseResult, is_proof: bool) -> bool:
    """Return whether the failure `result` stands, even if the script's own call is right.

    `is_proof` is the value of `is_proof_of_fault` for it.
    """
    reply, convention = result.attempt.reply, result.attempt.convention
    is_understood = convention.binding.is_named and not result.attempt.is_from_variables
    if is_proof and (
        validator.is_confirmed
        or (result.diagnosis and is_understood)
        or validator.function.has_starter_signature(FunctionRole.KMEANS)
    ):
        return True
    # Rows in a list often have an item for the label, but centroids may be a view of an array.
    is_array = convention.binding.is_named and convention.container is ContainerKind.ARRAYS
    is_mutation = is_array and result.fault == Fault(FaultKind.MUTATED_POINTS)
    is_predict_broken = reply.prediction_failure is not None and not _is_preparation(validator)
    return reply.has_process_exited or is_predict_broken or is_mutation


def _may_be_misread(result: CaseResult) -> bool:
    """Return whether the answer looks wrong, although a variable holds converged centroids."""
    attempt = result.attempt
    if not (result.fault and result.fault.kind in WRONG_ANSWER_FAULTS):
        return False
    unread = replace(attempt, reply=attempt.reply._replace(value=None), labels=None, centroids=None)
    reading = interpret_result(unread, may_use_variables=True)
    return find_kmeans_fault(reading) is None


def _is_preparation(validator: Validator) -> bool:
    """Return whether the function is a `fit` that moves no centroid, before a looping `predict`."""
    function, probe = validator.function, validator.best_probe
    if function.method_names[-1:] != ("fit",) or probe.centroids is None:
        return False
    rows = probe.call_input.points.tolist()
    return all(row in rows for row in probe.centroids.tolist()) and any(
        item.name == function.name and "fit" in item.method_names[:-1]
        for item in validator.submission.functions
    )


def _may_be_part_of_kmeans(validator: Validator, attempt: Attempt, is_intended: bool) -> bool:
    """Return whether the function may only prepare the loop, or be one iteration of it."""
    function, submission = validator.function, validator.submission
    siblings = (item for item in submission.functions if item.name == function.name)
    if not function.has_loop and any(item.has_loop for item in siblings):
        return True
    if _is_preparation(validator):
        return True
    is_repeated = any(repeats_call(item.node, function.name) for item in submission.code.statements)
    return attempt.convention.binding.has_kind(ArgumentKind.CENTROIDS) and (
        is_repeated or not (is_intended and function.has_loop)
    )


def _is_result_a_fault(validator: Validator, result: CaseResult, certainty: _Certainty) -> bool:
    attempt = result.attempt
    if attempt.convention.binding.has_ambiguous_argument(validator.role):
        return False
    if attempt.has_answer:
        centroids = attempt.centroids
        is_echo = centroids is not None and np.array_equal(centroids, attempt.call_input.centroids)
        if is_echo and not attempt.convention.binding.is_named:
            return False  # the code may have ignored the argument that was taken for centroids
        # With guessed extra columns, the code may rightly take the last one for a label.
        is_called_as_meant = (attempt.convention.domain.column_count or 0) <= 2 and (
            validator.is_confirmed or certainty.is_call_understood
        )
        return bool(result.diagnosis) or (is_called_as_meant and not attempt.is_from_variables)
    returns_nothing = attempt.reply.value is None and not (
        validator.function.is_stateful or attempt.mutated_arguments
    )
    is_step = validator.role is not FunctionRole.KMEANS
    return certainty.is_call_understood and is_step and (returns_nothing or bool(result.diagnosis))


def _is_failed_call_a_fault(
    validator: Validator, result: CaseResult, failure: Failure, certainty: _Certainty
) -> bool:
    has_loop = validator.function.has_loop
    match failure.kind:
        case FailureKind.MISSING_RESOURCE | FailureKind.PYTHON_2:
            return False
        case FailureKind.UNDEFINED_NAME:
            is_skipped = failure.missing_name in validator.submission.code.stored_names
            return not (failure.cause or is_skipped) and (certainty.is_intended or has_loop)
        case FailureKind.NOT_IMPLEMENTED:
            return certainty.is_intended
        case FailureKind.DELEGATED:
            return certainty.is_intended and not has_loop
        case FailureKind.TIMEOUT | FailureKind.EXIT:
            return certainty.is_starter
        case FailureKind.INFINITE_LOOP | FailureKind.OUT_OF_MEMORY:
            return validator.is_confirmed or certainty.is_call_understood
    is_call_independent = failure.message.startswith(_CALL_INDEPENDENT_ERRORS) and all(
        probe.reply.failure and probe.reply.failure.message == failure.message
        for probe in validator.probes
    )
    # A guessed argument may have suited the first input only by chance.
    is_named = result.attempt.convention.binding.is_named
    return (
        certainty.is_starter
        or (is_named and (validator.is_confirmed or bool(result.diagnosis)))
        or (certainty.is_call_understood and is_call_independent)
    )
