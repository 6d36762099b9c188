"""Tests for agglomerative clustering and DBSCAN, with scikit-learn as the reference."""

from pathlib import Path

import numpy as np
import pytest
from sklearn.cluster import DBSCAN, AgglomerativeClustering
from sklearn.metrics import adjusted_rand_score

from asciikmeans.datasets.builtin.shapes import generate_shape_dataset
from asciikmeans.evaluation.other_algorithms import ALTERNATIVE_ALGORITHMS, PairwiseDistances
from tests.support.drivers import PlayerDriver, get_cli_output, run_cli

SHAPES = ["moons", "blobs", "uniform", "smiley", "outliers"]


@pytest.mark.parametrize("linkage", ["single", "complete", "ward"])
@pytest.mark.parametrize("shape", SHAPES)
def test_linkage_matches_sklearn(linkage, shape):
    points = generate_shape_dataset(shape, None, 3).points
    labels = (
        ALTERNATIVE_ALGORITHMS[linkage].find_clusters(PairwiseDistances(points), 4, None).labels
    )
    assert (
        adjusted_rand_score(labels, AgglomerativeClustering(4, linkage=linkage).fit_predict(points))
        == 1
    )


@pytest.mark.parametrize("radius", [None, 0.01, 0.3, 0.6, 1, 50])
@pytest.mark.parametrize("shape", SHAPES)
def test_dbscan_matches_sklearn(radius, shape):
    points = generate_shape_dataset(shape, None, 3).points
    labels, radius = ALTERNATIVE_ALGORITHMS["dbscan"].find_clusters(
        PairwiseDistances(points), 2, radius
    )
    assert np.array_equal(labels, DBSCAN(radius).fit_predict(points))


@pytest.mark.parametrize("shape", ["moons", "rings"])
def test_dbscan_default_radius_recovers_nonconvex_clusters(shape):
    datasets = [generate_shape_dataset(shape, None, seed) for seed in range(20)]
    labelings = [
        ALTERNATIVE_ALGORITHMS["dbscan"]
        .find_clusters(PairwiseDistances(sample.points), 0, None)
        .labels
        for sample in datasets
    ]
    assert (
        sum(
            adjusted_rand_score(dataset.classes.indices, predicted) > 0.9
            for dataset, predicted in zip(datasets, labelings, strict=True)
        )
        >= 17
    )


def test_tab_cycles_algorithms_and_brace_key_adjusts_radius():
    driver = PlayerDriver("moons").press_keys("end T")
    assert [driver.press_keys("tab").explanation_text.split(".")[0] for _ in range(4)] == [
        "Single linkage",
        "Complete linkage",
        "Ward linkage",
        "DBSCAN",
    ]
    assert "ARI 1.00, 2 clusters" in driver.screen_text
    assert "Noise: 0 points" in driver.explanation_text
    assert "Noise: 0 " not in driver.press_keys("{ " * 6).explanation_text
    assert " . " in driver.screen_text


@pytest.mark.parametrize("data", ["classic", "1,1;1,1;1,1;2,2", "number-line"])
def test_comparison_omits_ari_without_true_labels(data):
    screen = PlayerDriver(data, k=2).press_keys("end T shift+tab").screen_text
    assert "DBSCAN, radius" in screen
    assert "index" not in screen


def test_large_dataset_is_sampled_with_notice():
    assert (
        "sample of 3,000" in PlayerDriver("moons", points=3001).press_keys("T tab").explanation_text
    )


def test_scene_selects_alternative_algorithm():
    scene = "[[scene]]\ntitle = 't'\ndata = 'rings'\ncaptions.last = '{other_index} at {radius}'\n"
    Path("l.toml").write_text(scene + "method = 'dbscan'\nradius = 1.5")
    assert "1.00 at 1.5" in get_cli_output("lesson l.toml")
    Path("l.toml").write_text(scene + "method = 'wart'")
    assert "Did you mean 'ward'" in run_cli("lesson l.toml").stderr
