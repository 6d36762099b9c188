"""This module defines export requests and the slide decks that visual formats write."""

from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import NamedTuple

from asciikmeans.errors import UsageError
from asciikmeans.figures.display import ColorDepth, DisplayOptions
from asciikmeans.figures.figure import Figure
from asciikmeans.renderers.terminal.canvas.frame import Frame, Size
from asciikmeans.renderers.terminal.figure_renderer import render_figure
from asciikmeans.runs.run import Run
from asciikmeans.text import join_with_and
from asciikmeans.views.step_views import MainView
from asciikmeans.views.view import View, ViewContext
from asciikmeans.work import Progress, Work
lazy from asciikmeans.renderers.matplotlib.canvas import Canvas
lazy from asciikmeans.renderers.matplotlib.cells import CELL_HEIGHT, CELL_WIDTH, plot_frame
lazy from asciikmeans.renderers.matplotlib.figure_renderer import plot_figure

DEFAULT_FRAME_SIZE = (80, 24)
PLOT_STYLE, ASCII_STYLE = "plot", "ascii"
_MIN_PAGE_SIZE = 640, 540  # points; a smaller page is scaled up, so that its text fits
_MAX_LISTED_CHARACTERS = 12


class ExportRequest(NamedTuple):
    """An export request holds an output path and options. Formats ignore unsupported options."""

    path: Path
    force: bool = False
    display: DisplayOptions = DisplayOptions()
    size: Size = DEFAULT_FRAME_SIZE
    step: int | None = None
    every_step: bool = False  # write one file per step, in single-step formats
    is_single_frame: bool = False  # export only `step` of `view`, in any format
    includes_solution: bool = True
    view: View | None = None  # replaces the main view in visual formats
    decimal: str | None = None  # overrides the dataset's decimal separator in a CSV
    text_overlays: frozenset[str] = frozenset()  # as in `print`, text has no overlays by default

    style: str | None = None  # None selects the format's default
    theme: str | None = None  # None selects light for the plot style, and `display.theme` for ASCII
    keeps_classes: bool = False  # keep the true classes, for a lesson scene that shows them

    @property
    def suffix(self) -> str:
        return self.path.suffix.lower()


SECONDS_PER_STEP = 1.5


class Slide(NamedTuple):
    """A slide is one position of a view, with its display options and speaker notes."""

    label: str
    number: int  # the step in a run, or the stop in a lesson
    view: View
    position: int
    display: DisplayOptions
    section: str = ""
    notes: str = ""

    def build_figure(self) -> Figure:
        return self.view.build_figure(self.position, self.display)

    def render_frame(self, size: Size) -> Frame:
        return render_figure(self.build_figure(), size, self.display)

    @property
    def duration_seconds(self) -> float:
        """The display time in an animation, long enough to read the explanation."""
        explanation = self.display.explanation
        return max(explanation.estimate_reading_seconds() if explanation else 0, SECONDS_PER_STEP)


@dataclass(frozen=True)
class SlideDeck:
    """A slide deck is a list of slides that share one style, one theme and one size in cells."""

    title: str
    slides: list[Slide]
    theme: str
    size: Size
    style: str = ASCII_STYLE
    # Writers add the characters for which no font is installed.
    missing_characters: set[str] = field(default_factory=set)

    @property
    def page_size(self) -> tuple[float, float]:
        """The size in points of a slide in the plot style. It has the shape of `size`."""
        width, height = self.size[0] * CELL_WIDTH, self.size[1] * CELL_HEIGHT
        scale = max(_MIN_PAGE_SIZE[0] / width, _MIN_PAGE_SIZE[1] / height)
        return width * scale, height * scale

    def with_style(self, style: str, theme: str | None) -> SlideDeck:
        """Return the deck in `style`. The plot style is light unless `theme` is given."""
        return replace(
            self, style=style, theme=theme or ("light" if style == PLOT_STYLE else self.theme)
        )

    def plot_slide(self, slide: Slide) -> Canvas:
        """Draw `slide` with matplotlib. Call it in `plot_style_context`."""
        if self.style == PLOT_STYLE:
            canvas = plot_figure(slide.build_figure(), self.page_size, self.theme, slide.display)
        else:
            canvas = plot_frame(slide.render_frame(self.size), self.theme)
        self.missing_characters.update(canvas.missing_characters)
        return canvas

    def format_font_warning(self) -> str:
        """Return a warning that names `missing_characters`, or "" if there are none."""
        if not self.missing_characters:
            return ""
        names = [f"{c} (U+{ord(c):04X})" for c in sorted(self.missing_characters)]
        return (
            f"No installed font has {join_with_and(names, _MAX_LISTED_CHARACTERS)}, so boxes "
            "appear instead. Install a font for them, such as Noto, and export again."
        )

    def get_progress(self, index: int) -> Progress:
        return Progress(f"drawing {index + 1} of {len(self.slides)}", index / len(self.slides))


def build_slide_deck(run: Run, request: ExportRequest, is_single_step: bool) -> Work[SlideDeck]:
    """Return a deck with one slide per position of `request.view` or the main view of `run`.

    If `is_single_step` or `request.is_single_frame` is true, the deck contains only `request.step`,
    which defaults to the last position of `run`.
    """
    view = MainView(ViewContext(run)) if request.view is None else request.view
    step = run.last_position if request.step is None else request.step
    if request.view is None and step > run.last_position:
        raise UsageError(f"There is no step {step}: this run has steps 0 to {run.last_position}.")
    # An exported file is independent of this terminal's color depth and key bindings.
    slides, display = (
        [],
        replace(
            request.display, color_depth=ColorDepth.TRUECOLOR, reserved_caption="", marked_row=None
        ),
    )
    for position in [step] if is_single_step or request.is_single_frame else range(len(view)):
        yield from view.run_pending_jobs(position)
        label = view.format_position_label(position)
        slides.append(Slide(label, position + view.is_search, view, position, display))
    return SlideDeck(
        f"{run.config.algorithm.title} on {run.dataset.name}",
        slides,
        request.display.theme,
        request.size,
    )
