"""Drivers that operate the command line and the player as a user would."""

import io
import shlex
import sys
from contextlib import redirect_stderr, redirect_stdout
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pytest

from asciikmeans.cli import main
from asciikmeans.figures.display import DisplayOptions
from asciikmeans.lessons.loader import open_lesson
from asciikmeans.renderers.terminal.figure_renderer import render_figure
from asciikmeans.runs.factory import open_run
from asciikmeans.runs.settings import Settings
from asciikmeans.tui.actions.lesson_actions import start_lesson
from asciikmeans.tui.keyboard import dispatch_key
from asciikmeans.tui.mouse import MouseHandler
from asciikmeans.tui.player import Player
from asciikmeans.tui.screen import render_screen
from asciikmeans.views.step_views import MainView
from asciikmeans.views.view import ViewContext
from asciikmeans.views.view_registry import VIEWS
from asciikmeans.work import run_to_completion

INPUTS_DIRECTORY = Path(__file__).parents[1] / "inputs"


class CliResult(NamedTuple):
    """The exit code and captured output of one command."""

    exit_code: int
    stdout: str
    stderr: str


def split_command_line(line):
    """Split `line` at unquoted spaces. Backslashes are literal, as Windows paths require."""
    lexer = shlex.shlex(line, posix=True)
    lexer.whitespace_split, lexer.commenters, lexer.escape = True, "", ""
    return list(lexer)


def create_symlink(path, target):
    """Create a symbolic link from `path` to `target`, or skip the test if that is unsupported."""
    try:
        Path(path).symlink_to(target)
    except OSError, NotImplementedError:
        pytest.skip("This account cannot create symbolic links")
    if not Path(path).is_symlink():
        pytest.skip("This file system has no symbolic links")


def run_cli(command_line):
    """Run `command_line` in this process and return its `CliResult`."""
    stdout, stderr = io.TextIOWrapper(io.BytesIO(), "utf-8", newline="\n"), io.StringIO()
    with redirect_stdout(stdout), redirect_stderr(stderr):
        exit_code = main(split_command_line(command_line))
        sys.stdout.flush()
    return CliResult(exit_code, stdout.buffer.getvalue().decode(), stderr.getvalue())


def get_cli_output(command_line):
    """Run `command_line`, assert that it succeeds, and return its standard output."""
    result = run_cli(command_line)
    assert result.exit_code == 0, result.stderr
    return result.stdout


def compute_run(data="classic", **options):
    """Return a fully computed run on `data` with `options`. The default seed is 1."""
    run = run_to_completion(open_run(Settings.from_options(data, **options), default_seed=1))
    run_to_completion(run.compute_steps())
    return run


def wait_until_idle(player):
    """Wait for all of `player`'s background jobs, and complete its animation."""
    player.update_state()
    while player.scheduler.wait_for_next_job():
        player.update_state()
    player.update_state()
    player.animation_progress = 1.0


class PlayerDriver:
    """Sends input to a `Player`, and waits for its background jobs after each event."""

    def __init__(self, data="classic", size=(80, 24), display=None, **options):
        self.player = Player(compute_run(data, **options), display or DisplayOptions(), size)
        self.mouse = MouseHandler(self.player)

    def press_keys(self, keys):
        """Press each of the space-separated `keys`. Unhandled characters go to the open dialog."""
        for key in keys.split():
            if not dispatch_key(self.player, key) and len(key) == 1:
                self.set_dialog_text(self.player.modes.top.text + key)
            wait_until_idle(self.player)
        return self

    def set_dialog_text(self, text):
        """Set the open dialog's `text`, as its input widget does in a terminal."""
        self.player.modes.top.set_text(text)
        return self

    def submit_text(self, text):
        return self.set_dialog_text(text).press_keys("enter")

    def get_screen_cell(self, *coordinates):
        """Return the (x, y) screen cell at which the data `coordinates` are drawn."""
        rect, layout = self.player.get_plot_region()
        x, y = layout.to_cells(np.array([coordinates], float))
        return rect.x + int(x[0]), rect.y + int(y[0])

    def drag_mouse(self, start, end=None, is_right_button=False):
        """Press at cell `start` and release at cell `end`, which defaults to `start`."""
        self.mouse.press_button(*start, is_right_button)
        self.mouse.move_pointer(*(end or start))
        self.mouse.release_button(*(end or start))
        wait_until_idle(self.player)
        return self

    click_mouse = drag_mouse

    @property
    def frame(self):
        return render_screen(self.player)

    @property
    def screen_text(self):
        return self.frame.to_text()

    @property
    def explanation_text(self):
        """The full explanation, including any part that the screen truncates."""
        explanation = self.frame.hit_regions["story"][1]
        return " ".join(
            " ".join([explanation.headline, *explanation.sentences, explanation.note]).split()
        )

    @property
    def state(self):
        return self.player.run.get_state(self.player.position)


def advance_lesson(driver):
    """Go to the next stop of the lesson, skipping the steps that it would play."""
    driver.press_keys("pagedown")
    if driver.player.playback.final_position is not None:
        driver.press_keys("pagedown")


def create_lesson_driver(lesson, size=(80, 24)):
    """Return a `PlayerDriver` at the first stop of `lesson`, which is a name or a path."""
    driver = PlayerDriver(size=size)
    start_lesson(driver.player, run_to_completion(open_lesson(lesson)))
    return driver


def render_main_view(run, position, size=(80, 24), display=None):
    """Return the frame of the main view of `run` at `position`."""
    display = display or DisplayOptions()
    return render_figure(MainView(ViewContext(run)).build_figure(position, display), size, display)


def build_figure(run, view_name="run", position=None, display=None, **context):
    """Return the figure of a view of `run`, by default at its last step, with all jobs done."""
    view = VIEWS[view_name](ViewContext(run, run.last_position, **context))
    position = run.last_position if position is None else position
    run_to_completion(view.run_pending_jobs(position))
    return view.build_figure(position, display or DisplayOptions())
