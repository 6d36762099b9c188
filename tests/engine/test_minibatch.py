"""Tests of mini-batch k-means against scikit-learn, and of its stopping rule."""

import numpy as np
import pytest
from sklearn.cluster import MiniBatchKMeans

from asciikmeans import record
from asciikmeans.explanations.step_explanations import explain_step
from asciikmeans.figures.display import DisplayOptions
from tests.support.drivers import PlayerDriver, build_figure, compute_run


def list_states(run, phase):
    return [state for state in run if state.phase == phase]


@pytest.mark.parametrize("batch_size", [4, 20, 1000])
def test_updates_match_partial_fit(batch_size):
    run = compute_run("blobs", points=10 * batch_size, algorithm="minibatch", batch_size=batch_size)
    initial_centroids = list_states(run, "start")[-1].centroids
    peer = MiniBatchKMeans(4, init=initial_centroids, n_init=1, reassignment_ratio=0)
    for state in list_states(run, "update"):
        rows = state.model.batch.rows
        assert len(set(rows)) == batch_size
        peer.partial_fit(run.points[rows])
        np.testing.assert_allclose(state.centroids, peer.cluster_centers_, rtol=1e-9)


def test_online_update_has_learning_rate_of_one_over_count():
    run = compute_run("blobs", algorithm="minibatch", batch_size=1)
    for assigned, updated in zip(
        list_states(run, "assign"), list_states(run, "update"), strict=False
    ):
        ((row,), (label,)), expected = updated.model.batch, assigned.centroids.copy()
        expected[label] += (run.points[row] - expected[label]) / updated.model.counts[label]
        np.testing.assert_allclose(updated.centroids, expected)
    assert run[-1].model.counts.sum() == run[-1].iteration - 1


@pytest.mark.parametrize("max_iter", [3, 1000])
def test_run_ends_with_full_assignment(max_iter):
    run = compute_run("blobs", algorithm="minibatch", max_iter=max_iter)
    costs = np.square(run.points[:, None] - run.centroids).sum(axis=2)
    np.testing.assert_array_equal(run.labels, costs.argmin(axis=1))
    assert run[-1].sse == pytest.approx(costs.min(axis=1).sum())
    assert run[-2].sse == pytest.approx(run[-1].sse)
    assert run[-1].stopped == ("max_iter" if max_iter == 3 else None)


def test_run_stops_at_first_window_that_gains_under_one_percent():
    run = compute_run("blobs", algorithm="minibatch")
    batch_costs = [
        np.square(run.points[state.model.batch.rows, None] - state.centroids).sum(2).min(1).sum()
        for state in list_states(run, "assign")[:-1]
    ]
    window_costs = np.reshape(batch_costs, (-1, 10)).sum(axis=1)
    has_gained = (window_costs[1:] < 0.99 * window_costs[:-1]).tolist()
    assert has_gained == [True] * (len(has_gained) - 1) + [False]


def test_rise_in_sse_is_explained():
    run = compute_run("blobs", algorithm="minibatch", batch_size=5)
    positions = [index + 1 for index in range(len(run)) if run[index].is_update]
    has_risen = [run[position - 1].sse > run[position - 2].sse for position in positions]
    assert any(has_risen)
    assert ["SSE rose" in explain_step(run, p).to_text() for p in positions] == has_risen


def test_large_data_is_initialized_from_its_own_rows():
    run = compute_run("blobs", points=50_000, algorithm="minibatch", init="farthest")
    for state in list_states(run, "start"):
        np.testing.assert_array_equal(state.centroids[-1], run.points[state.picked])
    assert "estimated from 3,000 points" in explain_step(run, 5).to_text()
    assert run[-2].sse == pytest.approx(run[-1].sse, rel=0.05)


def test_initial_labels_are_kept():
    run = record([0, 1, 10, 11], 2, start_labels=[1, 1, 0, 0], algorithm="minibatch")
    assert run[0].centroids.tolist() == [[10.5], [0.5]]


def test_only_the_batch_is_drawn_as_assigned():
    run = compute_run("blobs", algorithm="minibatch")
    (scatter,) = build_figure(run, position=5).panels
    np.testing.assert_array_equal(np.flatnonzero(scatter.labels >= 0), run[4].model.batch.rows)
    np.testing.assert_array_equal(scatter.highlighted_rows, run[4].model.batch.rows)


def test_cost_chart_counts_distances():
    driver = PlayerDriver("blobs").press_keys("P E E end tab")
    lloyd, minibatch = driver.player.view.runs
    (chart,) = driver.player.view.build_figure(len(minibatch), DisplayOptions()).panels
    assert chart.series[0].x_values[-1] == lloyd[-1].iteration * 200 * 4
    assert chart.series[1].x_values[-1] == ((minibatch[-1].iteration - 1) * 20 + 200) * 4
    assert "distances computed" in driver.screen_text


def test_keys_halve_and_double_batch_size():
    driver = PlayerDriver("blobs", algorithm="minibatch")
    assert driver.press_keys("{").player.run.config.algorithm.batch_size == 10
    assert "online k-means" in driver.press_keys("{ { { { {").player.run.config.algorithm.title
