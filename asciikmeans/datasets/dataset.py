"""This module defines the immutable `Dataset` and its metadata types."""

import weakref
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from enum import Enum
from functools import cached_property, partial
from pathlib import Path
from typing import Any, ClassVar, NamedTuple

import numpy as np

from asciikmeans.arrays import Floats, Integers, make_read_only
from asciikmeans.datasets.kinds import TABLE, DatasetKind


@dataclass(frozen=True, eq=False)
class ClassLabels:
    """The true class of each point is stored as an index into `names`."""

    indices: Integers
    names: tuple[str, ...]


class Scaling(NamedTuple):
    """Each column's mean and standard deviation define its z-scores."""

    mean: Floats
    standard_deviation: Floats


class PointEdit(NamedTuple):
    """An edit sets `row` to `point`. `row == len(dataset)` appends, and `point=None` deletes."""

    row: int
    point: tuple[float, ...] | None = None


class SourceTable(NamedTuple):
    """The source file's table is retained so that it can be exported with cluster labels."""

    header: tuple[str, ...]
    # Yields each row's cells, and whether that row became a point.
    iter_rows: Callable[[], Iterator[tuple[Sequence[str], bool]]]
    decimal: str = "."
    delimiter: str | None = None  # None unless the delimiter is one of , ; | or a tab


class ExclusionReason(Enum):
    """Each member is a reason why a file's column is not clustered."""

    TRUTH = "known classes"
    NAMES = "row names"
    CLASSES = "classes"
    COUNTER = "counts the rows"
    ID = "ids"
    CODE = "codes"
    CATEGORIES = "categories"
    TEXT = "text"
    PARTLY_TEXT = "partly text"
    MISSING_VALUES = "too many gaps"
    EMPTY = "empty"
    NOT_SELECTED = "not chosen"


class FileColumn(NamedTuple):
    """A file column pairs a name with the reason, if any, that it is not clustered."""

    name: str
    exclusion_reason: ExclusionReason | None  # None if it is clustered


