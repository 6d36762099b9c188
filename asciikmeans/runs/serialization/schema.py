"""This module defines the schema of a saved run, which docs/run-format.md documents."""

from typing import TYPE_CHECKING, Annotated, Any, cast

import msgspec
from msgspec import Meta, Raw, Struct, defstruct

from asciikmeans.arrays import Labels
from asciikmeans.engine.algorithm import Algorithm
from asciikmeans.engine.registry import ALGORITHMS, KMEANS
from asciikmeans.engine.state import Phase, State, StopReason
from asciikmeans.limits import MAX_CLUSTERS
from asciikmeans.runs.settings import ALGORITHM_OPTIONS

FORMAT_NAME, FORMAT_VERSION = "asciikmeans-run", 3

NonNegativeInt = Annotated[int, Meta(ge=0, le=2**63 - 1)]
PositiveInt = Annotated[int, Meta(ge=1, le=2**63 - 1)]
Seed = Annotated[int, Meta(ge=0)]
Label = Annotated[int, Meta(ge=0, lt=MAX_CLUSTERS)]
NonNegativeFloat = Annotated[float, Meta(ge=0)]


class SavedHeader(Struct):
    """The header fields distinguish a saved run from other JSON."""

    format: str = ""
    version: int = 0


class StrictStruct(Struct, forbid_unknown_fields=True, omit_defaults=True):
    """This base record rejects unknown fields, so that a misspelled field is not ignored."""


class SavedSettings(StrictStruct):
    """This record stores the run configuration."""

    k: Annotated[int, Meta(ge=1, le=MAX_CLUSTERS)]
    seed: Seed
    init: str
    metric: str
    center: str
    empty: str
    max_iter: Annotated[int, Meta(ge=1)]
    restarts: PositiveInt
    rescue: bool
    algorithm: str = KMEANS.name
    start: tuple[tuple[float, ...], ...] | None = None
    start_labels: tuple[Label, ...] | None = None
    if TYPE_CHECKING:  # `SETTINGS_RECORD` adds this field after the algorithms' options.
        best: bool = False


class SavedPhoto(StrictStruct):
    """This record describes the image whose pixels are the points."""

    size: tuple[PositiveInt, PositiveInt]
    full_size: tuple[PositiveInt, PositiveInt]
    transparent: tuple[NonNegativeInt, ...] = ()


class SavedData(StrictStruct):
    """This record stores the dataset's metadata."""

    name: str
    columns: tuple[str, ...]
    seed: Seed | None = None
    grid: tuple[PositiveInt, PositiveInt] | None = None
    rows_skipped: NonNegativeInt = 0
    mean: list[float] | None = None
    deviation: list[Annotated[float, Meta(gt=0)]] | None = None
    row_names: list[str] | None = None
    lines: list[NonNegativeInt] | None = None
    class_names: tuple[str, ...] = ()
    classes: list[NonNegativeInt] | None = None
    photo: SavedPhoto | None = None
    tile: tuple[PositiveInt, PositiveInt] | None = None
    text: bool = False


class SavedPointEdit(StrictStruct):
    """This record stores an edit to one row of the points."""

    row: NonNegativeInt
    point: tuple[float, ...] | None = None


class SavedStep(StrictStruct):
    """This record stores one step. Labels are stored in full once, and then only as changes."""

    phase: Phase
    iteration: NonNegativeInt
    centroids: Annotated[list[list[float]], Meta(min_length=1, max_length=MAX_CLUSTERS)]
    sse: NonNegativeFloat | None = None
    objective: float | None = None
    converged: bool = False
    stopped: StopReason | None = None
    edit: str = ""
    splice: SavedPointEdit | None = None
    picked: NonNegativeInt | None = None
    picked_chance: Annotated[float, Meta(ge=0, le=1)] | None = None
    relocated: tuple[tuple[Label, NonNegativeInt], ...] = ()
    tied: tuple[NonNegativeInt, ...] = ()
    labels: list[Label] | None = None
    moved: tuple[NonNegativeInt, ...] = ()
    moved_to: tuple[Label, ...] = ()
    remark: str = ""


class SavedRun(StrictStruct):
    """This record is the top-level object of the file."""

    format: str
    version: int
    settings: SavedSettings
    notes: dict[int, str]
    # Left undecoded until their size is known to be within the limits.
    data: Raw
    steps: list[Raw]
    points: Raw


def _extend_record[Base: StrictStruct](base: type[Base], fields: list[Any]) -> type[Base]:
    """Return a subclass of `base` with the same name and the additional `fields`."""
    return cast(type[Base], defstruct(base.__name__, fields, bases=(base,)))


# Algorithms add their options to the settings, and their model to the steps.
SETTINGS_RECORD = _extend_record(
    SavedSettings, [*((name, Any, None) for name in ALGORITHM_OPTIONS), ("best", bool, False)]
)
MODEL_FIELDS = {algorithm.model_field for algorithm in ALGORITHMS.values() if algorithm.model_class}
STEP_RECORD = _extend_record(
    SavedStep, [(name, dict[str, Any] | None, None) for name in sorted(MODEL_FIELDS)]
)
RUN_RECORD = _extend_record(SavedRun, [("settings", SETTINGS_RECORD)])


def can_inherit_model(phase: Phase, algorithm: Algorithm) -> bool:
    """Return whether a step of `phase` omits a model that it shares with the previous step."""
    return phase in ("assign", "merge") or (phase == "update" and algorithm.is_hierarchical)


def get_inherited_labels(previous_state: State | None, algorithm: Algorithm) -> Labels | None:
    """Return the labels that the step after `previous_state` stores its changes against."""
    if previous_state is None or algorithm.has_partial_assignments:
        return None
    return previous_state.labels


class _FirstStep(msgspec.Struct):
    """This record holds the only step field that the migration reads."""

    picked: int | None = None


def migrate_run(saved: SavedRun) -> SavedRun:
    """Return `saved` after setting, in place, the fields that `saved.version` lacked."""
    settings = saved.settings
    if saved.version < 3 and saved.steps and not (settings.start or settings.start_labels):
        # Only multi-start search wrote a k-means++ initialization as one step without `picked`.
        settings.best = (settings.init, settings.restarts, settings.rescue) == (
            "kmeans++",
            1,
            True,
        ) and msgspec.json.decode(saved.steps[0], type=_FirstStep).picked is None
    return saved
