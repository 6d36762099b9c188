"""Acceptance tests for `example_algorithm.py`, installed and run by `test_extension_points.py`."""

import json
from pathlib import Path

import pytest

from asciikmeans import InputError, load, record, save
from asciikmeans.exporters.formats import EXPORT_FORMATS
from tests.support.drivers import PlayerDriver, get_cli_output, run_cli

OPTIONS = "classic --algorithm sampled --sample-size 7"


def summarize_run(options):
    return json.loads(get_cli_output(f"print {options} --json"))


def test_option_and_seed_are_passed_to_algorithm():
    first = summarize_run(f"{OPTIONS} --seed 1")
    assert sum(first["counts"]) == 4 + 2 * 7
    assert summarize_run(f"{OPTIONS} --seed 1") == first
    assert summarize_run(f"{OPTIONS} --seed 2")["centroids"] != first["centroids"]


def test_option_is_documented_validated_and_algorithm_specific():
    assert "Points in each sample" in get_cli_output("print --help")
    assert "sampled (sampled means)" in " ".join(get_cli_output("print --help").split())
    assert "is for --algorithm sampled" in run_cli("print classic --sample-size 7").stderr
    assert "is for --algorithm kmeans" in run_cli(f"print {OPTIONS} --center median").stderr
    with pytest.raises(InputError, match="sample_size=0"):
        record([1, 2, 9], 2, algorithm="sampled", sample_size=0)


def test_saved_runs_load_although_labels_change_at_convergence():
    moved_counts = []
    for seed in range(20):
        get_cli_output(f"export {OPTIONS} --seed {seed} -o run.json --force")
        assert summarize_run("run.json") == summarize_run(f"{OPTIONS} --seed {seed}")
        moved_counts.append(load("run.json")[-1].moved)
    assert any(moved_counts)


def test_saved_model_is_validated():
    save(record([1, 2, 9], 2, algorithm="sampled", sample_size=3, seed=1), "run.json")
    text = Path("run.json").read_text()
    assert json.loads(text)["settings"]["sample_size"] == 3
    Path("run.json").write_text(text.replace('"counts":[1.0', '"counts":[0.0'))
    assert "a count is below 1" in run_cli("print run.json").stderr


@pytest.mark.parametrize("suffix", EXPORT_FORMATS)
def test_each_format_is_written_or_rejected(suffix):
    result = run_cli(f"export {OPTIONS} -o run{suffix}")
    assert Path(f"run{suffix}").exists() == (suffix not in (".py", ".md"))
    assert result.exit_code == 0 or "sampled" in result.stderr


def test_player_supports_edits_and_views():
    driver = PlayerDriver(algorithm="sampled", sample_size=7).press_keys("right right right")
    assert "nudge" in driver.screen_text
    assert "sample size 7" in driver.screen_text
    driver.press_keys("A").submit_text("40,41").press_keys(
        "c tab x escape end # S T escape R escape k escape w"
    )
    driver.submit_text("edited.json")
    assert load("edited.json")[-1].model.counts.shape == (3,)
    assert "--sample-size 7" in driver.player.run.settings.to_command_line()


def test_lesson_accepts_option():
    scene = 'title = "t"\ndata = "classic"\nalgorithm = "sampled"\nsample_size = 9\nstops = [2]'
    Path("l.toml").write_text(f"version = 2\n[[scene]]\n{scene}")
    assert "sample size 9" in get_cli_output("lesson l.toml")
