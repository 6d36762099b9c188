"""Tests for the colors of neighboring clusters and pixels, and for marks at a plot's edges."""

import re
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from asciikmeans.datasets.dataset import Dataset
from asciikmeans.engine.state import State
from asciikmeans.figures.display import DisplayOptions
from asciikmeans.renderers.terminal.canvas import styles
from asciikmeans.renderers.terminal.figure_renderer import render_figure
from asciikmeans.renderers.terminal.plot.scatter_plot import render_scatter_plot
from asciikmeans.views.plot_content import PlotContent
from asciikmeans.views.step_panels import build_scatter
from tests.support.drivers import PlayerDriver, build_figure, compute_run, render_main_view


@pytest.mark.parametrize("metric", ["euclidean", "manhattan"])
@pytest.mark.parametrize("k", [11, 25, 60])
def test_neighboring_regions_never_share_a_tint(k, metric):
    run = compute_run("uniform", k=k, metric=metric, max_iter=3)
    for position in range(k, run.last_position + 1):
        frame = render_main_view(run, position, (160, 45), DisplayOptions(show_numbers_panel=False))
        rect, layout = frame.hit_regions["picture"]
        y, x = np.indices((rect.height, rect.width))
        regions = build_figure(run, position=position).panels[0].regions
        labels = regions.find_labels(layout.to_coordinates(x.ravel(), y.ravel())).reshape(x.shape)
        tints = frame.background[rect.y + y, rect.x + x]
        for axis in (0, 1):
            # A centroid's label may span a border.
            is_label = np.delete(tints, 0, axis) >= styles.SOLID
            is_border = (np.diff(labels, axis=axis) != 0) & ~is_label
            assert np.diff(tints, axis=axis)[is_border].all()


def test_centroid_label_in_numbers_has_its_color_in_the_plot():
    driver = PlayerDriver("uniform", (160, 45), k=25).press_keys("end")
    driver.player.display = replace(driver.player.display, show_numbers_panel=True)
    frame, colors = driver.frame, {}
    for y, x in np.argwhere((frame.glyphs == "*") & (frame.background >= styles.SOLID)):
        if frame.background[y, x + 1] == frame.background[y, x]:
            colors.setdefault(frame.glyphs[y, x + 1], []).append(frame.background[y, x])
    assert sum(len(backgrounds) == 2 for backgrounds in colors.values()) >= 20
    assert all(len(set(backgrounds)) == 1 for backgrounds in colors.values())


def test_color_space_has_the_centroid_colors():
    driver = PlayerDriver("photo", restarts=1, max_iter=3).press_keys("end V")
    rect, layout = driver.frame.hit_regions["picture"]
    run, backgrounds = (
        driver.player.run,
        driver.frame.background[rect.y + layout.y, rect.x + layout.x],
    )
    colors = np.rint(run.centroids[layout.compute_majority_labels(run.labels, 6)]).astype(int)
    expected = styles.RGB_COLOR_FLAG + colors @ (1 << 16, 1 << 8, 1)
    assert (backgrounds == expected)[backgrounds != styles.CURSOR].all()


@pytest.mark.parametrize("width", [40, 41, 60, 79, 80, 81, 120])
def test_brackets_at_the_edges_are_complete(width):
    left, right = (
        compute_run("rectangle", start=start) for start in ([[2.5, 1], [2.5, 3]], [[1, 1], [4, 1]])
    )
    figure = build_figure(right, "side-by-side", 9, comparison_run=left)
    text = render_figure(figure, (width, 24), DisplayOptions()).to_text()
    assert len(re.findall(r"\[\d\]", text)) == 2


def test_printed_grid_has_complete_brackets_in_its_first_and_last_columns():
    points, centroids = np.array([[0.0, 0], [6, 2], [3, 1]]), np.array([[3.0, 0], [3, 2]])
    state = State("assign", 2, centroids, np.array([0, 1, 0], np.uint8))
    content = PlotContent(Dataset("", points, ("x", "y")), state, differing_rows=np.array([0, 1]))
    display = DisplayOptions(frozenset())
    text = render_scatter_plot(build_scatter(content, display), None, display).to_text()
    assert re.findall(r"\[\d\]", text) == ["[1]", "[0]"]


def test_names_of_the_outermost_points_are_complete():
    Path("d.csv").write_text("name,x\nLeftmost town,0\nMiddle,50\nRightmost town,100\n")
    text = PlayerDriver("d.csv", k=2).screen_text
    assert "Leftmost town" in text
    assert "Rightmost town" in text
