"""This module formats a failed test case: the fault, its calculation and the likely cause."""

from itertools import islice

import numpy as np

from asciikmeans.arrays import Floats, Integers
from asciikmeans.checker.discovery.function_finder import EXPECTED_SIGNATURES
from asciikmeans.checker.discovery.parameter_binding import ArgumentKind, FunctionRole
from asciikmeans.checker.discovery.source_parser import PYTHON_2_ADVICE
from asciikmeans.checker.execution.conventions import format_call
from asciikmeans.checker.execution.protocol import MEMORY_LIMIT_BYTES, Failure, FailureKind
from asciikmeans.checker.execution.submission import Attempt, Submission
from asciikmeans.checker.validation import faults
from asciikmeans.checker.validation.faults import FaultKind, diagnose_wrong_objective
from asciikmeans.checker.validation.mistakes import REPLACEMENT_HINT
from asciikmeans.checker.validation.validators import CaseResult, Validator
from asciikmeans.engine.metrics.builtin import EUCLIDEAN
from asciikmeans.explanations.arithmetic import format_distance_formula, format_distinct_distances
from asciikmeans.text import format_centroid_label, format_count, format_number, sanitize_text

_MAX_LISTED_CALLS, _MAX_LISTED_MEMBERS = 4, 6
_MAX_MEMBER_LIST_WIDTH = 64  # so that its line fits 80 columns
_EXPECTED_RETURN_BY_ROLE = {
    FunctionRole.ASSIGN: "a cluster number for each of the {points}",
    FunctionRole.UPDATE: "{centroids} of {numbers} each",
    FunctionRole.KMEANS: "{centroids}, a cluster number for each of the {points}, or both",
}
_ADVICE_BY_FAILURE_KIND = {
    FailureKind.NOT_IMPLEMENTED: "It is not written yet, so that is the next thing to do.",
    FailureKind.EXIT: "It ends the program. It should return its answer instead.",
    FailureKind.INFINITE_LOOP: "That is an infinite loop. Does what the loop tests ever change?",
    FailureKind.TIMEOUT: "It is very slow, or in an infinite loop.",
    FailureKind.DELEGATED: "The exercise is to write the algorithm yourself.",
    FailureKind.PYTHON_2: PYTHON_2_ADVICE,
    FailureKind.OUT_OF_MEMORY: f"It needs more than {MEMORY_LIMIT_BYTES // 10**9} GB. "
    "Does something grow for ever?",
}
_MESSAGE_BY_FAULT_KIND = {
    FaultKind.COINCIDENT_CENTROIDS: "All the centroids end in one place.",
    FaultKind.DUPLICATE_INITIAL_CENTROIDS: "Two centroids started on the same point, "
    f"and one was left with no points. {REPLACEMENT_HINT}",
    FaultKind.ALWAYS_UNDEFINED: "Its centroids are undefined (NaN or an error) on every run, even "
    "for clearly separated groups.",
    FaultKind.TOO_FEW_STEPS: "Its result is right, but too few iterations were seen to test "
    "every loop.",
    FaultKind.IGNORED_K: "It asks for the number of clusters, but uses fewer.",
    FaultKind.ALTERED_POINTS: "It shuffles or rescales the points that it was given. "
    "Work on a copy.",
    FaultKind.EMPTY_CLUSTER: "A cluster with no points has no mean: "
    "0/0 gives NaN, an error, or a lost "
    "centroid. Many assignments allow that. To be safe, give such a centroid a position.",
    FaultKind.MUTATED_CENTROIDS: "It changes the centroids that it was given. A loop that compares "
    "old centroids with new ones would then see no move. Work on a copy.",
    FaultKind.PERMUTED_CENTROIDS: "The means are right, but row j is not cluster j's, "
    "so the labels no "
    "longer match the centroids.",
}


