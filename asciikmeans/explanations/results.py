"""Explanations of results: the choice of k, and comparisons with restarts and the ground truth."""

import numpy as np

from asciikmeans.engine.state import State
from asciikmeans.evaluation.baselines import RestartBaseline, compute_state_ari
from asciikmeans.evaluation.choosing_k import ElbowResult
from asciikmeans.explanations.explanation import Explanation
from asciikmeans.runs.config import RunConfig
from asciikmeans.text import format_number, format_percent, join_with_and


def format_silhouette(value: float | None) -> str:
    return "not defined" if value is None else f"{value:z.2f}"


def explain_elbow(elbow: ElbowResult) -> Explanation:
    """Explain which k, if any, the BIC or the mean silhouette in `elbow` suggests."""
    if elbow.uses_bic:
        reason = "BIC is minus twice the log-likelihood, plus a penalty for each parameter."
        collapsed_ks = [
            str(candidate.config.k)
            for candidate in elbow.curve
            if candidate.final_state.degenerate_clusters
        ]
        collapse_note = (
            f"At k={join_with_and(collapsed_ks)}, a component collapsed." if collapsed_ks else ""
        )
        sentences = reason, collapse_note, describe_best_ks(elbow)
        return Explanation(f"k={elbow.suggested_k} has the lowest BIC.", sentences)
    peak_silhouette, k = (
        format_silhouette(elbow.best_by_silhouette.silhouette),
        elbow.best_by_silhouette.config.k,
    )
    sample_note = f"Silhouettes are from a seeded sample of {elbow.sample_size or 0:,} points."
    if elbow.suggested_k:
        headline, reason = (
            f"k={k} is suggested.",
            f"The mean silhouette peaks there, at {peak_silhouette}.",
        )
        if k == len(elbow.curve):
            reason += " It is the largest k tried, so a larger one may do better."
    elif elbow.best_by_silhouette.silhouette is None:
        headline, reason = "No clear k.", "No k has a mean silhouette above 0."
    else:
        headline, uniform_level = "No clear k.", int(elbow.silhouette_threshold * 10 - 0.1) / 10
        reason = (
            f"The mean silhouette peaks at {peak_silhouette} (k={k}). Points without clusters "
            f"can reach {uniform_level}, so a suggestion needs "
            f"{elbow.silhouette_threshold:g}."
        )
    notes = *_describe_outliers(elbow), *[sample_note] * bool(elbow.sample_size)
    return Explanation(headline, (reason, describe_best_ks(elbow), *notes))


def describe_best_ks(elbow: ElbowResult) -> str:
    """State the k that each criterion selects."""
    choices = [f"{item.title} {item.best_k}" for item in elbow.criteria.values() if item.best_k]
    return f"The best k by criterion: {', '.join(choices)}." if choices else ""


_CRITERION_DEFINITIONS = {
    "silhouette": "It compares each point's distance to its own cluster with that to the next.",
    "calinski_harabasz": "It is the variance between clusters over the variance within them.",
    "davies_bouldin": "It compares the radii of neighboring clusters with their separation.",
    "gap": "The gap is how far log(SSE) lies below that of uniform data.",
}


def explain_criterion(elbow: ElbowResult, name: str) -> Explanation:
    """Explain the criterion `name` of `elbow`, and the k that it selects."""
    criterion = elbow.criteria[name]
    if (k := criterion.best_k) is None:
        return Explanation(f"The {criterion.title} index needs at least two clusters.")
    extreme = "lowest" if name == "davies_bouldin" else "highest"
    headline, rule = f"The {criterion.title} index is {extreme} at k={k}.", ""
    if criterion.standard_errors:
        headline = f"The gap statistic selects k={k}."
        rule = "It is the first k whose gap the next does not exceed by a standard error."
        if k == len(criterion.values):
            rule = "The gap is still rising at this k, the largest tried."
        elif elbow.gap and (peak_k := int(np.nanargmax(elbow.gap.gaps)) + 1) != k:
            rule += f" The gap itself peaks at k={peak_k}."
    return Explanation(headline, (rule, _CRITERION_DEFINITIONS[name], describe_best_ks(elbow)))


def _describe_outliers(elbow: ElbowResult) -> list[str]:
    """Explain why a k with a higher silhouette than the suggestion's was passed over."""
    highest = max(elbow.curve, key=lambda candidate: candidate.silhouette or 0)
    if not (outlier_count := highest.outlier_count):
        return []
    outliers = "an outlier" if outlier_count == 1 else f"{outlier_count} outliers"
    return [f"k={highest.config.k} scores higher, but only isolates {outliers}."]


