"""Navigation through the scenes and stops of a lesson."""

import time

from asciikmeans.explanations.explanation import Explanation
from asciikmeans.lessons.lesson import Lesson, Scene, Stop
from asciikmeans.tui.presenter_state import PresenterState
from asciikmeans.views.view import View


class LessonCursor:
    """The current scene index and stop index in a lesson."""

    def __init__(self, lesson: Lesson) -> None:
        self.lesson = lesson
        self.start_time = time.time()
        self.scene_index = self.stop_index = 0
        self.active_scene: Scene | None = None  # The scene whose display options are applied.

    @property
    def scene(self) -> Scene:
        return self.lesson.entries[self.scene_index].scene

    @property
    def stop(self) -> Stop:
        return self.scene.stops[self.stop_index]

    def get_caption(self, view: View, position: int) -> Explanation | None:
        """Return the caption of the current scene's stop at `position` in `view`, or None."""
        if view is not self.scene.view:
            return None
        stops = self.stop, *self.scene.stops
        return next((stop.explanation for stop in stops if stop.position == position), None)

    def build_presenter_state(self) -> PresenterState:
        """Return the current and the next stop, without waiting for the next scene to be built."""
        entries, stops = self.lesson.entries, self.scene.stops
        next_location, next_caption = "", ""
        if self.stop_index + 1 < len(stops):
            next_location = f"stop {self.stop_index + 2} of {len(stops)}"
            next_caption = _describe_stop(self.scene, self.stop_index + 1)
        elif self.scene_index + 1 < len(entries):
            next_entry = entries[self.scene_index + 1]
            next_location = f"{next_entry.title} (scene {self.scene_index + 2})"
            if next_scene := next_entry.job.result:
                next_caption = _describe_stop(next_scene, 0)
        return PresenterState(
            lesson_title=self.lesson.title,
            start_time=self.start_time,
            location=f"scene {self.scene_index + 1} of {len(entries)}, "
            f"stop {self.stop_index + 1} of {len(stops)}",
            scene_title=self.scene.title,
            caption=_describe_stop(self.scene, self.stop_index),
            notes=str(self.stop.notes),
            next_location=next_location,
            next_caption=next_caption,
        )

    def go_to_scene(self, scene_index: int, stop_index: int = 0) -> None:
        """Move to `stop_index` in scene `scene_index`.

        A negative `stop_index` counts from the end.
        """
        stops = self.lesson.entries[scene_index].scene.stops
        self.scene_index, self.stop_index = scene_index, stop_index % len(stops)

    def move_to_adjacent_stop(self, position: int, direction: int) -> bool:
        """Move to the stop after (`direction` 1) or before (-1) `position` in the current scene.

        Continue into the adjacent scene if necessary. Return False at either end of the lesson.
        """
        stops, target_index = self.scene.stops, self.stop_index + direction
        if position != self.stop.position:  # The user has moved away from the current stop.
            candidate_indices = (
                index
                for index in range(len(stops))[::direction]
                if (stops[index].position - position) * direction > 0
            )
            target_index = next(candidate_indices, len(stops) if direction > 0 else -1)
        if 0 <= target_index < len(stops):
            self.stop_index = target_index
        elif 0 <= self.scene_index + direction < len(self.lesson.entries):
            self.go_to_scene(self.scene_index + direction, min(direction, 0))
        else:
            self.go_to_scene(self.scene_index, min(-direction, 0))
            return False
        return True


def _describe_stop(scene: Scene, stop_index: int) -> str:
    """Return the plain caption of a stop, or its position if it has no caption."""
    stop = scene.stops[stop_index]
    return str(stop.caption) or f"({scene.view.format_position_label(stop.position)})"
