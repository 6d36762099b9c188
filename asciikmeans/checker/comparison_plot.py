"""This module plots a submission's clustering next to the expected clustering."""

import numpy as np

from asciikmeans import textbook
from asciikmeans.checker.discovery.parameter_binding import FunctionRole
from asciikmeans.checker.feedback import get_drawable_clustering
from asciikmeans.checker.validation.validators import CaseResult
from asciikmeans.datasets.dataset import Dataset, generate_column_names
from asciikmeans.engine.metrics.builtin import EUCLIDEAN
from asciikmeans.engine.state import State
from asciikmeans.figures.display import ColorDepth, DisplayOptions
from asciikmeans.figures.projection import get_projection_plane
from asciikmeans.renderers.terminal.canvas.frame import Frame, Rect
from asciikmeans.renderers.terminal.canvas.styles import STRONG
from asciikmeans.renderers.terminal.page import split_in_half
from asciikmeans.renderers.terminal.plot.scatter_plot import render_scatter_plot
from asciikmeans.views.plot_content import PlotContent
from asciikmeans.views.step_panels import build_scatter

_COMPARISON_FRAME_SIZE = 76, 13


def draw_comparison(
    case_result: CaseResult, role: FunctionRole, color_depth: ColorDepth
) -> Frame | None:
    """Return side-by-side plots of the actual and expected clusterings for `case_result`.

    `role` selects the reference computation. Return None if the actual clustering cannot be drawn
    or equals the expected one.
    """
    call_input = case_result.attempt.call_input
    if (actual := get_drawable_clustering(case_result.attempt, role)) is None:
        return None
    points, expected_title = call_input.points * 1.0, "right"
    expected = call_input.labels, call_input.centroids * 1.0
    if role is FunctionRole.UPDATE:
        expected = (
            call_input.labels,
            textbook.update(points, call_input.labels, call_input.centroids),
        )
    elif role is FunctionRole.KMEANS:
        *_, expected = textbook.kmeans(points, actual[1])
        expected_title = "right, going on from yours"
    if all(
        np.array_equal(actual_array, expected_array)
        for actual_array, expected_array in zip(actual, expected, strict=True)
    ):
        return None
    dataset = Dataset("", points, generate_column_names(points.shape[1]))
    axes = (0, 1) if points.shape[1] > 2 else None
    projected_centroids = np.transpose(
        get_projection_plane(dataset, axes).project_points(np.vstack([actual[1], expected[1]]))
    )
    overlays = frozenset({"regions"})
    # Without region colors, use the monochrome style, whose lines separate the two plots.
    if role is FunctionRole.UPDATE or axes:
        overlays, color_depth = frozenset(), ColorDepth.NONE
    required_extent = tuple(map(tuple, projected_centroids.tolist()))
    display = DisplayOptions(
        overlays,
        color_depth=color_depth,
        axes=axes,
        required_extent=required_extent,
        always_label_centroids=True,
    )
    differing_rows = np.flatnonzero(actual[0] != expected[0])
    frame = Frame(_COMPARISON_FRAME_SIZE)
    panels = zip(
        split_in_half(Rect(0, 1, _COMPARISON_FRAME_SIZE[0], _COMPARISON_FRAME_SIZE[1] - 1)),
        ("yours", expected_title),
        (actual, expected),
        strict=True,
    )
    for rect, title, (labels, centroids) in panels:
        state = State("assign", 1, centroids.copy(), labels.astype(np.uint8))
        content = PlotContent(dataset, state, EUCLIDEAN, differing_rows=differing_rows)
        frame.write_text(rect.x, 0, title, STRONG)
        frame.paste_frame(
            rect.x, rect.y, render_scatter_plot(build_scatter(content, display), rect.size, display)
        )
    return frame
