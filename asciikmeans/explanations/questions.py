"""Quiz questions that ask for a prediction of the next step, and their answers."""

from typing import NamedTuple

import numpy as np

from asciikmeans.arrays import Floats
from asciikmeans.datasets.coordinate_text import describe_point, format_coordinates
from asciikmeans.engine.algorithm import Capability
from asciikmeans.explanations.arithmetic import format_center_calculation
from asciikmeans.explanations.explanation import Explanation
from asciikmeans.explanations.facts import compute_point_assignment
from asciikmeans.explanations.kmeans_explainer import (
    describe_distance_comparison,
    describe_empty_cluster_handling,
)
from asciikmeans.runs.run import Run
from asciikmeans.text import format_centroid_label, format_number

_MAX_CANDIDATE_POINTS = 500


class Question(NamedTuple):
    """A question about the step after `position`: a point's cluster or a centroid's coordinates."""

    run: Run
    position: int
    is_about_point: bool
    target_index: int  # the point's row, or the centroid's cluster

    def format_prompt(self) -> Explanation:
        dataset = self.run.get_dataset_at(self.position)
        if self.is_about_point:
            point_sentence = f"It is {describe_point(dataset, self.target_index)}."
            instruction = "Type its number, or step for the answer."
            return Explanation(
                "Which centroid gets the marked point?", (point_sentence, instruction)
            )
        location = format_coordinates(
            dataset, self.run.get_state_summary(self.position).centroids[self.target_index]
        )
        sentences = f"It is now at {location}.", "Click the position, or step for the answer."
        return Explanation(
            f"Where will {format_centroid_label(self.target_index)} move?", sentences
        )

    def explain_answer(
        self, guessed_cluster: int | None = None, guessed_coordinates: Floats | None = None
    ) -> Explanation:
        """Explain the answer, and evaluate `guessed_cluster` or `guessed_coordinates` if given."""
        return (
            self._explain_assignment_answer(guessed_cluster)
            if self.is_about_point
            else self._explain_update_answer(guessed_coordinates)
        )

    def _explain_assignment_answer(self, guess: int | None) -> Explanation:
        step, previous_labels = (
            self.run.get_step(self.position + 1),
            self.run.get_step(self.position).state.labels,
        )
        assignment = compute_point_assignment(step, self.target_index, self.run.config.parameters)
        assert assignment.cluster is not None
        verb = (
            "stays in"
            if previous_labels is not None
            and previous_labels[self.target_index] == assignment.cluster
            else "is assigned to"
        )
        headline = f"It {verb} {format_centroid_label(assignment.cluster)}."
        if guess == assignment.cluster:
            headline = f"Yes! {headline}"
        elif guess is not None:
            headline = f"Not {format_centroid_label(guess)}. {headline}"
        other_cluster = guess if guess in range(len(assignment.distances)) else None
        point_text = describe_point(step.dataset, self.target_index, begins_sentence=True)
        return Explanation(
            headline, (f"{point_text} {describe_distance_comparison(assignment, other_cluster)}.",)
        )

    def _explain_update_answer(self, guess: Floats | None) -> Explanation:
        step = self.run.get_step(self.position + 1)
        centroid = step.state.centroids[self.target_index]
        sentences = []
        if guess is not None:
            sentences.append(
                f"The guess was {format_number(float(np.linalg.norm(guess - centroid)))} away."
            )
        if self.target_index in step.state.empty:
            sentences.append(describe_empty_cluster_handling(step))
        else:
            sentences.append(format_center_calculation(step, self.target_index, self.run.config))
        return Explanation(
            f"It moves to {format_coordinates(step.dataset, centroid)}.", tuple(sentences)
        )


def create_question(run: Run, position: int) -> Question | None:
    """Return a question about the step after `position`, or None if that step has none.

    An update asks about the centroid that moves farthest. An assignment asks about a reassigned
    point or, if there is none, the point with the smallest distance margin.
    """
    if not 0 < position < run.last_position or not run.config.has_capability(
        Capability.DISTANCE_CALCULATION
    ):
        return None
    previous_state, step = run.get_state_summary(position), run.get_step(position + 1)
    state = step.state
    if state.is_update:
        squared_shifts = np.square(state.centroids - previous_state.centroids).sum(axis=1)
        return Question(run, position, False, int(squared_shifts.argmax()))
    if not state.is_assign or len(state.centroids) == 1:
        return None
    has_reassignments = state.moved_from is not None and state.moved
    rows = (
        state.movers[:_MAX_CANDIDATE_POINTS]
        if has_reassignments
        else np.arange(min(len(step.dataset), _MAX_CANDIDATE_POINTS))
    )
    distances = run.config.parameters.metric.compute_distances(
        step.dataset.coordinates[rows], state.centroids
    )
    nearest, second_nearest = np.sort(distances, axis=0)[:2]
    # Among reassigned points, the largest margin is the least ambiguous question. Among other
    # points, only the smallest margin is non-trivial.
    margins = second_nearest - nearest
    return Question(
        run, position, True, int(rows[margins.argmax() if has_reassignments else margins.argmin()])
    )
