"""Tests for clustering scores, restarts, the elbow method and result assessment."""

import json

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import adjusted_rand_score, silhouette_samples

from asciikmeans import record, restarts
from asciikmeans.datasets.builtin.shapes import SHAPES, generate_shape_dataset
from asciikmeans.engine.metrics.builtin import METRICS
from asciikmeans.evaluation import scores
from asciikmeans.work import run_to_completion
from tests.support.drivers import PlayerDriver, compute_run, get_cli_output


@given(st.integers(0, 10_000), st.integers(2, 12), st.sampled_from(["euclidean", "manhattan"]))
def test_scores_match_sklearn(seed, k, metric):
    rng = np.random.default_rng(seed)
    points, true_labels = rng.integers(0, 4, (20, 3)).astype(float), rng.integers(0, k // 2, 20)
    # The last point is a singleton cluster.
    labels = np.append(rng.integers(0, k, 19), k + 3).astype(np.uint8)
    (values,) = run_to_completion(scores.compute_silhouettes(points, [labels], METRICS[metric]))
    assert values == pytest.approx(silhouette_samples(points, labels, metric=metric))
    assert scores.compute_adjusted_rand_index(true_labels, labels) == pytest.approx(
        adjusted_rand_score(true_labels, labels)
    )


@pytest.mark.parametrize("labels", [[0, 0, 0], [0, 1, 2], [0]])
def test_trivial_partition_has_ari_of_one_with_itself(labels):
    assert scores.compute_adjusted_rand_index(np.array(labels), np.array(labels, np.uint8)) == 1


def test_restarts_are_ranked_counted_and_paired_with_runs():
    points = compute_run().points
    ranked_runs = restarts(points, 4, 30, seed=2)
    objectives = [outcome.objective for outcome, _ in ranked_runs]
    assert objectives == sorted(objectives)
    assert 1 < len(ranked_runs) < 30
    assert sum(outcome.starts for outcome, _ in ranked_runs) == 30
    assert [run[-1].sse for _, run in ranked_runs] == [outcome.sse for outcome, _ in ranked_runs]
    assert record(points, 4, seed=2, restarts=30)[-1].sse == objectives[0]


def test_rescue_recovers_lattice_where_single_initialization_fails():
    failures = 0
    for seed in range(10):
        run = compute_run("lattice", seed=seed, rescue=True)
        converged_states = [state for state in run if state.converged]
        assert [converged_state.sse for converged_state in converged_states] == sorted(
            (converged_state.sse for converged_state in converged_states), reverse=True
        )
        assert (
            scores.compute_adjusted_rand_index(run.dataset.classes.indices, run[-1].labels) > 0.98
        )
        failures += converged_states[0].sse > 1.05 * converged_states[-1].sse
    assert failures >= 9


@pytest.mark.parametrize(
    ("data", "k"), [("nine-points", 3), ("blobs", 4), ("uniform", None), ("1,1;1,1", None)]
)
def test_elbow_suggests_k_only_when_unambiguous(data, k):
    result = json.loads(get_cli_output(f"elbow '{data}' --seed 1 --json"))
    assert result["suggested_k"] == k
    assert result["curve"][0]["silhouette"] is None
    sses = [entry["sse"] for entry in result["curve"]]
    assert sses == sorted(sses, reverse=True)


def test_elbow_suggests_no_k_for_evenly_spaced_points():
    text = get_cli_output(f"elbow '{';'.join(map(str, range(200)))}' --max-k 4")
    assert "No clear k" in text
    assert "so a suggestion needs 0.66" in text


def test_silhouette_sampling_is_reported(monkeypatch):
    monkeypatch.setattr(scores, "SILHOUETTE_SAMPLE_SIZE", 100)
    assert "seeded sample of 100 points" in get_cli_output("elbow blobs --max-k 3")


def test_verdict_reports_sse_improvement_from_other_runs():
    assert (
        "better, by up to 56% (SSE 4)"
        in PlayerDriver("rectangle").press_keys("end").explanation_text
    )
    assert (
        "with local search, by 46%"
        in PlayerDriver("lattice", seed=3).press_keys("end").explanation_text
    )
    explanation = PlayerDriver("eight-points").press_keys("end").explanation_text
    assert "About as good" in explanation
    assert "optim" not in explanation


@pytest.mark.parametrize(
    ("data", "options", "expected_verdict"),
    [
        ("blobs", {"seed": 2}, "Match."),
        ("blobs", {"seed": 1}, "Local optimum."),
        ("moons", {}, "k-means favours another partition."),
        ("blobs", {"k": 2}, "Inconclusive."),
    ],
)
def test_verdict_distinguishes_local_optimum_from_model_mismatch(data, options, expected_verdict):
    driver = PlayerDriver(data, **options).press_keys("T")
    assert expected_verdict not in driver.screen_text
    assert driver.press_keys("end").explanation_text.startswith(expected_verdict)


@pytest.mark.parametrize("name", SHAPES)
@pytest.mark.parametrize("point_count", [1, 7, 1001])
def test_generated_shapes_have_requested_size_and_class_labels(name, point_count):
    dataset = generate_shape_dataset(name, point_count, seed=1)
    assert dataset.points.shape == (point_count, 2)
    assert len(dataset.classes.indices) == point_count
    assert name == "uniform" or len(dataset.classes.names) == dataset.k
