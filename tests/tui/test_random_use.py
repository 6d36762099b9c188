"""Fuzzes the player with keys, clicks and resizes, checking for crashes and data loss."""

import os
import random
from pathlib import Path

import numpy as np
import pytest
from hypothesis import HealthCheck, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, invariant, rule
from PIL import Image

from asciikmeans import load
from asciikmeans.datasets.builtin.catalog import PHOTO_FILE
from asciikmeans.lessons.loader import open_lesson
from asciikmeans.tui.actions.lesson_actions import start_lesson
from asciikmeans.tui.autosave import autosave_on_exit
from asciikmeans.tui.keyboard import dispatch_key
from asciikmeans.tui.keys import ACTIONS_BY_KEY
from asciikmeans.work import run_to_completion
from tests.support.drivers import PlayerDriver

KEYS = [key for key in ACTIONS_BY_KEY if key not in ("q", "ctrl+c")]
KEYS += ["right", "space", "pagedown", "enter", "escape", "tab", "left", "down", "end"] * 4
KEYS += [
    "0",
    "1",
    "7",
    "shift+tab",
    "shift+left",
    "delete",
    "é",
    "ctrl+u",
    "e",
    "c",
    "i",
    "g",
    "E",
    "G",
]
SIZES = [(80, 24), (40, 12), (120, 36), (200, 50), (72, 20), (20, 5), (1, 1), (300, 8), (9, 60)]
DATA = {
    "1-D": "number-line",
    "grid": "classic",
    "2-D": "outliers",
    "4-D": "1,2,3,4;2,1,4,3;9,9,8,1;8,9,9,2;5,0,5,0;5,1,5,1.5;0,0,0,9",
    "iris": "iris",
    "photo": "p.png",
    "tiles": "t.csv",
    "blank": "blank",
    "one point": "3,4;",
    "lesson": "classic",
}


@pytest.mark.parametrize("seed", range(int(os.environ.get("FUZZ_SEEDS", 1))))
@pytest.mark.parametrize("kind", DATA)
def test_random_input_never_crashes(kind, seed):
    rng = random.Random(f"{kind} {seed}")
    random.seed(seed)
    Image.open(PHOTO_FILE).resize((30, 20)).rotate(20).save("p.png", transparency=(0, 0, 0))
    np.savetxt("t.csv", np.random.default_rng(0).random((30, 6)), delimiter=",")
    options = {"one point": {"k": 1}, "tiles": {"pixels": (3, 2)}}.get(kind, {})
    driver = PlayerDriver(DATA[kind], **options)
    player = driver.player
    if kind == "lesson":
        start_lesson(player, run_to_completion(open_lesson("by-hand")))

    def draw_random_cell():
        return rng.randrange(-1, player.size[0] + 1), rng.randrange(-1, player.size[1] + 1)

    for _ in range(600):
        sample, key = rng.random(), rng.choice(KEYS)
        if sample < 0.03:
            player.size = rng.choice(SIZES[:5] * 2 + SIZES)
        elif sample < 0.13:
            driver.mouse.press_button(*(cell := draw_random_cell()), rng.random() < 0.1)
            if rng.random() < 0.9:
                driver.mouse.release_button(*(cell if rng.random() < 0.5 else draw_random_cell()))
        elif sample < 0.16:
            driver.mouse.release_button(*draw_random_cell())
        elif key not in "ndoC" or rng.random() < 0.1:  # mostly stay on the data under test
            dispatch_key(player, key)
        player.update_state()
        player.schedule_background_work()  # Jobs keep running, as in a terminal.
        frame = driver.frame
        assert (frame.width, frame.height) == player.size
        assert frame.to_text().replace("é", "").isascii()
        assert len(frame.to_segment_rows()) == frame.height

    autosave_on_exit(player)
    assert not player.history.list_unsaved_runs()
    for path in Path().rglob("*.json"):
        assert path.parent.name == "presenter" or load(path).dataset.columns


CHANGES = ["+", "-", "r", "s", "m", "M", "z", "n", "j", "E", "E G", "k enter", "R enter"]
CHANGES += [
    f"{tool} {action}" for tool in "ce" for action in ("enter", "tab x", "tab enter up enter")
]
MOVES = ["", "home", "right", "down", "end", "left"]


class RepeatUndoMachine(RuleBasedStateMachine):
    """Repeats and undoes changes, since random keys rarely repeat an action."""

    @initialize(data=st.sampled_from(["classic", "grid", "exercise", "six-points", "number-line"]))
    def create_driver(self, data):
        random.seed(0)
        self.driver, self.undo_snapshots, self.last_keys = PlayerDriver(data), [], "c enter"

    @rule(keys=st.sampled_from(CHANGES), move=st.sampled_from(MOVES))
    def apply_change(self, keys, move):
        player, self.last_keys = self.driver.player, keys
        self.driver.press_keys(move)
        for key in keys.split():
            snapshot, depth = self.take_snapshot(), len(player.history.entries)
            self.driver.press_keys(key)
            if len(player.history.entries) > depth:
                self.undo_snapshots.append(snapshot)
        player.modes.close_matching(lambda _: True)

    @rule(move=st.sampled_from(MOVES))
    def repeat_change(self, move):
        self.apply_change(self.last_keys, move)

    @rule()
    def undo_change(self):
        self.driver.press_keys("u")
        if self.undo_snapshots:
            assert self.take_snapshot() == self.undo_snapshots.pop()
        else:
            assert "nothing to undo" in self.driver.screen_text

    @invariant()
    def check_position_is_shown(self):
        assert f"step {self.driver.player.position}" in self.driver.screen_text

    def take_snapshot(self):
        player, state = self.driver.player, self.driver.state
        points = player.run.get_dataset_at(player.position).points.tolist()
        return player.position, player.run.settings, points, state and state.centroids.tolist()


TestRepeatUndo = RepeatUndoMachine.TestCase
TestRepeatUndo.settings = settings(
    max_examples=25, stateful_step_count=12, suppress_health_check=list(HealthCheck)
)
