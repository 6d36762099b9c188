"""The view of a step with its silhouette plot."""

import numpy as np

from asciikmeans.arrays import Floats, Labels
from asciikmeans.evaluation.scores import compute_silhouettes, sample_silhouette_rows
from asciikmeans.explanations.explanation import Explanation
from asciikmeans.figures.charts import SilhouetteChart
from asciikmeans.figures.display import DisplayOptions
from asciikmeans.figures.panel import Panel, Placeholder
from asciikmeans.views.run_status import describe_job_status
from asciikmeans.views.step_views import StepsView
from asciikmeans.views.view import ViewContext
from asciikmeans.work import Job, Work


class SilhouetteView(StepsView):
    """The scatter plot beside bars of the points' silhouette coefficients."""

    name = "silhouette"
    alt_text_prefix = "Silhouette bars"
    key = "S"
    summary = "the silhouette plot"

    def __init__(self, context: ViewContext) -> None:
        super().__init__(context)
        self._jobs: dict[int, Job[tuple[Labels, Floats | None]]] = {}

    def get_job(self, position: int) -> Job[tuple[Labels, Floats | None]] | None:
        if not position or self.run.get_state_summary(position).sizes is None:
            return None
        if self.run.get_state_summary(position).is_update:  # an update step changes no labels
            return self.get_job(position - 1)
        return self._jobs.setdefault(position, Job(self._compute_step_silhouettes(position)))

    def build_panels(self, position: int, display: DisplayOptions) -> tuple[Panel, ...]:
        job = self.get_job(position)
        labels, values = job.result if job and job.result else (None, None)
        if labels is None or values is None:
            return (Placeholder("no silhouettes"),)
        values_by_cluster = {
            cluster: -np.sort(-values[labels == cluster]) for cluster in np.unique(labels).tolist()
        }
        return (SilhouetteChart(values_by_cluster, float(values.mean())),)

    def build_companion(self, position: int, display: DisplayOptions) -> Panel:
        return self.build_step_panel(position, display)

    def get_explanation(self, position: int) -> Explanation:
        if (job := self.get_job(position)) is None:
            return Explanation("Silhouettes need clusters: step forward.")
        if job.result is None:
            return describe_job_status(job)
        labels, values = job.result
        if values is None:
            return Explanation(
                "Not defined for one cluster.", ("There is no other to compare with.",)
            )
        is_sampled = len(labels) < len(self.run.get_dataset_at(position))
        mean = f"Mean silhouette {values.mean():z.2f}"
        return Explanation(
            f"{mean} (sample)." if is_sampled else f"{mean}.",
            (
                f"Measured on a seeded sample of {len(labels):,} points." if is_sampled else "",
                "Near 1, a point is well inside its cluster; near 0, on a border.",
                "Below 0, another cluster is nearer on average.",
            ),
        )

    def get_caption_variables(self, position: int) -> dict[str, str]:
        job = self.get_job(position)
        values = job.result[1] if job and job.result else None
        extra = {} if values is None else {"silhouette": f"{values.mean():z.2f}"}
        return super().get_caption_variables(position) | extra

    def _compute_step_silhouettes(self, position: int) -> Work[tuple[Labels, Floats | None]]:
        step, config = self.run.get_step(position), self.run.config
        assert step.state.labels is not None
        rows = sample_silhouette_rows(len(step.dataset), config.seed)
        labels = step.state.labels[rows]
        silhouettes = yield from compute_silhouettes(
            step.dataset.coordinates[rows], [labels], config.parameters.metric
        )
        return labels, silhouettes[0]
