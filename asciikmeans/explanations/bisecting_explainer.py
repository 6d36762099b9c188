"""Explanations of bisecting k-means."""

from asciikmeans.engine.bisecting import get_split_tree
from asciikmeans.engine.state import State
from asciikmeans.evaluation.variance import compute_cluster_sse
from asciikmeans.explanations.explanation import Explanation
from asciikmeans.explanations.kmeans_explainer import KMeansExplainer
from asciikmeans.runs.run import Step
from asciikmeans.text import format_centroid_label, format_count, format_number


class BisectingExplainer(KMeansExplainer):
    """Explains each split, and the 2-means steps within the cluster that is split."""

    def get_formula(self, state: State) -> str:
        if state.is_assign:
            return r"c_i = \arg\min_{j \in \{a, b\}} \Vert x_i - \mu_j \Vert^2"
        return super().get_formula(state)

    def explain_initialization(self, step: Step) -> Explanation:
        noun = step.dataset.kind.point_noun
        return Explanation(
            f"All {noun}s start in one cluster, with its centroid at their mean.",
            (f"Reaching k={self.config.k} takes {format_count(self.config.k - 1, 'split')}.",),
        )

    def explain_split_or_merge(self, step: Step, previous_state: State) -> Explanation:
        pair, cluster_sse = get_split_tree(step.state).active_pair, compute_cluster_sse(step)
        assert cluster_sse is not None
        label, new_label = map(format_centroid_label, pair)
        reason = f"Its SSE, {format_number(cluster_sse[pair[0]])}, is the largest."
        return Explanation(
            f"{label} is split by 2-means.",
            (
                reason if len(cluster_sse) > 2 else "",
                f"{new_label} starts at one of its points, sampled as in k-means++.",
            ),
        )

    def explain_assignment(self, step: Step) -> Explanation:
        state, noun = step.state, step.dataset.kind.point_noun
        assert state.sizes is not None
        pair = get_split_tree(state).active_pair
        labels = " and ".join(map(format_centroid_label, pair))
        if state.moved:
            return Explanation(
                f"{format_count(state.moved, noun)} moved between {labels}.",
                ("The other clusters take no part in this split." * (len(state.sizes) > 2),),
            )
        sizes = f"{labels} have {state.sizes[pair[0]]:,} and {state.sizes[pair[1]]:,} {noun}s."
        if not state.converged:
            return Explanation(f"No {noun} moved, so this split is finished.", (sizes,))
        return Explanation(
            f"Finished, with {len(state.sizes)} clusters.",
            ("A split is never undone, so a point may be nearer to another centroid.",),
        )

    def explain_update(self, step: Step, previous_state: State) -> Explanation:
        pair = get_split_tree(step.state).active_pair
        labels = " and ".join(map(format_centroid_label, pair))
        return Explanation(f"{labels} move to their {step.dataset.kind.point_noun}s' means.")

    def explain_point(self, step: Step, row: int, name: str) -> Explanation:
        state = step.state
        assert state.labels is not None
        pair, cluster = get_split_tree(state).active_pair, int(state.labels[row])
        explanation = super().explain_point(step, row, name)
        if cluster in pair:
            labels = " and ".join(map(format_centroid_label, pair))
            headline, clusters = f"{name} chooses between {labels} only", pair
        else:
            headline = f"{name} is in {format_centroid_label(cluster)}, which is not being split"
            clusters = [cluster]
        shown_labels = [f"to {format_centroid_label(index)}:" for index in clusters]
        calculations = (item for item in explanation.calculations if item.label in shown_labels)
        return Explanation(headline, calculations=tuple(calculations))
