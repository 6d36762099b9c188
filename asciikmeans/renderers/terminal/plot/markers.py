"""Markers drawn over the overlays: point glyphs, centroid labels and point names."""

from collections.abc import Sequence

import numpy as np

from asciikmeans.arrays import Floats, Integers
from asciikmeans.engine.state import NO_ROWS
from asciikmeans.figures.display import ColorDepth
from asciikmeans.figures.scatter import Scatter
from asciikmeans.renderers.terminal.canvas import styles
from asciikmeans.renderers.terminal.canvas.frame import Frame, Rect
from asciikmeans.renderers.terminal.canvas.styles import DENSE, DIM, INVERSE, MARKED, SOLID, STRONG
from asciikmeans.renderers.terminal.canvas.text_layout import measure_text_width
from asciikmeans.renderers.terminal.plot.layout import PlotLayout
from asciikmeans.renderers.terminal.plot.overlays import OVERWRITABLE_GLYPHS
from asciikmeans.text import CLUSTER_GLYPHS, format_cluster_name
lazy from asciikmeans.renderers.terminal.pixels.image_cells import encode_background_colors

_CLUSTER_GLYPH_ARRAY = np.array(list(CLUSTER_GLYPHS), object)
_PROBABILITY_GLYPHS = np.array(list(".oO@"), object)

_CONFIDENCE_STYLES = np.array([styles.LOW_CONFIDENCE, styles.MEDIUM_CONFIDENCE, DENSE])
_MAX_BRACKETED_CELLS = 12  # more brackets add clutter, and color already marks the points
_MIN_CELLS_PER_NAME = 50  # with fewer cells per point, names would clutter the plot


def draw_points(
    plot: Frame, layout: PlotLayout, scatter: Scatter, labels: Integers, color_depth: ColorDepth
) -> None:
    """Draw the points of `scatter`, given the majority of `labels` in each occupied cell."""
    numbers = scatter.display_numbers % len(_CLUSTER_GLYPH_ARRAY)
    unassigned_glyph = "o" if scatter.labels is None else "."  # noise, or outside the batch
    glyphs = np.append(_CLUSTER_GLYPH_ARRAY[numbers], unassigned_glyph)[labels]
    is_colored = scatter.palette is not None and color_depth.has_tints and not scatter.is_partial
    if is_colored and scatter.labels is not None and scatter.palette is not None:
        backgrounds = encode_background_colors(scatter.palette, color_depth)[labels]
        # A faint dot keeps a color visible that is close to the screen's background.
        glyphs = glyphs if scatter.shows_digits else "."
        plot.set_cells(layout.x, layout.y, glyphs, styles.PIXEL_LOW_CONTRAST, backgrounds)
        return
    if scatter.labels is not None and scatter.compute_responsibilities:
        point_styles = _CONFIDENCE_STYLES[scatter.compute_confidence(layout.sample_rows, labels)]
    else:
        point_styles = _compute_density_styles(layout)
    plot.set_cells(layout.x, layout.y, glyphs, point_styles + scatter.hues[labels])


def _compute_density_styles(layout: PlotLayout) -> Integers:
    """Return a foreground role for each occupied cell, brighter for higher point counts."""
    max_count = int(layout.cell_point_counts.max(initial=1))
    if max_count <= 4:
        return np.where(layout.cell_point_counts < max_count, styles.NORMAL, DENSE)
    # Counts up to 3 share a style, so that random variation does not appear as noise.
    thresholds = np.array([0.4, 0.75]) * np.log(max(max_count, 16))
    levels = np.searchsorted(thresholds, np.log(layout.cell_point_counts) - 0.01)
    return np.asarray(np.array([styles.SPARSE, styles.NORMAL, DENSE])[levels])


def draw_selection_weights(plot: Frame, layout: PlotLayout, weights: Floats) -> None:
    """Draw each occupied cell with a glyph for its relative k-means++ probability in `weights`."""
    levels = np.searchsorted([0.1, 0.35, 0.7], weights)
    foregrounds = np.array([DIM, styles.TEXT, STRONG, styles.ACCENT])
    plot.set_cells(layout.x, layout.y, _PROBABILITY_GLYPHS[levels], foregrounds[levels])


