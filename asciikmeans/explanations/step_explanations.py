"""Entry points that explain a step, point or centroid with the explainer of the run's algorithm."""

from collections.abc import Callable
from functools import lru_cache

from asciikmeans.datasets.coordinate_text import describe_point, format_coordinates
from asciikmeans.evaluation.variance import VarianceImbalance, find_variance_imbalance
from asciikmeans.explanations.arithmetic import format_parenthesized_point
from asciikmeans.explanations.base_explainer import Explainer
from asciikmeans.explanations.cluster_descriptions import describe_top_terms
from asciikmeans.explanations.explanation import Explanation
from asciikmeans.explanations.kmeans_explainer import KMeansExplainer
from asciikmeans.runs.config import RunConfig
from asciikmeans.runs.run import Run
from asciikmeans.text import format_centroid_label, format_count, format_percent, join_with_and
lazy from asciikmeans.explanations.agglomerative_explainer import AgglomerativeExplainer
lazy from asciikmeans.explanations.bisecting_explainer import BisectingExplainer
lazy from asciikmeans.explanations.minibatch_explainer import MiniBatchExplainer
lazy from asciikmeans.explanations.mixture_explainer import MixtureExplainer

# Keyed by algorithm name. Other algorithms use the base `Explainer`.
# The indirection defers each lazy import.
EXPLAINERS: dict[str, Callable[[RunConfig], Explainer]] = {
    "kmeans": KMeansExplainer,
    "gmm": lambda config: MixtureExplainer(config),
    "minibatch": lambda config: MiniBatchExplainer(config),
    "bisecting": lambda config: BisectingExplainer(config),
    "agglomerative": lambda config: AgglomerativeExplainer(config),
}

_MAX_LISTED_TOPICS = 10
_STOP_REASON_MESSAGES = {
    "max_iter": ("Stopped: did not converge.", "The limit is {iterations} (--max-iter)."),
    "cycle": ("Stopped: the run is in a cycle.", "These centroids repeat an earlier state."),
    "tolerance": ("Stopped: the centroids moved less than tol.", "With tol=0, it would go on."),
    "interrupted": ("The saved steps end here.", "The run was saved before it converged."),
    "failed": ("Stopped: the code returned no result.", ""),
}


def explain_step(run: Run, position: int, quality_summary: str = "") -> Explanation:
    """Explain the step of `run` at `position`.

    `quality_summary` is a sentence that compares a finished run with other initializations.
    """
    note = run.notes.get(position, "")
    if position == 0:
        return Explanation(_describe_unclustered_data(run), tuple(_collect_run_warnings(run)), note)
    state, explanation = run.get_state_summary(position), _explain_phase(run, position)
    headline, sentences = explanation.headline, [quality_summary, *explanation.sentences]
    # A degenerate cluster invalidates the objective, and so `quality_summary`.
    if state.degenerate_clusters:
        del sentences[0]
    if (
        run.dataset.kind.is_text
        and state.sizes is not None
        and len(state.sizes) <= _MAX_LISTED_TOPICS
    ):
        sentences = [describe_top_terms(run.dataset, state), *sentences]
    if state.stopped:
        headline, reason = _STOP_REASON_MESSAGES[state.stopped]
        sentences.insert(
            0, reason.format(iterations=format_count(run.config.parameters.max_iter, "iteration"))
        )
    if state.remark and state.stopped:
        sentences = [state.remark, *sentences]
    elif state.remark:
        headline, sentences = state.remark, [*sentences, headline]
    elif state.converged and (remark_position := run.find_first_remark_position(position)):
        sentences.insert(0, f"It deviated from Lloyd's algorithm at step {remark_position}.")
    return Explanation(
        headline, tuple(filter(None, sentences)), note, is_high_priority=bool(state.remark)
    )


