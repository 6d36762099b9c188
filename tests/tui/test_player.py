"""Tests of the player's navigation, editing, saving and views."""

import io
import random
import shlex
import sys
from pathlib import Path

import pytest

from asciikmeans import load
from asciikmeans.exporters.transcript import generate_transcript
from asciikmeans.figures.display import ColorDepth, DisplayOptions
from asciikmeans.runs.factory import open_run
from asciikmeans.runs.settings import Settings
from asciikmeans.runs.shell_quoting import join_command_line
from asciikmeans.tui.autosave import autosave_on_exit
from asciikmeans.tui.keyboard import dispatch_key
from asciikmeans.tui.player import Player
from asciikmeans.work import run_to_completion
from tests.support.drivers import PlayerDriver, get_cli_output, split_command_line, wait_until_idle


def get_transcript(run):
    return "".join(
        part
        for part in generate_transcript(
            run, DisplayOptions(frozenset(), color_depth=ColorDepth.NONE)
        )
        if isinstance(part, str)
    )


def load_autosaved_runs():
    return [load(path) for path in sorted(Path("share").rglob("*.json"))]


@pytest.mark.parametrize(
    ("keys", "step"),
    [
        ("right space pagedown", 3),
        ("right right left pageup left", 0),
        ("down", 2),
        ("down down", 4),
        ("down right down", 5),
        ("end up", 6),
        ("down up", 0),
        ("end right down", 8),
        ("end home", 0),
        ("right escape escape", 1),
        ("right b right . .", 1),
    ],
)
def test_navigation_keys_reach_expected_step(keys, step):
    driver = PlayerDriver().press_keys(keys)
    assert driver.screen_text.split("\n")[0].endswith(f"step {step}")
    assert not driver.player.has_quit


def test_keys_pressed_before_steps_are_computed_are_not_lost():
    player = Player(
        run_to_completion(open_run(Settings("uniform", seed=1, points=30_000, restarts=3)))
    )
    for _ in range(12):
        dispatch_key(player, "right")
    wait_until_idle(player)
    assert player.position == 12


def test_step_key_pauses_playback_and_stops_timer():
    driver = PlayerDriver().press_keys("p")
    assert driver.player.position == 1
    assert driver.player.schedule_background_work() > 0
    assert driver.press_keys("right").player.schedule_background_work() is None


def test_key_interrupts_centroid_animation():
    player = PlayerDriver().press_keys("right right").player
    dispatch_key(player, "right")
    assert (player.position, player.animation_progress) == (3, 0)
    dispatch_key(player, "right")
    assert (player.position, player.animation_progress) == (4, 1)


SETTINGS_KEYS = ["+", "-", "r", "n", "s", "m", "M", "z"]


@pytest.mark.parametrize(
    "data",
    [
        "grid",
        "classic",
        "six-points",
        "exercise",
        "blobs",
        "d.csv",
        "run.json",
        "-1,2;3,4;5,1;7,7;0,0;9,2",
    ],
)
def test_exit_command_reproduces_run(data):
    get_cli_output("export moons --points 40 --seed 1 -o d.csv")
    get_cli_output("export classic --center median -o run.json")
    rng = random.Random(data)
    sequences = [[key] for key in SETTINGS_KEYS] + [["+", "-"], ["m", "m"], ["s", "r", "u"]]
    sequences += [rng.choices(SETTINGS_KEYS, k=5) for _ in range(6)] + [["R", "right", "enter"]]
    for keys in sequences:
        player = PlayerDriver(data).press_keys(" ".join(keys)).player
        command = autosave_on_exit(player).command
        assert get_cli_output(shlex.join(shlex.split(command)[1:])) == get_transcript(player.run), (
            keys
        )
    assert not load_autosaved_runs()


def test_exit_command_reproduces_new_run_on_edited_replay():
    PlayerDriver().press_keys("down c tab x escape w").submit_text("edited")
    player = PlayerDriver("edited.json").press_keys("m m").player
    assert get_cli_output(
        autosave_on_exit(player)[1].removeprefix("asciikmeans ")
    ) == get_transcript(player.run)


def test_undo_restores_run_and_position():
    driver = PlayerDriver().press_keys("right right right")
    before = driver.screen_text.split("\n")[:-1]
    assert driver.press_keys("+ m u u").screen_text.split("\n")[:-1] == before
    assert "nothing to undo" in driver.press_keys("u").screen_text


