"""The interface that views provide to the player, lessons and exports."""

from abc import ABC, abstractmethod
from copy import copy
from typing import Any, ClassVar, NamedTuple, Self

from asciikmeans.evaluation.choosing_k import ElbowOptions
from asciikmeans.figures.display import DisplayOptions
from asciikmeans.figures.figure import Figure
from asciikmeans.runs.changes import RunChange
from asciikmeans.runs.run import Run
from asciikmeans.work import Job, Work

_PAGE_INDEX_MODULUS = 720_720  # divisible by 1 to 16, so most page counts wrap evenly


class ViewContext(NamedTuple):
    """The arguments for opening a view. Each view reads the fields that it needs."""

    run: Run
    position: int = 0
    comparison_run: Run | None = None  # the left-hand run of the side-by-side view
    elbow_plan: ElbowOptions | None = None  # options for the elbow view
    criterion: str = ""  # the first curve that the elbow view shows
    comparison_method: str = ""  # the clustering algorithm to compare with
    radius: float | None = None  # the radius parameter of `comparison_method`


class View(ABC):
    """A sequence of positions, each of which is described by a figure."""

    name: ClassVar[str]  # identifies the view in lesson files
    key: ClassVar[str] = ""  # the key binding in the player
    summary: ClassVar[str] = ""  # the help text for `key`
    alt_text_prefix: ClassVar[str] = "A plot"  # the start of the alt text
    opening_message: ClassVar[str] = ""  # shown when `key` opens the view
    tab_hint = ""  # the hint for the Tab key, if any
    scene_fields: ClassVar[tuple[str, ...]] = ()  # lesson scene fields specific to this view

    needs_metric: ClassVar[bool] = True
    is_search: ClassVar[bool] = False  # positions are search results, numbered from 1, not steps
    is_gallery: ClassVar[bool] = False  # each position is one panel of the figure
    is_text: ClassVar[bool] = False  # shows only its explanation
    supports_numbers_panel: ClassVar[bool] = False
    is_main: ClassVar[bool] = False  # shows the clickable plot and the verdict

    shows_classes: ClassVar[bool] = False  # opening the view discloses the true classes

    def __init__(self, context: ViewContext) -> None:
        if self.needs_metric:
            context.run.config.require_metric()
        self.context, self.run = context, context.run
        self.runs: tuple[Run, ...] = (context.run,)
        self.initial_position = 0  # the position at which a search view opens
        self.page_index = 0  # the current page of a table or panel

    @classmethod
    def can_display(cls, run: Run) -> bool:
        """Return whether the view applies to `run`. If opened anyway, it reports why not."""
        return True

    @abstractmethod
    def __len__(self) -> int:
        """Return the number of positions computed so far."""

    @abstractmethod
    def build_figure(self, position: int, display: DisplayOptions) -> Figure:
        """Return what is shown at `position`. Renderers decide how it is drawn."""

    @abstractmethod
    def get_caption_variables(self, position: int) -> dict[str, str]:
        """Return the formatted values that a caption may reference at `position`, by name."""

    def format_position_label(self, position: int) -> str:
        return f"{position + 1} of {len(self)}"

    def format_alt_text(self, position: int) -> str:
        return f"{self.alt_text_prefix}, {self.format_position_label(position)}."

    def get_scene_options(self) -> dict[str, Any]:
        """Return the lesson scene fields that reopen the view in its current state."""
        return {"page": self.page_index + 1} if self.page_index else {}

    def get_job(self, position: int) -> Job[Any] | None:
        """Return the long-running job that the frame at `position` depends on, if any."""
        return None

    def run_pending_jobs(self, position: int) -> Work[None]:
        """Run all jobs for `position` to completion, yielding progress."""
        while job := self.get_job(position):
            was_done = job.done
            yield from job.run_remaining()
            if was_done:
                return

    def with_run(self, run: Run, is_same_data: bool) -> Self | None:
        """Return this view for the replacement `run`, or None if the view should close."""
        return type(self)(ViewContext(run)) if is_same_data else None

    def to_redacted(self) -> Self:
        """Return a copy with redacted runs, for a shared file. See `Dataset.redact`."""
        view = copy(self)
        view.runs = tuple(run.to_redacted(self.shows_classes) for run in self.runs)
        view.run = view.runs[-1]
        return view

    def get_selected_run_change(self, position: int) -> RunChange | None:
        """Return the change that reproduces the search result at `position`, if any."""
        return None

    @property
    def has_adjustable_parameter(self) -> bool:
        return False

    def adjust_parameter(self, position: int, factor: float) -> None:
        """Increase the adjustable parameter if `factor` is above 1, or decrease it if below."""
        raise NotImplementedError

    def cycle_page(self, direction: int = 1) -> None:
        self.page_index = (self.page_index + direction) % _PAGE_INDEX_MODULUS
