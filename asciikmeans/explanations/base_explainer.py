"""The base explainer, whose text applies to any algorithm."""

from asciikmeans.datasets.coordinate_text import describe_point
from asciikmeans.engine.state import State
from asciikmeans.explanations.explanation import Explanation
from asciikmeans.runs.config import RunConfig
from asciikmeans.runs.run import Step
from asciikmeans.text import format_centroid_label, format_count, format_percent


class Explainer:
    """Explains each phase of a run with a given configuration.

    Subclasses add algorithm-specific detail.
    """

    def __init__(self, config: RunConfig) -> None:
        self.config = config

    def describe_objective(self) -> str:
        """Return a definition of the objective, which is shown until it has a value."""
        return "none yet"

    def get_formula(self, state: State) -> str:
        """Return the rule that produced `state` in TeX, or "" if it has no short formula."""
        return ""

    def explain_initialization(self, step: Step) -> Explanation:
        config, centroid_count = self.config, len(step.state.centroids)
        restart_summary = (
            f"This is the best of {config.restarts} initializations." if config.restarts > 1 else ""
        )
        if step.state.picked is None:
            return Explanation(
                f"{format_count(centroid_count, 'centroid')} (*) initialized.",
                (config.initialization_summary, restart_summary),
            )
        probability_legend = ""
        if (
            config.uses_selection_probabilities
            and centroid_count < config.k
            and not step.dataset.kind.is_pictorial
        ):
            probability_legend = "Probability by squared distance: . o O @"
        sentences = (
            _describe_selected_point(step, step.state.picked),
            probability_legend,
            restart_summary,
        )
        return Explanation(
            f"{format_centroid_label(centroid_count - 1)} initialized, "
            f"{centroid_count} of {config.k}.",
            sentences,
        )

    def explain_assignment(self, step: Step) -> Explanation:
        if step.state.converged:
            return Explanation("Converged.")
        return Explanation(f"{format_count(step.state.moved, 'point')} changed cluster.")

    def explain_update(self, step: Step, previous_state: State) -> Explanation:
        return Explanation("The centroids were updated.")

    def explain_split_or_merge(self, step: Step, previous_state: State) -> Explanation:
        return Explanation(f"There are now {format_count(len(step.state.centroids), 'cluster')}.")

    def explain_point(self, step: Step, row: int, name: str) -> Explanation:
        """Return the inspector's explanation of the point `row`, labeled `name`."""
        return Explanation(f"{name}.")

    def explain_centroid(self, step: Step, cluster: int, name: str) -> Explanation:
        """Return the inspector's explanation of the centroid `cluster`, labeled `name`."""
        return Explanation(f"{name}.")


def _describe_selected_point(step: Step, row: int) -> str:
    """Describe how the point `row` was selected as an initial centroid."""
    point_text, probability = describe_point(step.dataset, row), step.state.picked_chance
    if len(step.state.centroids) == 1:
        return f"It is at {point_text}, sampled at random."
    if probability is None:
        return f"It is at {point_text}, the point farthest from every centroid so far."
    return f"It is at {point_text}, sampled with probability {format_percent(probability)}."
