"""Explanations of the EM steps of a Gaussian mixture, using the values of each step."""

import numpy as np

from asciikmeans.datasets.coordinate_text import describe_point, format_coordinates
from asciikmeans.engine.gaussian_mixture.gaussians import MixtureParameters, get_mixture
from asciikmeans.engine.state import State
from asciikmeans.explanations.base_explainer import Explainer
from asciikmeans.explanations.explanation import Calculation, Explanation
from asciikmeans.runs.run import Step
from asciikmeans.text import format_centroid_label, format_number, format_percent, join_with_and

_MAX_SAMPLED_VALUES = 100_000  # bounds the latency that finding an example adds to a key press
_HIGH_RESPONSIBILITY_THRESHOLD = 0.9


class MixtureExplainer(Explainer):
    """Explains steps by responsibilities and mixture weights."""

    def describe_objective(self) -> str:
        return "the log-probability of the data under the model"

    def get_formula(self, state: State) -> str:
        if state.is_assign:
            return r"r_{ij} \propto \pi_j \, \mathcal{N}(x_i \mid \mu_j, \Sigma_j)"
        return r"\mu_j = \sum_i r_{ij} x_i \,/\, \sum_i r_{ij}" if state.is_update else ""

    def explain_initialization(self, step: Step) -> Explanation:
        explanation = super().explain_initialization(step)
        if get_mixture(step.state) is None:
            return explanation
        return Explanation(
            explanation.headline,
            ("Each ellipse is at two standard deviations.", *explanation.sentences),
        )

    def explain_assignment(self, step: Step) -> Explanation:
        mixture = _require_mixture(step)
        if step.state.converged:
            return Explanation(
                "Converged: the log-likelihood has stopped increasing.",
                (_describe_collapsed_components(step),),
            )
        points = step.dataset.coordinates
        rows = np.arange(
            0, len(points), len(points) * mixture.covariance_values.size // _MAX_SAMPLED_VALUES + 1
        )
        responsibilities = mixture.responsibilities(points[rows])
        least_certain = int(responsibilities.max(axis=0).argmin())
        detail = f"Every point has one of at least {_HIGH_RESPONSIBILITY_THRESHOLD:.0%}."
        if responsibilities[:, least_certain].max() < _HIGH_RESPONSIBILITY_THRESHOLD:
            top_components = np.argsort(-responsibilities[:, least_certain], kind="stable")[
                :2
            ].tolist()
            responsibility_text = " and ".join(
                f"{responsibilities[component, least_certain]:.0%} "
                f"{format_centroid_label(component)}"
                for component in top_components
            )
            point_text = describe_point(
                step.dataset, int(rows[least_certain]), begins_sentence=True
            )
            detail = f"{point_text} is {responsibility_text}. Dim means uncertain."
        return Explanation(
            "E-step: the responsibilities are computed.",
            (_describe_collapsed_components(step), detail),
        )

    def explain_update(self, step: Step, previous_state: State) -> Explanation:
        mixture = _require_mixture(step)
        weights_text = (
            "The weights are "
            f"{join_with_and([f'{weight:.0%}' for weight in mixture.weights.tolist()], 6)}."
        )
        if (previous_mixture := get_mixture(previous_state)) and np.array_equal(
            mixture.weights, previous_mixture.weights
        ):
            weights_text = ""
        headline = "Each centroid moves to its responsibility-weighted mean."
        return Explanation(headline, (_describe_collapsed_components(step), weights_text))

    def explain_point(self, step: Step, row: int, name: str) -> Explanation:
        if (mixture := get_mixture(step.state)) is None:
            return Explanation(f"{name}.", ("The components are still being initialized.",))
        point = step.dataset.coordinates[[row]]
        log_joint = mixture.compute_log_joint(mixture.compute_offsets(point))[:, 0]
        responsibilities, order = (
            mixture.responsibilities(point)[:, 0],
            np.argsort(-log_joint, kind="stable"),
        )
        total_density = _format_density(float(np.logaddexp.reduce(log_joint)))
        calculations = []
        for component in order[:24].tolist():
            weight = float(mixture.weights[component])
            density = _format_density(float(log_joint[component] - np.log(weight)))
            formula = f"{format_number(weight)} x {density} / {total_density} ="
            calculations.append(
                Calculation(
                    f"{format_centroid_label(component)}:",
                    formula,
                    f"{responsibilities[component]:.1%}",
                )
            )
        formula_legend = "Weight x density / total:"
        return Explanation(
            f"{name}: most probable is {format_centroid_label(int(order[0]))}.",
            (formula_legend,),
            calculations=tuple(calculations),
        )

    def explain_centroid(self, step: Step, cluster: int, name: str) -> Explanation:
        if (mixture := get_mixture(step.state)) is None:
            return Explanation(f"{name}.")
        dataset, effective_count, weighted_sums = (
            step.dataset,
            0.0,
            np.zeros(mixture.means.shape[1]),
        )
        for block in mixture.split_rows(len(dataset)):
            responsibilities = mixture.responsibilities(dataset.coordinates[block])[cluster]
            effective_count, weighted_sums = (
                effective_count + float(responsibilities.sum()),
                weighted_sums + responsibilities @ dataset.points[block],
            )
        headline = f"{name} has weight {format_percent(float(mixture.weights[cluster]))}."
        if effective_count < 1e-200:
            return Explanation(headline, ("Its responsibility is 0 for every point.",))
        terms = ", ".join(map(format_number, weighted_sums[:4].tolist())) + (
            ", ..." if len(weighted_sums) > 4 else ""
        )
        mean = format_coordinates(dataset, dataset.to_coordinates(weighted_sums / effective_count))
        calculation = (
            "Weighted by responsibility, "
            f"the points' mean is ({terms}) / {format_number(effective_count)} = {mean}."
        )
        return Explanation(headline, (calculation, "The next M-step moves it there."))


def _require_mixture(step: Step) -> MixtureParameters:
    assert isinstance(step.state.model, MixtureParameters)
    return step.state.model


def _describe_collapsed_components(step: Step) -> str:
    if not (floored_components := _require_mixture(step).floored_components):
        return ""
    names = join_with_and([format_centroid_label(component) for component in floored_components])
    verb = "has" if len(floored_components) == 1 else "have"
    return f"{names} {verb} collapsed onto too few points: the variance is at its lower bound."


def _format_density(log_density: float) -> str:
    """Format the density for `log_density`, as "exp(...)" if it could overflow or underflow."""
    return (
        format_number(float(np.exp(log_density)))
        if abs(log_density) < 600
        else f"exp({format_number(log_density)})"
    )
