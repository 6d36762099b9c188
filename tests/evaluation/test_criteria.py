"""Tests of the gap statistic and the Calinski-Harabasz and Davies-Bouldin indices."""

import json
import re
from pathlib import Path

import numpy as np
import pytest
from sklearn.metrics import calinski_harabasz_score, davies_bouldin_score

from asciikmeans.evaluation.gap_statistic import GapStatistic
from asciikmeans.evaluation.scores import compute_dispersion_indices
from tests.support.drivers import (
    PlayerDriver,
    compute_run,
    create_lesson_driver,
    get_cli_output,
    run_cli,
)


def run_elbow(arguments):
    return json.loads(get_cli_output(f"elbow {arguments} --json"))


@pytest.mark.parametrize("k", [2, 5])
def test_indices_match_scikit_learn(k):
    run = compute_run("iris", k=k)
    expected = [
        score(run.points, run.labels) for score in (calinski_harabasz_score, davies_bouldin_score)
    ]
    assert compute_dispersion_indices(run.points, run[-1].labels) == pytest.approx(expected)


def test_every_criterion_finds_four_blobs():
    result = run_elbow("blobs --seed 2 --max-k 6 --gap")
    assert set(result["best_k"].values()) == {result["gap_k"]} == {4}
    assert result["curve"][3]["sizes"] == [50] * 4
    assert result["curve"][0]["calinski_harabasz"] is None


def test_gap_matches_closed_form_for_a_line():
    """Uniform points on a range w have a variance of w^2 / 12, and k clusters divide it by k^2."""
    points = np.random.default_rng(0).normal(size=400)
    np.savetxt("line.csv", np.outer(points, [0.6, 0.8]), delimiter=",")
    for entry in run_elbow("line.csv --seed 1 --max-k 3 --gap")["curve"]:
        expected_sse = 400 * np.ptp(points) ** 2 / 12 / entry["k"] ** 2
        assert entry["gap"] == pytest.approx(np.log(expected_sse / entry["sse"]), abs=0.04)
        assert entry["gap_se"] == pytest.approx(np.sqrt(0.8 / 400), rel=0.45)


def test_gap_selects_one_cluster_for_uniform_data():
    assert run_elbow("uniform --seed 1 --max-k 4 --gap")["gap_k"] == 1


def test_rule_takes_first_k_within_a_standard_error_of_the_next():
    assert GapStatistic(np.array([0, 1, 1.1, 2]), np.full(4, 0.2), 20).best_k == 2


def test_gap_is_undefined_at_zero_sse():
    assert [entry["gap"] is None for entry in run_elbow("1;2;9 --gap")["curve"]] == [
        False,
        False,
        True,
    ]


def test_gap_is_refused_for_other_objectives():
    assert "compares SSEs" in run_cli("elbow blobs --gap --algorithm gmm").stderr


def test_each_criterion_is_reported_without_a_clear_k():
    output = get_cli_output("elbow uniform --seed 1")
    assert "No clear k." in output
    assert re.search(r"silhouette \d+, Calinski-Harabasz \d+, Davies-Bouldin \d+", output)


def test_tab_switches_curve_and_keeps_selected_k():
    driver = PlayerDriver("blobs", points=40).press_keys("k right")
    for title in ("silhouette index", "Calinski-Harabasz index", "Davies-Bouldin index", "gap st"):
        assert f"The {title}" in driver.press_keys("tab").screen_text
        assert driver.player.visible_view_and_position[1] == 4


@pytest.mark.parametrize("size", [(60, 18), (80, 24)])
def test_player_shows_every_value_of_a_rising_curve(size):
    Path("a.toml").write_text(
        "version = 3\n[[scene]]\ntitle = 'T'\ndata = 'blobs'\nview = 'elbow'\n"
        "criterion = 'gap'\nmax_k = 4\nstops = [4]"
    )
    lines = create_lesson_driver("a.toml", size).screen_text.splitlines()
    gaps = [entry["gap"] for entry in run_elbow("blobs --seed 1 --max-k 4 --gap")["curve"]]
    assert ["gap", *(f"{gap:.2f}" for gap in gaps)] in [line.split() for line in lines]
