"""The quiz mode, which asks a question before each step and then explains the answer."""

from dataclasses import replace

import numpy as np

from asciikmeans.arrays import Floats
from asciikmeans.explanations.explanation import Explanation
from asciikmeans.explanations.questions import Question, create_question
from asciikmeans.figures.display import DisplayOptions
from asciikmeans.tui.modes.mode import NEXT_KEYS, Cell, KeyHints, Mode, PlayerProtocol
from asciikmeans.tui.modes.pointer import PlotCursor, SelectionTarget

_QUIZ_ADVANCE_KEYS = (*NEXT_KEYS, "p", "f5")


class QuizMode(Mode):
    """A mode that asks the user to predict each step.

    Stepping forward reveals the answer, so that the quiz works with a presentation remote.
    """

    requires_scatter_plot = True

    def __init__(self, player: PlayerProtocol) -> None:
        self._player = player
        self._cursor: PlotCursor | None = None  # None until the user starts a keyboard guess.
        self._last_answer: tuple[Question, Explanation] | None = None

    @property
    def uses_arrow_keys(self) -> bool:
        return self._cursor is not None

    def should_stay_open(self, same_data: bool) -> bool:
        return True

    def handle_key(self, key: str) -> bool:
        question = self._get_pending_question()
        if self._cursor and question and self._cursor.handle_arrow_key(key, ignore_grid=True):
            return True
        if key == "g":
            self.close()
        elif key in _QUIZ_ADVANCE_KEYS and self._get_visible_answer():
            self._last_answer = None
        elif key in _QUIZ_ADVANCE_KEYS:
            self._reveal_answer(question)
        elif question and question.is_about_point and key in list("0123456789"):
            self._reveal_answer(question, guessed_cluster=int(key))
        elif question and key == "enter" and self._cursor:
            self._submit_cursor_guess(question, self._cursor)
        elif question and key in ("tab", "enter"):
            self._cursor = PlotCursor(self._player)
            self._cursor.move_to_cell(self._get_question_cell(question))
        else:
            return False
        return True

    def handle_mouse_down(self, cell: Cell, is_right_button: bool) -> None:
        if question := self._get_pending_question():
            cursor = PlotCursor(self._player)
            cursor.move_to_cell(cell)
            self._submit_cursor_guess(question, cursor)

    def adjust_display_options(self, display: DisplayOptions) -> DisplayOptions:
        if visible_answer := self._get_visible_answer():
            question, answer = visible_answer
            marked_row = question.target_index if question.is_about_point else None
            return replace(
                display, mode_explanation=answer, marked_row=marked_row, always_label_centroids=True
            )
        if (pending_question := self._get_pending_question()) is None:
            return display
        cursor = self._cursor.cell if self._cursor else None
        display = replace(
            display,
            mode_explanation=pending_question.format_prompt(),
            cursor=cursor,
            always_label_centroids=True,
        )
        if not pending_question.is_about_point:
            return replace(
                display, cursor=display.cursor or self._get_question_cell(pending_question)
            )
        # These overlays would reveal the answer.
        overlays = display.overlays - {"regions", "moved"}
        return replace(display, marked_row=pending_question.target_index, overlays=overlays)

    def get_key_hints(self) -> KeyHints:
        if (question := self._get_pending_question()) is None:
            return [("Space", "continue"), ("Esc", "stop asking")]
        if self._cursor:
            return [("Arrows", "point"), ("Enter", "guess"), ("Space", "answer"), ("Esc", "stop")]
        guess_hint = ("0-9", "guess") if question.is_about_point else ("Tab", "point with the keys")
        return [guess_hint, ("Space", "answer"), ("Esc", "stop asking")]

    def _get_visible_answer(self) -> tuple[Question, Explanation] | None:
        """Return the last question and its answer while their step is displayed, or None."""
        if self._last_answer is None:
            return None
        question, player = self._last_answer[0], self._player
        is_shown = question.run is player.run and question.position + 1 == player.position
        return self._last_answer if is_shown else None

    def _get_pending_question(self) -> Question | None:
        return (
            None
            if self._get_visible_answer()
            else create_question(self._player.run, self._player.position)
        )

    def _get_question_cell(self, question: Question) -> Cell:
        target = SelectionTarget(
            "point" if question.is_about_point else "centroid", question.target_index
        )
        return PlotCursor(self._player).get_target_cell(target)

    def _submit_cursor_guess(self, question: Question, cursor: PlotCursor) -> None:
        if question.is_about_point:
            x, y = cursor.layout.to_cells(cursor.get_centroids())
            nearest_cluster = np.hypot(x - cursor.cell[0], 2 * (y - cursor.cell[1])).argmin()
            self._reveal_answer(question, guessed_cluster=int(nearest_cluster))
            return
        # Take the hidden components from the answer, so that only plotted directions count.
        updated_centroid = question.run.get_state_summary(question.position + 1).centroids[
            question.target_index
        ]
        dataset = question.run.get_dataset_at(question.position)
        self._reveal_answer(
            question,
            guessed_coordinates=dataset.to_coordinates(
                cursor.get_data_coordinates("centroid", updated_centroid)
            ),
        )

    def _reveal_answer(
        self,
        question: Question | None,
        guessed_cluster: int | None = None,
        guessed_coordinates: Floats | None = None,
    ) -> None:
        self._cursor = None
        self._player.move_forward()
        self._last_answer = question and (
            question,
            question.explain_answer(guessed_cluster, guessed_coordinates),
        )