def draw_centroids(
    plot: Frame, layout: PlotLayout, scatter: Scatter, is_print: bool, always_label: bool
) -> None:
    """Draw each centroid as `*`, with its number if that hides no point or if `always_label`."""
    if scatter.animated_centroids is None:
        return
    x, y = layout.to_cells(scatter.animated_centroids)
    # Among pixels in their centroids' colors, a centroid of its own color would be invisible.
    backgrounds = SOLID + scatter.hues[:-1]
    if scatter.palette is not None:
        backgrounds = np.full(len(x), styles.CURSOR)
    if is_print:
        plot.set_cells(x, y, "*", INVERSE, backgrounds)
        return
    always_label = always_label or scatter.labels is None
    # If cells contain several points each, a number may cover them.
    is_crowded = len(scatter.domain.dataset) > 1.1 * len(layout.x)
    markers: list[tuple[int, int, int, int]] = []
    for column, row, number, background in np.column_stack(
        [x, y, scatter.display_numbers, backgrounds]
    ).tolist():
        # Shift to a nearby row, which is less accurate but keeps both centroids visible.
        free_rows = (
            row + offset
            for offset in (0, -1, 1, -2, 2)
            if 0 <= row + offset < plot.height
            and not _is_centroid_label(plot, column, row + offset)
        )
        free_row = next(free_rows, row)
        plot.write_text(column, free_row, "*", INVERSE, background)
        markers.append((column, free_row, number, background))
    for column, row, number, background in markers:
        name = format_cluster_name(number)
        candidate_columns = [
            label_x
            for label_x in (column + 1, column - len(name))
            if 0 <= label_x <= plot.width - len(name)
        ]
        candidate_columns = [
            label_x
            for label_x in candidate_columns
            if not any(_is_centroid_label(plot, label_x + n, row) for n in range(len(name)))
        ]
        free_columns = [
            label_x
            for label_x in candidate_columns
            if is_crowded or _is_span_free(plot, label_x, row, len(name))
        ]
        if free_columns or (always_label and candidate_columns):
            plot.write_text((free_columns or candidate_columns)[0], row, name, INVERSE, background)


def highlight_points(
    plot: Frame, layout: PlotLayout, scatter: Scatter, always_brackets: bool
) -> tuple[Integers, Integers]:
    """Highlight the cells of `scatter.highlighted_rows`, and return the cells to put in brackets.

    A difference from another clustering counts only if it affects half of a cell's points.
    """
    cell_indices = layout.point_cell_indices[scatter.highlighted_rows]
    counts = np.bincount(cell_indices, minlength=len(layout.x))
    is_marked = (counts > 0) & (plot.foreground[layout.y, layout.x] != INVERSE)
    if scatter.highlights_differences:
        is_marked &= 2 * counts >= layout.cell_point_counts
    x, y = layout.x[is_marked], layout.y[is_marked]
    plot.foreground[y, x] = MARKED
    return (x, y) if len(x) <= _MAX_BRACKETED_CELLS or always_brackets else (NO_ROWS, NO_ROWS)


def draw_brackets(frame: Frame, x: Integers, y: Integers) -> None:
    """Put brackets around the cells (`x`, `y`), moving a glyph inward if it is at an edge."""
    inner_x = x.clip(1, max(frame.width - 2, 1))
    for index in np.flatnonzero(inner_x != x).tolist():
        row, source, target = y[index], x[index], inner_x[index]
        if target < frame.width and _is_span_free(frame, target, row, 1):
            frame.set_cells([target, source], row, [frame.glyphs[row, source], " "], MARKED)
        else:
            inner_x[index] = source
    for offset, bracket in ((-1, "["), (1, "]")):
        frame.set_cells(inner_x + offset, y, bracket, STRONG, None, OVERWRITABLE_GLYPHS)


def draw_point_names(frame: Frame, rect: Rect, layout: PlotLayout, names: Sequence[str]) -> None:
    """Draw the name of each point that is alone in its cell, on the first free side in `rect`."""
    if len(names) > 12 and len(names) * _MIN_CELLS_PER_NAME > rect.width * rect.height:
        return
    for row, name in enumerate(names):
        if layout.cell_point_counts[layout.point_cell_indices[row]] > 1:
            continue
        (x, y), width = layout.get_point_cell(row), measure_text_width(name)
        centered_x = max(min(x - width // 2, rect.width - width), 0)
        cells = [(x - width - 1, y), (x + 2, y), (centered_x, y - 1), (centered_x, y + 1)]
        free_cells = [
            (rect.x + left, rect.y + top)
            for left, top in (cells[2:3] if layout.plane.is_one_dimensional else cells)
            if 0 <= left <= rect.width - width
            and 0 <= top < rect.height
            # Require a blank cell at each end to separate the name from adjacent text.
            and _is_span_free(frame, rect.x + left - 1, rect.y + top, width + 2)
        ]
        free_cells.sort(
            key=lambda cell: set(frame.glyphs[cell[1], cell[0] : cell[0] + width + 1]) != {" "}
        )
        if free_cells:
            frame.write_text(*free_cells[0], name, styles.TEXT)


def _is_centroid_label(plot: Frame, x: int, y: int) -> bool:
    return bool(plot.foreground[y, x] == INVERSE)


def _is_span_free(plot: Frame, x: int, y: int, cell_count: int) -> bool:
    if not 0 <= y < plot.height:
        return False
    return all(
        glyph and glyph in OVERWRITABLE_GLYPHS
        for glyph in plot.glyphs[y, max(x, 0) : x + cell_count]
    )
