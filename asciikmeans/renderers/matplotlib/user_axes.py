"""Panels on a user's own matplotlib axes, which keep their ticks, labels and data coordinates."""

from collections.abc import Sequence
from dataclasses import replace

import matplotlib
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.text import Text
from matplotlib.transforms import Bbox, BboxTransform, TransformWrapper
lazy from matplotlib import pyplot

from asciikmeans.errors import UsageError
from asciikmeans.figures.charts import CostCurve, LineChart, SilhouetteChart
from asciikmeans.figures.dendrogram import Dendrogram
from asciikmeans.figures.panel import Panel
from asciikmeans.figures.scatter import Scatter
from asciikmeans.figures.tables import Table
from asciikmeans.renderers.matplotlib.canvas import POINTS_PER_INCH, Box, Canvas
from asciikmeans.renderers.matplotlib.fonts import measure_text
from asciikmeans.renderers.matplotlib.panels import GALLERY_PAGE_SIZE, plot_panel
from asciikmeans.renderers.matplotlib.themes import THEMES, Theme, choose_text_color, is_light_color

_FONT_SIZE = 11  # points
_TICK_MARGINS = 45, 35  # that a plotter reserves to the left of its plot area, and below it


class _AxesCanvas(Canvas):
    """A canvas whose artists belong to `axes`, and follow its limits."""

    def __init__(self, axes: Axes, theme: Theme) -> None:
        extent, scale = axes.get_window_extent(), POINTS_PER_INCH / axes.figure.dpi
        size = extent.width * scale + _TICK_MARGINS[0], extent.height * scale + _TICK_MARGINS[1]
        super().__init__(size, theme, _FONT_SIZE)
        self._axes, self.plot_box = axes, self.box
        self.has_data_axes = False
        self.transform = self._wrapper = TransformWrapper(axes.transAxes)
        self.fit_to_box(self.box)

    def fit_to_box(self, box: Box, limits: Sequence[float] = (0, 1, 0, 1)) -> None:
        """Map `box` to `limits`, which are in data coordinates once the axes are claimed."""
        left, right, bottom, top = limits
        source = Bbox([[box.x, box.bottom], [box.right, box.y]])
        target = self._axes.transData if self.has_data_axes else self._axes.transAxes
        self._wrapper.set(BboxTransform(source, Bbox([[left, bottom], [right, top]])) + target)
        self.plot_box = box

    def claim_user_axes(
        self, box: Box, limits: Sequence[float], labels: Sequence[str | None]
    ) -> Axes:
        self.has_data_axes = True
        self.fit_to_box(box, limits)
        self._axes.set(xlim=limits[:2], ylim=limits[2:])
        for axis, label in zip((self._axes.xaxis, self._axes.yaxis), labels, strict=True):
            axis.set_label_text(label or "", parse_math="$" not in (label or ""))
            if label is None:
                axis.set_ticks([])
        return self._axes

    def add_artist(self, artist: Artist) -> None:
        if hasattr(self, "_axes"):  # the base class's text layer stays unused
            artist.set_transform(self.transform)
            self._axes.add_artist(artist)

    def add_text(
        self,
        x: float,
        y: float,
        text: str,
        size: float,
        color: str = "",
        *,
        align: float = 0,
        is_bold: bool = False,
        is_monospace: bool = False,
        is_vertical: bool = False,
    ) -> float:
        if text.strip():
            artist = Text(x, y, text, color=color or self.theme.text, rotation=90 * is_vertical)
            artist.set(
                fontproperties=self.get_font(text, size, is_bold, is_monospace),
                horizontalalignment=("left", "center", "right")[round(2 * align)],
                verticalalignment="center_baseline",
                rotation_mode="anchor",
                zorder=5,
            )
            self.add_artist(artist)
            artist.set_clip_on(self.plot_box.y < y < self.plot_box.bottom and x > self.plot_box.x)
        return measure_text(text, size, is_bold, is_monospace)

    def add_badge(self, center: Sequence[float], text: str, size: float, color: str) -> None:
        self.add_text(
            center[0], center[1], text, size, choose_text_color(color), align=0.5, is_bold=True
        )
        style = {"boxstyle": "round,pad=0.2", "fc": color, "ec": self.theme.background}
        self._axes.texts[-1].set_bbox(style)


def plot_on_axes(panels: Sequence[Panel], title: str, axes: Axes | None) -> Axes:
    """Draw `panels` on `axes`, or on a new pyplot figure. Several panels become insets."""
    if axes is None:
        axes = pyplot.subplots(layout="constrained")[1]
    elif not isinstance(axes, Axes):
        raise UsageError(f"ax must be one matplotlib Axes, not {type(axes).__name__}.")
    if len(panels) == 1:
        has_top_label = isinstance(panels[0], SilhouetteChart) or bool(vars(panels[0]).get("links"))
        axes.set_title(title, pad=2.4 * _FONT_SIZE if has_top_label else None)
        _plot_one_panel(panels[0], axes)
        return axes

    axes.set_axis_off()
    panels = panels[:GALLERY_PAGE_SIZE]
    row_count = 1 if len(panels) <= 3 else 2
    column_count = -(-len(panels) // row_count)
    for index, panel in enumerate(panels):
        row, column = divmod(index, column_count)
        x, y = (column + 0.1) / column_count, 1 - (row + 0.9) / row_count
        inset = axes.inset_axes((x, y, 0.8 / column_count, 0.75 / row_count))
        inset.set_title(f"{panel.title}\n{panel.score}", fontsize=_FONT_SIZE, parse_math=False)
        _plot_one_panel(panel, inset)
        inset.set(xlabel="", ylabel="")  # they would overlap
    return axes


def _plot_one_panel(panel: Panel, axes: Axes) -> None:
    theme = THEMES["light" if is_light_color(axes.get_facecolor()) else "dark"]
    if isinstance(panel, LineChart):
        panel = replace(panel, secondary_values=())  # it would need a second axes
    if isinstance(panel, Scatter):
        panel = replace(panel, is_thumbnail=False)
    with matplotlib.rc_context({"text.parse_math": False}):
        canvas = _AxesCanvas(axes, theme)
        used_box = plot_panel(panel.split_into_parts()[-1], canvas, canvas.box)
    if not canvas.has_data_axes:
        axes.set_axis_off()
        canvas.fit_to_box(canvas.box if isinstance(panel, Table) else used_box)
    if not isinstance(panel, LineChart | CostCurve | SilhouetteChart | Dendrogram):
        axes.set_box_aspect(canvas.plot_box.height / canvas.plot_box.width)
