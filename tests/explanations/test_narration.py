"""Tests that explanations agree with the states that they describe."""

import re
from dataclasses import replace

import numpy as np
import pytest

from asciikmeans.explanations.step_explanations import explain_centroid, explain_point, explain_step
from asciikmeans.runs.run import Run
from tests.support.drivers import compute_run


def get_explanation_text(run, position):
    explanation = explain_step(run, position)
    return " ".join([explanation.headline, *explanation.sentences])


def copy_with_modified_state(run, position, **changes):
    """Return `run` truncated at `position`, with `changes` applied to its last state."""
    steps = [run.get_step(index) for index in range(1, position + 1)]
    steps[-1] = steps[-1]._replace(state=replace(steps[-1].state, **changes))
    modified_run = Run(run.dataset, run.settings, run.config, lambda _: steps)
    assert len(modified_run) == position
    return modified_run


@pytest.mark.parametrize("seed", range(8))
def test_explanation_and_inspector_quote_state_values(seed):
    run = compute_run("grid", seed=seed)
    for position in range(3, len(run)):
        state = run[position - 1]
        explanation = explain_step(run, position)
        distances = np.linalg.norm(run.points[:, None] - state.centroids, axis=2)
        if state.phase == "assign":
            assert explanation.headline.startswith(f"{state.moved} point")
            assert explanation.sentences[0].count("*") == 2
            for quoted, cluster in re.findall(r"([\d.]+) from \*(\d)", explanation.sentences[0]):
                assert float(quoted) == pytest.approx(
                    distances[state.movers[0], int(cluster)], abs=0.0051
                )
        calculations = explain_point(run, position, seed).calculations
        results = [float(calculation.result) for calculation in sorted(calculations)]
        assert results == pytest.approx(distances[seed], abs=0.0051)


def test_wrong_assignment_is_reported_and_not_called_tie():
    run = compute_run("eight-points")
    labels = run[3].labels.copy()
    labels[0] = 2
    text = get_explanation_text(
        copy_with_modified_state(
            run, 4, labels=labels, movers=np.array([0]), moved_from=np.array([0])
        ),
        4,
    )
    assert "Not every point is assigned to its nearest" in text
    assert "tie" not in text
    assert "A (2, 10) is in *2: it is 6.52 from *2, but only 0 from *0" in text


def test_wrong_update_is_reported():
    run = compute_run("eight-points")
    text = get_explanation_text(
        copy_with_modified_state(run, 3, centroids=np.floor(run[2].centroids)), 3
    )
    assert "Not every centroid is at its points' mean. *2 is at (1, 3)" in text


@pytest.mark.parametrize(
    ("data", "options", "position", "text"),
    [
        (
            "empty-cluster",
            {"empty": "relocate"},
            3,
            "With no points, *1 was relocated to point 0, the point farthest",
        ),
        ("empty-cluster", {}, 3, "With no points, *1 did not move."),
        ("empty-cluster", {}, 2, "*1 has no points."),
        ("classic", {"max_iter": 1}, 3, "did not converge. The limit is 1 iteration"),
        (
            "number-line",
            {},
            2,
            "Point 3 is tied between *0 and *1: the lowest cluster number wins.",
        ),
        ("eight-points", {"center": "median"}, 3, "Each centroid moves to its points' median."),
    ],
)
def test_explanation_contains_expected_sentence(data, options, position, text):
    assert text in get_explanation_text(compute_run(data, **options), position)


def test_median_center_is_explained_as_median():
    run = compute_run("1;2;3;10", start=((2.0,),), center="median")
    sentence = explain_centroid(run, 3, 0).sentences[0]
    assert sentence == "Its points' median is the middle value of each column = 2.5."