def test_action_menu_lists_available_actions_and_runs_search_result():
    def list_available_keys(driver):
        return {item.split()[0] for item in driver.press_keys("?").player.modes.top.items}

    assert not list_available_keys(PlayerDriver()) & {
        "Left",
        "u",
        "j",
        "x",
        "G",
        "F",
        "Enter",
        "Backspace",
    }
    assert list_available_keys(PlayerDriver("iris").press_keys("+ end")) >= {
        "Left",
        "u",
        "j",
        "x",
        "T",
        "F",
    }
    assert PlayerDriver().press_keys("down c tab ?").submit_text("erase").state.centroids.shape == (
        3,
        2,
    )
    driver = PlayerDriver().press_keys("?")
    assert driver.submit_text("manhattan").player.run.config.parameters.metric.name == "manhattan"
    assert (
        driver.press_keys("?").submit_text("no such thing").press_keys("escape").player.modes.top
        is None
    )


@pytest.mark.parametrize("dialog", ["?", "w", "a", "d", "C"])
@pytest.mark.parametrize("setup_keys", ["k right", "R right", "g", "c tab", "g i"])
def test_closing_dialog_restores_previous_screen(setup_keys, dialog):
    driver = PlayerDriver().press_keys(f"down right {setup_keys}")
    before = driver.screen_text.split("\n")[:-1]
    assert driver.press_keys(f"{dialog} escape").screen_text.split("\n")[:-1] == before


def test_placing_identical_initial_centroid_twice_keeps_one():
    assert len(PlayerDriver().press_keys("c enter home enter").state.centroids) == 1


@pytest.mark.parametrize("key", ["left_shift", "right_alt", "caps_lock", "shift+caps_lock"])
def test_bare_modifier_key_is_ignored(key):
    assert not PlayerDriver().press_keys(f"b {key}").screen_text.strip()
    Path("run.json").write_text("old")
    PlayerDriver().press_keys("w").submit_text("run.json").press_keys(f"{key} Y")
    assert len(load("run.json")) == 8


def test_unbound_key_shows_hint_and_ctrl_c_always_quits():
    assert "Latin layout" in PlayerDriver().press_keys("й").screen_text
    assert "Caps Lock" in PlayerDriver().press_keys("Q").screen_text
    for key in ("ctrl+c", "ctrl+C", "ctrl+\u0441"):
        assert PlayerDriver().press_keys(f"a {key}").player.has_quit


def test_clicking_point_or_centroid_shows_calculation():
    driver = PlayerDriver("eight-points").press_keys("right right")
    driver.click_mouse(driver.get_screen_cell(2, 5))
    assert "B (2, 5): nearest is *2" in driver.screen_text
    assert "to *2: sqrt((2 - 1)^2 + (5 - 2)^2) = sqrt(10) = 3.16" in driver.screen_text
    driver.press_keys("right").click_mouse(driver.get_screen_cell(6, 6))
    assert "(30, 30) / 5 = (6, 6)" in driver.explanation_text


def test_inspector_reports_tie():
    assert "*0 and *1 tie" in PlayerDriver("number-line").press_keys("right i tab").screen_text


def test_mouse_and_keyboard_centroid_moves_are_equivalent():
    by_mouse = PlayerDriver().press_keys("right right")
    by_mouse.drag_mouse(by_mouse.get_screen_cell(13, 3), by_mouse.get_screen_cell(12, 1))
    by_keys = PlayerDriver().press_keys(
        "right right c tab enter left left left left down down down down enter escape"
    )
    for driver in (by_mouse, by_keys):
        assert (driver.state.phase, driver.state.centroids[0].tolist()) == ("edit", [12, 1])
        assert not driver.press_keys("right").state.converged
    assert get_transcript(by_mouse.player.run) == get_transcript(by_keys.player.run)


def test_manual_initial_centroids_appear_in_exit_command():
    driver = PlayerDriver("rectangle").press_keys("c")
    driver.click_mouse(driver.get_screen_cell(1, 2)).click_mouse(driver.get_screen_cell(4, 2))
    assert driver.press_keys("end").state.sse == 4
    assert join_command_line(["--start", "1,2;4,2"]) in autosave_on_exit(driver.player)[1]


