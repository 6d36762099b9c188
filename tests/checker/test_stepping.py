"""Tests for stepping through a submission in the player with `--code`."""

import json
from pathlib import Path

import pytest

from asciikmeans import load
from asciikmeans.checker.submission_algorithm import load_submission_algorithm
from tests.checker.right import NUMPY, PLAIN, RIGHT
from tests.checker.styles import FUNCTION
from tests.checker.wrong import WRONG, mutate_numpy_solution
from tests.support.drivers import PlayerDriver, get_cli_output, run_cli


def create_code_driver(code, data="classic", **options):
    """Write `code` to mine.py and return a `PlayerDriver` that runs it on `data`."""
    Path("mine.py").write_text(code)
    return PlayerDriver(data, code=load_submission_algorithm("mine.py"), **options)


@pytest.mark.parametrize("code", [NUMPY, PLAIN, RIGHT["one point at a time"][1]])
def test_correct_submission_matches_builtin_run(code):
    Path("mine.py").write_text(code)
    assert get_cli_output("print classic --code mine.py") == get_cli_output("print classic")


def test_first_diverging_step_is_marked():
    driver = create_code_driver(WRONG["Manhattan"][2])
    run = driver.player.run
    (position,) = (index for index, state in enumerate(run, 1) if state.remark)
    assert position == 2
    assert "mine.py" in driver.explanation_text
    assert driver.press_keys("right right").explanation_text.startswith(
        "assign differs from the textbook on"
    )
    assert "[" in driver.screen_text
    assert "but only" in driver.explanation_text
    assert "wrong from step 2" in driver.press_keys("end").screen_text


def test_incorrect_update_shows_mean_calculation():
    explanation = (
        create_code_driver(WRONG["median"][2], "eight-points")
        .press_keys("down right")
        .explanation_text
    )
    assert explanation.startswith("update differs from the textbook.")
    assert "(30, 30) / 5 = (6, 6)" in explanation


def test_submission_persists_across_run_changes_and_in_command_line():
    driver = create_code_driver(WRONG["median"][2])
    for keys in ("+", "r", "z", "down e tab x escape", "n", "k enter", "d down down enter"):
        assert driver.press_keys(f"{keys} end").player.run.find_first_remark_position(
            driver.player.position
        ), keys
    assert driver.player.run.settings.to_command_line().endswith("--code mine.py")


@pytest.mark.parametrize(
    ("code", "expected_text"),
    [
        (mutate_numpy_solution("if len(members):", "if True:"), "NaN"),
        (
            mutate_numpy_solution("    return new\n", "    return new[len(points) > 4 or 9]\n"),
            "line 13: IndexError",
        ),
    ],
)
def test_submission_failure_stops_run_and_is_saved(code, expected_text):
    driver = create_code_driver(code, "empty-cluster").press_keys("end")
    assert driver.explanation_text.startswith("Stopped")
    assert expected_text in driver.explanation_text
    driver.press_keys("w").submit_text("run.json")
    Path("mine.py").unlink()
    assert expected_text in load("run.json")[-1].remark
    assert json.loads(Path("run.json").read_text())["version"] == 3


def test_lessons_and_saved_runs_cannot_reference_code():
    Path("mine.py").write_text(NUMPY)
    Path("l.toml").write_text("[[scene]]\ntitle = 't'\ncode = 'mine.py'")
    assert "no field 'code'" in run_cli("lesson l.toml").stderr
    get_cli_output("export classic --code mine.py -o run.json")
    assert "mine.py" not in Path("run.json").read_text()
    assert "your own code" in run_cli("export classic --code mine.py -o mine.py --force").stderr


def test_end_to_end_submission_cannot_be_stepped():
    Path("mine.py").write_text(FUNCTION)
    assert "separate functions" in run_cli("print --code mine.py").stderr


def test_loop_over_many_points_is_not_an_infinite_loop():
    Path("mine.py").write_text(
        "import math\n"
        "def assign(points, centroids):\n"
        "    labels = []\n"
        "    while len(labels) < len(points):\n"
        "        distances = [math.dist(points[len(labels)], item) for item in centroids]\n"
        "        labels.append(distances.index(min(distances)))\n"
        "    return labels\n"
    )
    command = "print blobs --points 25000 -k 2 --seed 1 --max-iter 1 --json"
    assert get_cli_output(f"{command} --code mine.py") == get_cli_output(command)
