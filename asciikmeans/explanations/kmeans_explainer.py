"""Explanations of k-means steps, using the values of each step."""

from asciikmeans.datasets.coordinate_text import describe_point, format_coordinates
from asciikmeans.engine.state import State
from asciikmeans.explanations import facts
from asciikmeans.explanations.arithmetic import (
    explain_centroid_calculation,
    explain_point_distances,
    format_center_calculation,
)
from asciikmeans.explanations.base_explainer import Explainer
from asciikmeans.explanations.explanation import Explanation
from asciikmeans.explanations.facts import PointAssignment
from asciikmeans.runs.run import Step
from asciikmeans.text import (
    format_centroid_label,
    format_count,
    format_distinguishable_pair,
    format_number,
    join_with_and,
)


class KMeansExplainer(Explainer):
    """Explains steps by distances and centers, and reports deviations from Lloyd's algorithm."""

    def describe_objective(self) -> str:
        if self.config.parameters.metric.is_angular:
            return "the sum of 1 - cos(angle to centroid)"
        term_name = "squared distances" if self.config.parameters.metric.is_squared else "distances"
        return f"the sum of {term_name} from points to their centroids"

    def get_formula(self, state: State) -> str:
        parameters = self.config.parameters
        if self.config.algorithm.source_path:  # a student's code may follow another rule
            return ""
        if parameters.is_spherical and state.is_assign:
            return r"c_i = \arg\max_j \, \cos(x_i, \mu_j)"
        if parameters.is_spherical and state.is_update:
            return r"\mu_j \propto \sum_{i \in C_j} \dfrac{x_i}{\Vert x_i \Vert}"
        if state.is_assign:
            cost = (
                r"\Vert x_i - \mu_j \Vert^2" if parameters.metric.is_squared else r"d(x_i, \mu_j)"
            )
            return rf"c_i = \arg\min_j \, {cost}"
        if state.is_update and parameters.center.name == "mean":
            return r"\mu_j = \dfrac{1}{|C_j|} \sum_{i \in C_j} x_i"
        return ""

    def explain_assignment(self, step: Step) -> Explanation:
        state, noun = step.state, step.dataset.kind.point_noun
        is_angular = self.config.parameters.metric.is_angular
        if misassigned := facts.find_misassigned_point(step, self.config.parameters):
            point_text = describe_point(step.dataset, misassigned.row, begins_sentence=True)
            detail = (
                f"{point_text} is in {format_centroid_label(misassigned.cluster or 0)}: "
                f"it {describe_distance_comparison(misassigned)}."
            )
            return Explanation(
                "Not every point is assigned to its nearest centroid.",
                (detail, _describe_empty_clusters(state)),
            )
        if state.converged:
            headline, detail = f"Converged: no {noun} moved.", ""
        elif state.moved_from is None:
            headline, detail = (
                f"Each {noun} is assigned to its nearest centroid{' by angle' * is_angular}.",
                _describe_cluster_sizes(state, noun),
            )
        elif not state.moved:
            headline = "No point changed cluster."
            detail = "Convergence also requires a centroid update."
        else:
            headline, detail = (
                f"{format_count(state.moved, noun)} changed cluster.",
                self._describe_reassigned_point(step),
            )
        special_cases = _describe_empty_clusters(state), self._describe_tie(step)
        # The cluster sizes have the lowest priority, so they come last.
        is_first_assignment = state.moved_from is None
        return Explanation(
            headline, (*special_cases, detail) if is_first_assignment else (detail, *special_cases)
        )

    def explain_update(self, step: Step, previous_state: State) -> Explanation:
        state, parameters = step.state, self.config.parameters
        center_name, empty_text = parameters.center_title, describe_empty_cluster_handling(step)
        if (cluster := facts.find_off_center_cluster(step, parameters)) is not None:
            location = format_coordinates(step.dataset, state.centroids[cluster])
            detail = (
                f"{format_centroid_label(cluster)} is at {location}. "
                f"{format_center_calculation(step, cluster, self.config)}"
            )
            return Explanation(
                f"Not every centroid is at its points' {center_name}.", (detail, empty_text)
            )
        if (shift := facts.find_largest_shift(state, previous_state, parameters)) is None:
            return Explanation(f"Each centroid is at its {center_name} already.", (empty_text,))
        location = format_coordinates(step.dataset, state.centroids[shift.cluster])
        if (
            parameters.center.is_data_point
            and (row := facts.find_centroid_row(step, shift.cluster)) is not None
        ):
            location = f"{step.dataset.get_row_name(row)} {location}"
        destination = f", to {location}" if step.dataset.kind.has_readable_coordinates else ""
        detail = f"{format_centroid_label(shift.cluster)} moved farthest{destination}."
        if facts.is_shift_negligible(shift, step):
            detail = "The shifts are negligible."
        return Explanation(
            f"Each centroid moves to its {step.dataset.kind.point_noun}s' {center_name}.",
            (empty_text, detail),
        )

    def explain_point(self, step: Step, row: int, name: str) -> Explanation:
        return explain_point_distances(step, row, name, self.config)

    def explain_centroid(self, step: Step, cluster: int, name: str) -> Explanation:
        return explain_centroid_calculation(step, cluster, name, self.config)

    def _describe_reassigned_point(self, step: Step) -> str:
        state = step.state
        assert state.labels is not None and state.moved_from is not None
        row, previous_cluster = int(state.movers[0]), int(state.moved_from[0])
        point_text = describe_point(step.dataset, row, begins_sentence=True)
        if not self.config.has_metric:
            return (
                f"{point_text} changed from {format_centroid_label(previous_cluster)} to "
                f"{format_centroid_label(int(state.labels[row]))}."
            )
        assignment = facts.compute_point_assignment(step, row, self.config.parameters)
        return f"{point_text} {describe_distance_comparison(assignment, previous_cluster)}."

    def _describe_tie(self, step: Step) -> str:
        state = step.state
        if not len(state.tied) or state.converged or not self.config.has_metric:
            return ""
        if state.moved_from is not None and state.moved and state.movers[0] in state.tied:
            return ""  # `_describe_reassigned_point` already reports this tie
        assignment = facts.compute_point_assignment(
            step, int(state.tied[0]), self.config.parameters
        )
        if (
            len(assignment.nearest_clusters) < 2
            or assignment.cluster != assignment.nearest_clusters[0]
        ):
            return ""
        point_text = describe_point(step.dataset, assignment.row, begins_sentence=True)
        tied_labels = join_with_and(
            [format_centroid_label(cluster) for cluster in assignment.nearest_clusters]
        )
        tie_count_text = (
            f" ({format_count(len(state.tied), 'tie')} in all)" if len(state.tied) > 1 else ""
        )
        return (
            f"{point_text} is tied between {tied_labels}: "
            f"the lowest cluster number wins{tie_count_text}."
        )


