"""Explanations of agglomerative clustering, with the linkage distance written out."""

import math

import numpy as np

from asciikmeans.arrays import Floats
from asciikmeans.engine.agglomerative import get_merge_tree
from asciikmeans.engine.metrics.builtin import EUCLIDEAN
from asciikmeans.engine.state import State
from asciikmeans.explanations.base_explainer import Explainer
from asciikmeans.explanations.explanation import Calculation, Explanation
from asciikmeans.runs.run import Step
from asciikmeans.text import format_centroid_label, format_number

_MAX_WRITTEN_PAIRS = 6
_MAX_INSPECTED_POINTS = 1000  # a click computes distances between all pairs
_DEFINITIONS = {
    "single": "the distance between their closest points",
    "complete": "the distance between their farthest points",
    "average": "the mean distance between their points",
    "ward": "sqrt(2 * the rise in SSE)",
}
_FORMULAS = {
    "single": r"\min_{a \in A, b \in B} \Vert a - b \Vert",
    "complete": r"\max_{a \in A, b \in B} \Vert a - b \Vert",
    "average": r"\dfrac{1}{|A| |B|} \sum_{a, b} \Vert a - b \Vert",
    "ward": r"\sqrt{\dfrac{2 |A| |B|}{|A| + |B|}} \Vert \mu_A - \mu_B \Vert",
}


def calculate_linkage(method: str, first: Floats, second: Floats) -> tuple[str, float]:
    """Return the formula for the distance between two clusters' points, and its value.

    The formula ends in an equals sign, and is empty if it would be too long.
    """
    if method == "ward":
        distance = float(np.linalg.norm(first.mean(axis=0) - second.mean(axis=0)))
        a, b = len(first), len(second)
        formula = f"sqrt(2*{a}*{b}/{a + b}) * {format_number(distance)} ="
        return formula, math.sqrt(2 * a * b / (a + b)) * distance
    distances = EUCLIDEAN.compute_distances(first, second).ravel()
    function_name = {"single": "min", "complete": "max", "average": "mean"}[method]
    terms = ", ".join(map(format_number, distances[:_MAX_WRITTEN_PAIRS].tolist()))
    formula = f"{function_name}({terms}) =" if 1 < len(distances) <= _MAX_WRITTEN_PAIRS else ""
    return formula, float(getattr(distances, function_name)())


class AgglomerativeExplainer(Explainer):
    """Explains each merge by its linkage distance."""

    @property
    def _method(self) -> str:
        return str(self.config.algorithm.options["linkage"])

    def describe_objective(self) -> str:
        return "the sum of squared distances from points to their clusters' means"

    def get_formula(self, state: State) -> str:
        return _FORMULAS[self._method]

    def explain_initialization(self, step: Step) -> Explanation:
        state, noun = step.state, step.dataset.kind.point_noun
        rule = f"Each step merges the two clusters with the least {self._describe_distance()}."
        if len(state.centroids) == len(step.dataset):
            return Explanation(f"Each {noun} starts as its own cluster.", (rule,))
        return Explanation(
            f"The earlier merges have left {len(state.centroids)} clusters.",
            (_describe_sample(state), rule),
        )

    def explain_split_or_merge(self, step: Step, previous_state: State) -> Explanation:
        state, dataset = step.state, step.dataset
        tree, cluster_count = get_merge_tree(state), len(state.centroids)
        parent, height = tree.parents[cluster_count], format_number(tree.heights[-cluster_count])
        detail = f"That is their {self._describe_distance()}."
        if len(dataset) <= _MAX_INSPECTED_POINTS:
            kept_rows = np.setdiff1d(np.flatnonzero(state.labels == parent), state.movers)
            members = dataset.coordinates[kept_rows], dataset.coordinates[state.movers]
            if all(map(len, members)) and (formula := calculate_linkage(self._method, *members)[0]):
                detail = f"The {self.config.algorithm.options_summary} is {formula} {height}."
        headline = (
            f"{format_centroid_label(cluster_count)} joins {format_centroid_label(parent)} "
            f"at height {height}."
        )
        cut = f"Cutting the tree here gives k={cluster_count}." if state.converged else ""
        return Explanation(headline, (detail, cut, _describe_sample(state)))

    def explain_point(self, step: Step, row: int, name: str) -> Explanation:
        assert step.state.labels is not None
        cluster = int(step.state.labels[row])
        return self._explain_cluster(
            step, cluster, f"{name} is in {format_centroid_label(cluster)}"
        )

    def explain_centroid(self, step: Step, cluster: int, name: str) -> Explanation:
        return self._explain_cluster(step, cluster, name)

    def _explain_cluster(self, step: Step, cluster: int, name: str) -> Explanation:
        """Explain the linkage distance from `cluster` to the nearest other clusters."""
        state, points = step.state, step.dataset.coordinates
        if len(points) > _MAX_INSPECTED_POINTS:
            limit = f"Linkage distances are written out for up to {_MAX_INSPECTED_POINTS:,} points."
            return Explanation(f"{name}.", (limit,))
        members = [points[state.labels == index] for index in range(len(state.centroids))]
        results = {
            other: calculate_linkage(self._method, members[cluster], other_members)
            for other, other_members in enumerate(members)
            if other != cluster and len(other_members) and len(members[cluster])
        }
        calculations = tuple(
            Calculation(f"to {format_centroid_label(other)}:", formula, format_number(value))
            for other, (formula, value) in sorted(results.items(), key=lambda item: item[1][1])[:4]
        )
        summary = f"Its cluster's {self.config.algorithm.options_summary}:" if results else ""
        return Explanation(f"{name}.", (summary,), calculations=calculations)

    def _describe_distance(self) -> str:
        return f"{self.config.algorithm.options_summary}: {_DEFINITIONS[self._method]}"


def _describe_sample(state: State) -> str:
    if not (sample_size := get_merge_tree(state).sample_size):
        return ""
    return f"The tree is of a sample of {sample_size:,}; other points follow their nearest in it."
