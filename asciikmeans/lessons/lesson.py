"""The lesson data model: a lesson contains scenes, and a scene contains stops."""

from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple

from asciikmeans.explanations.explanation import Explanation
from asciikmeans.exporters.deck import Slide, SlideDeck
from asciikmeans.figures.display import ColorDepth, DisplayOptions
from asciikmeans.renderers.terminal.canvas.frame import Size
from asciikmeans.runs.run import Run
from asciikmeans.views.view import View
from asciikmeans.work import Job, Progress, Work, run_to_completion, run_with_fixed_progress


class Stop(NamedTuple):
    """A position in a scene's view at which the lesson pauses, with its caption."""

    position: int
    caption: str  # if empty, the view shows its default explanation
    notes: str = ""  # speaker notes, for the handout
    calculation: Explanation | None = None  # for the inspected point or centroid
    is_played: bool = False  # whether the player steps to it from the previous stop

    @property
    def explanation(self) -> Explanation | None:
        """The explanation that overrides the view's default, or None."""
        if self.calculation:
            return replace(self.calculation, note=self.caption, is_high_priority=True)
        return Explanation("", note=self.caption) if self.caption else None


class Scene(NamedTuple):
    """A view of a run, with its display options and stops."""

    title: str
    run: Run
    view: View
    display: DisplayOptions
    stops: list[Stop]
    warnings: list[str]


class SceneEntry(NamedTuple):
    """A table-of-contents entry, with the job that builds its scene."""

    title: str
    section: str
    job: Job[Scene]

    @property
    def scene(self) -> Scene:
        """The scene, which is built synchronously on first access."""
        return self.job.result or run_to_completion(self.job.run_remaining())


class Lesson(NamedTuple):
    """An ordered list of scenes, each of which is built on demand."""

    title: str
    entries: list[SceneEntry]
    next_lesson: str = ""  # the built-in lesson that comes next

    @property
    def scenes(self) -> list[Scene]:
        return [entry.scene for entry in self.entries]

    def prepare_scenes(self) -> Work[None]:
        """Build all remaining scenes, yielding progress."""
        for index, entry in enumerate(self.entries):
            progress = Progress(f"preparing scene {index + 1}", index / len(self.entries))
            yield from run_with_fixed_progress(progress, entry.job.run_remaining())

    def with_display_options(self, get_display: Callable[[Scene], DisplayOptions]) -> Lesson:
        """Return a copy in which each scene has the display options `get_display(scene)`."""

        def apply_display(job: Job[Scene]) -> Work[Scene]:
            scene = yield from job.run_remaining()
            return scene._replace(display=get_display(scene))

        return self._replace(
            entries=[entry._replace(job=Job(apply_display(entry.job))) for entry in self.entries]
        )

    def to_slide_deck(
        self, size: Size, color_depth: ColorDepth = ColorDepth.TRUECOLOR, with_notes: bool = False
    ) -> SlideDeck:
        """Return a deck with one slide of `size` cells per stop.

        Speaker notes are included if `with_notes` is true.
        """
        stops = ((entry, stop) for entry in self.entries for stop in entry.scene.stops)
        slides = [
            Slide(
                entry.title,
                number,
                entry.scene.view,
                stop.position,
                replace(entry.scene.display, explanation=stop.explanation, color_depth=color_depth),
                entry.section,
                stop.notes if with_notes else "",
            )
            for number, (entry, stop) in enumerate(stops, 1)
        ]
        return SlideDeck(self.title, slides, self.entries[0].scene.display.theme, size)
