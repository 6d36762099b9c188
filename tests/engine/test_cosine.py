"""Tests of spherical k-means."""

import numpy as np
import pytest
from sklearn.metrics import adjusted_rand_score
from sklearn.metrics.pairwise import cosine_distances
from sklearn.preprocessing import normalize

from asciikmeans import best, record
from asciikmeans.errors import InputError
from tests.support.drivers import PlayerDriver, build_figure, compute_run, run_cli


@pytest.mark.parametrize("init", ["kmeans++", "partition", "box"])
@pytest.mark.parametrize("column_count", [2, 40])
def test_every_step_is_spherical_kmeans(init, column_count):
    rng = np.random.default_rng(1)
    points = rng.normal(1, 2, (300, column_count)) * rng.uniform(0.1, 50, (300, 1))
    for state in record(points, 5, metric="cosine", init=init, seed=2):
        np.testing.assert_allclose(np.linalg.norm(state.centroids, axis=1), 1)
        if state.labels is None:
            continue
        distances = cosine_distances(points, state.centroids)
        assert state.objective == pytest.approx(distances[np.arange(300), state.labels].sum())
        if state.is_assign:
            np.testing.assert_array_equal(state.labels, distances.argmin(axis=1))
        elif not state.empty:
            sums = np.eye(5)[state.labels].T @ normalize(points)
            np.testing.assert_allclose(state.centroids, normalize(sums), atol=1e-12)


@pytest.mark.parametrize("seed", range(1, 6))
def test_cosine_finds_rays_and_euclidean_does_not(seed):
    scores = [
        adjusted_rand_score(run.dataset.classes.indices, run.labels)
        for metric in ("cosine", "euclidean")
        for run in [compute_run("rays", metric=metric, best=True, seed=seed)]
    ]
    assert scores[0] > 0.97
    assert scores[1] < 0.5


def test_regions_are_wedges():
    (scatter,) = build_figure(compute_run("rays", metric="cosine")).panels
    points = np.random.default_rng(0).normal(size=(200, 2))
    np.testing.assert_array_equal(*(scatter.regions.find_labels(points * s) for s in (0.01, 100)))
    assert (scatter.domain.compute_bounds()[0] <= 0).all()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("1,2;0,0;3,1 -k 2", "Point 2 is a zero vector"),
        ("1,2;3,1 --start 0,0;1,1", "Initial centroid 1 is a zero vector"),
        ("1,1;2,2;3,3 -k 2", "1 direction from the origin"),
        ("rays --center median", "has no median"),
    ],
)
def test_undefined_input_is_refused(arguments, message):
    assert message in run_cli(f"print {arguments} --metric cosine").stderr


def test_zero_vector_is_refused_in_prediction():
    with pytest.raises(InputError, match="New point 1 is a zero vector"):
        best([[1, 0], [0, 1], [1, 1]], 2, metric="cosine").predict([[0, 0]])


def test_opposite_vectors_keep_a_unit_centroid():
    run = record([[1, 0], [-1, 0]], 1, metric="cosine", seed=1)
    assert np.abs(run.centroids).tolist() == [[1, 0]]
    assert run[-1].objective == 2


def test_metric_key_skips_cosine_for_a_point_at_the_origin():
    driver = PlayerDriver("0,0;1,2;5,1", k=2).press_keys("m m")
    assert driver.player.run.config.parameters.metric.name == "euclidean"