def build_hint(case_result: CaseResult, role: FunctionRole, submission: Submission) -> str:
    """Return the fault description and diagnosis for `case_result`, or "" if it has no fault.

    Lines quoted from the source code of `submission` are indented by four spaces.
    """
    if case_result.fault is None:
        return ""
    description = _describe_fault(case_result, role, submission)
    separator = "\n" if "\n" in description else " "
    return f"{description}{separator}{case_result.diagnosis}".strip()


def describe_tried_calls(validator: Validator, case_result: CaseResult) -> str:
    """Return the calls that did not give a right answer, and the option that would help."""
    function, role = validator.function, validator.role
    outcomes: dict[str, Attempt] = {}
    for attempt in case_result.attempt, *validator.probes * (not validator.is_confirmed):
        failure = attempt.reply.failure
        result = failure.message if failure else f"returned {attempt.return_value_description}"
        outcomes.setdefault(sanitize_text(result), attempt)
    calls = [
        f"- {format_call(function, attempt.convention, attempt.call_input)}: {result[:100]}"
        for result, attempt in islice(outcomes.items(), 1, _MAX_LISTED_CALLS)
    ]
    advice = (
        f"That may be a misunderstanding of the code. Name another function with --{role.value}, "
        f"or declare one as {EXPECTED_SIGNATURES[role]}."
    )
    return "\n".join([*["It also tried:"] * bool(calls), *calls, advice])


def format_failure(failure: Failure, submission: Submission) -> str:
    """Return the message, source line in `submission`, cause and advice for `failure`."""
    lines = [] if failure.is_not_implemented else [sanitize_text(failure.message)]
    if failure.filename:
        location, source_line = submission.get_source_line(failure)
        lines = [
            f"{location}: {''.join(lines)}".rstrip(),
            f"    {sanitize_text(source_line)}".rstrip(),
        ]
    if failure.cause:
        lines += [
            "That name was not set, because of this:",
            format_failure(failure.cause, submission),
        ]
    return "\n".join(filter(None, [*lines, _ADVICE_BY_FAILURE_KIND.get(failure.kind)]))


def get_drawable_clustering(attempt: Attempt, role: FunctionRole) -> tuple[Integers, Floats] | None:
    """Return the labels (n,) and centroids (k, d) of `attempt`, or None if they cannot be drawn."""
    call_input = attempt.call_input
    if not attempt.has_answer:
        return None
    if role is FunctionRole.KMEANS:
        labels, centroids = faults.infer_final_clustering(attempt)
    else:
        labels = call_input.labels if attempt.labels is None else attempt.labels
        centroids = call_input.centroids if attempt.centroids is None else attempt.centroids
    is_drawable = labels.max() < len(centroids) < 30 and (np.abs(centroids) < 1e9).all()
    return (labels, centroids * 1.0) if is_drawable else None


def format_fault_calculation(case_result: CaseResult, role: FunctionRole) -> list[str]:
    """Return the lines of arithmetic that demonstrate the fault in `case_result`, if any."""
    fault, clustering = case_result.fault, get_drawable_clustering(case_result.attempt, role)
    if not (fault and fault.indices and clustering) or fault.kind is FaultKind.WRONG_PREDICTION:
        return []
    points, (labels, centroids) = case_result.attempt.call_input.points * 1.0, clustering
    if fault.kind is FaultKind.WRONG_CENTROID:
        members = points[labels == fault.indices[0]]
        mean_formula = (
            f"{format_coordinates(members.sum(axis=0))} / {len(members)} = "
            f"{format_coordinates(members.mean(axis=0))}"
        )
        texts = [format_coordinates(member) for member in members[:_MAX_LISTED_MEMBERS]]
        while len(texts) > 1 and len(" ".join(texts)) > _MAX_MEMBER_LIST_WIDTH:
            texts.pop()
        member_list = " ".join(texts) + " ..." * (len(texts) < len(members))
        return [
            f"{format_centroid_label(fault.indices[0])} has {member_list}",
            f"Their mean is {mean_formula}",
        ]
    point, assigned_cluster = points[fault.indices[0]], int(labels[fault.indices[0]])
    distances = EUCLIDEAN.compute_distances(point[None], centroids)[:, 0]
    distance_texts = format_distinct_distances(distances, 1)
    return [
        f"to {format_centroid_label(cluster)}: "
        f"{format_distance_formula(point, centroids[cluster], EUCLIDEAN)} "
        f"{distance_texts[cluster]}   {annotation}"
        for cluster, annotation in (
            (assigned_cluster, "yours"),
            (int(distances.argmin()), "nearest"),
        )
    ]