def describe_marginal_gain(elbow: ElbowResult, k: int, objective_name: str) -> str:
    """Describe the objective at `k`, and its relative reduction from k - 1 and to k + 1."""
    if elbow.uses_bic:
        return f"k={k} has BIC {format_number(elbow.curve_values[k - 1])}."
    values = [candidate.objective for candidate in elbow.curve]

    def format_reduction(k: int) -> str:
        return format_percent(max(1 - values[k - 1] / (values[k - 2] or 1), 0))

    text = f"k={k} has {objective_name} {format_number(values[k - 1])}"
    if k > 1:
        text += f", and saves {format_reduction(k)}"
    return f"{text}; k={k + 1} saves {format_reduction(k + 1)}." if k < len(values) else f"{text}."


MATCH_ARI_THRESHOLD, NEAR_MATCH_ARI_THRESHOLD = 0.9, 0.75


def describe_result_quality(
    objective: float, point_count: int, baseline: RestartBaseline, config: RunConfig
) -> str:
    """Describe how `objective` compares with the restarts in `baseline`.

    The text never claims optimality, which a heuristic search cannot prove.
    """
    assert baseline.best_state.objective is not None
    objective_type, best_objective, best_restart = (
        config.objective,
        baseline.best_state.objective,
        baseline.outcomes[0].objective,
    )
    start_count = sum(outcome.starts for outcome in baseline.outcomes)

    def is_better(value: float, other_value: float) -> bool:
        return objective_type.is_clearly_better(value, other_value, point_count)

    def format_gain(improved_objective: float) -> str:
        return (
            f"{objective_type.format_difference(objective, improved_objective)} "
            f"({objective_type.format_value(improved_objective)})"
        )

    min_degenerate_count = len(baseline.outcomes[0].final_state.degenerate_clusters)
    comparable_outcomes = [
        candidate
        for candidate in baseline.outcomes
        if len(candidate.final_state.degenerate_clusters) == min_degenerate_count
    ]
    if better_count := sum(
        candidate.starts
        for candidate in comparable_outcomes
        if is_better(candidate.objective, objective)
    ):
        verb = "does" if better_count == 1 else "do"
        swap_text = (
            f"; with local search, by {format_gain(best_objective)}"
            if is_better(best_objective, best_restart)
            else ""
        )
        text = (
            f"{better_count} of {start_count} restarts {verb} better, "
            f"by up to {format_gain(best_restart)}{swap_text}."
        )
        return f"{text} {config.algorithm.local_optimum_note}".rstrip()
    if is_better(best_objective, objective):
        return (
            f"About as good as {start_count} restarts, "
            f"but local search gains {format_gain(best_objective)}."
        )
    if is_better(objective, best_objective):
        return f"Better than each of {start_count} restarts."
    return f"About as good as the best of {start_count} restarts."


def compare_with_ground_truth(
    state: State, best_state: State, ground_truth_state: State, config: RunConfig
) -> tuple[str, str]:
    """Return a verdict and its reason on whether `state` matches `ground_truth_state`.

    Comparing `best_state` as well distinguishes a poor local optimum from a model that does not fit
    the true classes.
    """
    assert state.objective is not None and best_state.objective is not None
    if state.sort_key < best_state.sort_key:
        best_state = state
    assert best_state.objective is not None and ground_truth_state.objective is not None
    run_ari, best_ari, objective = (
        compute_state_ari(state, ground_truth_state),
        compute_state_ari(best_state, ground_truth_state),
        config.objective,
    )
    best_run_text = (
        f"best run found (ARI {best_ari:z.2f}, {objective.format_value(best_state.objective)})"
    )
    direction, title = (
        "above" if objective.is_maximized else "below",
        config.algorithm.search_algorithm.title,
    )
    if best_ari >= MATCH_ARI_THRESHOLD > run_ari:
        return (
            "Local optimum",
            f"The {best_run_text} matches the true classes, and this one does not.",
        )
    if best_ari < MATCH_ARI_THRESHOLD and best_state.objective < ground_truth_state.objective:
        true_score = format_number(objective.to_display_value(ground_truth_state.objective))
        reason = (
            f"The {best_run_text} misses the true classes, "
            f"yet scores {direction} their {true_score}."
        )
        return f"{title} favours another partition", reason
    if run_ari >= MATCH_ARI_THRESHOLD:
        return "Match", "This run matches the true classes."
    return (
        "Inconclusive",
        f"The {best_run_text} misses the true classes, and does not score {direction} them.",
    )
