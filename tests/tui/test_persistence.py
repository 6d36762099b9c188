"""Tests that unsaved work is preserved, and that every written file can be loaded."""

import os
import shutil
import signal
import subprocess
import sys
import tracemalloc
from pathlib import Path

import numpy as np
import pytest

from asciikmeans import InputError, limits, load, record, save
from asciikmeans.cli.commands import command_group
from asciikmeans.datasets.dataset import PointEdit
from asciikmeans.lessons.loader import open_lesson
from asciikmeans.runs.file_system import TERMINATION_SIGNALS
from asciikmeans.runs.manual_edits import edit_point
from asciikmeans.runs.serialization import writer
from asciikmeans.runs.shell_quoting import COMMAND_NAMES, join_command_line
from asciikmeans.tui.autosave import autosave_on_exit
from asciikmeans.work import run_to_completion
from tests.support.drivers import (
    PlayerDriver,
    create_symlink,
    get_cli_output,
    run_cli,
    wait_until_idle,
)
from tests.support.terminal import PseudoTerminal

TABLE = "name,a,b\np,1,2\nq,2,1\nr,8,9\ns,9,7\nt,5,1\n"


def load_autosaved_notes():
    return [note for path in Path("share").rglob("*.json") for note in load(path).notes.values()]


@pytest.mark.parametrize("signal_number", TERMINATION_SIGNALS)
def test_signal_does_not_interrupt_autosave(signal_number):
    with PseudoTerminal("moons", "--points", "400000") as terminal:
        terminal.wait_for_text("step 0").send_keys("amine\r").wait_for_text("mine").send_keys(
            "\x03"
        )
        terminal.wait_for_text("Saving your work")
        terminal.process.send_signal(signal_number)
        terminal.wait_for_exit()
    assert load_autosaved_notes() == ["mine"]


def test_hangup_autosaves_notes():
    with PseudoTerminal("classic") as terminal:
        terminal.wait_for_text("step 0").send_keys("amine\r").wait_for_text("mine").send_keys("p")
        terminal.hang_up()
        assert terminal.process.wait(60) == 128 + signal.SIGHUP
    assert load_autosaved_notes() == ["mine"]


def test_invalid_utf_8_input_is_ignored():
    with PseudoTerminal("classic") as terminal:
        os.write(terminal.wait_for_text("step 0").master, b"\xe9\xff ")
        assert terminal.wait_for_text("step 1").send_keys("q").wait_for_exit() == 0


@pytest.mark.parametrize("loss", ["saved over", "deleted"])
def test_run_is_autosaved_if_its_file_is_lost(loss):
    driver = (
        PlayerDriver().press_keys("a").submit_text("first").press_keys("w").submit_text("run.json")
    )
    if loss == "deleted":
        Path("run.json").unlink()
    else:
        driver.press_keys("n w").submit_text("./run.json").press_keys("y")
    autosave_on_exit(driver.player)
    assert load_autosaved_notes() == ["first"]


def test_exit_command_does_not_use_overwritten_replay():
    get_cli_output("export classic -o run.json")
    driver = PlayerDriver("run.json").press_keys("+ n w").submit_text("run.json").press_keys("y u")
    assert "share" in autosave_on_exit(driver.player)[1]


def test_long_note_round_trips_through_lesson():
    note = " ".join(f"{{word{n}}}" for n in range(300))
    driver = PlayerDriver().press_keys("a").submit_text(note).press_keys("W").submit_text("~nouser")
    assert driver.player.run.notes == {0: note}
    (scene,) = run_to_completion(open_lesson("~nouser.toml")).scenes
    assert " ".join(stop.caption for stop in scene.stops if stop.position == 0) == note


@pytest.mark.parametrize("name", ["d.csv", "d.json", "d.txt"])
def test_export_never_overwrites_input_file(name):
    Path(name).write_text(TABLE)
    create_symlink("link" + name, name)
    for target in (name, f"./link{name}"):
        result = run_cli(f"export {name} -k 2 -o {target} --force")
        assert result.exit_code == 1
        assert "the input file" in result.stderr
    driver = (
        PlayerDriver(name, k=2).press_keys("e tab x escape w").submit_text(name).press_keys("y")
    )
    assert "the input file" in driver.screen_text
    assert Path(name).read_text() == TABLE


def test_export_never_overwrites_redirected_stdin():
    name = "d.csv"
    Path(name).write_text(TABLE)
    command = f'"{sys.executable}" -m asciikmeans export - -k 2 -o {name} --force < {name}'
    assert subprocess.run(command, shell=True, capture_output=True).returncode == 1
    assert Path(name).read_text() == TABLE


def test_saved_run_may_overwrite_itself():
    get_cli_output("export classic -o run.json")
    get_cli_output("export run.json -k 2 -o run.json --force")
    assert len(load("run.json")[-1].centroids) == 2