def format_coordinates(coordinates: Floats) -> str:
    texts = (
        format_number(value, extra_digits=2) if np.isfinite(value) else str(value)
        for value in coordinates.tolist()
    )
    return f"({', '.join(texts)})"


def _describe_fault(case_result: CaseResult, role: FunctionRole, submission: Submission) -> str:
    """Return a description of the observed fault in `case_result`, without a diagnosis."""
    attempt, fault, call_input = (
        case_result.attempt,
        case_result.fault,
        case_result.attempt.call_input,
    )
    assert fault is not None
    if fault.kind in _MESSAGE_BY_FAULT_KIND:
        failure = attempt.reply.failure
        prefix = f"{format_failure(failure, submission)}\n" if failure else ""
        return prefix + _MESSAGE_BY_FAULT_KIND[fault.kind]
    if attempt.reply.failure:
        return format_failure(attempt.reply.failure, submission)
    if fault.kind is FaultKind.MUTATED_POINTS:
        argument_name = (
            "points"
            if attempt.mutated_arguments & {ArgumentKind.POINTS, ArgumentKind.POINT}
            else "centroids"
        )
        return (
            f"It changes the {argument_name} that it was given, "
            "so its caller's data is corrupted. Work on a "
            "copy. A slice of an array is not one, and a shuffle happens in place."
        )
    if fault.kind is FaultKind.WRONG_PREDICTION:
        point = format_coordinates(call_input.points[fault.indices[0]])
        return f"The fit is right, but predict does not give {point} its nearest centroid."
    if fault.kind is FaultKind.PREDICTION_FAILED and (failure := attempt.reply.prediction_failure):
        return f"The fit is right, but predict fails.\n{format_failure(failure, submission)}"
    if fault.kind is FaultKind.WRONG_OBJECTIVE:
        return diagnose_wrong_objective(attempt)
    if fault.kind is FaultKind.NO_ANSWER and attempt.is_from_variables:
        return "No centroids or labels were found in what it returned, or in its variables."
    if fault.kind is FaultKind.NO_ANSWER:
        expected = _EXPECTED_RETURN_BY_ROLE[role].format(
            points=format_count(len(call_input.points), "point"),
            centroids=format_count(call_input.k, "centroid"),
            numbers=format_count(call_input.points.shape[1], "number"),
        )
        missing_return_hint = " Is a return missing?" if attempt.reply.value is None else ""
        return (
            f"It returned {attempt.return_value_description}. "
            f"It should return {expected}.{missing_return_hint}"
        )
    if fault.kind is FaultKind.WRONG_CLUSTER_COUNT:
        centroid_count = call_input.k if attempt.centroids is None else len(attempt.centroids)
        cluster_count = (
            faults.count_nonempty_clusters(attempt)
            if centroid_count == call_input.k
            else centroid_count
        )
        return f"k is {call_input.k}, but it gives {format_count(cluster_count, 'cluster')}."
    introduction = "At its end, " if role is FunctionRole.KMEANS else "Here "
    if fault.kind is FaultKind.WRONG_ASSIGNMENT:
        return (
            f"{introduction}{format_coordinates(call_input.points[fault.indices[0]])} "
            "is not with its nearest centroid."
        )
    assert attempt.centroids is not None
    cluster = fault.indices[0]
    coordinates = format_coordinates(attempt.centroids[cluster])
    return (
        f"{introduction}{format_centroid_label(cluster)} is at {coordinates}, "
        "not at the mean of its points."
    )
