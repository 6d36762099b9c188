"""The scatter plot, in the columns' original units and with one scale on both axes."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np
from matplotlib.collections import LineCollection, PolyCollection
from matplotlib.colors import to_rgba as to_rgba_color
from matplotlib.lines import Line2D
from matplotlib.patches import Polygon

from asciikmeans.arrays import Floats, Integers
from asciikmeans.figures.hues import HUE_COUNT
from asciikmeans.figures.plot_domain import compute_stack_ranks
from asciikmeans.figures.scatter import MAX_ASSIGNMENT_LINES, Scatter
from asciikmeans.renderers.matplotlib.axes import (
    AxisScale,
    LabelPositioner,
    add_labeled_axes,
    compute_axes_box,
)
from asciikmeans.renderers.matplotlib.canvas import Box, Canvas, measure_badge
from asciikmeans.renderers.matplotlib.fonts import measure_text, truncate_to_width
from asciikmeans.renderers.matplotlib.points import (
    choose_point_style,
    get_cluster_color,
    plot_points,
)
from asciikmeans.text import format_centroid_label

_MARGIN = 0.075  # of the larger span
_MAX_ASPECT_RATIO = 5  # a longer plot is stretched
_MAX_PADDING_FACTOR = 1.3  # by which the shorter axis may grow to fill the space
_DOT_PLOT_BIN_COUNT = 60
_REGION_GRID_SIZE = 240  # samples per axis, for metrics whose borders are not straight
_MAX_NAMED_POINTS = 60
_SIDES = (1, -0.7), (-1, -0.7), (1, 0.7), (-1, 0.7), (0, -1), (0, 1), (1, 0), (-1, 0)


def plot_scatter(scatter: Scatter, canvas: Canvas, box: Box) -> Box:
    plot = _ScatterPlot(scatter, canvas, box)
    plot.draw_regions()
    plot.draw_ellipses()
    plot.draw_segments()
    plot.draw_points()
    plot.draw_centroids()
    plot.draw_point_names()
    return plot.used_box


class _ScatterPlot:
    """The axes of one scatter plot, with a method for each of its layers."""

    def __init__(self, scatter: Scatter, canvas: Canvas, box: Box) -> None:
        self._scatter, self._canvas, self._plane = scatter, canvas, scatter.domain.plane
        self._font_size = min(canvas.font_size, max(box.width / 22, 0.7 * canvas.font_size))
        self._scales, self._offsets = np.transpose(
            [self._plane.get_scale_and_offset(axis) for axis in (0, 1)]
        )
        self._points = np.column_stack(scatter.domain.project_dataset())
        low, high = scatter.domain.compute_bounds()
        legend_height = 2 * self._font_size * bool(scatter.links)
        plot_box = box.apply_margins(top=legend_height)
        if self._plane.is_one_dimensional:
            self._points[:, 1] = _stack_dot_plot(self._points[:, 0], low[0], high[0])
            plot_box = plot_box.center_box(plot_box.width, min(plot_box.height, box.width / 2.4))
        self._points = self._points * self._scales + self._offsets
        self._box, x_scale, y_scale = self._fit_axes(low, high, plot_box)
        outer_box = compute_axes_box(plot_box, x_scale, y_scale, self._font_size)
        self.used_box = plot_box.center_box(
            self._box.width + plot_box.width - outer_box.width,
            self._box.height + plot_box.height - outer_box.height,
        ).apply_margins(top=-legend_height)
        if scatter.is_thumbnail:
            self._axes = canvas.add_axes(self._box)
            self._axes.set(xlim=x_scale[:2], ylim=y_scale[:2])
            self._axes.set_axis_off()
        else:
            self._axes = add_labeled_axes(canvas, self._box, x_scale, y_scale, self._font_size)
        self._positioner = LabelPositioner(self._axes, self._box)
        self._positions = self._positioner.to_canvas(*self._points.T)
        self._style = choose_point_style(scatter, self._positions, self._box, self._font_size)

    def draw_regions(self) -> None:
        theme, regions = self._canvas.theme, self._scatter.regions
        if regions is None:
            opacity = 0.07 if self._scatter.palette is None else 0.22  # so that white pixels show
            self._canvas.add_rectangle(self._box, theme.blend_color(theme.dim, opacity))
            return
        (left, right), (bottom, top) = self._axes.get_xlim(), self._axes.get_ylim()

        if regions.has_straight_borders and not self._plane.is_one_dimensional:
            corners = np.array([(left, bottom), (right, bottom), (right, top), (left, top)])
            polygons = map(
                self._project_to_axes, regions.compute_polygons(self._unproject_from_axes(corners))
            )
            cells = PolyCollection(
                list(polygons), fc=self._list_tints(), ec=theme.faint, lw=1, zorder=0
            )
            self._axes.add_collection(cells, autolim=False)
            return
        x, y = np.meshgrid(*np.linspace((left, bottom), (right, top), _REGION_GRID_SIZE).T)
        distances = regions.compute_distances(
            self._unproject_from_axes(np.column_stack([x.flat, y.flat]))
        )
        # The lowest index wins a tie, which can cover an area under the Manhattan metric.
        distances += np.arange(len(distances))[:, None] * (np.ptp(distances) * 1e-9)
        labels = distances.argmin(axis=0)
        self._scatter = replace(self._scatter, region_grid=labels.reshape(x.shape))
        tints = self._list_tints()
        nearest, second = np.sort(distances, axis=0)[[0, min(len(distances) - 1, 1)]]
        for cluster in np.unique(labels).tolist():
            margins = np.where(labels == cluster, second, nearest) - distances[cluster]
            levels = [0, float(margins.max()) + 1]
            region = self._axes.contourf(
                x, y, margins.reshape(x.shape), levels, colors=[tints[cluster]], zorder=0
            )
            region.set(edgecolor=theme.faint, linewidth=1, antialiased=True)

    def draw_ellipses(self) -> None:
        for ellipse in self._scatter.compute_ellipses():
            color = self._get_color(ellipse.cluster)
            outline = ellipse.compute_outline(np.linspace(0, 2 * np.pi, 96, endpoint=False)).T
            if self._plane.is_one_dimensional:  # an interval, drawn as a flat ellipse
                outline[:, 1] = np.roll(outline[:, 0] - ellipse.center[0], len(outline) // 4)
                outline[:, 1] *= 0.5 / (np.abs(outline[:, 1]).max() or 1)
            fill = to_rgba_color(color, 0.14 * self._scatter.fills_ellipses)
            outline = outline * self._scales + self._offsets
            self._axes.add_artist(Polygon(outline, fc=fill, ec=color, lw=1.8, zorder=1))

    def draw_segments(self) -> None:
        """Draw the assignment lines, the centroids' trails and the marked point's links."""
        scatter, points = self._scatter, self._points
        if scatter.shows_assignment_lines and scatter.labels is not None:
            assert scatter.centroids is not None
            sample = slice(None, None, len(points) // MAX_ASSIGNMENT_LINES + 1)
            labels = scatter.labels[sample]
            ends = self._project_to_axes(scatter.centroids)[labels]
            self._add_segments(np.stack([points[sample], ends], axis=1), labels, alpha=0.55)
        for cluster, path in enumerate(
            zip(*map(self._project_to_axes, scatter.trail), strict=True)
        ):
            x, y = np.transpose(path)
            color = self._get_color(cluster)
            self._axes.add_line(Line2D(x, y, lw=1.6, ls="--", marker="+", ms=9, color=color))
        for cluster, rows, _ in scatter.links:
            start = np.broadcast_to(points[scatter.marked_row], points[rows].shape)
            self._add_segments(np.stack([start, points[rows]], axis=1), [cluster], alpha=1)
        self._draw_link_legend()

    def draw_points(self) -> None:
        scatter, style, theme = self._scatter, self._style, self._canvas.theme
        plot_points(self._axes, scatter, self._points[:, 0], self._points[:, 1], style, theme)
        rows = np.intersect1d(scatter.highlighted_rows, style.rows)
        if style.uses_digits or len(rows) <= 12:
            self._add_rings(rows, max(1.45 * style.size, 13), theme.text, 1.5)
        else:
            self._add_rings(rows, 1.15 * style.size + 1, theme.text, min(style.size / 6, 1))
        if scatter.marked_row is not None and scatter.marked_row < len(self._points):
            self._add_rings(np.array([scatter.marked_row]), 1.6 * self._font_size, theme.accent, 3)
        if len(self._points) <= _MAX_NAMED_POINTS or style.uses_digits:
            self._positioner.add_obstacles(self._positions, 0.7 * style.size, 0.8 * style.size)

    def draw_centroids(self) -> None:
        """Draw each centroid as a label such as `*2`, or as a star if that would hide a point."""
        scatter, canvas, box = self._scatter, self._canvas, self._box
        if scatter.centroids is None:
            return
        size = self._font_size * (0.95 if len(scatter.centroids) <= HUE_COUNT else 0.7)
        anchors = self._positioner.to_canvas(*self._project_to_axes(scatter.centroids).T)
        is_repeated = np.tril(
            (np.abs(anchors[:, None] - anchors) < 1.5 * size).all(axis=2), -1
        ).any(axis=1)
        for cluster, anchor in enumerate(anchors.clip(box[:2], (box.right, box.bottom))):
            text = format_centroid_label(int(scatter.display_numbers[cluster]))
            color, badge_size = self._get_color(cluster), measure_badge(text, size)
            if scatter.is_thumbnail and len(anchors) > HUE_COUNT:  # labels would hide the points
                self._add_star(anchor, color, size)
                continue
            # On a point of its own, a centroid's label shows the same digit that it hides.
            is_on_point = (
                len(self._points) <= 1000
                and (np.abs(self._positions - anchor) < 1).all(axis=1).any()
            )
            center = self._positioner.position_label(
                anchor, badge_size, [(0, 0)], 0, bool(is_on_point) and not is_repeated[cluster]
            )
            if center is None or np.abs(center - anchor).max() > 1:
                self._add_star(anchor, color, size)
            if center is None:
                center = self._positioner.position_label(
                    anchor, badge_size, _SIDES, size / 2.4, True
                )
            assert center is not None
            canvas.add_badge(center.tolist(), text, size, color)

    def draw_point_names(self) -> None:
        names = self._scatter.point_names
        size = self._font_size * (1 if len(names) <= 12 else 0.7)
        if len(names) > _MAX_NAMED_POINTS:
            return
        for name, anchor in zip(names, self._positions, strict=False):
            text = truncate_to_width(name, self._box.width / 2, size)
            label_size, gap = (measure_text(text, size), size), 0.55 * self._style.size + 2
            sides = [(-x, y) for x, y in _SIDES]  # opposite to a centroid's label
            center = self._positioner.position_label(
                anchor, label_size, sides, gap, len(names) <= 12
            )
            if center is not None:
                self._canvas.add_text(center[0], center[1], text, size, align=0.5)

    def _fit_axes(self, low: Floats, high: Floats, box: Box) -> tuple[Box, AxisScale, AxisScale]:
        """Return the plot area in `box` and both scales, for data between `low` and `high`."""
        plane, has_axes = self._plane, not self._scatter.is_thumbnail
        x_label, y_label = plane.format_axis_labels(self._scatter.domain.dataset)
        center, spans = (low + high) / 2, high - low
        is_stretched = spans.all() and spans.max() > _MAX_ASPECT_RATIO * spans.min()
        spans = spans + 2 * _MARGIN * (spans if is_stretched else spans.max() or 10)
        if plane.is_one_dimensional:
            top = max(float(self._points[:, 1].max(initial=0)) * 1.05 + 1, 4)
            center[1], spans[1] = top * 0.42, top * 1.16
        elif is_stretched:
            x_label += " (stretched to fit)"

        def build_scales() -> tuple[AxisScale, AxisScale]:
            limits = (
                np.array([center - spans / 2, center + spans / 2]) * self._scales + self._offsets
            )
            has_ticks = has_axes, has_axes and not plane.is_one_dimensional
            x_scale, y_scale = (
                AxisScale(
                    limits[0, axis],
                    limits[1, axis],
                    label * has_axes,
                    plane.is_grid,
                    has_ticks[axis],
                )
                for axis, label in enumerate((x_label, y_label))
            )
            return x_scale, y_scale

        inner_box = compute_axes_box(box, *build_scales(), self._font_size)
        size = np.array(inner_box[2:])
        if not (is_stretched or plane.is_one_dimensional):
            points_per_unit = (size / spans).min()
            size = np.minimum(
                size, np.maximum(spans * points_per_unit * _MAX_PADDING_FACTOR, size / 3)
            )
            spans = size / points_per_unit
        x_scale, y_scale = build_scales()
        return inner_box.center_box(*size.tolist()), x_scale, y_scale

    def _draw_link_legend(self) -> None:
        scatter, size = self._scatter, self._font_size
        texts = [*(link.label for link in scatter.links), scatter.note]
        widths = [measure_badge(text, size)[0] + size for text in texts]
        x, y = self._box.center_x - sum(widths) / 2, self._box.y - 1.2 * size
        for link, width in zip(scatter.links, widths, strict=False):
            self._canvas.add_badge(
                (x + width / 2, y), link.label, size, self._get_color(link.cluster)
            )
            x += width
        self._canvas.add_text(x + size / 2, y, scatter.note, size, is_bold=True)

    def _add_star(self, center: Floats, color: str, size: float) -> None:
        star = Line2D(*center[:, None], marker="*", ms=size, color=color, zorder=4)
        star.set(markeredgecolor=self._canvas.theme.text, markeredgewidth=0.6)
        self._canvas.add_artist(star)

    def _add_segments(self, segments: Floats, clusters: Iterable[int], alpha: float) -> None:
        colors = [self._get_color(cluster) for cluster in clusters]
        lines = LineCollection(list(segments), colors=colors, linewidths=1.1, alpha=alpha, zorder=2)
        self._axes.add_collection(lines, autolim=False)

    def _add_rings(self, rows: Integers, diameter: float, color: str, line_width: float) -> None:
        if len(rows):
            x, y = self._points[rows].T
            rings = Line2D(x, y, ls="none", marker="o", ms=diameter, mfc="none", zorder=3.5)
            rings.set(mec=color, mew=line_width, rasterized=len(rows) > 1000)
            self._axes.add_line(rings)

    def _list_tints(self) -> list[str]:
        theme = self._canvas.theme
        return [theme.blend_color(theme.hues[hue], 0.15) for hue in self._scatter.hues[:-1]]

    def _get_color(self, cluster: int) -> str:
        return get_cluster_color(self._scatter, cluster, self._canvas.theme)

    def _project_to_axes(self, coordinates: Floats) -> Floats:
        """Convert `coordinates`, shape (n, d), to the units of the axes, shape (n, 2)."""
        projected = np.column_stack(self._plane.project_points(coordinates))
        return np.asarray(projected * self._scales + self._offsets)

    def _unproject_from_axes(self, points: Floats) -> Floats:
        return self._plane.unproject_points(*((points - self._offsets) / self._scales).T)


def _stack_dot_plot(values: Floats, low: float, high: float) -> Integers:
    """Return the height, from 1, of each of `values` in its bin. Centroids have height 0."""
    bins = np.rint((values - low) / (high - low or 1) * _DOT_PLOT_BIN_COUNT).astype(np.intp)
    return compute_stack_ranks(bins) + 1
