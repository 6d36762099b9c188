"""Tests that lessons and saved runs of every released format version load without loss."""

import json
import shutil
from pathlib import Path

import pytest

from asciikmeans import load
from asciikmeans.lessons.loader import open_lesson
from asciikmeans.work import run_to_completion
from tests.support.drivers import get_cli_output, run_cli

SAMPLES = Path(__file__).parents[1]


def open_scenes(path):
    return run_to_completion(open_lesson(str(path))).scenes


def test_version_1_fields_are_migrated():
    shorter, axis, dots, elbow = open_scenes(SAMPLES / "version_1" / "data-files.toml")
    assert shorter.run.dataset.columns == ("width", "height")
    assert (shorter.run.config.restarts, shorter.run.config.rescue) == (10, False)
    assert [(stop.position, stop.caption) for stop in shorter.stops] == [
        (len(shorter.run), "Converged after 2 iterations.")
    ]
    assert axis.run.dataset.columns == ("lfd", "width", "height", "class")
    assert dots.run.points[:, 0].tolist() == [1.234, 950, 12.5, 870]
    assert [run.config.restarts for run in dots.view.runs] == [10, 1]
    assert (len(elbow.view), elbow.stops[0].caption) == (10, "k=10 is the last.")


def test_version_2_out_of_range_captions_move_to_last_step():
    shutil.copytree(SAMPLES / "version_2", "lesson", copy_function=shutil.copyfile)
    shorter, given = open_scenes("lesson/lesson.toml")
    assert [(stop.position, stop.caption) for stop in shorter.stops] == [
        (6, "One more to go."),
        (6, "Converged."),
    ]
    assert shorter.stops[0].notes == "Pause here.\nTake questions."
    assert given.stops[0].caption == "It ends at step 14."
    assert (
        "no stop 13, so it is shown at the last, 6" in run_cli("lesson lesson/lesson.toml").stderr
    )


def test_unversioned_lesson_reads_data_like_cli():
    rows = [f"{n + 1},{n % 7 + 0.5},{n * n % 11},{n % 2}" for n in range(30)] + ["31,1,-9999,0"]
    Path("d.csv").write_text("\n".join(["lfd,a,b,class", *rows]))
    Path("l.toml").write_text('[[scene]]\ntitle = "t"\ndata = "d.csv"')
    (scene,) = open_scenes("l.toml")
    assert (scene.run.dataset.columns, len(scene.run.points)) == (("a", "b"), 30)
    shutil.copy(SAMPLES / "version_1" / "towns.csv", "d.csv")
    assert "decimals or thousands" in run_cli("lesson l.toml").stderr


@pytest.mark.parametrize(("name", "uses_multistart"), [("search.json", True), ("run.json", False)])
def test_version_1_run_gains_best_field(name, uses_multistart):
    shutil.copy(SAMPLES / "version_1" / name, name)
    get_cli_output(f"export {name} -o new.json")
    old, new = (json.loads(Path(path).read_text("utf-8")) for path in (name, "new.json"))
    assert new["settings"].get("best", False) == uses_multistart
    assert (new["version"], new["steps"], new["points"]) == (3, old["steps"], old["points"])


def test_current_version_does_not_infer_best_field():
    get_cli_output("export blobs --best -o run.json")
    Path("run.json").write_text(Path("run.json").read_text().replace(',"best":true', ""))
    assert not load("run.json").config.uses_multistart
