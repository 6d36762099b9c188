"""Tests of bisecting k-means and of agglomerative clustering."""

import json
from itertools import groupby, pairwise

import numpy as np
import pytest
from scipy.cluster.hierarchy import fcluster, linkage
from sklearn.cluster import KMeans
from sklearn.metrics import adjusted_rand_score

from asciikmeans import record
from asciikmeans.errors import InputError
from asciikmeans.explanations.agglomerative_explainer import calculate_linkage
from asciikmeans.explanations.step_explanations import explain_step
from tests.support.drivers import build_figure, compute_run, get_cli_output, run_cli

POINTS = np.random.default_rng(0).normal(size=(60, 3))


def compute_sse_by_cluster(points, state):
    return np.bincount(state.labels, np.square(points - state.centroids[state.labels]).sum(axis=1))


@pytest.mark.parametrize("seed", range(5))
def test_each_round_runs_two_means_on_cluster_with_largest_sse(seed):
    run = record(POINTS, 6, algorithm="bisecting", seed=seed)
    starts = [index for index, state in enumerate(run) if state.phase == "split"]
    assert len(starts) == 5
    for start, end in pairwise([*starts, len(run)]):
        before, split, after = run[start - 1], run[start], run[end - 1]
        cluster = compute_sse_by_cluster(POINTS, before).argmax()
        is_member = before.labels == cluster
        peer = KMeans(2, init=split.centroids[[cluster, -1]], n_init=1, tol=0).fit(
            POINTS[is_member]
        )
        np.testing.assert_allclose(after.centroids[[cluster, -1]], peer.cluster_centers_)
        np.testing.assert_array_equal(after.labels[~is_member], before.labels[~is_member])
    for state in run:
        assert state.sse == pytest.approx(compute_sse_by_cluster(POINTS, state).sum())
    np.testing.assert_array_equal(run.predict(POINTS), run.labels)


def test_bisecting_skips_cluster_of_identical_points():
    run = record([1e15 + 0.1] * 7 + [0, 1e-3, 2e-3], 4, algorithm="bisecting", seed=1)
    assert sorted(run[-1].sizes) == [1, 1, 1, 7]


@pytest.mark.parametrize("method", ["single", "complete", "average", "ward"])
@pytest.mark.parametrize("point_count", [12, 60])
def test_every_merge_matches_scipy(method, point_count):
    points = POINTS[:point_count]
    run, merges = (
        record(points, 1, algorithm="agglomerative", linkage=method),
        linkage(points, method),
    )
    np.testing.assert_allclose(run[-1].model.heights, merges[:, 2])
    for before, state in pairwise(run):
        expected = fcluster(merges, len(state.centroids), "maxclust")
        assert adjusted_rand_score(expected, state.labels) == 1
        assert state.sse == pytest.approx(compute_sse_by_cluster(points, state).sum())
        pair = state.labels[state.movers[0]], len(state.centroids)
        _, height = calculate_linkage(method, *(points[before.labels == index] for index in pair))
        assert height == pytest.approx(merges[-len(state.centroids), 2])


def test_linkage_distance_is_written_out():
    run = compute_run("0;1;4;9", k=1, algorithm="agglomerative", linkage="complete")
    assert explain_step(run, 3).to_text() == (
        "*2 joins *0 at height 4. The complete linkage is max(4, 3) = 4."
    )


def test_dendrogram_command_reports_heights_and_cut():
    summary = json.loads(get_cli_output("dendrogram 0;1;4;9 -k 2 --linkage single --json"))
    assert (summary["heights"], summary["labels"]) == ([1, 3, 5], [0, 0, 0, 1])
    assert summary["sizes"] == [3, 1]
    assert "Cutting the tree here gives k=2." in get_cli_output("dendrogram 0;1;4;9 -k 2")


def test_large_data_is_sampled_and_says_so(monkeypatch):
    monkeypatch.setattr("asciikmeans.engine.agglomerative.MAX_MERGED_POINTS", 100)
    for data, ari in ("blobs", 0.95), ("digits", 0.3):
        run = compute_run(data, algorithm="agglomerative")
        assert len(run[-1].model.heights) == 99
        assert adjusted_rand_score(run.dataset.classes.indices, run.labels) > ari
        assert "a sample of 100" in explain_step(run, len(run)).to_text()


def test_tree_has_no_crossing_lines_and_cut_lies_between_merges():
    tree = build_figure(compute_run("blobs", algorithm="agglomerative")).companion
    clusters = [cluster for cluster, _ in groupby(map(tree.get_cluster, tree.leaf_order))]
    assert sorted(clusters) == [0, 1, 2, 3]
    for junction in tree.list_junctions():
        assert junction.x_values[0] < junction.x_values[1]
        assert (junction.height < tree.cut_height) == (junction.cluster is not None)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("--algorithm bisecting --init points", "no choice of initialization"),
        ("--algorithm bisecting --start 1,1;2,2", "no choice of initialization"),
        ("--algorithm agglomerative --restarts 3", "is not random"),
        ("--algorithm agglomerative --linkage median", "There is no linkage"),
        ("--linkage ward", "is for --algorithm agglomerative"),
    ],
)
def test_inapplicable_option_is_refused(arguments, message):
    assert message in run_cli(f"print blobs {arguments}").stderr


def test_wide_data_past_limit_is_refused():
    with pytest.raises(InputError, match="up to 5,000,000 values"):
        record(np.arange(5_500_000).reshape(-1, 11), 2, algorithm="agglomerative")


def test_agglomerative_clustering_does_not_predict():
    with pytest.raises(InputError, match="no rule for assigning new points"):
        record(POINTS, 2, algorithm="agglomerative").predict(POINTS)