@dataclass(frozen=True, eq=False)
class Dataset:
    """A dataset holds immutable points, their metadata and default run settings."""

    name: str
    points: Floats  # shape (n, d), in the original units
    columns: tuple[str, ...]
    row_names: Sequence[str] | None = None
    line_numbers: Integers | None = None  # 1-based source line of each point, or 0
    classes: ClassLabels | None = None
    # Whether the name or class column was inferred rather than specified by the user.
    has_inferred_names: bool = False
    has_inferred_classes: bool = False
    skipped_row_count: int = 0
    notes: tuple[str, ...] = ()  # messages about the included and excluded rows and columns
    source_path: Path | None = None  # the input file, which exports must not overwrite
    source_table: SourceTable | None = None
    file_columns: tuple[FileColumn, ...] = ()  # every column, in file order
    with_columns: Callable[[tuple[str, ...]], Dataset] | None = None  # rereads the source table
    grid_size: tuple[int, int] | None = None  # (width, height), if the points are grid cells
    kind: DatasetKind = TABLE
    scaling: Scaling | None = None
    seed: int | None = None  # set if the points were randomly generated
    unedited: Dataset | None = None  # keeps the plot bounds fixed while points are edited

    # Default run settings, which options override.
    k: int | None = None
    init: str = "kmeans++"
    initial_centroids: Floats | None = None
    initial_labels: tuple[int, ...] | None = None
    empty_cluster_policy: str = "relocate"
    defaults_to_best: bool = False  # user files default to the best-SSE search, not a single run

    # Recomputes an edited dataset from its parent.
    derivation: DatasetDerivation | None = field(default=None, init=False)

    def __post_init__(self) -> None:
        # Runs share the points, so they are read-only. Column-major order is fastest in numpy.
        # The array must own its data: a view could change, so the engine would copy it on each run.
        object.__setattr__(
            self, "points", make_read_only(np.require(self.points, np.float64, ["F", "O"]))
        )

    def __len__(self) -> int:
        return len(self.points)

    @property
    def is_wide_table(self) -> bool:
        """Whether the data has more than two columns and is not drawn as images."""
        return len(self.columns) > 2 and not self.kind.is_pictorial

    @property
    def original(self) -> Dataset:
        """This dataset before any of its points were edited."""
        return self if self.unedited is None else self.unedited

    @cached_property
    def coordinates(self) -> Floats:
        """The (n, d) points that the engine clusters, as z-scores if standardized."""
        return make_read_only(self.to_coordinates(self.points))

    def to_coordinates(self, values: Floats) -> Floats:
        if self.scaling is None:
            return values
        return (values - self.scaling.mean) / self.scaling.standard_deviation

    def to_original_units(self, coordinates: Floats) -> Floats:
        if self.scaling is None:
            return coordinates
        return coordinates * self.scaling.standard_deviation + self.scaling.mean

    @property
    def lazy_reference(self) -> Callable[[], Dataset]:
        """A callable that returns this dataset without keeping edited points in memory."""
        return self.derivation or (lambda: self)

    def with_standardization(self, enabled: bool) -> Dataset:
        """Return this dataset with z-score standardization set to `enabled`."""
        if enabled == (self.scaling is not None) or not len(self):
            return self
        return self._derive_dataset(partial(Dataset._apply_standardization, enabled=enabled))

    def remove_inferred_columns(self, keep_classes: bool = False) -> Dataset:
        """Return the dataset without names or classes from a column that the user did not choose.

        `keep_classes` is for a view that the user opened in order to show the classes.
        """
        changes: dict[str, Any] = {}
        if self.has_inferred_names:
            changes |= {"row_names": None, "has_inferred_names": False}
        if self.has_inferred_classes and not keep_classes:
            changes |= {"classes": None, "has_inferred_classes": False}
        return self._derive_dataset(partial(replace, **changes)) if changes else self

    def without_edit_history(self) -> Dataset:
        """Return the same points without `scaling` or the reference to the unedited dataset."""
        if self.unedited is None:
            return self
        return self._derive_dataset(partial(replace, scaling=None, unedited=None))

    def _derive_dataset(self, transform: Callable[[Dataset], Dataset]) -> Dataset:
        return DatasetDerivation(self, transform)() if self.derivation else transform(self)

    def select_rows(self, rows: Integers | slice) -> Dataset:
        """Return the points at `rows` as a dataset that keeps the original's plot bounds."""
        points, scaling = self.points[rows], self.scaling
        return Dataset(
            "",
            points,
            self.columns,
            kind=self.kind.get_subset_kind(),
            scaling=scaling,
            unedited=self.original,
        )

    def with_point_edit(self, edit: PointEdit) -> Dataset:
        """Return a copy in which `edit` has added, moved or deleted one point."""
        return DatasetDerivation(self, partial(Dataset._apply_point_edit, edit=edit))()

    def _apply_standardization(self, enabled: bool) -> Dataset:
        if not enabled:
            return replace(self, scaling=None, unedited=None)
        # Scaling by a power of two is exact, and prevents underflow when squaring tiny values.
        ranges = np.ptp(self.points, axis=0)
        scales = np.ldexp(1.0, np.frexp(ranges)[1])
        deviation = np.where(ranges == 0, 1.0, (self.points / scales).std(axis=0) * scales)
        return replace(self, scaling=Scaling(self.points.mean(axis=0), deviation), unedited=None)

    def _apply_point_edit(self, edit: PointEdit) -> Dataset:
        row, names, lines, classes = edit.row, self.row_names, self.line_numbers, self.classes
        if edit.point is None:
            points = np.delete(self.points, row, axis=0)
            names = names and [*names[:row], *names[row + 1 :]]
            lines = None if lines is None else np.delete(lines, row)
            classes = classes and ClassLabels(np.delete(classes.indices, row), classes.names)
        elif row < len(self):
            points = self.points.copy(order="F")
            points[row] = edit.point
        else:
            points = np.vstack([self.points, edit.point])
            names = names and [*names, ""]
            lines = None if lines is None else np.append(lines, 0)
            classes = None  # the new point has no true class
        is_on_grid = self.grid_size and ((points >= 0) & (points < self.grid_size)).all()
        return Dataset(
            self.name,
            points,
            self.columns,
            row_names=names,
            line_numbers=lines,
            classes=classes,
            has_inferred_names=self.has_inferred_names,
            has_inferred_classes=self.has_inferred_classes,
            skipped_row_count=self.skipped_row_count,
            source_path=self.source_path,
            grid_size=self.grid_size if is_on_grid else None,
            kind=self.kind.get_subset_kind(),
            scaling=self.scaling,
            seed=self.seed,
            unedited=self.original,
            k=self.k,
            init=self.init,
            empty_cluster_policy=self.empty_cluster_policy,
        )

    def get_row_name(self, row: int) -> str:
        """Return the name of the point at `row`, or else its pixel, line or row number."""
        if self.row_names is not None and self.row_names[row]:
            return self.row_names[row]
        if label := self.kind.get_row_label(row):
            return label
        if self.line_numbers is None:
            return f"row {row + 1}"
        return f"line {self.line_numbers[row]}" if self.line_numbers[row] else "added point"


class DatasetDerivation:
    """A derivation computes an edited dataset from its parent and a transform when called.

    A copy of the points per edit would exhaust memory, so only the most recent datasets and
    periodic checkpoints are retained. The others are recomputed on demand.
    """

    _CHECKPOINT_INTERVAL = 32
    _recent_datasets: ClassVar[deque[Dataset]] = deque(maxlen=3)

    def __init__(self, parent: Dataset, transform: Callable[[Dataset], Dataset]) -> None:
        self._depth: int = parent.derivation._depth + 1 if parent.derivation else 1
        is_checkpoint = self._depth % self._CHECKPOINT_INTERVAL == 0
        self._get_parent: Callable[[], Dataset] = (
            (lambda: parent) if is_checkpoint else parent.lazy_reference
        )
        self._transform = transform
        self._cached_reference: Callable[[], Dataset | None] = lambda: None

    def __call__(self) -> Dataset:
        if (dataset := self._cached_reference()) is None:
            dataset = self._transform(self._get_parent())
            object.__setattr__(dataset, "derivation", self)
            self._cached_reference = weakref.ref(dataset)
            self._recent_datasets.append(dataset)
        return dataset


def generate_column_names(column_count: int) -> tuple[str, ...]:
    """Return x, y and z for a `column_count` up to 3, or else x1, x2 and so on."""
    return (
        tuple("xyz"[:column_count])
        if column_count <= 3
        else tuple(f"x{n + 1}" for n in range(column_count))
    )