def describe_distance_comparison(
    assignment: PointAssignment, other_cluster: int | None = None
) -> str:
    """Compare the distances of a point to its assigned centroid and to `other_cluster`.

    `other_cluster` defaults to the nearest other cluster. The result is a clause without a subject.
    """
    cluster = assignment.cluster
    assert cluster is not None
    if other_cluster is None or other_cluster == cluster:
        other_cluster = assignment.find_nearest_other_cluster()
    label, other_label = format_centroid_label(cluster), format_centroid_label(other_cluster)
    if cluster in assignment.nearest_clusters and other_cluster in assignment.nearest_clusters:
        tie_text = (
            f"is {format_number(assignment.distances[cluster])} from both {label} and {other_label}"
        )
        return (
            f"{tie_text}, and the lowest cluster number wins"
            if cluster == assignment.nearest_clusters[0]
            else tie_text
        )
    distance, other_distance = format_distinguishable_pair(
        assignment.distances[cluster], assignment.distances[other_cluster]
    )
    conjunction = (
        "but only" if assignment.distances[other_cluster] < assignment.distances[cluster] else "but"
    )
    return f"is {distance} from {label}, {conjunction} {other_distance} from {other_label}"


def describe_empty_cluster_handling(step: Step) -> str:
    """Describe how `step` relocated or kept empty clusters, or return "" if there are none."""
    state = step.state
    if state.relocated:
        cluster, row = state.relocated[0]
        overflow_text = (
            f" {len(state.relocated)} were relocated in all." if len(state.relocated) > 1 else ""
        )
        return (
            f"With no points, {format_centroid_label(cluster)} was relocated to "
            f"{describe_point(step.dataset, row)}, "
            f"the point farthest from its centroid.{overflow_text}"
        )
    names = [format_centroid_label(cluster) for cluster in state.empty]
    return f"With no points, {join_with_and(names)} did not move." if names else ""


def _describe_cluster_sizes(state: State, noun: str) -> str:
    assert state.sizes is not None
    sizes = [f"{size:,}" for size in state.sizes.tolist()]
    return f"The clusters have {join_with_and(sizes, 6)} {noun}s." if 1 < len(sizes) <= 6 else ""


def _describe_empty_clusters(state: State) -> str:
    names = [format_centroid_label(cluster) for cluster in state.empty]
    if len(names) == 1:
        return f"{names[0]} has no points."
    return f"{join_with_and(names)} have no points." if names else ""
