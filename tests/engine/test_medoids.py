"""Tests for k-medoids."""

import json

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.distance import cdist

from asciikmeans import InputError, kmeans, record, save
from tests.support.drivers import PlayerDriver, compute_run, get_cli_output, run_cli

METRICS = {
    "euclidean": "euclidean",
    "cityblock": "manhattan",
    "sqeuclidean": lambda a, b: np.square(a - b).sum(),
}


@given(st.integers(0, 999), st.sampled_from(list(METRICS)), st.integers(1, 4), st.booleans())
def test_medoid_is_first_member_with_minimum_total_distance(seed, metric, dimensions, has_ties):
    points = np.random.default_rng(seed).normal(size=(70, dimensions)) * 3
    points = points.round() if has_ties else points
    for state in kmeans(points, 2, seed=seed, metric=METRICS[metric], center="medoid", max_iter=2):
        for cluster in range(2) if state.is_update else ():
            members = points[state.labels == cluster]
            totals = cdist(members, members, metric).sum(axis=1).round(9)
            assert np.array_equal(state.centroids[cluster], members[totals.argmin()])
    assigned_distances = cdist(points, state.centroids, metric)[np.arange(70), state.labels]
    assert state.objective == pytest.approx(assigned_distances.sum())


def test_medoid_is_identified_by_row():
    result = json.loads(get_cli_output("print eight-points --center medoid --json"))
    assert compute_run("eight-points").points[result["medoids"]].tolist() == result["centroids"]
    assert (
        "to E (7, 5)"
        in PlayerDriver("eight-points", center="medoid").press_keys("down right").explanation_text
    )
    get_cli_output("export eight-points --center medoid -o run.json")
    assert json.loads(get_cli_output("print run.json --json")) | {"seed": 0} == result | {"seed": 0}


def test_median_and_medoid_are_robust_to_outliers_unlike_mean():
    initial_centroids = ((3, 5), (9, 5))
    final_centroids = {
        center: compute_run("outliers", start=initial_centroids, center=center).centroids[1]
        for center in ("mean", "median", "medoid")
    }
    assert [
        np.linalg.norm(centroid - initial_centroids[1]) < 0.6
        for centroid in final_centroids.values()
    ] == [False, True, True]


def test_point_count_over_limit_is_rejected():
    assert "limit of 20,000" in run_cli("print blobs --points 20001 --center medoid").stderr
    with pytest.raises(InputError, match="limit of 2,000"):
        kmeans(np.arange(2001), 2, center="medoid", metric=METRICS["sqeuclidean"])
    assert (
        PlayerDriver("blobs", points=20_001)
        .press_keys("M M")
        .player.run.config.parameters.center.name
        == "mean"
    )


def test_custom_metric_run_replays():
    save(
        record(np.arange(9), 2, seed=1, center="medoid", metric=METRICS["sqeuclidean"]), "run.json"
    )
    assert "not saved" in PlayerDriver("run.json").press_keys("down right i shift+tab").screen_text
