"""Tests that numbers and colours are displayed without distortion."""

import base64
import io
import json
import re
from pathlib import Path

import numpy as np
import pytest
from PIL import Image, ImageSequence

from asciikmeans.renderers.terminal.canvas.frame import Frame
from tests.support.drivers import (
    INPUTS_DIRECTORY,
    PlayerDriver,
    compute_run,
    create_lesson_driver,
    get_cli_output,
)

NUMBER_AT_END, NUMBER_AT_START = re.compile(r"\d%?$"), re.compile(r"-?\d")


@pytest.fixture
def collisions(monkeypatch):
    """Record each write of a number that touches, or partly covers, an earlier one."""
    colliding_pairs, write = [], Frame.write_text

    def write_and_check(frame, x, y, text, *style):
        spans = vars(frame).setdefault("number_spans", [])
        if re.search(r"\d", text) and not text.startswith("*") and len(text) > 1 and x >= 0:
            for other_x, other_y, other in spans:
                is_intact = "".join(frame.glyphs[y : y + 1, other_x:][:, : len(other)].ravel())
                if other_y != y or is_intact != other or other_x == x:
                    continue
                (left_x, left), (right_x, right) = sorted([(x, text), (other_x, other)])
                before = left[: right_x - left_x]
                touches = left_x + len(left) >= right_x and NUMBER_AT_END.search(before)
                if touches and NUMBER_AT_START.match(right):
                    colliding_pairs.append((left, right))
            spans.append((x, y, text))
        return write(frame, x, y, text, *style)

    monkeypatch.setattr(Frame, "write_text", write_and_check)
    return colliding_pairs


def test_printed_profile_separates_numbers(collisions):
    path = (INPUTS_DIRECTORY / "profile-money.csv").as_posix()
    text = get_cli_output(f"print '{path}' --start-labels 0,1,2,3,4 --last")
    assert {"-12500", "412500", "-23100", "525000", "-11250"} <= set(text.split())
    assert collisions == []


@pytest.mark.parametrize("keys", ["", "#", "B", "D", "S", "U", "N", "T", "P +", "k", "R", "E #"])
@pytest.mark.parametrize(("scale", "columns"), [(1e5, 3), (1e-7, 2), (1e12, 1), (30, 3)])
def test_numbers_never_collide(collisions, keys, scale, columns):
    np.savetxt("d.csv", np.random.default_rng(1).normal(size=(40, columns)) * scale, delimiter=",")
    driver = PlayerDriver("d.csv", k=7, restarts=1).press_keys(f"end {keys} end")
    for size in [(40, 12), (60, 18), (80, 24), (101, 30), (160, 45)]:
        driver.player.size = size
        assert driver.screen_text
    assert collisions == []


@pytest.mark.parametrize("keys", ["", "down"])
def test_explained_variance_uses_edited_points_and_replays(keys):
    driver = PlayerDriver("iris").press_keys(f"{keys} A").submit_text("5,30,4,1").press_keys("down")
    plane = driver.player.get_plot_region()[1].plane
    points = driver.player.run.points
    expected = np.var(plane.project_points(points), axis=1).sum() / points.var(axis=0).sum()
    assert f"{expected:.0%} of variance" in driver.screen_text
    driver.press_keys("a").submit_text("Look").press_keys("W").submit_text("talk")
    replayed = create_lesson_driver("talk.toml").player.get_plot_region()[1].plane
    assert np.allclose(replayed.project_points(points), plane.project_points(points))


def test_projection_replays_after_restart_on_edited_points():
    driver = (
        PlayerDriver("iris")
        .press_keys("down A")
        .submit_text("5,30,4,1")
        .press_keys("+ a")
        .submit_text("Look")
    )
    original_plane = driver.press_keys("W").submit_text("talk").player.get_plot_region()[1].plane
    assert np.allclose(
        create_lesson_driver("talk.toml").player.get_plot_region()[1].plane.projected_points,
        original_plane.projected_points,
    )


@pytest.mark.parametrize("suffix", ["html", "svg", "png", "gif"])
def test_export_preserves_centroid_colours(suffix):
    run = compute_run("photo", k=32, max_iter=1, init="points")
    expected = {tuple(colour) for colour in np.rint(run.centroids).astype(int).tolist()}
    get_cli_output(
        f"export photo -k 32 --seed 1 --max-iter 1 --init points --style ascii -o p.{suffix}"
    )
    content = Path(f"p.{suffix}").read_bytes()
    if embedded := re.findall(rb"base64,([\w+/=]+)", content):
        content = base64.b64decode(embedded[-1])
    *_, last_frame = (
        frame.convert("RGB") for frame in ImageSequence.Iterator(Image.open(io.BytesIO(content)))
    )
    colours = {colour for _, colour in last_frame.getcolors(1 << 24)}
    assert len(expected) == 32
    assert colours == expected if embedded else colours >= expected


def test_elbow_ignores_outlier_cluster():
    path = (INPUTS_DIRECTORY / "outlier-1d.csv").as_posix()
    assert json.loads(get_cli_output(f"elbow '{path}' --json"))["suggested_k"] == 3
    assert "k=2 scores higher, but only isolates an outlier" in get_cli_output(f"elbow '{path}'")


@pytest.mark.parametrize(("columns", "shape"), [(100, (2, 100, 100)), (101, (2, 101))])
def test_wide_diagonal_covariances_are_written_as_vectors(columns, shape):
    np.save("d.npy", np.random.default_rng(0).normal(size=(20, columns)))
    text = get_cli_output(
        "print d.npy -k 2 --algorithm gmm --covariance diagonal --restarts 1 --json"
    )
    assert np.shape(json.loads(text)["covariances"]) == shape