def test_every_edit_type_saves_replays_and_undoes():
    driver = PlayerDriver().press_keys("right right c")
    driver.click_mouse(driver.get_screen_cell(7, 2)).press_keys("space space")
    assert len(driver.state.centroids) == 5
    driver.press_keys("tab x e").click_mouse(driver.get_screen_cell(0, 9)).press_keys("space")
    driver.drag_mouse(driver.get_screen_cell(18, 0), driver.get_screen_cell(16, 5))
    driver.click_mouse(driver.get_screen_cell(2, 9), is_right_button=True).press_keys(
        "escape w"
    ).submit_text("edited")
    run = driver.player.run
    points = run.points.tolist()
    assert [0, 9] in points
    assert [16, 5] in points
    assert [2, 9] not in points
    assert len(points) == 35
    assert get_cli_output("replay edited.json") == get_transcript(run)
    assert get_transcript(driver.press_keys("u u u u u").player.run) == get_cli_output(
        "print classic"
    )


def test_blank_canvas_points_are_autosaved():
    driver = PlayerDriver("blank").press_keys("enter right enter up enter up up enter escape end")
    assert driver.state.converged
    notes, command, _ = autosave_on_exit(driver.player)
    (run,) = load_autosaved_runs()
    assert len(run.points) == 4
    assert split_command_line(command)[2] in notes[0]


def test_notes_and_edits_of_inactive_runs_are_autosaved():
    driver = PlayerDriver().press_keys("right a").submit_text("look [here]")
    assert "look [here]" in driver.screen_text
    driver.press_keys("r down c tab x escape n a").set_dialog_text("half typed")
    autosave_on_exit(driver.player)
    runs = load_autosaved_runs()
    assert sorted(note for run in runs for note in run.notes.values()) == [
        "half typed",
        "look [here]",
    ]
    assert len(runs) == 3


def test_piped_data_is_autosaved_once(monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(b"1 2\n3 5\n9 9\n4 0\n7 1\n")))
    autosave_on_exit(PlayerDriver("-").press_keys("- r m").player)
    (run,) = load_autosaved_runs()
    assert run.points.tolist()[:2] == [[1, 2], [3, 5]]


def test_failed_save_reports_cause_and_overwrite_needs_confirmation():
    driver = PlayerDriver().press_keys("right w").submit_text("nowhere/run.json")
    assert "No such file or directory" in driver.screen_text
    assert driver.player.position == 1
    Path("run.svg").write_text("precious")
    driver.press_keys("w").submit_text("run.svg").press_keys("enter")
    assert Path("run.svg").read_text() == "precious"
    driver.press_keys("w").submit_text("run.svg").press_keys("y")
    assert "step 1" in Path("run.svg").read_text()


def test_saved_run_opens_in_player_and_can_be_resumed():
    get_cli_output("export eight-points -o saved.json")
    driver = PlayerDriver().press_keys("o s a v tab enter right right right")
    assert "replay" in driver.screen_text
    assert driver.state.sse == 37
    assert not driver.press_keys("enter").player.run.is_from_file


@pytest.mark.parametrize("step", range(8))
def test_resuming_unchanged_replay_gives_same_run(step):
    get_cli_output("export classic -o saved.json")
    player = PlayerDriver("saved.json").press_keys("right " * step + "enter").player
    assert not player.run.is_from_file
    assert get_transcript(player.run) == get_cli_output("print classic")
    autosave_on_exit(player)
    assert not load_autosaved_runs()


def test_image_export_uses_active_view():
    PlayerDriver().press_keys("P + end w").submit_text("pair.svg").press_keys("R w").submit_text(
        "gallery.svg"
    )
    assert ">k=5<" in Path("pair.svg").read_text()
    assert ">restarts with k=5<" in Path("gallery.svg").read_text()


@pytest.mark.parametrize(("size", "keys"), [((80, 24), "f"), ((40, 12), "")])
def test_inspector_fits_when_panels_are_hidden(size, keys):
    screen = PlayerDriver("eight-points", size).press_keys(f"down {keys} i tab").screen_text
    assert "to *2: " in screen
    assert "3.16" in screen
    assert ">2<" in screen


def test_calculation_is_exact_for_large_coordinates():
    driver = PlayerDriver("1700000001,1;1700000007,9", k=1).press_keys("end i")
    assert "sqrt(3^2 + 4^2) = sqrt(25) = 5" in driver.screen_text