def test_saved_run_has_separate_size_limit(monkeypatch):
    run = record(np.arange(2000), 2, seed=1)
    monkeypatch.setattr(limits, "MAX_FILE_BYTES", 1000)
    save(run, "run.json")
    assert len(load("run.json")) == len(run)
    monkeypatch.setattr(writer, "MAX_RUN_BYTES", 1000)
    with pytest.raises(InputError, match="could not be opened"):
        save(run, "other.json")
    assert not Path("other.json").exists()


def test_large_seeds_and_numpy_note_keys_are_saved():
    run = record([1, 2, 9], 2, seed=2**63, max_iter=2**70)
    run.notes[np.int64(1)] = "here"
    save(run, "run.json")
    loaded_run = load("run.json")
    assert (loaded_run.config.seed, loaded_run.notes) == (2**63, {1: "here"})
    assert get_cli_output(f"print '1;2;9' -k 2 --seed {2**63} --last") == get_cli_output(
        "print run.json --last"
    )
    run.notes[99] = "nowhere"
    with pytest.raises(InputError, match="note on step 99"):
        save(run, "other.json")


@pytest.mark.parametrize("call_count", [3, 40, 130])
def test_interrupted_run_resumes(call_count):
    countdown = iter(range(call_count, -(10**6), -1))

    def metric(a, b):
        if next(countdown) == 0:
            raise KeyboardInterrupt
        return abs(a - b).sum()

    points = [1, 2, 4, 8, 16, 32, 64, 128, 256]
    run = record(points, 3, init=[1, 2, 4], metric=metric)
    with pytest.raises(KeyboardInterrupt):
        len(run)
    assert not run.is_finished
    save(run, "run.json")
    uninterrupted_run = record(points, 3, init=[1, 2, 4], metric=metric)
    assert [state.sse for state in load("run.json")] == [state.sse for state in uninterrupted_run]


def test_uncomputed_run_is_saved_with_steps_and_notes():
    run = record([1, 2, 9, 10], 2, seed=1, restarts=5)
    run.notes[0] = "early"
    with Path("run.json").open("wb") as file:
        run_to_completion(writer.write_run(run, file))
    loaded_run = load("run.json")
    assert (loaded_run[-1].sse, loaded_run.notes) == (1, {0: "early"})


# Other systems do not allow control characters or invalid UTF-8 in a file name.
LINUX_NAMES = ["a\x1b[31m'b\n!.csv", "caf\udce9.csv"] if sys.platform == "linux" else []


@pytest.mark.parametrize("name", ["-dash.csv", "print", "my data & more.csv", *LINUX_NAMES])
def test_exit_command_is_printable_and_executable(name):
    Path(name).write_text(TABLE)
    command = autosave_on_exit(PlayerDriver(name, k=2).player)[1]
    assert command.isprintable()
    assert set(COMMAND_NAMES) == set(command_group.commands)
    command = command.replace(
        "asciikmeans", join_command_line([sys.executable, "-m", "asciikmeans"]), 1
    )
    shell = None if sys.platform == "win32" else shutil.which("bash")
    assert b"converged" in subprocess.check_output(command, shell=True, executable=shell)


@pytest.mark.parametrize("data", ["~x/y", "a" * 300, "~\\u0000"])
def test_invalid_data_path_error_names_scene(data):
    Path("l.toml").write_text(f'[[scene]]\ntitle = "One"\ndata = "{data}"')
    assert 'scene 1 ("One")' in run_cli("lesson l.toml").stderr


def test_lesson_accepts_long_inline_data():
    points = ";".join(f"{n}.25,{n * n % 17}.5" for n in range(60))
    Path("l.toml").write_text(f'[[scene]]\ntitle = "One"\ndata = "{points}"')
    assert len(run_to_completion(open_lesson("l.toml")).scenes[0].run.points) == 60


@pytest.mark.parametrize("keys", ["", "end"])
def test_edits_use_bounded_memory_and_can_all_be_undone(keys):
    driver = PlayerDriver("blobs", points=20_000, seed=2).press_keys(keys)
    player, checksums = driver.player, []
    tracemalloc.start()
    for index in range(80):
        checksums.append(player.run.get_dataset_at(player.position).points.sum())
        point_edit = [PointEdit(index, (1, 2)), PointEdit(index)][index % 2]
        point = point_edit.point and np.array(point_edit.point, float)
        player.apply_change(edit_point(player.run, player.position, point_edit.row, point))
        wait_until_idle(player)
    allocated_bytes, _ = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert allocated_bytes < 40 * player.run.points.nbytes
    for total in reversed(checksums):
        player.undo_last_change()
        assert player.run.get_dataset_at(player.position).points.sum() == total
    assert driver.press_keys("end").state.converged
