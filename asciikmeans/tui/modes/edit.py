"""The mode for inspecting and editing points and centroids with the mouse or the keyboard."""

from dataclasses import replace

from asciikmeans.arrays import Floats
from asciikmeans.datasets.coordinate_text import format_coordinates
from asciikmeans.explanations.explanation import Explanation
from asciikmeans.explanations.step_explanations import explain_centroid, explain_point
from asciikmeans.figures.display import DisplayOptions, RequiredExtent
from asciikmeans.runs.manual_edits import edit_centroid, edit_point
from asciikmeans.text import format_centroid_label, format_count
from asciikmeans.tui.modes.mode import Cell, KeyHints, Mode, PlayerProtocol
from asciikmeans.tui.modes.pointer import ARROW_DIRECTIONS, PlotCursor, SelectionTarget, TargetKind

TOOL_KEYS: dict[TargetKind | None, str] = {None: "i", "centroid": "c", "point": "e"}


class EditMode(Mode):
    """A mode that selects, moves and deletes points and centroids.

    If `tool` is set, Enter or a click on an empty cell adds a target of that kind.
    """

    requires_scatter_plot = True

    def __init__(
        self,
        player: PlayerProtocol,
        tool: TargetKind | None = None,
        has_keyboard_cursor: bool = True,
    ) -> None:
        self._player, self.tool = player, tool
        # False when opened by a click, so that the arrow keys still step through the run.
        self.has_keyboard_cursor = has_keyboard_cursor
        self.cursor = PlotCursor(player)
        self._selection: SelectionTarget | None = None
        self._drag_target: SelectionTarget | None = None
        self._pending_click: tuple[Cell, SelectionTarget | None] | None = None

    @property
    def uses_arrow_keys(self) -> bool:
        return self.has_keyboard_cursor

    def should_stay_open(self, same_data: bool) -> bool:
        return same_data

    def handle_key(self, key: str) -> bool:
        if key == TOOL_KEYS[self.tool] and self.has_keyboard_cursor:
            self.close()
        elif key == "escape" and self._drag_target:
            self._drag_target = self._pending_click = None
        elif key in ("tab", "shift+tab") and not self._drag_target:
            self._select_next_target(1 if key == "tab" else -1)
        elif key == "enter":
            self._activate_at_cursor()
        elif key in ("x", "delete") and (self.selection or self.tool):
            self._delete_selection()
        elif self.has_keyboard_cursor and self._move_cursor(key):
            pass
        else:
            self._drag_target = self._pending_click = None
            return False
        return True

    def handle_mouse_down(self, cell: Cell, is_right_button: bool) -> None:
        previous_selection = self.selection
        self.cursor.move_to_cell(cell)
        if self._drag_target:
            self._activate_at_cursor()
            return
        targets = self._find_targets(self._get_click_radius())
        self._selection = (
            previous_selection if previous_selection in targets else next(iter(targets), None)
        )
        if is_right_button:
            self._delete_selection()
            return
        # A repeated click cycles through the targets in the cell.
        next_target = (
            targets[(targets.index(previous_selection) + 1) % len(targets)]
            if previous_selection in targets
            else None
        )
        self._pending_click = cell, next_target

    def handle_mouse_move(self, cell: Cell) -> None:
        if self._pending_click and (cell != self._pending_click[0] or self._drag_target):
            self._drag_target = self._drag_target or self.selection
            self.cursor.move_to_cell(cell)

    def handle_mouse_up(self, cell: Cell) -> None:
        self.handle_mouse_move(cell)
        if self._pending_click is None:
            return
        next_target, self._pending_click = self._pending_click[1], None
        was_drag = self._drag_target is not None
        if not self.has_keyboard_cursor and (was_drag or not self.selection):
            self.close()
        if was_drag or (self.tool and not self.selection):
            self._activate_at_cursor()
        elif next_target:
            self._selection = next_target

    @property
    def selection(self) -> SelectionTarget | None:
        """The selected target, or None if it does not exist at the current step."""
        if self._selection and self._selection.number < self._count_targets(self._selection.kind):
            return self._selection
        return None

    def select_initial_target(self) -> EditMode:
        """Select the first point, or the target under the cursor if a tool is set. Return self."""
        if self.tool is None and self._count_targets("point"):
            self._selection = SelectionTarget("point", 0)
        else:
            self._selection = next(iter(self._find_targets()), None)
        return self

    def adjust_display_options(self, display: DisplayOptions) -> DisplayOptions:
        run, position, selection = self._player.run, self._player.position, self.selection
        dataset = run.get_dataset_at(position)
        if drag_target := self._drag_target:
            coordinates = dataset.to_coordinates(self._get_drop_coordinates(drag_target))
            target_label = (
                format_centroid_label(drag_target.number)
                if drag_target.kind == "centroid"
                else "the point"
            )
            explanation = Explanation(
                f"Drop {target_label} at {format_coordinates(dataset, coordinates)}.",
                ("Esc puts it back.",),
            )
            dragged_centroid = (
                (drag_target.number, coordinates) if drag_target.kind == "centroid" else None
            )
            marked_row = None if dragged_centroid else drag_target.number
            return replace(
                display,
                mode_explanation=explanation,
                cursor=self.cursor.cell,
                dragged_centroid=dragged_centroid,
                marked_row=marked_row,
            )
        if selection is None:
            return replace(
                display, mode_explanation=self._explain_empty_cell(), cursor=self.cursor.cell
            )
        cell = self.cursor.get_target_cell(selection)
        if selection.kind == "centroid":
            explanation = explain_centroid(run, position, selection.number)
            return replace(display, mode_explanation=explanation, cursor=cell)
        explanation = explain_point(run, position, selection.number)
        return replace(display, mode_explanation=explanation, marked_row=selection.number)

    def get_selection_scene_fields(self) -> dict[str, int]:
        selection = self.selection
        return {selection.kind: selection.number + (selection.kind == "point")} if selection else {}

    def get_extra_bounds(self) -> RequiredExtent:
        return self.cursor.extra_bounds

    def get_key_hints(self) -> KeyHints:
        if self._drag_target:
            return [("Arrows", "move"), ("Enter", "drop"), ("Esc", "put back")]
        hints = (
            [("Arrows", "move"), ("Tab", "next")] if self.has_keyboard_cursor else [("Tab", "next")]
        )
        if self.selection:
            hints += [("Enter", "pick up"), ("x", "erase")]
        elif self.tool:
            hints.append(("Enter", f"add a {self.tool}"))
        return [*hints, ("Space", "step"), ("Esc", "done")]

    def _explain_empty_cell(self) -> Explanation:
        run, position = self._player.run, self._player.position
        dataset = run.get_dataset_at(position)
        coordinate_text = format_coordinates(
            dataset, dataset.to_coordinates(self.cursor.get_data_coordinates(self.tool or "point"))
        )
        if self.tool is None:
            return Explanation(
                f"Nothing at {coordinate_text}.", ("Tab goes to the next point or centroid.",)
            )
        count_text = f"{format_count(self._count_targets(self.tool), self.tool)} so far."
        outlier_hint = "Go past an edge for an outlier." if self.tool == "point" else ""
        requirement_text = (
            "" if run.has_steps else f"k={run.config.k} needs as many distinct points."
        )
        return Explanation(
            f"Enter adds a {self.tool} at {coordinate_text}.",
            (count_text, requirement_text or outlier_hint),
        )

    def _get_click_radius(self) -> int:
        """Return the hit tolerance in cells, which is reduced when a click can add a target."""
        layout = self.cursor.layout
        if self.tool is None:
            return 2
        return min(int(layout.viewport.y_axis.scale), 4) if layout.plane.is_grid else 0

    def _count_targets(self, kind: TargetKind) -> int:
        dataset = self._player.run.get_dataset_at(self._player.position)
        return len(dataset) if kind == "point" else len(self.cursor.get_centroids())

    def _find_targets(self, radius: int = 0) -> list[SelectionTarget]:
        return [
            target
            for target in self.cursor.find_nearest_targets(radius)
            if self.tool in (None, target.kind)
        ]

    def _move_cursor(self, key: str) -> bool:
        if (
            self.selection
            and not self._drag_target
            and key.removeprefix("shift+") in ARROW_DIRECTIONS
        ):
            self.cursor.move_to_cell(self.cursor.get_target_cell(self.selection))
        kind = self._drag_target.kind if self._drag_target else self.tool
        if not self.cursor.handle_arrow_key(
            key, ignore_grid=kind == "centroid", can_extend_bounds=kind == "point"
        ):
            return False
        self._selection = self._drag_target or next(iter(self._find_targets()), None)
        return True

    def _select_next_target(self, direction: int) -> None:
        centroid_count = 0 if self.tool == "point" else self._count_targets("centroid")
        point_count = 0 if self.tool == "centroid" else self._count_targets("point")
        if not centroid_count + point_count:
            return
        index = -1 if direction > 0 else 0
        if self.selection:
            index = self.selection.number + (
                point_count if self.selection.kind == "centroid" else 0
            )
        index = (index + direction) % (centroid_count + point_count)
        self._selection = (
            SelectionTarget("point", index)
            if index < point_count
            else SelectionTarget("centroid", index - point_count)
        )

    def _activate_at_cursor(self) -> None:
        """Drop the dragged target, start dragging the selection, or add a target at the cursor."""
        if drag_target := self._drag_target:
            destination, self._drag_target = self._get_drop_coordinates(drag_target), None
            if self.cursor.cell != self.cursor.get_target_cell(drag_target):
                self._apply_edit(drag_target, destination)
        elif self.selection:
            self._drag_target, self.has_keyboard_cursor = self.selection, True
            self.cursor.move_to_cell(self.cursor.get_target_cell(self.selection))
        elif self.tool:
            new_target = SelectionTarget(self.tool, self._count_targets(self.tool))
            self._apply_edit(new_target, self.cursor.get_data_coordinates(self.tool))
            self._selection = new_target

    def _delete_selection(self) -> None:
        if selection := self.selection:
            self.cursor.move_to_cell(self.cursor.get_target_cell(selection))
            self._drag_target = self._selection = None
            self._apply_edit(selection, None)

    def _get_drop_coordinates(self, target: SelectionTarget) -> Floats:
        dataset = self._player.run.get_dataset_at(self._player.position)
        all_coordinates = (
            dataset.coordinates if target.kind == "point" else self.cursor.get_centroids()
        )
        return self.cursor.get_data_coordinates(target.kind, all_coordinates[target.number])

    def _apply_edit(self, target: SelectionTarget, coordinates: Floats | None) -> None:
        """Move `target` to `coordinates`, of shape (d,), or delete it if `coordinates` is None."""
        edit_target = edit_point if target.kind == "point" else edit_centroid
        self._player.apply_change(
            edit_target(self._player.run, self._player.position, target.number, coordinates)
        )
