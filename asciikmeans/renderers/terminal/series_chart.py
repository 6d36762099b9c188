"""Several curves on shared axes, each with its own marker."""

import numpy as np

from asciikmeans.arrays import Floats
from asciikmeans.figures.charts import SeriesChart
from asciikmeans.figures.display import DisplayOptions
from asciikmeans.figures.ticks import compute_ticks
from asciikmeans.renderers.terminal.canvas.frame import Frame, Rect
from asciikmeans.renderers.terminal.canvas.strokes import rasterize_lines
from asciikmeans.renderers.terminal.canvas.styles import DENSE, DIM, FAINT, TRACE
from asciikmeans.renderers.terminal.canvas.text_layout import measure_text_width, truncate_text
from asciikmeans.renderers.terminal.charts import draw_label_if_free
from asciikmeans.text import format_compact, format_number

_MARKERS = "ox"


def draw_series_chart(
    chart: SeriesChart, frame: Frame, rect: Rect, display: DisplayOptions
) -> None:
    plot, (max_x, low, high) = Frame(rect.size), chart.compute_limits()
    y_ticks, interval = compute_ticks(low, high, max(rect.height // 3, 2), False)
    y_texts = {value: format_number(value, interval) for value in y_ticks}
    left = max(map(len, [chart.y_label[:4], *y_texts.values()])) + 3
    width, bottom = max(rect.width - left - 2, 1), max(rect.height - 3, 2)

    def to_rows(values: Floats) -> Floats:
        return bottom - (values - low) / (high - low) * (bottom - 1)

    plot.write_text(1, 0, chart.y_label, DIM)
    plot.set_cells(left - 1, np.arange(1, bottom + 1), "|", FAINT)
    for row, text in zip(to_rows(np.array(y_ticks)).tolist(), y_texts.values(), strict=True):
        plot.write_text(left - 2 - len(text), round(row), text, DIM)
    for value in compute_ticks(0, max_x, max(width // 12, 2), True)[0]:
        text = format_compact(value)
        x = left + round(value / max_x * width) - len(text) // 2
        draw_label_if_free(plot, x, bottom + 1, text, DIM)
    plot.write_text(left + (width - len(chart.x_label)) // 2, bottom + 2, chart.x_label, DIM)

    legend_x = max(left, measure_text_width(chart.y_label) + 4)
    for index, (label, x_values, y_values, count) in enumerate(chart.series):
        columns = left + np.rint(x_values[:count] / max_x * width).astype(np.intp)
        rows, marker = to_rows(y_values[:count]), _MARKERS[index % len(_MARKERS)]
        line = rasterize_lines(columns[:-1], rows[:-1], columns[1:], rows[1:])
        plot.set_cells(line.x, line.y, line.glyphs, TRACE + index, None, " ")
        plot.set_cells(columns, np.rint(rows).astype(np.intp), marker, DENSE + index)
        text = truncate_text(
            f"{marker} {label}", (rect.width - legend_x) // (len(chart.series) - index)
        )
        legend_x = plot.write_text(legend_x, 0, text, DENSE + index) + 3
    frame.paste_frame(rect.x, rect.y, plot)
