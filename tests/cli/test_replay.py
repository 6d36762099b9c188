"""Tests of `replay` with two saved runs."""

from itertools import combinations_with_replacement
from pathlib import Path

import pytest

from asciikmeans.cli.handlers import play_command
from tests.support.drivers import PlayerDriver, get_cli_output, run_cli


@pytest.mark.parametrize(
    ("left", "right"),
    list(combinations_with_replacement(["classic", "blobs", "iris", "grid --seed 1"], 2)),
)
def test_piped_replay_has_file_names(left, right):
    get_cli_output(f"export {left} -o a.json")
    get_cli_output(f"export {right} -k 2 -o b.json")
    frames = get_cli_output("replay a.json b.json")
    assert frames.count("a.json") == frames.count("b.json") > 2
    assert frames.isascii()


def test_equal_file_names_include_directories():
    for name in ("x", "y"):
        Path(name).mkdir()
        get_cli_output(f"export classic -o {name}/run.json")
    assert str(Path("y/run.json")) in get_cli_output("replay x/run.json y/run.json")
    assert "missing.json" in run_cli("replay x/run.json missing.json").stderr


def test_player_steps_both_runs(monkeypatch):
    get_cli_output("export classic -o a.json")
    get_cli_output("export iris -o b.json")
    driver = PlayerDriver()
    monkeypatch.setattr(play_command, "acquire_terminal", lambda: True)
    monkeypatch.setattr(
        play_command, "run_player_app", lambda player: setattr(driver, "player", player) or 0
    )
    get_cli_output("replay a.json b.json")
    text = driver.press_keys("space space").screen_text
    assert all(expected in text for expected in ("a.json", "b.json", "step 2"))
    assert "b.json" not in driver.press_keys("+").screen_text
