"""A randomized algorithm with an option and a model, added as docs/architecture.md describes."""

from dataclasses import dataclass, replace

import numpy as np

from asciikmeans.engine.algorithm import Algorithm
from asciikmeans.engine.kmeans.clustering import Clustering
from asciikmeans.engine.model import InvalidModelError, Model, read_array
from asciikmeans.engine.options import declare_option, make_integer_parser
from asciikmeans.engine.rng import Rng


@dataclass(frozen=True, eq=False)
class SampleCounts(Model):
    """The number of sampled points that each centroid has averaged so far."""

    counts: np.ndarray

    def to_json(self):
        return {"counts": self.counts.tolist()}

    @classmethod
    def from_json(cls, fields, centroids):
        counts = read_array(fields, "counts", (len(centroids),))
        if (counts < 1).any():
            raise InvalidModelError("a count is below 1")
        return cls(counts)

    def summarize_result(self, objective):
        return self.to_json()


@dataclass(frozen=True)
class SampledMeans(Algorithm):
    """Moves the centroids toward a random sample, and converges after a fixed iteration count."""

    sample_size: int = declare_option(
        "N", "Points in each sample. [5]", make_integer_parser(1), default=5
    )

    name = "sampled"
    title = "sampled means"
    phase_names = frozendict(start="initialize", assign="assign", update="nudge")
    parameter_options = ()
    model_class = SampleCounts

    def complete_initialization(self, points, state, parameters, is_explicit):
        return replace(state, model=SampleCounts(np.ones(len(state.centroids))))

    def resume_from_state(self, points, state, parameters, seed):
        while True:
            if not state.is_assign:
                clustering = Clustering(points, state.centroids, state.labels, parameters)
                assigned = clustering.assign_points(state.iteration + 1)
                state = replace(assigned, model=state.model, converged=assigned.iteration >= 3)
                yield state
                if state.converged:
                    return
            centroids, counts = state.centroids.copy(), state.model.counts.copy()
            rng = Rng(seed, f"sample {state.iteration}")
            for row in rng.draw_integers(len(points), self.sample_size):
                label = state.labels[row]
                counts[label] += 1
                centroids[label] += (points[row] - centroids[label]) / counts[label]
            clustering = Clustering(points, centroids, state.labels, parameters)
            state = clustering.build_state("update", state.iteration, model=SampleCounts(counts))
            yield state
