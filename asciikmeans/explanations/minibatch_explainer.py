"""Explanations of mini-batch k-means."""

from asciikmeans.datasets.coordinate_text import format_coordinates
from asciikmeans.engine.minibatch import (
    MAX_MEASURED_POINTS,
    MIN_WINDOW_GAIN,
    MiniBatch,
    compute_window_size,
    get_batch_model,
)
from asciikmeans.engine.state import State
from asciikmeans.explanations.arithmetic import explain_point_distances
from asciikmeans.explanations.base_explainer import Explainer
from asciikmeans.explanations.explanation import Explanation
from asciikmeans.explanations.facts import find_largest_shift
from asciikmeans.runs.run import Step
from asciikmeans.text import format_centroid_label, format_count


class MiniBatchExplainer(Explainer):
    """Explains each batch, the learning rate, and the stopping rule."""

    def describe_objective(self) -> str:
        return "the sum of squared distances to the nearest centroids"

    def get_formula(self, state: State) -> str:
        if state.is_assign:
            return r"c_i = \arg\min_j \, \Vert x_i - \mu_j \Vert^2"
        return r"\mu_j \leftarrow \mu_j + \dfrac{x_i - \mu_j}{n_j}" if state.is_update else ""

    def explain_assignment(self, step: Step) -> Explanation:
        state, noun, point_count = step.state, step.dataset.kind.point_noun, len(step.dataset)
        model = get_batch_model(state)
        if state.labels is not None:
            algorithm = self.config.algorithm
            assert isinstance(algorithm, MiniBatch)
            size = compute_window_size(len(state.centroids), algorithm.get_batch_size(point_count))
            rule = (
                f"The last {size} batches had an SSE less than {MIN_WINDOW_GAIN:.0%} below that "
                f"of the {size} before."
            )
            headline = f"Converged: the batches' SSE stopped falling. Now all {noun}s are assigned."
            return Explanation(headline, (rule,) if state.converged else ())
        batch_size, k = len(model.batch.rows), len(state.centroids)
        return Explanation(
            f"A random batch of {format_count(batch_size, noun)} is assigned.",
            (
                f"That takes {format_count(batch_size * k, 'distance')}, where all "
                f"{point_count:,} {noun}s would take {point_count * k:,}.",
                _describe_estimate(step),
            ),
        )

    def explain_update(self, step: Step, previous_state: State) -> Explanation:
        state, sentences = step.state, []
        if (state.sse or 0) > (previous_state.sse or 0) * (1 + 1e-9):
            sentences.append("The SSE rose, because the batch is only a sample of the points.")
        if shift := find_largest_shift(state, previous_state, self.config.parameters):
            count = get_batch_model(state).counts[shift.cluster]
            sentences.append(
                f"{format_centroid_label(shift.cluster)} moved farthest; it has seen "
                f"{format_count(count, 'point')}, so its learning rate is 1/{count}."
            )
        return Explanation(
            "Each centroid moves toward its batch points.", (*sentences, _describe_estimate(step))
        )

    def explain_point(self, step: Step, row: int, name: str) -> Explanation:
        if batch := step.state.model and step.state.model.partial_assignment:
            name += ", in the batch" if row in batch.rows else ", not in the batch"
        return explain_point_distances(step, row, name, self.config)

    def explain_centroid(self, step: Step, cluster: int, name: str) -> Explanation:
        state, dataset = step.state, step.dataset
        if state.model is None:
            return Explanation(f"{name} has no points.")
        model = get_batch_model(state)
        rows, count = model.batch.rows[model.batch.labels == cluster], int(model.counts[cluster])
        if not len(rows):
            detail = "It has no point in this batch." if len(model.batch.rows) else ""
            return Explanation(f"{name} has seen {format_count(count, 'point')}.", (detail,))

        batch_mean, centroid = dataset.coordinates[rows].mean(axis=0), state.centroids[cluster]
        if state.is_assign:
            count += len(rows)
            before, after = centroid, centroid + (batch_mean - centroid) * len(rows) / count
        else:
            earlier_sum = count * centroid - len(rows) * batch_mean
            before, after = earlier_sum / max(count - len(rows), 1), centroid
        before_text, mean_text, after_text = (
            format_coordinates(dataset, vector) for vector in (before, batch_mean, after)
        )
        calculation = f"Its rate is 1/{count} per point: it takes their mean, {mean_text}."
        if count > len(rows):
            calculation = (
                f"At a rate of 1/{count} per point: "
                f"{before_text} + {len(rows)}/{count} * ({mean_text} - {before_text}) = "
                f"{after_text}."
            )
        return Explanation(f"{name} has {format_count(len(rows), 'batch point')}.", (calculation,))


def _describe_estimate(step: Step) -> str:
    if len(step.dataset) <= MAX_MEASURED_POINTS:
        return ""
    return f"The SSE is estimated from {MAX_MEASURED_POINTS:,} points."
