"""This module adapts a submission's assign and update functions to the `Algorithm` interface."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from pathlib import Path

import numpy as np

from asciikmeans import textbook
from asciikmeans.arrays import Floats, Labels
from asciikmeans.checker.discovery.parameter_binding import FunctionRole
from asciikmeans.checker.discovery.source_parser import CodeError
from asciikmeans.checker.execution.conventions import CallInput
from asciikmeans.checker.execution.submission import Attempt
from asciikmeans.checker.execution.submission_loader import load_submission_from_file
from asciikmeans.checker.feedback import format_failure
from asciikmeans.checker.selection import has_clear_name, select_validator
from asciikmeans.checker.validation.faults import are_centroids_close
from asciikmeans.checker.validation.validators import Validator
from asciikmeans.engine.algorithm import Algorithm, Capability
from asciikmeans.engine.kmeans.clustering import Clustering
from asciikmeans.engine.kmeans.lloyd import KMeans, LloydSteps
from asciikmeans.engine.nearest import compute_distances_and_ties
from asciikmeans.engine.parameters import Parameters
from asciikmeans.engine.registry import KMEANS
from asciikmeans.engine.state import State
from asciikmeans.text import format_centroid_label, format_count, sanitize_text

_MAX_COORDINATE = 1e100  # so that squares stay finite


class StepError(Exception):
    """A submitted function failed or returned a value from which the run cannot continue."""


def load_submission_algorithm(
    path: str, names: Mapping[str, str | None] = frozendict()
) -> Algorithm:
    """Return an algorithm that calls the assign and update functions in the file at `path`.

    `names` may hold the name of the function for "assign" or "update".
    """
    submission = load_submission_from_file(Path(path), list(filter(None, names.values())))
    validators: list[Validator] = []
    for role in FunctionRole.ASSIGN, FunctionRole.UPDATE:
        name = names.get(role.value)
        if name or not any(names.values()):
            validator = select_validator(submission, role, name, validators)
            if validator and (name or validator.is_confirmed or has_clear_name(validator)):
                validators.append(validator)
    if not validators:
        raise CodeError(
            f"{submission.name} has no step to run. --code steps through separate functions: "
            "assign(points, centroids), or update(points, labels, centroids)."
        )
    failures = {item.role: item.best_probe.reply.failure for item in validators}
    written = {
        item.role: item
        for item in validators
        if not ((failure := failures[item.role]) and failure.is_not_implemented)
    }
    if not written:
        raise CodeError(f"In {submission.name}, neither assign nor update is written yet.")
    return SubmissionKMeans(
        submission.name, path, written, {key: name for key, name in names.items() if name}
    )


class SubmissionKMeans(KMeans):
    """This algorithm runs Lloyd's iteration with a submission's assign and update functions.

    The built-in step replaces a function that is missing or not implemented.
    """

    capabilities = frozenset({Capability.REGIONS, Capability.DISTANCE_CALCULATION})

    def __init__(
        self,
        title: str,
        path: str,
        validators: dict[FunctionRole, Validator],
        names: dict[str, str],
    ) -> None:
        self._title, self._path, self._validators, self._names = title, path, validators, names

    # Compare by identity: this class has no dataclass fields to distinguish two submissions.
    __eq__, __hash__ = object.__eq__, object.__hash__

    @property
    def title(self) -> str:
        return self._title

    @property
    def source_path(self) -> str:
        return self._path

    @property
    def source_arguments(self) -> list[str]:
        options = {"code": self._path} | self._names
        return [text for name, value in options.items() for text in (f"--{name}", value)]

    @property
    def search_algorithm(self) -> Algorithm:
        return KMEANS

    def create_steps(self, points: Floats, state: State, parameters: Parameters) -> LloydSteps:
        return SubmissionSteps(points, state, parameters, self._validators)

    def resume_from_state(
        self, points: Floats, state: State, parameters: Parameters, seed: int | None
    ) -> Iterator[State]:
        """Yield the states after `state`, keeping only the first remark about a divergence.

        A `StepError` ends the run with a state whose `stopped` is "failed".
        """
        has_diverged = False
        try:
            for state in super().resume_from_state(points, state, parameters, seed):  # noqa: B020 - the handler uses the last state
                yield replace(state, remark="") if has_diverged else state
                has_diverged = has_diverged or bool(state.remark)
        except StepError as error:
            failed_state = self.build_edit_state(
                points, state, state.centroids, state.labels, parameters
            )
            yield replace(
                failed_state, stopped="failed", remark=sanitize_text(" ".join(str(error).split()))
            )


class SubmissionSteps:
    """These steps call the submitted functions and add a remark if a result is incorrect."""

    def __init__(
        self,
        points: Floats,
        state: State,
        parameters: Parameters,
        validators: dict[FunctionRole, Validator],
    ) -> None:
        self._points, self._parameters, self._validators = points, parameters, validators
        self._centroids, self._labels = state.centroids, state.labels

    def assign_points(self, iteration: int) -> State:
        previous_labels = self._labels
        if (attempt := self._run_submitted_step(FunctionRole.ASSIGN)) is None:
            reference_state = self._build_clustering().assign_points(iteration)
            self._labels = reference_state.labels
            return reference_state
        assert attempt.labels is not None
        labels: Labels = attempt.labels.astype(np.uint8)
        self._labels, rows = labels, np.arange(len(labels))
        _, is_nearest = compute_distances_and_ties(
            self._points, self._centroids, self._parameters.metric
        )
        remark = ""
        if misassigned_count := int(np.count_nonzero(~is_nearest[labels, rows])):
            remark = (
                f"{self._get_function_name(FunctionRole.ASSIGN)} differs from the textbook on "
                f"{format_count(misassigned_count, 'point')}."
            )
        return (
            self._build_clustering()
            .build_state("assign", iteration, remark=remark)
            .with_moves_since(previous_labels)
        )

    def update_centroids(self, iteration: int) -> State:
        reference_state = self._build_clustering().update_centroids(iteration)
        if (attempt := self._run_submitted_step(FunctionRole.UPDATE)) is None:
            self._centroids = reference_state.centroids
            return reference_state
        name, submitted_centroids = self._get_function_name(FunctionRole.UPDATE), attempt.centroids
        empty_cluster_hint = (
            f" {format_centroid_label(reference_state.empty[0])} has no points."
            if reference_state.empty
            else ""
        )
        assert submitted_centroids is not None
        if len(submitted_centroids) != len(reference_state.centroids):
            raise StepError(
                f"{name} returned {format_count(len(submitted_centroids), 'centroid')}."
                f"{empty_cluster_hint}"
            )
        if not (np.abs(submitted_centroids) < _MAX_COORDINATE).all():
            raise StepError(f"{name} returned NaN, or a number out of range.{empty_cluster_hint}")
        nonempty_clusters = [
            cluster
            for cluster in range(len(submitted_centroids))
            if cluster not in reference_state.empty
        ]
        is_correct = are_centroids_close(
            submitted_centroids[nonempty_clusters],
            reference_state.centroids[nonempty_clusters],
            self._points,
        )
        self._centroids = submitted_centroids
        remark = "" if is_correct else f"{name} differs from the textbook."
        return self._build_clustering().build_state("update", iteration, remark=remark)

    def _build_clustering(self) -> Clustering:
        return Clustering(self._points, self._centroids, self._labels, self._parameters)

    def _get_function_name(self, role: FunctionRole) -> str:
        return self._validators[role].function.full_name

    def _run_submitted_step(self, role: FunctionRole) -> Attempt | None:
        """Call the submitted function for `role`, or return None if there is none.

        Raise `StepError` if the call fails or returns no usable answer.
        """
        if (validator := self._validators.get(role)) is None:
            return None
        points, centroids = self._points, self._centroids
        labels = textbook.assign(points, centroids) if self._labels is None else self._labels
        attempt = validator.call_function(CallInput(points, centroids, labels.astype(np.intp)))
        if attempt.reply.failure:
            raise StepError(format_failure(attempt.reply.failure, validator.submission))
        if not attempt.has_answer:
            raise StepError(
                f"{self._get_function_name(role)} returned {attempt.return_value_description}."
            )
        return attempt
