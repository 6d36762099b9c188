"""A dendrogram drawn with `|`, `-` and `+`."""

import numpy as np

from asciikmeans.figures.dendrogram import Dendrogram
from asciikmeans.figures.display import DisplayOptions
from asciikmeans.figures.hues import get_hue_offset
from asciikmeans.figures.ticks import compute_ticks
from asciikmeans.renderers.terminal.canvas.frame import Frame, Rect
from asciikmeans.renderers.terminal.canvas.styles import ACCENT, DENSE, DIM, FAINT
from asciikmeans.renderers.terminal.canvas.text_layout import measure_text_width
from asciikmeans.renderers.terminal.charts import draw_label_if_free
from asciikmeans.text import CLUSTER_GLYPHS, format_compact

_MAX_LEAF_PITCH = 10  # columns


def draw_dendrogram(tree: Dendrogram, frame: Frame, rect: Rect, display: DisplayOptions) -> None:
    plot, leaf_count = Frame(rect.size), len(tree.parents)
    ticks, _ = compute_ticks(0, tree.max_height, max(rect.height // 4, 2), False)
    tick_texts = {value: format_compact(value) for value in ticks}
    left = max(map(len, tick_texts.values()), default=0) + 2
    pitch = min((rect.width - left - 1) / max(leaf_count - 1, 1), _MAX_LEAF_PITCH)
    pitch = int(pitch) if pitch >= 2 else pitch
    label_width = max(map(measure_text_width, tree.leaf_labels))
    has_labels = 0 < label_width < pitch and rect.height > 6
    left += int(rect.width - left - 1 - pitch * (leaf_count - 1)) // 2
    leaf_y = rect.height - 1 - has_labels

    def to_column(x: float) -> int:
        return left + int(x * pitch)

    def to_row(height: float) -> int:
        """Return the row of `height`. Every merge lies above the row of the leaves."""
        return leaf_y - 1 - round(height / tree.max_height * max(leaf_y - 2, 0))

    for value, text in tick_texts.items():
        plot.write_text(left - 2 - len(text), to_row(value), text, DIM)
    plot.write_text(0, 0, "height", DIM)
    if tree.cut_height is not None:
        label = f"k={tree.cluster_count}"
        plot.set_cells(np.arange(left - 1, rect.width), to_row(tree.cut_height), ".", ACCENT)
        plot.write_text(rect.width - len(label), 0, label, ACCENT)
    for junction in tree.list_junctions():
        role = FAINT if junction.cluster is None else DENSE + get_hue_offset(junction.cluster)
        columns, y = [to_column(x) for x in junction.x_values], to_row(junction.height)
        for x, child_height in zip(columns, junction.child_heights, strict=True):
            rows = np.arange(y + 1, to_row(child_height) if child_height else leaf_y)
            plot.set_cells(x, rows, "|", role)
        span = np.arange(columns[0], columns[1] + 1)
        plot.set_cells(span, y, "=" if junction.is_latest else "-", role, None, " .|")
        plot.set_cells(columns, y, "+", role)
    for x, leaf in enumerate(tree.leaf_order):
        cluster, label = tree.get_cluster(leaf), tree.leaf_labels[leaf]
        glyph = CLUSTER_GLYPHS[cluster % len(CLUSTER_GLYPHS)]
        plot.write_text(to_column(x), leaf_y, glyph, DENSE + get_hue_offset(cluster))
        if has_labels:
            label_x = min(to_column(x) - len(label) // 2, rect.width - measure_text_width(label))
            plot.write_text(max(label_x, 0), leaf_y + 1, label, DIM)
    if has_labels:
        draw_label_if_free(plot, 0, leaf_y + 1, tree.leaf_title, DIM)
    frame.paste_frame(rect.x, rect.y, plot)
