"""Tests of the main plot, its overlays and text layout."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from asciikmeans import kmeans
from asciikmeans.figures.display import OVERLAYS, DisplayOptions
from asciikmeans.renderers.terminal.canvas import styles
from asciikmeans.renderers.terminal.canvas.text_layout import measure_text_width, wrap_text
from asciikmeans.runs.run import Run
from asciikmeans.work import run_to_completion
from tests.support.drivers import PlayerDriver, compute_run, get_cli_output, render_main_view

SIZES = [(40, 12), (60, 18), (80, 24), (120, 36), (200, 50)]


@pytest.mark.parametrize("metric", ["euclidean", "manhattan"])
@pytest.mark.parametrize("data", ["classic", "mixed-scale", "number-line"])
def test_region_tints_match_engine_assignment(data, metric):
    run = compute_run(data, metric=metric)
    frame = render_main_view(run, len(run), (80, 24), DisplayOptions(frozenset({"regions"})))
    rect, layout = frame.hit_regions["picture"]
    y, x = np.indices((rect.height, rect.width)).reshape(2, -1)
    coordinates = layout.to_coordinates(x, y)
    assert (layout.to_cells(coordinates)[0] == x).all()
    _, assigned, *_ = kmeans(coordinates, run.config.k, init=run[-1].centroids, metric=metric)
    backgrounds = frame.background[rect.y + y, rect.x + x]
    tinted = (backgrounds >= styles.TINT) & (backgrounds < styles.SOLID)
    assert tinted.mean() > 0.9
    assert (backgrounds - styles.TINT == assigned.labels)[tinted].all()


def test_projection_has_no_regions():
    frame = PlayerDriver("iris").press_keys("end").frame
    assert not ((frame.background >= styles.TINT) & (frame.background < styles.SOLID)).any()


@pytest.mark.parametrize("size", SIZES)
def test_frame_does_not_depend_on_later_steps(size):
    complete_run, display = compute_run("blobs", seed=1), DisplayOptions(frozenset(OVERLAYS))
    steps = (complete_run.get_step(index + 1) for index in range(len(complete_run)))
    partial_run = Run(
        complete_run.dataset, complete_run.settings, complete_run.config, lambda _: steps
    )
    for position in range(len(complete_run) + 1):
        run_to_completion(partial_run.compute_steps(position))
        texts = [
            render_main_view(run, position, size, display).to_text()
            for run in (complete_run, partial_run)
        ]
        assert texts[0] == texts[1]
        assert f"step {position}" in texts[0].split("\n")[0]


@pytest.mark.parametrize("size", SIZES)
def test_plot_has_fixed_rect_equal_scales_and_all_points(size):
    driver, rects = PlayerDriver(size=size), set()
    rect, layout = driver.frame.hit_regions["picture"]
    assert (driver.frame.glyphs[rect.y :, rect.x :][: rect.height, : rect.width] == "o").sum() == 35
    assert layout.viewport.x_axis.scale == 2 * layout.viewport.y_axis.scale
    assert "Space" in driver.screen_text
    for _ in range(8):
        rects.add(driver.press_keys("right").frame.hit_regions["picture"][0])
    assert rects == {rect}


def test_unequal_axis_scales_are_labelled():
    assert "Stretched" in PlayerDriver("mixed-scale").screen_text
    assert "z standardize" in PlayerDriver("mixed-scale").screen_text
    assert "Stretched" not in PlayerDriver("mixed-scale").press_keys("z").screen_text


@pytest.mark.parametrize("overlay", [name for name in OVERLAYS if name != "digits"])
def test_every_overlay_changes_plain_text_output(overlay):
    assert get_cli_output(f"print blobs --seed 1 --overlays {overlay}") != get_cli_output(
        "print blobs --seed 1"
    )


@pytest.mark.parametrize("name", ["len [cm]", "[/x]", "身長", "é"])
def test_column_names_are_intact_and_aligned(name, tmp_path):
    (tmp_path / "d.csv").write_text(f"{name},b\n1.5,2\n3,4.5\n9,1\n", encoding="utf-8")
    frame = PlayerDriver("d.csv", k=2).press_keys("end #").frame
    assert f"{name} across, b up" in frame.to_text()
    assert frame.to_text().count(name) == 2
    assert {
        measure_text_width("".join(text for text, _, _ in row)) for row in frame.to_segment_rows()
    } == {80}


@given(st.text("ab 日本語é(1, 2)", max_size=80), st.integers(2, 30))
def test_wrapping_preserves_text_and_fits_width(text, available_width):
    lines = wrap_text(text, available_width)
    assert "".join(lines).replace(" ", "") == text.replace(" ", "")
    assert all(measure_text_width(line) <= available_width for line in lines)
