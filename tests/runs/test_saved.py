"""Tests for saving, loading and replaying runs."""

import json
import os
import random
from pathlib import Path

import numpy as np
import pytest

from asciikmeans import InputError, kmeans, load, record, save
from asciikmeans.engine.initialization import INITIALIZERS
from asciikmeans.runs.serialization import writer as saving
from asciikmeans.work import run_to_completion
from tests.support.drivers import PlayerDriver, compute_run, get_cli_output, run_cli

VERSION_1 = Path(__file__).parent.parent / "version_1"


def get_state_fields(state):
    """Return the fields of `state`, except `chances`, as comparable Python values."""
    return {n: np.asarray(v).tolist() for n, v in vars(state).items() if n != "chances"}


@pytest.mark.parametrize("metric", ["euclidean", "manhattan"])
@pytest.mark.parametrize("init", INITIALIZERS)
@pytest.mark.parametrize("data", ["grid", "iris --standardize --rescue"])
def test_saved_run_output_matches_live_run(data, init, metric):
    live = f"{data} --init {init} --metric {metric} --seed 3"
    get_cli_output(f"export {live} -o run.json")
    assert get_cli_output("replay run.json") == get_cli_output(f"print {live}")
    for options in ("--table --overlays all", "--json"):
        assert get_cli_output(f"print run.json {options}") == get_cli_output(
            f"print {live} {options}"
        )


def test_long_run_supports_random_access_and_round_trip():
    points = np.random.default_rng(1).random((20_000, 2))
    expected = list(kmeans(points, 6, seed=1))
    run = record(points, 6, seed=1)
    save(run, "run.json")
    loaded = load("run.json")
    assert (loaded.points == points).all()
    assert len(run) == len(loaded) == len(expected) > 40
    for index in random.Random(1).sample(range(len(run)), 25):
        assert (
            get_state_fields(run[index])
            == get_state_fields(loaded[index])
            == get_state_fields(expected[index])
        )
    assert (
        sum(run.get_state_summary(position + 1).labels is not None for position in range(len(run)))
        < len(run) / 3
    )


def test_replay_uses_stored_steps_unless_options_change_algorithm():
    get_cli_output("export classic -o run.json")
    Path("run.json").write_text(Path("run.json").read_text().replace("483.0", "999.0"))
    assert "SSE 999" in get_cli_output("replay run.json")
    assert "SSE 999" in get_cli_output("print run.json -k 4 --metric euclidean --overlays lines")
    assert "SSE 483" in get_cli_output("print run.json --max-iter 50")
    assert json.loads(get_cli_output("print run.json -k 2 --json"))["k"] == 2


def test_version_1_files_load_completely():
    run = load(VERSION_1 / "run.json")
    assert run.notes == {2: "H is a close call. 注意"}
    edits = [
        run.get_step(index + 1).edit_description.split(".")[0]
        for index, s in enumerate(run)
        if s.phase == "edit"
    ]
    assert edits == ["Centroid 0 was moved by hand", "A point was added", "A point was erased"]
    assert (run[1].sse, run[-1].converged, len(run.points)) == (67, True, 8)
    assert "The SSE is 67." in get_cli_output(f"lesson '{VERSION_1 / 'lesson.toml'}'")


def test_custom_metric_run_replays_without_metric_function():
    run = record([[0, 0], [1, 3], [9, 9], [8, 7]], 2, metric=lambda a, b: max(abs(a - b)), seed=1)
    save(run, "run.json")
    assert [get_state_fields(state) for state in load("run.json")] == [
        get_state_fields(state) for state in run
    ]
    assert "own distance function" in get_cli_output("print run.json --table --overlays all")
    assert "--metric" in run_cli("print run.json -k 3").stderr
    assert "--metric" in run_cli("elbow run.json").stderr
    driver = PlayerDriver("run.json").press_keys("end i tab escape R")
    assert "own distance function" in driver.screen_text
    assert driver.press_keys("m end").state.converged


def test_run_supports_slicing_and_save_rejects_state_list():
    run = record([1, 2, 3, 9], 2, init=[1, 2])
    assert [state.phase for state in run[1:3]] == ["assign", "update"]
    with pytest.raises(InputError, match="record"):
        save(list(run), "run.json")


def test_overwrite_requires_force():
    Path("run.json").write_text("precious")
    result = run_cli("export classic -o run.json")
    assert result.exit_code == 1
    assert "--force" in result.stderr
    assert Path("run.json").read_text() == "precious"
    get_cli_output("export classic -o run.json --force")
    assert len(load("run.json")) == 8