def test_distance_table_marks_nearest_only_after_assignment():
    driver = PlayerDriver("eight-points").press_keys("D right")
    assert [driver.press_keys(key).screen_text.count("< ") for key in ("", "right", "right")] == [
        0,
        8,
        0,
    ]


def test_opening_screen_summarizes_file_import():
    Path("d.csv").write_text("id,a,b\n1,1,2\n2,,3\n3,5,1\n4,9,9\n5,2,7\n6,4,4\n")
    explanation = (
        PlayerDriver().press_keys("o").submit_text("d.csv").press_keys("home").explanation_text
    )
    assert all(
        part in explanation for part in ("only a default", "5 rows of a, b", "id (", "line 3")
    )


def test_dataset_picker_previews_and_opens():
    driver = PlayerDriver().press_keys("d down down")
    assert "8 points, k=3" in driver.screen_text
    assert driver.press_keys("enter").player.run.dataset.name == "eight-points"


def test_clicking_or_dragging_objective_history_seeks():
    def get_region_cell(name):
        rect, _ = driver.frame.hit_regions[name]
        return rect.x + 2, rect.y

    driver = PlayerDriver().press_keys("end")
    assert driver.click_mouse(get_region_cell("seek 5")).player.position == 5
    driver.press_keys("end #")
    assert (
        driver.drag_mouse(
            get_region_cell("seek bar 2"), get_region_cell("seek bar 7")
        ).player.position
        == 7
    )


def test_quiz_asks_and_grades_questions():
    driver = PlayerDriver().press_keys("down right g")
    assert "(11, 6)" in driver.explanation_text
    assert "Which centroid" in driver.explanation_text
    assert driver.press_keys("2").explanation_text.startswith(
        "Not *2. It is assigned to *0. (11, 6) is 4.79 from *0"
    )
    assert "Where will *2 move?" in driver.press_keys("pagedown").explanation_text
    driver.click_mouse(driver.get_screen_cell(17, 7))
    assert "It moves to (17, 7.5). The guess was 0.5 away." in driver.explanation_text
    assert driver.press_keys("pagedown " * 7).state.converged


def test_rescue_explains_swap_or_reports_no_gain():
    driver = PlayerDriver("nine-points").press_keys("end j")
    assert "contributes least" in driver.explanation_text
    assert driver.press_keys("end").state.sse == pytest.approx(575.333333)
    assert "No swap gave" in driver.press_keys("j").screen_text


def test_gallery_sorts_by_either_objective_and_opens_selection():
    driver = PlayerDriver().press_keys("R")
    view = driver.player.visible_view_and_position[0]
    by_sse = view.get_outcomes()[0]
    by_distance = driver.press_keys("tab").player.visible_view_and_position[0].get_outcomes()[0]
    assert by_sse.sse < by_distance.sse
    assert by_distance.total_distance < by_sse.total_distance
    assert driver.press_keys("enter end").state.sse == by_distance.sse


def test_elbow_opens_highlighted_k():
    driver = PlayerDriver("nine-points").press_keys("k left")
    assert "k=3 is suggested" in driver.screen_text
    assert "SSE 9796.17" in driver.explanation_text
    assert driver.press_keys("enter end").state.sse == pytest.approx(9796.1667)
    assert "Not defined" in driver.press_keys("- end S").screen_text


def test_pinned_runs_step_together():
    driver = PlayerDriver().press_keys("P m right right")
    assert "SSE 483" in driver.screen_text
    assert "total distance" in driver.screen_text
    assert driver.press_keys("end").explanation_text.endswith(
        "on the right. Converged: no point moved."
    )


def test_stepping_back_beside_longer_run_moves_one_step():
    driver = PlayerDriver().press_keys("P - - - end")
    assert "step 8\n" in driver.screen_text
    assert driver.player.run.last_position == 4
    assert "step 7\n" in driver.press_keys("left").screen_text


def test_presentation_mode_shows_only_plot_and_one_line():
    lines = PlayerDriver().press_keys("right right f").screen_text.split("\n")
    assert lines[-1].startswith(" step 2: Each point is assigned")
    assert not any(character.isalpha() for character in "".join(lines[:-1]))


def test_plot_axes_can_be_selected():
    driver = PlayerDriver("iris", size=(120, 36))
    assert (
        "Projection: sepal length across, petal length up" in driver.press_keys("x y").screen_text
    )
    assert "PC1, PC2" in driver.press_keys("y y").screen_text
