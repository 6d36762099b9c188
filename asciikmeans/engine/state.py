"""The immutable state of a run after one step."""

from dataclasses import dataclass, field, replace
from typing import Literal

import numpy as np

from asciikmeans.arrays import Floats, Integers, Labels, make_read_only
from asciikmeans.engine.model import Model, SoftModel
from asciikmeans.text import format_number

Phase = Literal["start", "assign", "update", "split", "merge", "edit"]
StopReason = Literal["max_iter", "cycle", "tolerance", "interrupted", "failed"]

NO_ROWS: Integers = make_read_only(np.empty(0, np.intp))


@dataclass(frozen=True, eq=False)
class State:
    """The state of a run after one step, for n points and k centroids in d dimensions.

    All arrays are read-only and remain valid as the run continues.

    Attributes
    ----------
    phase : {"start", "assign", "update", "split", "merge", "edit"}
        The step type. `kmeans` yields only the first three. Hierarchical algorithms split or merge
        clusters, and "edit" is a manual edit or a swap.
    iteration : int
        0 during initialization, then counted from 1.
    centroids : ndarray of shape (k, d)
        Has fewer rows while an initializer is still choosing centroids.
    labels : ndarray of shape (n,) or None
        The uint8 cluster index of each point, or None until all points are assigned.
    sizes : ndarray of shape (k,) or None
        The number of points in each cluster.
    sse : float or None
        The sum of squared errors of `labels` and `centroids`.
    objective : float or None
        The minimized value: the SSE, the total distance or the negative log-likelihood.
    converged : bool
        Whether the run reached its result at this step.
    stopped : {"max_iter", "cycle", "tolerance", "interrupted", "failed"} or None
        The reason that the run ends here without converging.
    movers : ndarray
        The indices of the rows that changed cluster.
    moved_from : ndarray or None
        The previous labels of `movers`, or None in the first assignment.
    tied : ndarray
        The indices of the rows with more than one nearest centroid.
    relocated : tuple of (int, int)
        Pairs of an empty cluster and the row that its centroid moved to.
    picked : int or None
        The row that the initializer chose as a centroid in this step.
    picked_chance : float or None
        The probability with which k-means++ drew `picked`.
    chances : ndarray of shape (n,) or None
        During k-means++, the probability that each point is drawn next.
    model : Model or None
        The algorithm-specific state.
    remark : str
        For a step computed by user code, how it differs from the reference implementation.
    """

    phase: Phase
    iteration: int
    centroids: Floats
    labels: Labels | None = None
    sizes: Integers | None = None
    sse: float | None = None
    objective: float | None = None
    converged: bool = False
    stopped: StopReason | None = None

    movers: Integers = field(default_factory=lambda: NO_ROWS)
    moved_from: Labels | None = None
    tied: Integers = field(default_factory=lambda: NO_ROWS)
    relocated: tuple[tuple[int, int], ...] = ()

    picked: int | None = None
    picked_chance: float | None = None
    chances: Floats | None = None
    model: Model | None = None
    remark: str = ""

    def __repr__(self) -> str:
        parts = [f"iteration {self.iteration}", self.phase, f"k={len(self.centroids)}"]
        if self.is_assign and self.sizes is not None:
            parts.append(f"{self.moved:,} moved")
        model, objective = self.model, self.objective
        if model and objective is not None and (text := model.describe_objective(objective)):
            parts.append(text)
        elif self.sse is not None:
            parts.append(f"SSE {format_number(self.sse)}")
        if self.converged or self.stopped:
            parts.append(f"stopped: {self.stopped}" if self.stopped else "converged")
        return f"<State: {', '.join(parts)}>"

    def __post_init__(self) -> None:
        arrays = self.centroids, self.labels, self.sizes, self.movers, self.moved_from, self.tied
        for array in (*arrays, self.chances):
            if array is not None:
                array.setflags(write=False)

    @property
    def is_initialization(self) -> bool:
        return self.phase == "start"

    @property
    def is_assign(self) -> bool:
        return self.phase == "assign"

    @property
    def is_update(self) -> bool:
        return self.phase == "update"

    @property
    def begins_iteration(self) -> bool:
        return self.phase in ("assign", "merge")

    @property
    def is_edit(self) -> bool:
        return self.phase == "edit"

    @property
    def mixture(self) -> SoftModel | None:
        """The model if it assigns responsibilities, otherwise None."""
        return self.model if isinstance(self.model, SoftModel) else None

    @property
    def degenerate_clusters(self) -> tuple[int, ...]:
        """The clusters that make the objective meaningless, such as collapsed components."""
        return self.model.degenerate_clusters if self.model else ()

    @property
    def sort_key(self) -> tuple[int, float]:
        """The sort key for results: fewer degenerate clusters first, then a lower objective."""
        return len(self.degenerate_clusters), self.objective or 0.0

    def with_moves_since(self, previous_labels: Labels | None) -> State:
        """Return a copy with `movers` and `moved_from` set relative to `previous_labels`.

        If `previous_labels` is None, every row counts as moved.
        """
        assert self.labels is not None
        if previous_labels is None:
            return replace(self, movers=np.arange(len(self.labels)))
        movers = np.flatnonzero(self.labels != previous_labels)
        return replace(self, movers=movers, moved_from=previous_labels[movers])

    def to_summary(self) -> State:
        """Return a copy without the arrays whose size grows with the number of points."""
        return replace(
            self, labels=None, movers=NO_ROWS, moved_from=None, tied=NO_ROWS, chances=None
        )

    @property
    def moved(self) -> int:
        """The number of points that changed cluster. In the first assignment, all do."""
        return len(self.movers)

    @property
    def empty(self) -> tuple[int, ...]:
        """The indices of the clusters that have no points."""
        return () if self.sizes is None else tuple(np.flatnonzero(self.sizes == 0).tolist())