def test_disk_full_error_preserves_existing_file(monkeypatch):
    def raise_disk_full(descriptor):
        raise OSError(28, "No space left on device")

    Path("run.json").write_text("precious")
    monkeypatch.setattr(os, "fsync", raise_disk_full)
    assert "No space left" in run_cli("export classic -o run.json --force").stderr
    assert [(p.name, p.read_text()) for p in Path().iterdir()] == [("run.json", "precious")]


def test_saved_run_of_100_000_points_is_under_8_mb():
    save(record(np.random.default_rng(0).random((100_000, 2)), 10, seed=0), "run.json")
    assert Path("run.json").stat().st_size < 8_000_000


def test_incomplete_saved_run_is_reported():
    run = record(compute_run().points, 4, seed=1)
    run_to_completion(run.compute_steps(6))
    with Path("run.json").open("wb") as file:
        run_to_completion(saving.write_run(run, file))
    assert "saved before the end" in get_cli_output("print run.json --last")


@pytest.mark.parametrize(
    ("corrupt", "expected_message"),
    [
        (lambda text: text[: len(text) // 2], "truncated"),
        (lambda text: text.replace('"version": 3', '"version": 4'), "newer"),
        (lambda text: '{"cells": []}', "not a saved run"),
        (lambda text: "[" * 100_000, "not a saved run"),
        (lambda text: text.replace('"moved":[17]', '"moved":[99]'), "step 4"),
        (lambda text: text.replace('"moved_to":[0]', '"moved_to":[7]'), "no centroid"),
        (lambda text: text.replace("[2.0,9.0],\n", ""), "labels"),
        (lambda text: text.replace('"grid":[20,10]', '"grid":[100000,100000]'), "limit"),
        (lambda text: text.replace('"labels":[', '"labels":[' + "0," * 9999), "limit"),
        (lambda text: text.replace('"k":4', '"k":4000000000'), "256"),
        (lambda text: text.replace('"notes": {}', '"notes": {"50": "x"}'), "note"),
        (lambda text: text.replace(',"converged":true', ""), "end is missing"),
    ],
)
def test_invalid_file_reports_one_line_error(corrupt, expected_message):
    get_cli_output("export classic -o run.json")
    Path("run.json").write_text(corrupt(Path("run.json").read_text()))
    result = run_cli("replay run.json")
    assert result.exit_code == 1
    assert expected_message in result.stderr
    assert result.stderr.count("\n") == 1


def test_reformatted_json_loads():
    get_cli_output("export classic -o run.json")
    text = json.dumps(json.loads(Path("run.json").read_text()), indent=2, sort_keys=True)
    Path("run.json").write_text(text, encoding="utf-8-sig", newline="\r\n")
    assert get_cli_output("print run.json") == get_cli_output("print classic")


def test_mutated_files_render_or_raise_input_error():
    rng, original = random.Random(0), (VERSION_1 / "run.json").read_text(encoding="utf-8")
    replacements = [
        None,
        -1,
        0,
        1,
        7,
        300,
        10**30,
        1e300,
        "",
        "edit",
        "start",
        [],
        [[]],
        [0],
        {},
        True,
    ]
    outcomes = set()
    for _ in range(int(os.environ.get("FUZZ_SEEDS", 1)) * 400):
        node = document = json.loads(original)
        while True:
            key = rng.choice(list(node) if isinstance(node, dict) else range(len(node)))
            if not isinstance(node[key], dict | list) or not node[key] or rng.random() < 0.2:
                break
            node = node[key]
        if rng.random() < 0.3:
            del node[key]
        else:
            node[key] = rng.choice(replacements)
        Path("run.json").write_text(json.dumps(document))
        try:
            save(load("run.json"), "shown.cast", force=True)
            outcomes.add("shown")
        except InputError as error:
            assert "\n" not in str(error)
            outcomes.add("refused")
    assert outcomes == {"shown", "refused"}


@pytest.mark.parametrize("path", sorted(Path(__file__).parents[1].glob("version_2/*.json")))
def test_version_2_sample_round_trips(path):
    get_cli_output(f"export {path} -o again.json")
    assert json.loads(Path("again.json").read_text()) == json.loads(path.read_text()) | {
        "version": 3
    }


def test_api_overwrite_error_mentions_force_parameter():
    Path("run.json").write_text("precious")
    with pytest.raises(InputError, match="force=True"):
        save(record([1, 2], 1), "run.json")
