"""Tests that each variant works in every interface."""

import copy
import json
import random
import re
from pathlib import Path

import numpy as np
import pytest

from asciikmeans import load, save
from asciikmeans.errors import InputError
from asciikmeans.explanations.step_explanations import explain_step
from asciikmeans.runs.settings import format_flag
from tests.support.drivers import PlayerDriver, compute_run, get_cli_output, render_main_view

VARIANTS = {
    "minibatch": ("blobs", {"algorithm": "minibatch", "batch_size": 40, "points": 60}),
    "bisecting": ("blobs", {"algorithm": "bisecting", "points": 60}),
    "agglomerative": ("1,1;2,1;5,5;6,4;9,1", {"algorithm": "agglomerative", "k": 2}),
    "cosine": ("rays", {"metric": "cosine", "points": 60}),
    "text": ("sentences", {}),
}
each_variant = pytest.mark.parametrize(("data", "options"), VARIANTS.values(), ids=VARIANTS)


def format_arguments(data, options):
    flags = (f"{format_flag(name)} {value}" for name, value in options.items())
    return f"{data} --seed 1 {' '.join(flags)}"


@each_variant
def test_saved_run_has_same_steps_and_explanations(data, options):
    run = compute_run(data, **options)
    get_cli_output(f"export {format_arguments(data, options)} -o run.json")
    loaded = load("run.json")
    assert len(loaded) == len(run)
    for position in range(1, len(run) + 1):
        np.testing.assert_array_equal(loaded[position - 1].labels, run[position - 1].labels)
        assert explain_step(loaded, position) == explain_step(run, position)
    assert get_cli_output("print run.json --json") == get_cli_output(
        f"print {format_arguments(data, options)} --json"
    )


@each_variant
def test_altered_saved_run_is_refused_or_can_be_shown(data, options):
    get_cli_output(f"export {format_arguments(data, options)} -o run.json")
    document, rng = json.loads(Path("run.json").read_text()), random.Random(0)
    values = [None, 0, 1, 3, 999, -1, [], [0], [7, 7], "merge", "split", "edit", "update", True, {}]
    refused_count = 0
    for _ in range(60):
        altered = copy.deepcopy(document)
        target = rng.choice([*altered["steps"][:7], altered["steps"][-1]])
        if isinstance(model := target[rng.choice(list(target))], dict) or rng.random() < 0.3:
            target = model if isinstance(model, dict) else target
        target[rng.choice(list(target))] = rng.choice(values)
        Path("altered.json").write_text(json.dumps(altered))
        try:
            run = load("altered.json")
        except InputError:
            refused_count += 1
            continue
        for position in range(1, min(len(run), 8) + 1):
            render_main_view(run, position)
    assert refused_count > 30


@each_variant
@pytest.mark.parametrize("size", [(40, 12), (80, 24)])
def test_every_key_works_at_every_kind_of_step(data, options, size):
    for position in (0, 1, 2, 5, 6, 999):
        driver = PlayerDriver(data, size, **options)
        for key in [
            "i",
            "shift+tab",
            "escape",
            "#",
            "#",
            "B",
            "B",
            "T",
            "T",
            "S",
            "S",
            "D",
            "D",
            "U",
            "U",
            "P",
            "tab",
            "P",
            "t",
            "l",
            "m",
            "u",
            "M",
            "u",
            "s",
            "u",
            "+",
            "u",
            "G",
            "u",
            "z",
            "u",
        ]:
            driver.player.seek(position)
            assert driver.press_keys(key).screen_text.isascii()
    for keys in (
        "k escape",
        "R escape",
        "c enter escape",
        "e enter end",
        "E end E end E end E end E",
    ):
        assert "step" in driver.press_keys(f"{keys} escape").screen_text


@each_variant
def test_lesson_scene_is_drawn_by_both_renderers(data, options):
    fields = "\n".join(f"{name} = {json.dumps(value)}" for name, value in options.items())
    Path("l.toml").write_text(
        f'version = 2\n[[scene]]\ntitle = "T"\ndata = "{data}"\nstops = [0, 2, 5, "last"]\n{fields}'
    )
    for style in ("plot", "ascii"):
        get_cli_output(f"lesson l.toml -o {style}.html --style {style}")
        assert re.search("Converged|Finished|Cutting", Path(f"{style}.html").read_text("utf-8"))


def test_edited_minibatch_run_is_saved_completely():
    driver = PlayerDriver("blobs", algorithm="minibatch").press_keys("end e enter end")
    save(driver.player.run, "run.json")
    assert [state.phase for state in load("run.json")] == [
        state.phase for state in driver.player.run
    ]
    assert driver.player.run.find_edit_positions()