def build_welcome_explanation(run: Run) -> Explanation:
    """Return the explanation that the player shows for `run` at position 0."""
    if not run.has_steps:
        instruction = f"Press e to add points: k={run.config.k} needs at least that many."
        return Explanation(_describe_unclustered_data(run), (instruction,))
    messages = (*_collect_run_warnings(run), *run.dataset.notes)
    headline, note = "Press Space to step, C for a lesson.", run.notes.get(0, "")
    return Explanation(
        headline,
        messages or (_describe_unclustered_data(run),),
        note,
        is_high_priority=bool(messages),
    )


def explain_point(run: Run, position: int, row: int) -> Explanation:
    dataset = run.get_dataset_at(position)
    name = f"{dataset.get_row_name(row)} {format_parenthesized_point(dataset, row)}"
    if dataset.kind.is_text:
        name = describe_point(dataset, row, begins_sentence=True)
    if dataset.classes and len(dataset.classes.names) > 1 and dataset.source_table:
        name += f", {dataset.classes.names[dataset.classes.indices[row]]}"
    if not position:
        return Explanation(f"{name}.", ("There are no centroids yet.",))
    return _create_explainer(run).explain_point(run.get_step(position), row, name)


@lru_cache(maxsize=2)  # a call may iterate over all points
def explain_centroid(run: Run, position: int, cluster: int) -> Explanation:
    step = run.get_step(position)
    name = (
        f"{format_centroid_label(cluster)} at "
        f"{format_coordinates(step.dataset, step.state.centroids[cluster])}"
    )
    return _create_explainer(run).explain_centroid(step, cluster, name)


def get_step_formula(run: Run, position: int) -> str:
    return _create_explainer(run).get_formula(run.get_state_summary(position)) if position else ""


def describe_objective(run: Run) -> str:
    return _create_explainer(run).describe_objective()


def describe_variance_imbalance(variance_imbalance: VarianceImbalance) -> str:
    percentage = (
        "over 99%"
        if variance_imbalance.variance_fraction > 0.995
        else format_percent(variance_imbalance.variance_fraction)
    )
    verb = "dominates" if len(variance_imbalance.dominant_columns) == 1 else "dominate"
    others_text = (
        "the other column has"
        if variance_imbalance.negligible_column_count == 1
        else f"{variance_imbalance.negligible_column_count} other columns have"
    )
    return (
        f"With {percentage} of the variance, "
        f"{join_with_and(list(variance_imbalance.dominant_columns), 6)} {verb} the distances; "
        f"{others_text} almost no effect."
    )


def _create_explainer(run: Run) -> Explainer:
    return EXPLAINERS.get(run.config.algorithm.name, Explainer)(run.config)


@lru_cache(maxsize=2)  # called several times per frame, and the measurements are expensive
def _explain_phase(run: Run, position: int) -> Explanation:
    step, explainer = run.get_step(position), _create_explainer(run)
    if step.state.is_initialization:
        return explainer.explain_initialization(step)
    if step.state.is_assign:
        return explainer.explain_assignment(step)
    if step.state.is_update:
        return explainer.explain_update(step, run.get_state_summary(position - 1))
    if step.state.is_edit:
        return Explanation(step.edit_description)
    return explainer.explain_split_or_merge(step, run.get_state_summary(position - 1))


def _describe_unclustered_data(run: Run) -> str:
    return f"{format_count(len(run.dataset), run.dataset.kind.point_noun)}, no clusters yet."


def _collect_run_warnings(run: Run) -> list[str]:
    algorithm = run.config.algorithm
    warnings = [f"The steps are those of {algorithm.title}."] if algorithm.source_path else []
    if run.uses_default_k:
        warnings.append(f"k={run.config.k} is only a default.")
    if imbalance := find_variance_imbalance(run.dataset):
        warnings.append(f"{describe_variance_imbalance(imbalance)} Try standardizing.")
    if run.dataset.skipped_row_count and not run.dataset.notes:
        warnings.append(f"{format_count(run.dataset.skipped_row_count, 'row')} skipped.")
    return warnings
